//! What the local names stand for while a component is between two steps.

use crate::base::math::{Key, Stream};
use crate::lang::eval::Fault;
use crate::lang::expr::{Cell, Draw, Expr, Form, Local};
use crate::lang::operation::Failure;
use crate::lang::program::{Program, TermId};
use std::sync::Arc;

/// A local that a branch binds before its first action is only an expression so far: nothing is
/// stored until the branch is taken. Any other local is in its cell.
#[derive(Clone, Debug)]
pub struct Frame {
    pub slot: u8,
    /// Tells apart two calls of one process in one choice, so that their draws are independent.
    pub salt: u64,
    bindings: Vec<(Local, Arc<Expr>)>,
}

impl Frame {
    pub fn of(slot: u8) -> Self {
        Self { slot, salt: 0, bindings: Vec::new() }
    }

    pub fn with(&self, local: Local, value: Arc<Expr>) -> Self {
        let mut frame = self.clone();
        frame.bindings.push((local, value));
        frame
    }

    /// The frame inside the process that `call` calls.
    pub fn enter(
        &self,
        call: TermId,
        parameters: &[Local],
        arguments: &[Arc<Expr>],
    ) -> Result<Self, Fault> {
        let bindings = parameters.iter().copied().zip(self.close_all(arguments)?).collect();
        Ok(Self {
            slot: self.slot,
            salt: Key::new(self.salt, Stream::Rule).with(call.0.into()).bits(),
            bindings,
        })
    }

    pub fn value_of(&self, local: Local, program: &Program, at: TermId) -> Arc<Expr> {
        self.substitute(&Expr::leaf(
            Form::Local(local),
            program.local_type(local),
            program.info(at).span,
        ))
    }

    /// The expression with no local left in it, and with its draws made this component's own.
    pub fn close(&self, expr: &Arc<Expr>) -> Result<Arc<Expr>, Fault> {
        let closed = self.substitute(expr);
        if closed.is_too_large() {
            let failure = Failure::new(
                "with its `let`s written out, this is too large",
                "put `tau.` before the first",
            );
            return Err(Fault { span: expr.span, failure });
        }
        Ok(closed)
    }

    pub fn close_all(&self, exprs: &[Arc<Expr>]) -> Result<Vec<Arc<Expr>>, Fault> {
        exprs.iter().map(|expr| self.close(expr)).collect()
    }

    fn substitute(&self, expr: &Arc<Expr>) -> Arc<Expr> {
        let form = match expr.form {
            Form::Local(local) => match self.bindings.iter().rfind(|binding| binding.0 == local) {
                Some((_, value)) => return value.clone(),
                None => Form::Cell(Cell::Kept(self.slot, local)),
            },
            Form::Draw(draw) => Form::Draw(Draw {
                site: draw.site.wrapping_add(self.salt),
                slot: self.slot,
                ..draw
            }),
            _ if expr.operands.is_empty() => return expr.clone(),
            other => other,
        };
        expr.rewritten(form, expr.operands.iter().map(|operand| self.substitute(operand)).collect())
    }
}
