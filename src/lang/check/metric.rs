//! What only a metric can ask of the world, and how a spec reads a metric.

use super::{Checker, Setting};
use crate::base::diagnostic::{Span, suggest_or_list};
use crate::lang::syntax::{Argument, Expression, ExpressionForm, Name};
use crate::lang::{Binder, Expr, Form, Member, Op, Query, Reduction, Type};
use std::sync::Arc;

const NEIGHBOURS: Type = Type::Group(Member::Neighbour);

impl Checker<'_> {
    /// `last.name`.
    pub(super) fn last_measure(&mut self, name: &Name, span: Span) -> Arc<Expr> {
        let Some(measure) = self.measure(&name.text, true, span) else {
            if self.vocabulary.open {
                return self.unknown(span);
            }
            let hint =
                suggest_or_list(&name.text, self.vocabulary.measures.iter().map(|it| &*it.0));
            return self.error(name.span, format!("there is no metric `{}`", name.text), hint);
        };
        if let (Form::Measure { index, .. }, false) =
            (measure.form, self.setting == Setting::Metric)
        {
            self.vocabulary.measures_read.insert(index);
        }
        measure
    }

    /// Lets metrics name this spec's processes.
    pub(super) fn publish_processes(&mut self) {
        let known = &mut self.vocabulary.processes;
        known.extend(self.program.definitions.iter().map(|it| it.name.clone()));
        known.sort_unstable();
        known.dedup();
    }

    /// `actor.state == Process`, or with `!=`. A var called `state` comes first.
    pub(super) fn state_test(
        &mut self,
        operator: &str,
        sides: &[Expression; 2],
        span: Span,
    ) -> Option<Arc<Expr>> {
        let (actor, process) = [[0, 1], [1, 0]].into_iter().find_map(|order| {
            match order.map(|side| &sides[side].form) {
                [ExpressionForm::Field(of, field), ExpressionForm::Name(name)]
                    if field.text == "state" =>
                {
                    Some((of, Name { text: name.clone(), span: sides[order[1]].span }))
                }
                _ => None,
            }
        })?;
        let words = &*self.vocabulary;
        if self.setting != Setting::Metric
            || !["==", "!="].contains(&operator)
            || words.field("state").is_some()
        {
            return None;
        }
        let Some(place) = words.processes.iter().position(|known| *known == process.text) else {
            let hint = suggest_or_list(&process.text, words.processes.iter().map(|it| &**it));
            return Some(self.error(
                process.span,
                format!("no spec has a process `{}`", process.text),
                hint,
            ));
        };
        let actor = self.expecting(actor, Type::Actor);
        let is_in =
            self.node(Form::Query(Query::IsIn(place as u32)), vec![actor], Type::Boolean, span);
        Some(if operator == "==" { is_in } else { self.not(is_in) })
    }

    /// The index of a kind, a tag or a sort of link that is named outright.
    fn named(&mut self, expression: &Expression, ty: Type) -> Option<u32> {
        let value = self.expecting(expression, ty);
        let index = value.constant().map(|value| value.index());
        let is_solid =
            |index: &u32| ty == Type::Kind && self.vocabulary.kinds_of(*index).is_empty();
        let index = index.filter(|index| !is_solid(index));
        if index.is_none() && value.ty != Type::Unknown {
            let message = format!("expected the name of {}", self.vocabulary.describe(ty));
            self.error(expression.span, message, "write the name itself");
        }
        index
    }

    pub(super) fn is_in_a_metric(&mut self, name: &str, span: Span) -> bool {
        if self.setting != Setting::Metric {
            let hint = "give it a name under `[metrics]`, and read that as `last.NAME`";
            self.error(span, format!("`{name}` stands only in a metric"), hint);
        }
        self.setting == Setting::Metric
    }

    pub(super) fn clusters(
        &mut self,
        kind: &Expression,
        range: &Expression,
        span: Span,
    ) -> Arc<Expr> {
        let range = self.expecting(range, Type::Number);
        match self.is_in_a_metric("clusters", span).then(|| self.named(kind, Type::Kind)).flatten()
        {
            Some(kind) => {
                self.node(Form::Query(Query::Clusters(kind)), vec![range], Type::Integer, span)
            }
            None => self.unknown(span),
        }
    }

    pub(super) fn near(&mut self, name: &Name, arguments: &[Argument], span: Span) -> Arc<Expr> {
        let labels = ["actor", "kind", "range", "closest"];
        let fits = |(argument, label): (&Argument, &str)| {
            argument.over.is_none() && argument.label.as_ref().is_none_or(|it| it.text == label)
        };
        let ([actor, kind, range, rest @ ..], true) =
            (arguments, arguments.len() <= 4 && arguments.iter().zip(labels).all(fits))
        else {
            let hint = "write `near(actor, kind, range)`, and perhaps `closest: 5` after them";
            return self.error(name.span, "`near` cannot take these in a metric", hint);
        };
        let actor = self.expecting(&actor.value, Type::Actor);
        let range = self.expecting(&range.value, Type::Number);
        let closest = match rest.first().map(|it| self.expecting(&it.value, Type::Integer)) {
            Some(closest) => self.checked(Op::Within(1, i32::MAX), closest),
            None => self.integer(0, span),
        };
        let Some(kind) = self.named(&kind.value, Type::Kind) else { return self.unknown(span) };
        self.node(Form::Query(Query::Near(kind)), vec![actor, range, closest], NEIGHBOURS, span)
    }

    pub(super) fn linked(
        &mut self,
        actor: &Expression,
        link: &Expression,
        span: Span,
    ) -> Arc<Expr> {
        let actor = self.expecting(actor, Type::Actor);
        let Some(link) = self.named(link, Type::Link) else { return self.unknown(span) };
        self.node(Form::Query(Query::Linked(link)), vec![actor], NEIGHBOURS, span)
    }

    /// The actor from which a metric found this neighbour, or these neighbours.
    pub(super) fn origin_of(&self, found: &Expr) -> Option<Arc<Expr>> {
        match found.form {
            Form::Query(Query::Near(_) | Query::Linked(_)) => Some(found.operands[0].clone()),
            Form::Reduce(Reduction::Best { member: true, .. }, _) => {
                self.origin_of(&found.operands[0])
            }
            Form::Bound(name) => {
                self.origins.iter().rfind(|it| it.0 == name).map(|it| it.1.clone())
            }
            _ => None,
        }
    }

    pub(super) fn note_origin(&mut self, name: Binder, found: &Expr) {
        self.origins.extend(self.origin_of(found).map(|origin| (name, origin)));
    }
}
