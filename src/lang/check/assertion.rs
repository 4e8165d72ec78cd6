//! Assertions. They are checked last, so that they change nothing that runs.

use super::Checker;
use super::names::Meaning;
use super::process::is_process;
use crate::base::diagnostic::suggest_or_list;
use crate::lang::assertion::{Assertion, Atom, Event};
use crate::lang::program::{Action, Term};
use crate::lang::syntax::{Declaration, Name, Test};
use crate::lang::types::Type;

impl Checker<'_> {
    /// Those of the spec itself. A file that it uses makes claims about other processes.
    pub(super) fn assertions(&mut self) {
        let spec = self.spec;
        let (own, used) = spec.modules.split_last().expect("a spec has a file");
        for declaration in used.iter().flat_map(|module| &module.declarations) {
            if let Declaration::Assert(written) = declaration {
                self.program.claims_elsewhere.push(written.span);
            }
        }
        for declaration in &own.declarations {
            let Declaration::Assert(written) = declaration else { continue };
            let mut processes: Vec<_> =
                written.processes.iter().map(|name| self.subject(name)).collect();
            processes.resize(processes.len().max(1), 0);
            let event = |event: &Event<Test>| Event {
                actions: event.actions.clone(),
                condition: event.condition.map(&mut |test| self.atom(test)),
            };
            let events = written.events.iter().map(event).collect();
            let span = written.span;
            let title = written.title.clone();
            let claim = written.claim;
            self.program.assertions.push(Assertion { span, title, claim, processes, events });
        }
    }

    fn atom(&mut self, test: &Test) -> Atom {
        match test {
            Test::Holds(expression) => Atom::Holds(self.expecting(expression, Type::Boolean)),
            Test::In(name) => Atom::In(self.place(name)),
            Test::Offered(input, span) => match self.action(input) {
                Action::Sense { sensor, arguments, .. } => Atom::Offered(sensor, arguments, *span),
                _ => {
                    let hint = "only a sensor or a signal is offered; check the spelling";
                    Atom::Holds(self.error(*span, "this is not a sensor", hint))
                }
            },
        }
    }

    /// A process that no component is ever in would make `never` hold for no reason.
    fn place(&mut self, name: &Name) -> usize {
        let Some(index) = self.defined(name) else { return 0 };
        let passes = |term: &Term| {
            matches!(term, Term::Stop | Term::Call(..) | Term::Parallel(_) | Term::Scope(..))
        };
        let mut own = self.program.terms.iter().filter(|info| info.owner == index);
        if self.program.definitions[index].parameters.is_empty()
            && own.all(|info| passes(&info.term))
        {
            let message =
                format!("no component is ever in `{}`: it has no step of its own", name.text);
            self.error(name.span, message, "begin it with `tau.`, or name a process that it calls");
        }
        index
    }

    fn subject(&mut self, name: &Name) -> usize {
        let Some(index) = self.defined(name) else { return 0 };
        if !self.program.definitions[index].parameters.is_empty() {
            let hint = format!("name a call of it, as in `Start = {}(…)`", name.text);
            self.error(name.span, format!("`{}` has parameters", name.text), hint);
        }
        index
    }

    fn defined(&mut self, name: &Name) -> Option<usize> {
        if let Some(Meaning::Process(index)) = self.meaning(&name.text, is_process) {
            return Some(index);
        }
        let known = self.program.definitions.iter().map(|definition| definition.name.as_str());
        let hint = suggest_or_list(&name.text, known);
        self.error(name.span, format!("this spec has no process `{}`", name.text), hint);
        None
    }
}
