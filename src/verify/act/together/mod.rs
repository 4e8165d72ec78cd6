//! A few actors under one clock, with their signals, contests and published vars.
//!
//! Within a tick no actor sees another move. So `turn` finds each one's ways through the tick alone,
//! and `product` settles every combination of those.

mod narration;
mod product;
mod state;
mod turn;

pub use narration::Scenario;

use super::behaviour::Behaviour;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::lang::assertion::Atom;
use crate::lang::monitor::Monitor;
use crate::lang::{Expr, Field, Form};
use crate::verify::budget::{Budget, Exceeded};
use crate::verify::explore::{Exploration, Visit, explore};
use crate::verify::graph::State;
use product::{Product, Tick, Wait};
use std::{rc::Rc, sync::Arc};

/// Who is checked together, and in what sort of world.
pub struct Group {
    /// Each kind of the scene, with its name and how many of it there are.
    pub kinds: Vec<(String, Rc<Behaviour>, usize)>,
    /// Whether any two may be out of each other's range.
    pub is_apart: bool,
    pub metrics: Rc<[Arc<Expr>]>,
    /// Over all of them, to hold between any two ticks.
    pub conditions: Vec<Arc<Expr>>,
}

pub struct Exploring {
    product: Product,
    found: Exploration,
}

/// Something that goes wrong, and how.
pub struct Trouble {
    pub diagnostic: Diagnostic,
    pub scenario: Scenario,
}

impl Group {
    /// With a claim about each actor of one kind, or none. Its numbers are followed, unless that makes
    /// the system too large.
    pub fn explore(
        self: &Rc<Self>,
        monitor: Option<(usize, Rc<Monitor>)>,
        budget: Budget,
    ) -> Exploring {
        let attempt = |follows_numbers, budget| {
            let mut product = Product::new(self.clone(), monitor.clone(), follows_numbers, budget);
            let found = explore(product.unborn(), budget, |key, edges| {
                product.expand(key, edges).map(|()| Visit::GoOn)
            });
            Exploring { product, found }
        };
        let close = attempt(true, budget.for_a_first_try());
        if close.exceeded().is_none() { close } else { attempt(false, budget) }
    }

    /// Whether a condition reads nothing but the actors' vars, ids and numbers.
    pub fn can_judge(&self, condition: &Expr) -> bool {
        !condition.has(&mut |part| match part.form {
            Form::Field(field) => {
                !matches!(field, Field::Var(_) | Field::Id | Field::Kind | Field::Alive)
            }
            Form::Measure { index, last } => {
                last || !self.metrics.get(index).is_some_and(|it| self.can_judge(it))
            }
            form => matches!(form, Form::Now | Form::Draw(_) | Form::Ever(_) | Form::Query(_)),
        })
    }

    /// The conditions, and the metrics that they read.
    fn expressions(&self) -> Vec<&Expr> {
        let mut all: Vec<&Expr> = self.conditions.iter().map(|it| &**it).collect();
        let mut next = 0;
        while let Some(expr) = all.get(next).copied() {
            expr.walk(&mut |part| {
                if let Form::Measure { index, .. } = part.form
                    && let Some(metric) = self.metrics.get(index)
                    && !all.iter().any(|known| std::ptr::eq(*known, &**metric))
                {
                    all.push(metric);
                }
            });
            next += 1;
        }
        all
    }

    /// If nothing does, actors of one kind can stand in for each other.
    fn reads_ids(&self, monitor: Option<&Monitor>) -> bool {
        fn reads(expr: &Expr) -> bool {
            expr.form == Form::Field(Field::Id)
                || !matches!(expr.form, Form::Draw(_)) && expr.operands.iter().any(|it| reads(it))
        }
        let programs = || self.kinds.iter().filter(|kind| kind.2 > 0).map(|kind| &kind.1.program);
        let in_rules = programs().flat_map(|it| &it.terms).flat_map(|it| it.term.expressions());
        let at_birth = programs().flat_map(|it| &it.vars).map(|var| &var.initial);
        let in_claim = monitor.into_iter().flat_map(Monitor::atoms).filter_map(|atom| match atom {
            Atom::Holds(expr) => Some(expr),
            _ => None,
        });
        in_rules.chain(at_birth).chain(in_claim).any(|it| reads(it))
            || self.expressions().into_iter().any(reads)
    }
}

impl Exploring {
    pub fn exceeded(&self) -> Option<Exceeded> {
        self.found.outcome.err()
    }

    /// States between ticks, and ticks.
    pub fn size(&self) -> (usize, usize) {
        (self.found.graph.state_count() - 1, self.found.graph.transition_count())
    }

    pub fn is_symmetric(&self) -> bool {
        !self.product.has_ids
    }

    /// A `spawn` that is reached. Its newborn is left out, so nothing is proved.
    pub fn spawn(&self) -> Option<Span> {
        self.product.ticks.values().iter().find_map(|tick| tick.spawn)
    }

    pub fn breach_of_claim(&mut self) -> Option<Scenario> {
        self.nearest(|_, tick| tick.is_breach).map(|found| found.1)
    }

    pub fn breach_of(&mut self, condition: usize) -> Option<Scenario> {
        self.nearest(|_, tick| tick.broken == Some(condition)).map(|found| found.1)
    }

    pub fn fault(&mut self) -> Option<Trouble> {
        let (tick, scenario) = self.nearest(|_, tick| tick.fault.is_some())?;
        let fault = tick.fault?;
        let can = if scenario.is_sure { "can" } else { "may" };
        let message = format!("together, a run {can} fault: {}", fault.failure.what);
        Some(Trouble {
            diagnostic: Diagnostic::new(fault.span, message, fault.failure.hint),
            scenario,
        })
    }

    /// An actor waits for ever for a signal that another still has to send.
    pub fn deadlock(&mut self) -> Option<Trouble> {
        let mut waits = Vec::<Wait>::new();
        for wait in self.product.ticks.values().iter().flat_map(|tick| &tick.waits) {
            waits.extend((!waits.contains(wait)).then_some(*wait));
        }
        let stuck = |wait: Wait| {
            let can_end = self.can_end(wait);
            let (_, scenario) =
                self.nearest(|state, it| !can_end[state as usize] && it.waits.contains(&wait))?;
            Some((wait, scenario))
        };
        let (wait, scenario) =
            waits.into_iter().filter_map(stuck).min_by_key(|it| !it.1.is_sure)?;
        let (name, behaviour, _) = &self.product.group.kinds[wait.kind];
        let what = if scenario.is_sure { "deadlock" } else { "there may be a deadlock" };
        let message =
            format!("{what}: together, a {name} waits at `{}` for ever", behaviour.text(wait.span));
        let hint = "have another send it without waiting first, or give this a way on with `else`";
        Some(Trouble { diagnostic: Diagnostic::new(wait.span, message, hint), scenario })
    }

    /// For each state, whether a tick can come in which no actor waits so, or one gets its signal.
    fn can_end(&self, wait: Wait) -> Vec<bool> {
        let graph = &self.found.graph;
        let ends = |it: &Tick| {
            it.broken.is_none()
                && (!it.waits.contains(&wait) || it.reads.contains(&(wait.kind, wait.signal)))
        };
        let ending = graph.transitions().filter(|(_, edge)| ends(&self.product.ticks[edge.label]));
        let unexplored = graph.states().skip(self.found.expanded as usize);
        let mut pending: Vec<_> = ending.map(|(state, _)| state).chain(unexplored).collect();
        let mut can_end = vec![false; graph.state_count()];
        let incoming = graph.incoming();
        while let Some(state) = pending.pop() {
            if !std::mem::replace(&mut can_end[state as usize], true) {
                pending.extend(incoming.row(state).iter().map(|back| back.target));
            }
        }
        can_end
    }

    /// The nearest such tick, by a way that leans on no untracked data if there is one.
    fn nearest(&mut self, test: impl Fn(State, &Tick) -> bool) -> Option<(Tick, Scenario)> {
        let ticks = &self.product.ticks;
        let unsure =
            self.found.graph.path_through(|state, edge| test(state, &ticks[edge.label]))?;
        let sure = self.found.part(|edge| ticks[edge.label].doubt.is_none());
        let in_whole = |state: State| sure.keys[state as usize];
        let path: Vec<_> = match sure
            .graph
            .path_through(|state, edge| test(in_whole(state), &ticks[edge.label]))
        {
            Some(path) => {
                path.into_iter().map(|edge| (edge.label, in_whole(edge.target))).collect()
            }
            None => unsure.into_iter().map(|edge| (edge.label, edge.target)).collect(),
        };
        let last = ticks[path.last()?.0].clone();
        let keyed = path.into_iter().map(|(label, state)| (label, self.found.keys[state as usize]));
        Some((last, self.product.narrate(&keyed.collect::<Vec<_>>())))
    }
}
