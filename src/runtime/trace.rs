//! What one actor is about to do, in its spec's own words.

use super::Simulation;
use crate::actor::{Obstacle, TakenStep};
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::environment::Handle;
use crate::lang::Datum;
use crate::lang::eval::Fault;
use crate::lang::syntax::on_one_line;

/// One actor's tick.
pub struct Trace {
    /// Its kind and its id.
    pub actor: String,
    /// The processes that it is in as the tick opens.
    pub state: String,
    pub steps: Vec<TracedStep>,
    /// What ends the tick early, if anything does.
    pub fault: Option<String>,
}

pub struct TracedStep {
    /// The branches above those that it takes.
    pub passed_over: Vec<(Quote, Obstacle)>,
    /// Two for a handshake, and for a tick one for each component that was waiting for it.
    pub taken: Vec<Quote>,
    /// The vars that it sets, with their new values.
    pub assigned: Vec<(String, String)>,
    /// The components that let the tick pass.
    pub waits: Vec<(Quote, Obstacle)>,
}

pub struct Quote {
    pub text: String,
    pub line: usize,
    pub span: Span,
}

/// A line of a trace.
pub struct Remark<'a> {
    /// `skip`, `wait` or `take`.
    pub verb: &'static str,
    pub quotes: &'a [Quote],
    /// Why it is not taken, or the vars that it sets.
    pub note: String,
}

impl Trace {
    /// Those of the steps that are shown.
    pub fn remarks(&self) -> impl Iterator<Item = Remark<'_>> {
        self.steps.iter().take(limits::TRACED_STEPS).flat_map(|step| {
            let skips = step.passed_over.iter().map(|it| ("skip", it));
            let stopped = skips.chain(step.waits.iter().map(|it| ("wait", it)));
            let stopped = stopped.map(|(verb, (quote, obstacle))| Remark {
                verb,
                quotes: std::slice::from_ref(quote),
                note: obstacle.reason().into(),
            });
            let values: Vec<_> =
                step.assigned.iter().map(|(var, value)| format!("{var} = {value}")).collect();
            let taken = Remark { verb: "take", quotes: &step.taken, note: values.join(", ") };
            stopped.chain(Some(taken).filter(|it| !it.quotes.is_empty()))
        })
    }
}

impl Simulation {
    /// What the actor with this id will do in the coming tick, if it is alive. Nothing is changed.
    pub(crate) fn trace(&self, id: u32) -> Option<Trace> {
        let actor = self.living_actor(id)?;
        let program = &self.model.programs[actor.kind()];
        let sources = &self.model.scene.sources;
        let quote = |span: Span| Quote {
            text: on_one_line(sources.excerpt(span)),
            line: sources.locate(span).line,
            span,
        };
        let quoted = |obstacles: Vec<(Span, _)>| {
            obstacles.into_iter().map(|(span, why)| (quote(span), why)).collect()
        };
        let assignment = |(var, value): &(usize, Datum)| {
            let var = &program.vars[*var];
            let text = match value {
                Datum::One(value) => self.model.vocabulary.spell(*value, var.ty),
                array => self.publish_datum(array, var.ty).to_string(),
            };
            (var.name.clone(), text)
        };
        let step = |turn: &TakenStep| TracedStep {
            passed_over: quoted(turn.passed_over()),
            taken: turn
                .chosen
                .nodes()
                .into_iter()
                .map(|node| quote(turn.unfolded().span(node)))
                .collect(),
            assigned: turn.assigned.iter().map(assignment).collect(),
            waits: quoted(turn.waits()),
        };
        let (turns, fault) = self.rehearse(actor);
        Some(Trace {
            actor: self.environment.view().describe(actor),
            state: self.state_name(actor),
            steps: turns.iter().map(step).collect(),
            fault: fault.map(|fault| fault.failure.what),
        })
    }

    pub(crate) fn living_actor(&self, id: u32) -> Option<Handle> {
        self.environment.populations.iter().find_map(|population| {
            let row = population.ids[..population.living()].iter().position(|own| *own == id)?;
            Some(Handle::new(population.kind, row))
        })
    }

    fn rehearse(&self, actor: Handle) -> (Vec<TakenStep>, Option<Fault>) {
        self.batch(actor.kind(), actor.row()..actor.row() + 1).rehearse(actor)
    }
}

#[cfg(test)]
mod tests;
