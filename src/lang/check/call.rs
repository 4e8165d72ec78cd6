//! Calls: the primitives, and functions written out in place.

use super::group::REDUCTIONS;
use super::names::{Found, PRELUDE};
use super::{Checker, Setting};
use crate::base::diagnostic::{Diagnostic, Span, suggest};
use crate::lang::expr::{Draw, Expr, Field, Form};
use crate::lang::operation::{Math, Op};
use crate::lang::syntax::{Argument, Declaration, Expression, Name};
use crate::lang::types::Type;
use std::sync::Arc;

/// Each primitive function, with the number of its arguments.
pub const PRIMITIVES: [(&str, Op, usize); 14] = [
    ("min", Op::Min, 2),
    ("max", Op::Max, 2),
    ("abs", Op::Abs, 1),
    ("floor", Op::Floor, 1),
    ("sqrt", Op::Math(Math::Sqrt), 1),
    ("sin", Op::Math(Math::Sin), 1),
    ("cos", Op::Math(Math::Cos), 1),
    ("tan", Op::Math(Math::Tan), 1),
    ("asin", Op::Math(Math::Asin), 1),
    ("acos", Op::Math(Math::Acos), 1),
    ("atan2", Op::Math(Math::Atan2), 2),
    ("tanh", Op::Math(Math::Tanh), 1),
    ("exp", Op::Math(Math::Exp), 1),
    ("log", Op::Math(Math::Log), 1),
];

/// The functions that are not operations on the values of their arguments.
pub const SPECIAL_FORMS: [(&str, usize); 15] = [
    ("alive", 1),
    ("ever", 1),
    ("field", 2),
    ("slope", 2),
    ("total", 1),
    ("around", 1),
    ("adjacent", 1),
    ("array", 1),
    ("random", 1),
    ("poisson", 1),
    ("quantile", 2),
    ("histogram", 4),
    ("clusters", 2),
    ("near", 3),
    ("linked", 2),
];

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, name: &Name, arguments: &[Argument], span: Span) -> Arc<Expr> {
        let text = name.text.as_str();
        let fits = |declaration: &Declaration| arity(declaration) == Some(arguments.len());
        let over = arguments.iter().find_map(|argument| argument.over.as_ref());
        let function = self.find(text, fits).filter(|_| over.is_none());
        if let ("near", None, Setting::Metric) = (text, function, self.setting) {
            return self.near(name, arguments, span);
        }
        if let Some(label) = arguments.iter().find_map(|argument| argument.label.as_ref()) {
            return self.error(
                label.span,
                "a function's arguments have no labels",
                "give them in order",
            );
        }
        let is_plain = |arguments: &[Argument]| arguments.iter().all(|it| it.over.is_none());
        match (text, arguments, function) {
            ("array", [each @ Argument { over: Some(_), .. }], _) => {
                return self.array_of(each, span);
            }
            ("array", [_, ..], None) if over.is_none() => {
                return self.listed_array(arguments.iter().map(|it| &it.value), span);
            }
            ("quantile", [share @ Argument { over: None, .. }, each], None) => {
                return self.quantile(Some(&share.value), each, span);
            }
            ("histogram", [bins @ .., each], None) if bins.len() == 3 && is_plain(bins) => {
                return self.histogram(bins, each, span);
            }
            ("quantile" | "histogram", _, None) => {
                return self.no_such_function(name, arguments.len());
            }
            _ => {}
        }
        if let ([argument], None, true) = (arguments, function, REDUCTIONS.contains(&text)) {
            return self.reduction(name, argument, span);
        }
        if let Some(over) = over {
            let hint = super::hints::for_foreign(text)
                .or_else(|| suggest(text, REDUCTIONS))
                .unwrap_or_else(|| "`for` belongs in `sum`, `mean`, `count` and the like".into());
            return self.error(
                name.span.to(over.member.span),
                format!("`{text}` does not run over a group"),
                hint,
            );
        }
        let in_metric = self.setting == Setting::Metric;
        match (text, arguments, function) {
            ("field", [of, point], None) => {
                return self.scalar_field(&of.value, &point.value, span);
            }
            ("slope", [of, point], None) => return self.slope(&of.value, &point.value, span),
            ("total", [of], None) => return self.total(&of.value, span),
            ("around" | "adjacent", [of], None) => return self.sum_around(name, &of.value, span),
            ("clusters", [kind, range], None) => {
                return self.clusters(&kind.value, &range.value, span);
            }
            ("linked", [actor, link], None) if in_metric => {
                return self.linked(&actor.value, &link.value, span);
            }
            _ => {}
        }
        let values: Vec<_> =
            arguments.iter().map(|argument| self.expression(&argument.value)).collect();
        if let Some(function) = function {
            return self.inline(function, values, span);
        }
        match (text, PRIMITIVES.iter().find(|known| known.0 == text && known.2 == values.len())) {
            (_, Some((_, op, _))) => self.primitive(*op, text, values, span),
            ("standard_uniform" | "standard_normal", _) if self.module == Some(PRELUDE) => {
                self.draw(text == "standard_normal", span)
            }
            ("random" | "poisson", _) if values.len() == 1 => {
                self.whole_draw(text, &values[0], span)
            }
            ("alive", _) if values.len() == 1 && (in_metric || self.setting == Setting::Rule) => {
                let other = self.coerce(values[0].clone(), Type::Actor, values[0].span);
                self.node(Form::Field(Field::Alive), vec![other], Type::Boolean, span)
            }
            ("ever", _) if values.len() == 1 => self.ever(values[0].clone(), span),
            _ => self.no_such_function(name, values.len()),
        }
    }

    fn primitive(&mut self, op: Op, name: &str, values: Vec<Arc<Expr>>, span: Span) -> Arc<Expr> {
        match op {
            Op::Min | Op::Max | Op::Abs => self.arithmetic(op, name, values, span),
            Op::Floor if values[0].ty == Type::Integer => values[0].clone(),
            _ => {
                let values = values
                    .iter()
                    .map(|value| self.coerce(value.clone(), Type::Number, value.span))
                    .collect();
                self.apply_on_paper(
                    op,
                    values,
                    if op == Op::Floor { Type::Integer } else { Type::Number },
                    span,
                )
            }
        }
    }

    /// Sites are counted, not located, so that reformatting a spec changes no draw.
    fn site(&mut self) -> u64 {
        self.sites = self.sites.wrapping_add(1);
        self.sites
    }

    pub(super) fn draw(&mut self, normal: bool, span: Span) -> Arc<Expr> {
        let voxel = self.voxel_coordinates(span);
        let identity = |member: &Arc<Expr>| match member.form {
            Form::Bound(binder) if member.ty != Type::Actor => {
                self.node(Form::Place(binder), Vec::new(), Type::Integer, span)
            }
            // One of a voxel's coordinates.
            Form::Cell(_) if member.ty == Type::Integer => member.clone(),
            _ => self.node(Form::Field(Field::Id), vec![member.clone()], Type::Integer, span),
        };
        let members = voxel.iter().chain(&self.members).map(identity).collect();
        let site = self.site();
        self.node(Form::Draw(Draw { normal, site, slot: 0 }), members, Type::Number, span)
    }

    fn ever(&mut self, condition: Arc<Expr>, span: Span) -> Arc<Expr> {
        let is_of_a_kind = |it: &Arc<Expr>| it.ty != Type::Integer && self.origin_of(it).is_none();
        if self.setting != Setting::Metric
            || self.members.len() > 1
            || !self.members.iter().all(is_of_a_kind)
        {
            let hint = "it belongs in a metric, inside one `for` at most; in a spec, remember with a `var`";
            return self.error(span, "`ever` cannot stand here", hint);
        }
        let id =
            self.members.first().and_then(|member| self.body_field(member.clone(), "id", span));
        let operands =
            [self.coerce(condition, Type::Boolean, span)].into_iter().chain(id).collect();
        let site = self.site();
        self.node(Form::Ever(site), operands, Type::Boolean, span)
    }

    /// Checks a function's body for these very arguments, so that it needs no types of its own.
    pub(super) fn inline(
        &mut self,
        function: Found<'a>,
        values: Vec<Arc<Expr>>,
        span: Span,
    ) -> Arc<Expr> {
        let Declaration::Function { name, parameters, body } = function.declaration else {
            return self.unknown(span);
        };
        if self.calls.contains(&name.span) {
            let hint = "a function cannot; a process can loop, with `tau.` before its call";
            return self.error(span, format!("`{}` calls itself", name.text), hint);
        }
        let found: Vec<_> = values.iter().map(|value| self.vocabulary.describe(value.ty)).collect();
        let blame = self.blame;
        let errors = self.errors.len();
        let enters_prelude = function.module == PRELUDE && blame.is_none();
        self.blame = if enters_prelude { Some(span) } else { blame };
        self.calls.push(name.span);
        let value = self.within(Some(function.module), |checker| {
            checker.with_arguments(parameters, &values, body)
        });
        self.calls.pop();
        self.blame = blame;
        if enters_prelude && self.errors.len() > errors {
            let Diagnostic { message, .. } = self.errors.split_off(errors).swap_remove(0);
            let names: Vec<_> =
                parameters.iter().map(|parameter| parameter.text.as_str()).collect();
            let hint = format!("inside `{}({})`, {message}", name.text, names.join(", "));
            let message = match found.as_slice() {
                [] => format!("`{}` cannot be used here", name.text),
                _ => format!("`{}` cannot take {}", name.text, found.join(" and ")),
            };
            return self.error(span, message, hint);
        }
        value
    }

    fn with_arguments(
        &mut self,
        names: &[Name],
        values: &[Arc<Expr>],
        body: &Expression,
    ) -> Arc<Expr> {
        let Some(name) = names.first() else { return self.expression(body) };
        self.sharing(values[0].clone(), |checker, value| {
            checker.scope.push((name.text.clone(), value));
            checker.depth += 1;
            let body = checker.with_arguments(&names[1..], &values[1..], body);
            checker.depth -= 1;
            body
        })
    }

    fn no_such_function(&mut self, name: &Name, given: usize) -> Arc<Expr> {
        let text = name.text.as_str();
        let declared = self.find(text, |declaration| arity(declaration).is_some());
        let primitive = PRIMITIVES.iter().find(|known| known.0 == text).map(|known| known.2);
        let takes = declared.and_then(|found| arity(found.declaration)).or(primitive);
        let is_port = self.ports.iter().any(|port| port.name == text);
        let special = SPECIAL_FORMS.iter().find(|known| known.0 == text && !is_port);
        if let Some(takes) =
            takes.or(special.map(|known| known.1)).or(REDUCTIONS.contains(&text).then_some(1))
        {
            return self.wrong_count(name, takes, given);
        }
        let mut known = self.names_in_sight(|declaration| arity(declaration).is_some());
        known.extend(
            PRIMITIVES
                .iter()
                .map(|known| known.0)
                .chain(REDUCTIONS)
                .chain(SPECIAL_FORMS.map(|known| known.0)),
        );
        let hint = if is_port {
            format!("`{text}` is a port, so it stands in a process, not in an expression")
        } else {
            super::hints::for_foreign(text)
                .or_else(|| suggest(text, known))
                .unwrap_or_else(|| format!("define it with `fn {text}(…) = …`"))
        };
        self.error(name.span, format!("there is no function `{text}`"), hint)
    }

    pub(super) fn wrong_count(&mut self, name: &Name, takes: usize, given: usize) -> Arc<Expr> {
        let plural = if takes == 1 { "" } else { "s" };
        let hint = if given < takes { "add what is missing" } else { "remove what is extra" };
        self.error(
            name.span,
            format!("`{}` takes {takes} argument{plural}, not {given}", name.text),
            hint,
        )
    }
}

pub fn arity(declaration: &Declaration) -> Option<usize> {
    if let Declaration::Function { parameters, .. } = declaration {
        Some(parameters.len())
    } else {
        None
    }
}
