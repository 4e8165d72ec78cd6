//! The process that each component of one actor is in, with its arguments.

use super::Simulation;
use super::senses::Resting;
use crate::base::math::Key;
use crate::environment::Handle;
use crate::lang::eval::{Evaluator, Fault, Host};
use crate::lang::operation::Failure;
use crate::lang::syntax::on_one_line;
use crate::lang::{Datum, Draw, Expr, Field, Form, Local, Query, Setting, Term, Type, Value};

pub struct Process {
    pub name: String,
    /// Each name with its value in words. Partway through a process, they are the names that it still needs.
    pub arguments: Vec<(String, String)>,
}

impl Simulation {
    pub(crate) fn processes(&self, me: Handle) -> Vec<Process> {
        let program = &self.model.programs[me.kind()];
        let name = |local: &Local| program.locals[local.0 as usize].0.clone();
        let mut processes = Vec::new();
        for component in self.batch(me.kind(), me.row()..me.row() + 1).components(me.row()) {
            let definition = &program.definitions[program.whereabouts(component.term)];
            let locals = &component.locals;
            let arguments = if let Term::Call(_, given) = &program.info(component.term).term {
                let values = given.iter().map(|argument| self.argument(me, locals, argument));
                definition.parameters.iter().map(name).zip(values).collect()
            } else {
                let words = |local, value| self.publish_datum(value, program.local_type(local));
                locals.iter().map(|(it, value)| (name(it), words(*it, value).to_string())).collect()
            };
            processes.push(Process { name: definition.name.clone(), arguments });
        }
        processes
    }

    /// One that draws, or fails, is given as the spec writes it.
    fn argument(&self, me: Handle, locals: &[(Local, Datum)], argument: &Expr) -> String {
        let view = self.view();
        let host = WithLocals { actor: Resting { view, me }, locals };
        let draws = argument.has(&mut |part| matches!(part.form, Form::Draw(_)));
        let mut evaluator = Evaluator::new(host, Setting::Rule, view.vocabulary());
        match (!draws).then(|| evaluator.stored(argument)) {
            Some(Ok(value)) => self.publish_datum(&value, argument.ty).to_string(),
            _ => on_one_line(self.model.scene.sources.excerpt(argument.span)),
        }
    }
}

struct WithLocals<'a> {
    actor: Resting<'a>,
    locals: &'a [(Local, Datum)],
}

impl Host for WithLocals<'_> {
    fn read(&mut self, leaf: &Expr) -> Result<Datum, Fault> {
        let kept = self.locals.iter().find(|(local, _)| leaf.form == Form::Local(*local));
        kept.map_or_else(|| self.actor.read(leaf), |(_, value)| Ok(value.clone()))
    }

    fn key(&mut self, draw: Draw) -> Key {
        self.actor.key(draw)
    }

    fn field(&mut self, field: Field, of: u32, ty: Type) -> Result<Value, Failure> {
        self.actor.field(field, of, ty)
    }

    fn element(&mut self, var: u32, of: u32, index: usize) -> Result<Value, Failure> {
        self.actor.view.element(var, Handle(of), index)
    }

    fn query(&mut self, query: Query, operands: &[Value]) -> Result<Value, Failure> {
        self.actor.query(query, operands)
    }
}
