//! What a process goes on to read of a group's members, so that a sensor can fetch it with them.

use super::expr::{Expr, Field, Form};
use super::program::{Program, TermId};
use super::types::Type;
use rustc_hash::FxHashSet;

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
            for expr in self.info(term).term.expressions() {
                note_fields(expr, false, &mut fields);
            }
            let next = self.parts(term).iter().filter(keeps_a_group);
            pending.extend(next.filter(|term| seen.insert(**term)));
        }
        fields
    }
}

fn note_fields(expr: &Expr, is_in_a_run: bool, fields: &mut Vec<(Field, Type)>) {
    if let Form::Field(field) = expr.form
        && is_in_a_run
        && !expr.ty.is_array()
        && matches!(expr.operands[0].form, Form::Bound(_))
        && !fields.contains(&(field, expr.ty))
    {
        fields.push((field, expr.ty));
    }
    let is_in_a_run = is_in_a_run || matches!(expr.form, Form::Reduce(..));
    expr.operands.iter().for_each(|operand| note_fields(operand, is_in_a_run, fields));
}
