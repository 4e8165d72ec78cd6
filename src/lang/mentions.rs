//! The names that a spec comes to from some of its declarations, going by its text alone.

use super::Spec;
use super::syntax::{
    Argument, Declaration, Expression, ExpressionForm, Name, Prefix, Process, ProcessForm,
};
use std::collections::BTreeSet;

/// A local name counts as the declaration that it hides, so there may be too many, but never too few.
#[derive(Default)]
pub struct Mentions<'a> {
    pub names: BTreeSet<&'a str>,
    /// What is read after a dot, as in `other.energy`.
    pub fields: BTreeSet<&'a str>,
    pending: Vec<&'a str>,
}

impl Spec {
    /// The params and vars in `replaced` have a value from the scene, so their own is not followed.
    pub fn mentions<'a>(&'a self, roots: &[&'a str], replaced: &[&str]) -> Mentions<'a> {
        let mut mentions = Mentions::default();
        roots.iter().for_each(|root| mentions.name(root));
        while let Some(name) = mentions.pending.pop() {
            let declarations = self.modules.iter().flat_map(|module| &module.declarations);
            for declaration in declarations.filter(|it| it.name().is_some_and(|it| it.text == name))
            {
                mentions.declaration(declaration, replaced.contains(&name));
            }
        }
        mentions
    }
}

impl<'a> Mentions<'a> {
    fn name(&mut self, name: &'a str) {
        if self.names.insert(name) {
            self.pending.push(name);
        }
    }

    fn declaration(&mut self, declaration: &'a Declaration, is_replaced: bool) {
        match declaration {
            Declaration::Param { value, .. } if !is_replaced => self.expression(value),
            Declaration::Var { range, value, .. } => {
                self.expressions(range.as_deref().into_iter().flatten());
                self.expressions((!is_replaced).then_some(value));
            }
            Declaration::Sensor { arguments, .. } => self.arguments(arguments),
            Declaration::Function { body, .. } => self.expression(body),
            Declaration::Process { body, .. } => self.process(body),
            _ => {}
        }
    }

    fn process(&mut self, process: &'a Process) {
        match &process.form {
            ProcessForm::Stop => {}
            ProcessForm::Call(name, arguments) => {
                self.name(&name.text);
                self.expressions(arguments);
            }
            ProcessForm::Else(all) | ProcessForm::Choice(all) | ProcessForm::Parallel(all) => {
                all.iter().for_each(|each| self.process(each));
            }
            ProcessForm::When(guard, next) => {
                self.expression(guard);
                self.process(next);
            }
            ProcessForm::Let(bindings, next) => {
                self.bindings(bindings);
                self.process(next);
            }
            ProcessForm::Prefix(prefix, next) => {
                self.prefix(prefix);
                self.process(next);
            }
            ProcessForm::Restrict(inner, _) | ProcessForm::Relabel(inner, _) => self.process(inner),
        }
    }

    fn prefix(&mut self, prefix: &'a Prefix) {
        match prefix {
            Prefix::Tau | Prefix::Tick => {}
            Prefix::Set(assignments) => {
                assignments.iter().for_each(|(var, _)| self.name(&var.text));
                self.bindings(assignments);
            }
            Prefix::Output { arguments, .. } => self.arguments(arguments),
            Prefix::Input { arguments, filter, .. } => {
                self.arguments(arguments);
                self.expressions(filter);
            }
        }
    }

    fn expression(&mut self, expression: &'a Expression) {
        use ExpressionForm as Form;
        match &expression.form {
            Form::Integer(_) | Form::Number(_) | Form::Boolean(_) => {}
            Form::Name(name) => self.name(name),
            Form::Vector(parts) => self.expressions(parts),
            Form::Negate(inner) | Form::Not(inner) => self.expression(inner),
            Form::Binary(_, parts) | Form::Element(parts) => self.expressions(&**parts),
            Form::If(parts) | Form::Replace(parts) => self.expressions(&**parts),
            Form::Let(bindings, body) => {
                self.bindings(bindings);
                self.expression(body);
            }
            Form::Field(owner, field) => {
                self.fields.insert(&field.text);
                self.expression(owner);
            }
            Form::Call(name, arguments) => {
                self.name(&name.text);
                self.arguments(arguments);
            }
        }
    }

    fn expressions(&mut self, all: impl IntoIterator<Item = &'a Expression>) {
        all.into_iter().for_each(|each| self.expression(each));
    }

    fn bindings(&mut self, bindings: &'a [(Name, Expression)]) {
        self.expressions(bindings.iter().map(|(_, value)| value));
    }

    fn arguments(&mut self, arguments: &'a [Argument]) {
        for Argument { value, over, .. } in arguments {
            self.expression(value);
            if let Some(over) = over {
                self.expressions([&over.group].into_iter().chain(&over.end).chain(&over.filter));
            }
        }
    }
}
