//! Matching the arguments of a port to its signature.

use super::Checker;
use super::names::Meaning;
use crate::base::diagnostic::suggest_or_list;
use crate::lang::NOBODY;
use crate::lang::expr::{Expr, Reduction};
use crate::lang::operation::Op;
use crate::lang::signature::{Parameter, Role, Signature, Takes};
use crate::lang::syntax::{Argument, Declaration, Expression, ExpressionForm, Name};
use crate::lang::types::{Type, Value};
use std::sync::Arc;

impl Checker<'_> {
    /// The port that an action names. One that yields is left to a signal or a channel of its name.
    pub(super) fn port_named(&mut self, name: &Name, arguments: &[Argument]) -> Option<usize> {
        let port = self.ports.iter().position(|port| port.name == name.text)?;
        let Signature { yields, role, parameters, .. } = *self.ports[port];
        if !yields {
            return Some(port);
        }
        let is_channel = match arguments {
            [] => role != Role::Actuator || parameters[0].default.is_none(),
            [Argument { label: None, over: None, value }] => {
                role == Role::Actuator && !self.names_a_layer_or_link(value)
            }
            _ => false,
        };
        let is_taken = self.spec.has_channel(&name.text) || self.signal_named(name).is_some();
        (!is_channel && !is_taken).then_some(port)
    }

    fn names_a_layer_or_link(&self, expression: &Expression) -> bool {
        let ExpressionForm::Name(name) = &expression.form else { return false };
        let words = &*self.vocabulary;
        !self.has_own_value(name)
            && (words.links.contains(name) || words.layers.iter().any(|layer| layer.0 == *name))
    }

    /// A value for each parameter in order, with defaults filled in and devices written out.
    pub(super) fn port_arguments(
        &mut self,
        signature: &Signature,
        port: &Name,
        arguments: &[Argument],
    ) -> Vec<Arc<Expr>> {
        let takes_vars = signature.parameters.last().is_some_and(|last| last.takes == Takes::Vars);
        let parameters =
            &signature.parameters[..signature.parameters.len() - usize::from(takes_vars)];
        self.distinct(arguments.iter().filter_map(|argument| argument.label.as_ref()));
        let takes_a_ranking = parameters.iter().any(|it| it.takes == Takes::Ranking);
        let errors = self.errors.len();
        let mut given = vec![None; parameters.len()];
        let mut vars = Vec::new();
        for (place, argument) in arguments.iter().enumerate() {
            let named =
                |label: &Name| parameters.iter().position(|parameter| parameter.name == label.text);
            let index = argument.label.as_ref().map_or(Some(place), named);
            match (index.and_then(|index| given.get_mut(index)), &argument.label) {
                _ if argument.over.is_some() && !takes_a_ranking => {
                    let message = format!("`{}` does not run over a group", port.text);
                    self.error(argument.value.span, message, "put `sum(…)` or `mean(…)` around it");
                }
                (Some(slot @ None), _) => *slot = Some(argument),
                (None, Some(label)) if takes_vars => {
                    vars.extend(self.given_var(label, &argument.value))
                }
                (None, Some(label)) => {
                    let hint = suggest_or_list(
                        &label.text,
                        parameters.iter().map(|parameter| parameter.name),
                    );
                    self.error(
                        label.span,
                        format!("`{}` has no `{}`", port.text, label.text),
                        hint,
                    );
                }
                _ => drop(self.error(
                    argument.value.span,
                    format!("`{}` has no place for this", port.text),
                    usage(signature),
                )),
            }
        }
        let is_well_formed = self.errors.len() == errors;
        let mut values: Vec<Arc<Expr>> = Vec::new();
        for (parameter, given) in parameters.iter().zip(given) {
            match (given, parameter.default) {
                (Some(given), _) if takes_a_ranking => values.push(self.ranking(given)),
                (Some(given), _) if values.first().is_some_and(|it| it.ty == Type::Layer) => {
                    values.push(self.for_layer(&values[0], &port.text, parameter, &given.value))
                }
                (Some(given), _) => values.extend(self.port_argument(parameter, &given.value)),
                (None, Some(default)) => {
                    values.push(self.constant(default, parameter.takes.ty(), port.span))
                }
                (None, None) if is_well_formed => {
                    self.error(
                        port.span,
                        format!("`{}` needs its `{}`", port.text, parameter.name),
                        usage(signature),
                    );
                }
                (None, None) => {}
            }
        }
        if signature.role == Role::Device {
            let earlier = self.meanings.values().filter(|each| matches!(each, Meaning::Device(..)));
            let serial = Value::Integer(earlier.count() as i64);
            values.push(self.constant(serial, Type::Integer, port.span));
        }
        values.into_iter().chain(vars).collect()
    }

    pub(super) fn port_argument(
        &mut self,
        parameter: &Parameter,
        given: &Expression,
    ) -> Vec<Arc<Expr>> {
        if let Takes::Device(device) = parameter.takes {
            return self.device_arguments(device, given);
        }
        if parameter.takes == Takes::Goal {
            return self.goal(given);
        }
        let errors = self.errors.len();
        let value = self.hoping_for(given, parameter.takes.ty());
        let value = match (parameter.takes, value.ty) {
            (Takes::VoxelField, Type::Layer) => value,
            (takes, _) => self.coerce(value, takes.ty(), given.span),
        };
        if matches!(value.ty, Type::Layer | Type::Link) && value.constant().is_none() {
            let hint = "write its name here, or that of a param that holds it";
            return vec![self.error(given.span, "this must be fixed before the run", hint)];
        }
        if parameter.takes == Takes::Path && !self.vocabulary.open {
            let words = &*self.vocabulary;
            let is_wrong = match value.constant() {
                Some(Value::Index(target)) => !words.paths.contains(&target),
                _ => self.errors.len() > errors,
            };
            if is_wrong {
                let names = words.paths.iter().map(|path| &*words.targets[*path as usize].name);
                let names: Vec<_> = names.collect();
                let hint = match &names[..] {
                    [] => "add one to the scene, as `[paths.NAME]`".into(),
                    names => format!("the scene has `{}`", names.join("`, `")),
                };
                self.errors.truncate(errors);
                return vec![self.error(given.span, "this is not the name of a path", hint)];
            }
        }
        vec![match (parameter.takes, value.constant()) {
            (Takes::Angle, Some(Value::Number(angle)))
                if angle > 1.0001 * std::f64::consts::TAU =>
            {
                self.error(
                    given.span,
                    "this angle is more than a full turn",
                    "angles are in radians; for degrees write `240deg`",
                )
            }
            (takes, Some(Value::Number(number)))
                if let Some(refusal) = takes.refusal(parameter.name, number) =>
            {
                self.error(given.span, refusal.what, refusal.hint)
            }
            (Takes::Positive | Takes::Angle, _) => self.checked(Op::Positive, value),
            (Takes::Integer(low, high), _) => self.checked(Op::Within(low, high), value),
            (Takes::Actors, Some(Value::Index(target)))
                if !self.vocabulary.open && self.vocabulary.kinds_of(target).is_empty() =>
            {
                let (message, hint) = match self.vocabulary.paths.contains(&target) {
                    true => ("this names a path, not a kind", "read it with `path`"),
                    false if self.vocabulary.regions.contains(&target) => {
                        ("this names a region, not a kind", "go to it with `plan!`")
                    }
                    false => (
                        "this names a solid, not a kind",
                        "only `touch`, `blocked` and `surface` know solids by name; make it a kind of actor",
                    ),
                };
                self.error(given.span, message, hint)
            }
            _ => value,
        }]
    }

    fn goal(&mut self, given: &Expression) -> Vec<Arc<Expr>> {
        let span = given.span;
        let may_be_named = self.vocabulary.open || !self.vocabulary.regions.is_empty();
        let value = self.hoping_for(given, if may_be_named { Type::Kind } else { Type::Vector });
        if value.ty != Type::Kind {
            let point = self.coerce(value, Type::Vector, span);
            return vec![self.constant(Value::Index(NOBODY), Type::Kind, span), point];
        }
        let words = &*self.vocabulary;
        if let Some(Value::Index(target)) = value.constant()
            && !words.open
            && !words.regions.contains(&target)
        {
            let hint = "give a point, or a name from the scene's `[regions]`";
            return vec![self.error(span, "this is not the name of a region", hint)];
        }
        vec![value, self.constant(Value::Vector(glam::DVec3::ZERO), Type::Vector, span)]
    }

    /// A record for each member: its offset, then its score.
    fn ranking(&mut self, argument: &Argument) -> Arc<Expr> {
        let span = argument.value.span;
        if argument.over.is_none() {
            let hint = "write `hop!(score for c in cells)`, after `vacant(range)?cells`";
            return self.error(span, "this ranks no cells", hint);
        }
        let each = self.comprehension(argument);
        let offset = Name { text: "offset".into(), span };
        let offset = self.field_of(each.member.clone(), &offset, span);
        let score = self.coerce(each.value.clone(), Type::Number, span);
        self.reduce(Reduction::Collect, each, &[offset, score], Takes::Ranking.ty(), span)
    }

    fn device_arguments(&mut self, wanted: &str, given: &Expression) -> Vec<Arc<Expr>> {
        let is_sensor =
            |declaration: &Declaration| matches!(declaration, Declaration::Sensor { .. });
        let name = if let ExpressionForm::Name(name) = &given.form { name.as_str() } else { "" };
        match (self.meaning(name, is_sensor), self.find(name, is_sensor)) {
            (Some(Meaning::Device(device, arguments)), _) if device == wanted => return arguments,
            // Its declaration was wrong, and has been reported.
            (None, Some(_)) => {}
            _ => {
                let hint = crate::base::diagnostic::suggest(name, self.names_in_sight(is_sensor))
                    .unwrap_or_else(|| format!("declare one with `sensor name = {wanted}(…)`"));
                self.error(given.span, format!("expected a `{wanted}` sensor"), hint);
            }
        }
        Vec::new()
    }

    fn given_var(&mut self, name: &Name, value: &Expression) -> Vec<Arc<Expr>> {
        let Some((index, known)) = self.shared_var(name) else {
            self.expression(value);
            return Vec::new();
        };
        let value = self.hoping_for(value, known);
        let shared = &mut self.vocabulary.fields[index];
        let ty = known.join(value.ty).unwrap_or(known);
        shared.given_number |= value.ty == Type::Number;
        shared.ty = Some(ty);
        let span = value.span;
        vec![
            self.constant(Value::Integer(index as i64), Type::Integer, name.span),
            self.coerce(value, ty, span),
        ]
    }
}

fn usage(signature: &Signature) -> String {
    let spell = |parameter: &Parameter| match (parameter.takes, parameter.default) {
        (Takes::Vars, _) => "var: …".into(),
        (_, Some(_)) => format!("{}: …", parameter.name),
        _ => parameter.name.to_owned(),
    };
    format!("it takes ({})", signature.parameters.iter().map(spell).collect::<Vec<_>>().join(", "))
}
