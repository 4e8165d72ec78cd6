//! The transition system of a `.act` process, and all that is checked on it.
//!
//! The rules are those of [`control`](crate::lang::control). Where they ask what only a world or
//! untracked data could tell, `guess` tries every answer. So the system has every run that can
//! happen, and each transition records what it leans on.

mod assertions;
mod controls;
mod explorer;
mod facts;
mod findings;
#[cfg(test)]
mod follower;
mod guess;
mod lint;
mod observed;
mod piling;
mod situation;
mod story;
mod system;
mod transition;

pub use assertions::{Verdict, judge};
pub use findings::{Finding, Severity, Survey, survey};
#[cfg(test)]
pub use follower::Follower;
pub use lint::{is_compared, lint, other_starts, unheard_signals, unused};
pub use observed::observe;
pub use piling::{piles_up, recurs_through_parallel};
pub use story::Story;

use crate::base::diagnostic::{Error, FileId, Sources, Span};
use crate::lang::syntax::on_one_line;
use crate::lang::{
    Action, Actuator, Instance, Program, Role, Sensor, Signature, Spec, Takes, Term, TermId, Value,
    Vocabulary, check_spec,
};
use std::sync::Arc;

/// A program, and what the checker must know of its surroundings.
pub struct Behaviour {
    pub program: Arc<Program>,
    pub vocabulary: Arc<Vocabulary>,
    pub sources: Sources,
    pub ports: Vec<&'static Signature>,
    /// Every program that could spawn it, and so give its vars other first values.
    pub parents: Vec<Arc<Program>>,
    /// The vars that a scene's events set.
    pub disturbed: Vec<usize>,
    /// The vars that a file of starting actors has a column for.
    pub listed: Vec<usize>,
}

impl Behaviour {
    /// A spec with no scene, and so with the defaults of its params.
    pub fn alone(
        mut sources: Sources,
        file: FileId,
        ports: Vec<&'static Signature>,
    ) -> Result<Self, Error> {
        let mut vocabulary = Vocabulary::without_scene();
        let program = Spec::load(&mut sources, file)
            .and_then(|spec| check_spec(&spec, &Instance::default(), &ports, &mut vocabulary))
            .map(Arc::new)
            .map_err(|errors| sources.error(errors))?;
        let parents = vec![program.clone()];
        let vocabulary = Arc::new(vocabulary);
        let (disturbed, listed) = Default::default();
        Ok(Self { program, vocabulary, sources, ports, parents, disturbed, listed })
    }

    fn is_consumed(&self, sensor: Sensor) -> bool {
        match sensor {
            Sensor::Port(port) => matches!(self.ports[port].role, Role::Notice(_)),
            Sensor::Signal(_) => true,
        }
    }

    /// Whether this tick is the actor's last.
    fn is_fatal(&self, actuator: Actuator) -> bool {
        matches!(actuator, Actuator::Port(port) if self.ports[port].name == "die")
    }

    /// The vars that may not start at their first values: some `spawn` gives them one, or a file,
    /// or an event, which can fire before tick 0.
    fn given_at_birth(&self) -> Vec<usize> {
        let mut fields = Vec::new();
        for (action, _) in self.parents.iter().flat_map(|parent| parent.actions()) {
            if let Action::Act { actuator: Actuator::Port(port), arguments } = action
                && let [fixed @ .., last] = self.ports[*port].parameters
                && last.takes == Takes::Vars
            {
                let names = arguments.iter().skip(fixed.len()).step_by(2);
                let field = |name: Value| name.number() as u32;
                fields.extend(names.filter_map(|name| name.constant()).map(field));
            }
        }
        let vars = &self.program.vars;
        let is_spawned = |var: &usize| vars[*var].field.is_some_and(|it| fields.contains(&it));
        let others = self.disturbed.iter().chain(&self.listed).copied();
        (0..vars.len()).filter(is_spawned).chain(others).collect()
    }

    fn text(&self, span: Span) -> String {
        on_one_line(self.sources.excerpt(span))
    }
}

/// Each term that a process could come to, going by the text alone.
fn reachable(program: &Program, start: usize) -> Vec<TermId> {
    let mut seen = vec![false; program.terms.len()];
    let mut terms = Vec::new();
    let mut pending = vec![program.definitions[start].body];
    while let Some(term) = pending.pop() {
        if !std::mem::replace(&mut seen[term.0 as usize], true) {
            terms.push(term);
            pending.extend(program.parts(term));
        }
    }
    terms.sort_unstable();
    terms
}

fn reachable_actions(
    program: &Program,
    start: usize,
) -> impl Iterator<Item = (TermId, &Action, Span)> {
    reachable(program, start).into_iter().filter_map(|term| match &program.info(term).term {
        Term::Prefix(action, _) => Some((term, action, program.info(term).span)),
        _ => None,
    })
}
