//! The meaning of expressions that give an array, or read one.

use super::{Evaluator, Fault, Host};
use crate::lang::{Datum, Expr, Field, Form, Reduction, Value};
use std::sync::Arc;

/// A value that holds for as long as the outermost so many names are in scope.
pub(super) struct Kept {
    address: usize,
    pub names: usize,
    value: Datum,
}

impl<H: Host> Evaluator<'_, H> {
    /// Its elements are finite.
    pub(super) fn array(&mut self, expr: &Expr) -> Result<Datum, Fault> {
        match expr.form {
            Form::Bound(binder) => Ok(self.lookup(binder).1.clone()),
            _ if expr.operands.is_empty() => self.host.read(expr),
            _ => self.once(expr, |this| this.make_array(expr)),
        }
    }

    /// Inside a `for`, what is the same for each member is worked out once. Otherwise
    /// `array(x / sum(w) for x in w)` would cost the square of its length.
    pub(super) fn once(
        &mut self,
        expr: &Expr,
        work_out: impl FnOnce(&mut Self) -> Result<Datum, Fault>,
    ) -> Result<Datum, Fault> {
        let address = std::ptr::from_ref(expr).addr();
        if let Some(kept) = self.kept.iter().find(|kept| kept.address == address) {
            return Ok(kept.value.clone());
        }
        let value = work_out(self)?;
        let is_read = |name| {
            expr.has(&mut |part| part.form == Form::Bound(name) || part.form == Form::Place(name))
        };
        let names = self.bound.iter().rposition(|entry| is_read(entry.0)).map_or(0, |at| at + 1);
        if self.runs > 0 && names < self.bound.len() {
            self.kept.push(Kept { address, names, value: value.clone() });
        }
        Ok(value)
    }

    fn make_array(&mut self, expr: &Expr) -> Result<Datum, Fault> {
        let operands = &expr.operands[..];
        Ok(Datum::Array(match expr.form {
            Form::Array => self.values(operands)?.into(),
            Form::If => {
                let branch = if self.value(&operands[0])?.is_true() { 1 } else { 2 };
                return self.array(&operands[branch]);
            }
            Form::Let(binder) => {
                let value = self.datum(&operands[0])?;
                return self.binding((binder, value, 0), |this| this.array(&operands[1]));
            }
            Form::Replace => {
                let mut array = self.array(&operands[0])?.array();
                let index = self.value(&operands[1])?.number() as usize;
                Arc::make_mut(&mut array)[index] = self.finite(&operands[2])?;
                array
            }
            Form::Reduce(Reduction::Array, binder) => {
                let mut elements = Vec::new();
                self.each(operands, binder, |this, _| {
                    this.finite(&operands[2]).map(|element| elements.push(element))
                })?;
                elements.into()
            }
            Form::Field(Field::Var(var)) => {
                let of = self.value(&operands[0])?.index();
                let elements = (0..expr.ty.elements().1).map(|at| self.host.element(var, of, at));
                let elements: Result<_, _> = elements.collect();
                elements.map_err(|failure| Fault { span: expr.span, failure })?
            }
            other => unreachable!("{other:?} gives no array"),
        }))
    }

    pub(super) fn element(&mut self, expr: &Expr) -> Result<Value, Fault> {
        let [array, index] = &expr.operands[..] else {
            unreachable!("it has an array and an index")
        };
        if let Form::Field(Field::Var(var)) = array.form {
            let of = self.value(&array.operands[0])?.index();
            let index = self.value(index)?.number() as usize;
            let element = self.host.element(var, of, index);
            return element.map_err(|failure| Fault { span: array.span, failure });
        }
        let array = self.array(array)?;
        Ok(array.elements()[self.value(index)?.number() as usize])
    }
}
