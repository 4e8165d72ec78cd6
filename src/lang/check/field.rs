//! The fields of vectors, actors and reports.

use super::{Checker, Setting};
use crate::base::diagnostic::{Span, suggest_or_list};
use crate::lang::expr::{Expr, Field, Form, Query};
use crate::lang::operation::Op;
use crate::lang::syntax::{Expression, ExpressionForm, Name};
use crate::lang::types::{Record, Type};
use std::sync::Arc;

/// What an actor can read of any body. Of its own, each is a word.
pub const BODY_FIELDS: [(&str, Field, Type); 10] = [
    ("id", Field::Id, Type::Integer),
    ("kind", Field::Kind, Type::Kind),
    ("position", Field::Position, Type::Vector),
    ("velocity", Field::Velocity, Type::Vector),
    ("heading", Field::Heading, Type::Vector),
    ("mass", Field::Mass, Type::Number),
    ("radius", Field::Radius, Type::Number),
    ("bank", Field::Bank, Type::Number),
    ("tail_beat", Field::TailBeat, Type::Number),
    ("tail_phase", Field::TailPhase, Type::Number),
];

/// What an actor can read of another, as seen from itself.
pub const RELATIVE_FIELDS: [&str; 2] = ["offset", "distance"];

impl Checker<'_> {
    pub(super) fn field(&mut self, of: &Expression, field: &Name, span: Span) -> Arc<Expr> {
        let is_free = self.setting != Setting::Scene && !self.has_own_value("last");
        if (self.setting == Setting::Metric || is_free)
            && matches!(&of.form, ExpressionForm::Name(name) if name == "last")
        {
            return self.last_measure(field, span);
        }
        let of = self.expression(of);
        self.field_of(of, field, span)
    }

    pub(super) fn field_of(&mut self, of: Arc<Expr>, field: &Name, span: Span) -> Arc<Expr> {
        let name = field.text.as_str();
        let known = match of.ty {
            Type::Unknown => return self.unknown(span),
            Type::Actor => return self.actor_field(of, field, span),
            Type::Vector => match ["x", "y", "z"].iter().position(|axis| *axis == name) {
                Some(axis) => return self.apply(Op::Part(axis), vec![of], Type::Number, span),
                None => vec!["x", "y", "z"],
            },
            Type::Record(record) => {
                let fields = self.vocabulary.record_fields(record);
                if let Some((name, ty, field)) = fields.iter().find(|known| known.0 == name) {
                    self.program.reads.insert((record.name(), name));
                    return self.node(Form::Field(*field), vec![of], *ty, span);
                }
                fields.iter().map(|known| known.0).collect()
            }
            _ => Vec::new(),
        };
        let hint = match of.ty {
            Type::Group(_) => {
                format!("read it of each member, as in `mean(each.{name} for each in …)`")
            }
            Type::Record(Record::Message(_)) => {
                format!(
                    "{} (the sender's own fields are under `.sender`)",
                    suggest_or_list(name, known)
                )
            }
            _ => suggest_or_list(name, known),
        };
        self.error(field.span, format!("{} has no `{name}`", self.vocabulary.describe(of.ty)), hint)
    }

    pub(super) fn body_field(&self, of: Arc<Expr>, name: &str, span: Span) -> Option<Arc<Expr>> {
        let (_, field, ty) = BODY_FIELDS.iter().find(|known| known.0 == name)?;
        Some(self.node(Form::Field(*field), vec![of], *ty, span))
    }

    fn actor_field(&mut self, of: Arc<Expr>, field: &Name, span: Span) -> Arc<Expr> {
        let name = field.text.as_str();
        if let Some(value) = self.body_field(of.clone(), name, span) {
            return value;
        }
        if !RELATIVE_FIELDS.contains(&name) {
            return match self.shared_var(field) {
                Some((index, ty)) => {
                    self.node(Form::Field(Field::Var(index as u32)), vec![of], ty, span)
                }
                None => self.unknown(span),
            };
        }
        let origin = self.origin_of(&of);
        if self.setting != Setting::Rule && origin.is_none() {
            let message = format!("`{name}` is measured from an actor, and here there is none");
            return self.error(field.span, message, "use `between(a.position, b.position)`");
        }
        let offset = match origin {
            Some(from) => self.node(Form::Query(Query::Offset), vec![from, of], Type::Vector, span),
            None => self.node(Form::Field(Field::Offset), vec![of], Type::Vector, span),
        };
        if name == "offset" {
            offset
        } else {
            self.apply(Op::Distance, vec![offset], Type::Number, span)
        }
    }

    /// A `var` of any kind in the scene.
    pub(super) fn shared_var(&mut self, name: &Name) -> Option<(usize, Type)> {
        let Some(index) = self.vocabulary.field(&name.text) else {
            if !self.vocabulary.open {
                let vars = self.vocabulary.fields.iter().map(|field| field.name.as_str());
                let known =
                    BODY_FIELDS.iter().map(|field| field.0).chain(RELATIVE_FIELDS).chain(vars);
                let hint = super::hints::for_foreign(&name.text)
                    .unwrap_or_else(|| suggest_or_list(&name.text, known));
                self.error(name.span, format!("no actor has a `{}`", name.text), hint);
            }
            return None;
        };
        let ty = self.vocabulary.fields[index].ty;
        if ty.is_none() {
            let message = format!("two kinds have a var `{}`, of different types", name.text);
            self.error(name.span, message, "rename one of them");
        }
        Some((index, ty?))
    }
}
