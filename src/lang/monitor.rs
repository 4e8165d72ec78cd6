//! A claim with its actions found in the text, for the checker and a run to watch steps with.

use super::assertion::{Assertion, Atom, Claim, Condition, Event};
use super::control::{Move, Unfolded};
use super::expr::Expr;
use super::program::{Program, Sensor, TermId};
use super::syntax::{Spelling, on_one_line};
use crate::base::diagnostic::{Diagnostic, Sources, Span, suggest};
use std::sync::Arc;

pub struct Monitor {
    pub claim: Claim,
    pub span: Span,
    pub events: Vec<Watched>,
}

pub struct Watched {
    /// Sorted. `None` is any step.
    prefixes: Option<Vec<TermId>>,
    ticks: bool,
    condition: Condition,
}

/// A test that the control state and the move do not settle.
pub enum Query {
    Holds(Arc<Expr>),
    Offered(Sensor, Vec<Arc<Expr>>, Span),
}

impl Monitor {
    /// An action that the process lacks would make `never` hold for no reason, so it is an error.
    pub fn new(
        assertion: &Assertion,
        program: &Program,
        sources: &Sources,
    ) -> Result<Self, Diagnostic> {
        let watch = |event| Watched::new(event, assertion.processes[0], program, sources);
        let events = assertion.events.iter().map(watch).collect::<Result<_, _>>()?;
        Ok(Self { claim: assertion.claim, span: assertion.span, events })
    }

    /// For each claim that a run of this program can break.
    pub fn all(program: &Program, sources: &Sources) -> Result<Vec<Self>, Diagnostic> {
        let applies =
            |it: &&Assertion| it.claim.is_of_every_run() && it.processes[0] == program.start;
        program
            .assertions
            .iter()
            .filter(applies)
            .map(|it| Self::new(it, program, sources))
            .collect()
    }

    pub fn atoms(&self) -> impl Iterator<Item = &Atom> {
        self.events.iter().flat_map(|event| event.condition.tests())
    }

    /// Whether its last event is a condition alone, so that the step plays no part.
    pub fn ends_in_a_state(&self) -> bool {
        let is_state = self.events.last().is_some_and(|event| event.prefixes.is_none());
        is_state && !matches!(self.claim, Claim::Within(_))
    }
}

impl Watched {
    fn new(
        event: &Event,
        subject: usize,
        program: &Program,
        sources: &Sources,
    ) -> Result<Self, Diagnostic> {
        let spell = |span: Span| Spelling::of(sources.excerpt(span));
        let text = |span: Span| on_one_line(sources.excerpt(span));
        let mut prefixes = Vec::new();
        let mut ticks = false;
        for span in &event.actions {
            let pattern = spell(*span);
            let before = prefixes.len();
            let actions = || program.reachable_actions(subject);
            prefixes.extend(actions().filter(|it| pattern.matches(&spell(it.2))).map(|it| it.0));
            ticks |= pattern.name == "tick";
            if prefixes.len() == before && pattern.name != "tick" {
                let known: Vec<_> =
                    actions().flat_map(|it| [text(it.2), spell(it.2).name]).collect();
                let hint =
                    suggest(&text(*span), known.iter().map(String::as_str)).unwrap_or_else(|| {
                        "write it as the process does, or without arguments to mean any".into()
                    });
                let name = &program.definitions[subject].name;
                let message = format!("`{name}` has no action `{}`", text(*span));
                return Err(Diagnostic::new(*span, message, hint));
            }
        }
        prefixes.sort_unstable();
        let prefixes = (!event.actions.is_empty()).then_some(prefixes);
        Ok(Self { prefixes, ticks, condition: event.condition.clone() })
    }

    /// What must hold as a step begins for it to be this event, or `None` if it never is.
    pub fn condition_of(
        &self,
        program: &Program,
        unfolded: &Unfolded,
        chosen: Option<&Move>,
    ) -> Option<Condition<Query>> {
        let movers = chosen.map_or(Vec::new(), Move::nodes);
        let is_meant = self.prefixes.as_ref().is_none_or(|prefixes| {
            (self.ticks && matches!(chosen, Some(Move::Tick(_))))
                || movers.iter().any(|it| prefixes.binary_search(&unfolded.term(*it)).is_ok())
        });
        let is_in = |definition: usize| {
            let resting = unfolded.config.components().into_iter().map(|(term, _)| term);
            let moving = movers.iter().flat_map(|node| unfolded.terms_down_to(*node));
            resting.chain(moving).any(|term| program.whereabouts(term) == definition)
        };
        match is_meant.then(|| settled(&self.condition, &is_in))? {
            Ok(open) => Some(open),
            Err(holds) => holds.then(|| Condition::All(Vec::new())),
        }
    }
}

/// What is left of a condition once each `in` is known. The error is its value, if that settles it.
fn settled(
    condition: &Condition,
    is_in: &impl Fn(usize) -> bool,
) -> Result<Condition<Query>, bool> {
    let rest = |parts: &[Condition], decisive: bool| {
        let mut open = Vec::new();
        for part in parts {
            match settled(part, is_in) {
                Ok(part) => open.push(part),
                Err(value) if value == decisive => return Err(decisive),
                Err(_) => {}
            }
        }
        if open.is_empty() { Err(!decisive) } else { Ok(open) }
    };
    Ok(match condition {
        Condition::Test(Atom::In(definition)) => return Err(is_in(*definition)),
        Condition::Test(Atom::Holds(expr)) => Condition::Test(Query::Holds(expr.clone())),
        Condition::Test(Atom::Offered(sensor, arguments, span)) => {
            Condition::Test(Query::Offered(*sensor, arguments.clone(), *span))
        }
        Condition::Not(inner) => {
            Condition::Not(Box::new(settled(inner, is_in).map_err(|value| !value)?))
        }
        Condition::All(parts) => Condition::All(rest(parts, false)?),
        Condition::Any(parts) => Condition::Any(rest(parts, true)?),
    })
}
