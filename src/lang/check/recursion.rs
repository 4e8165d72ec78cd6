//! What a process can begin as: never itself, nothing too large, and no `tick` under `+`.

use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits;
use crate::lang::program::{Action, Program, Term, TermId};

/// A term with its calls written out, as far as its first actions.
#[derive(Clone, Copy, Default)]
struct Opening {
    size: u32,
    depth: usize,
    tick: Option<Span>,
}

struct Walk<'a> {
    program: &'a Program,
    done: Vec<Option<Opening>>,
    path: Vec<TermId>,
    errors: Vec<Diagnostic>,
}

pub fn check(program: &Program) -> Vec<Diagnostic> {
    let mut walk = Walk {
        program,
        done: vec![None; program.terms.len()],
        path: Vec::new(),
        errors: Vec::new(),
    };
    for definition in &program.definitions {
        walk.opening(definition.body);
    }
    for term in 0..program.terms.len() {
        walk.opening(TermId(term as u32));
    }
    walk.errors
}

impl Walk<'_> {
    fn opening(&mut self, id: TermId) -> Opening {
        if let Some(known) = self.done[id.0 as usize] {
            return known;
        }
        let info = self.program.info(id);
        if self.path.contains(&id) {
            let name = &self.program.definitions[info.owner].name;
            let call = self.program.info(self.path[self.path.len() - 1]).span;
            let hint = "put `tick.` before the call to wait for the clock, or `tau.` to loop within a tick";
            self.errors.push(Diagnostic::new(
                call,
                format!("`{name}` comes back to itself without taking a step"),
                hint,
            ));
            return Opening::default();
        }
        let tick = matches!(info.term, Term::Prefix(Action::Tick, _)).then_some(info.span);
        let mut opening = Opening { size: 1, depth: self.path.len(), tick };
        if self.path.len() <= limits::NESTING {
            opening.depth = 0;
            self.path.push(id);
            for inner in self.program.openings(&info.term) {
                let inner = self.opening(*inner);
                opening.size = opening.size.saturating_add(inner.size);
                opening.depth = opening.depth.max(inner.depth + 1);
                opening.tick = opening.tick.or(inner.tick);
            }
            self.path.pop();
        }
        if let Term::Choice(_) = info.term
            && let Some(tick) = opening.tick.take()
        {
            let hint = "the clock is not a matter of chance: write `P else tick.Q`, or `tau.tick.Q` to choose it at random";
            self.errors.push(Diagnostic::new(tick, "`tick` cannot be an operand of `+`", hint));
        }
        if opening.size > limits::EXPANDED_SIZE || opening.depth > limits::NESTING {
            let message = "with its calls written out, this process is too large or too deep";
            self.errors.push(Diagnostic::new(
                info.span,
                message,
                "put `tau.` before some of the calls",
            ));
            opening = Opening::default();
        }
        self.done[id.0 as usize] = Some(opening);
        opening
    }
}
