//! What a process goes on to read of a group's members, so that a sensor can fetch it with them.

use super::expr::{Expr, Field, Form};
use super::program::{Action, Program, Term, TermId};
use super::types::Type;
use rustc_hash::FxHashSet;
use std::sync::Arc;

impl Program {
    /// The fields that are read in runs over groups, from this term on for as long as any group is
    /// kept. It is a hint: no result depends on it.
    pub fn fields_of_members(&self, start: TermId) -> Vec<(Field, Type)> {
        let keeps_a_group = |term: &&TermId| {
            self.info(**term).free.iter().any(|it| matches!(self.local_type(*it), Type::Group(_)))
        };
        let mut fields = Vec::new();
        let mut pending = vec![start];
        let mut seen = FxHashSet::default();
        while let Some(term) = pending.pop() {
            for expr in expressions(&self.info(term).term) {
                note_fields(expr, false, &mut fields);
            }
            let next = self.parts(term).iter().filter(keeps_a_group);
            pending.extend(next.filter(|term| seen.insert(**term)));
        }
        fields
    }
}

fn expressions(term: &Term) -> Vec<&Arc<Expr>> {
    match term {
        Term::Call(_, arguments) | Term::Prefix(Action::Act { arguments, .. }, _) => {
            arguments.iter().collect()
        }
        Term::When(expr, _) | Term::Let(_, expr, _) => vec![expr],
        Term::Prefix(Action::Set(assignments), _) => assignments.iter().map(|it| &it.1).collect(),
        Term::Prefix(
            Action::Output { value: expr, .. }
            | Action::Input { filter: expr, .. }
            | Action::Sense { filter: expr, .. },
            _,
        ) => expr.iter().collect(),
        _ => Vec::new(),
    }
}

fn note_fields(expr: &Expr, is_in_a_run: bool, fields: &mut Vec<(Field, Type)>) {
    if let Form::Field(field) = expr.form
        && is_in_a_run
        && matches!(expr.operands[0].form, Form::Bound(_))
        && !fields.contains(&(field, expr.ty))
    {
        fields.push((field, expr.ty));
    }
    let is_in_a_run = is_in_a_run || matches!(expr.form, Form::Reduce(..));
    expr.operands.iter().for_each(|operand| note_fields(operand, is_in_a_run, fields));
}
