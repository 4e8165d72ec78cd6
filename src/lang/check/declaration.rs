//! Params, vars, enumerations, signals and sensors.

use super::call::arity;
use super::changing::is_fixed;
use super::field::{BODY_FIELDS, RELATIVE_FIELDS};
use super::names::{Found, Meaning, PRELUDE, is_value};
use super::{Checker, Instance};
use crate::base::diagnostic::{Diagnostic, suggest_or_list};
use crate::lang::expr::Expr;
use crate::lang::operation::Op;
use crate::lang::precision::Precision;
use crate::lang::program::Var;
use crate::lang::signature::Role;
use crate::lang::syntax::{Argument, Declaration, Expression, Name};
use crate::lang::types::{Type, Value};
use crate::lang::vocabulary::{Enumeration, SharedVar};
use std::sync::Arc;

const PAYLOADS: [(&str, Type); 6] = [
    ("number", Type::Number),
    ("integer", Type::Integer),
    ("boolean", Type::Boolean),
    ("vector", Type::Vector),
    ("kind", Type::Kind),
    ("actor", Type::Actor),
];

impl<'a> Checker<'a> {
    /// Every declaration outside the prelude, each after those of the files that its own uses.
    pub(super) fn declared(&self) -> Vec<Found<'a>> {
        let of_module = |(module, file): (usize, &'a crate::lang::spec::Module)| {
            file.declarations.iter().filter_map(move |declaration| {
                Some(Found { module, name: declaration.name()?, declaration })
            })
        };
        self.spec.modules.iter().enumerate().skip(PRELUDE + 1).flat_map(of_module).collect()
    }

    pub(super) fn declarations(&mut self, instance: &Instance) {
        let declared = self.declared();
        for found in &declared {
            self.unique(*found, found.name);
            if let Declaration::Enum { name, variants } = found.declaration {
                variants.iter().for_each(|variant| self.unique(*found, variant));
                self.enumeration(name, variants);
            }
        }
        for found in &declared {
            let meaning = self.within(Some(found.module), |checker| match found.declaration {
                Declaration::Param { name, value } => Some(checker.param(name, value, instance)),
                Declaration::Var { name, range, value, is_input } => {
                    Some(checker.declare_var(name, range.as_deref(), value, instance, *is_input))
                }
                Declaration::Signal { name, payload } => {
                    Some(checker.signal(name, payload.as_ref()))
                }
                _ => None,
            });
            self.meanings.extend(meaning.map(|meaning| (found.name.span, meaning)));
        }
        for found in &declared {
            if let Declaration::Sensor { name, device, arguments } = found.declaration {
                let meaning =
                    self.within(Some(found.module), |checker| checker.device(device, arguments));
                self.meanings.extend(meaning.map(|meaning| (name.span, meaning)));
            }
        }
        self.overrides_exist(&instance.params, "param", |declaration| {
            matches!(declaration, Declaration::Param { .. })
        });
        self.overrides_exist(&instance.vars, "var", |declaration| {
            matches!(declaration, Declaration::Var { .. })
        });
    }

    /// Those of the spec, and of every file that it uses.
    pub(super) fn requirements(&mut self) {
        for (module, file) in self.spec.modules.iter().enumerate() {
            for declaration in &file.declarations {
                let Declaration::Require { reason, condition } = declaration else { continue };
                let checked =
                    self.within(Some(module), |it| it.expecting(condition, Type::Boolean));
                let (message, hint) = match checked.constant() {
                    Some(value) if value.is_true() => continue,
                    Some(_) => (&**reason, "the spec requires this; change the scene to meet it"),
                    None => (
                        "this must be known before the run",
                        "a `require` can read `dt`, and params that are not drawn",
                    ),
                };
                self.program.unmet.push(Diagnostic::new(condition.span, message, hint));
            }
        }
    }

    /// Values and signals are one set for all files. A file may hide a function, a process or a sensor.
    fn unique(&mut self, found: Found<'a>, name: &Name) {
        let clashes = |other: &&Found<'a>| {
            let own = found.declaration;
            let theirs = other.declaration;
            let is_same_sort = std::mem::discriminant(own) == std::mem::discriminant(theirs)
                && arity(own) == arity(theirs);
            let is_shared = matches!(own, Declaration::Signal { .. });
            (is_value(own) && is_value(theirs))
                || (is_same_sort && (is_shared || other.module == found.module))
        };
        if self
            .names
            .all(&name.text)
            .iter()
            .find(clashes)
            .is_some_and(|first| first.name.span != name.span)
        {
            self.error(
                name.span,
                format!("`{}` is defined twice", name.text),
                "remove one, or rename it",
            );
        }
    }

    fn overrides_exist(
        &mut self,
        overrides: &[(Name, Expression)],
        sort: &str,
        test: fn(&Declaration) -> bool,
    ) {
        let known =
            self.within(Some(self.spec.modules.len() - 1), |checker| checker.names_in_sight(test));
        for (name, _) in overrides.iter().filter(|(name, _)| !known.contains(&name.text.as_str())) {
            let hint = suggest_or_list(&name.text, known.iter().copied());
            self.error(name.span, format!("the spec has no {sort} `{}`", name.text), hint);
        }
    }

    fn enumeration(&mut self, name: &Name, variants: &[Name]) {
        let own = Enumeration {
            name: name.text.clone(),
            variants: variants.iter().map(|each| each.text.clone()).collect(),
        };
        let enums = &mut self.vocabulary.enums;
        let index = enums.iter().position(|known| *known == own).unwrap_or_else(|| {
            enums.push(own);
            enums.len() - 1
        }) as u32;
        self.meanings.insert(name.span, Meaning::Enum(index));
        for (place, variant) in variants.iter().enumerate() {
            let value = self.constant(Value::Index(place as u32), Type::Enum(index), variant.span);
            self.meanings.insert(variant.span, Meaning::Value(value));
        }
    }

    /// The spec's own value, or the scene's in its place, which must be of the same sort.
    fn initial(
        &mut self,
        default: &Expression,
        given: Option<&Expression>,
        hope: Type,
    ) -> Arc<Expr> {
        let errors = self.errors.len();
        let own = self.hoping_for(default, hope);
        let Some(given) = given else { return own };
        // A default may well name a kind that this scene lacks.
        self.errors.truncate(errors);
        self.within(None, |checker| checker.flow(given, own.ty).0)
    }

    fn as_set_by_events(
        &mut self,
        name: &Name,
        initial: Arc<Expr>,
        instance: &Instance,
    ) -> Arc<Expr> {
        let span = initial.span;
        match initial.ty == Type::Integer && instance.fractional.contains(&name.text) {
            true => self.coerce(initial, Type::Number, span),
            false => initial,
        }
    }

    fn param(&mut self, name: &Name, default: &Expression, instance: &Instance) -> Meaning {
        let initial = self.initial(default, given(&instance.params, name), Type::Kind);
        let initial = self.as_set_by_events(name, initial, instance);
        let later = instance.later_params.iter();
        let later = later.filter(|(known, _)| known.text == name.text && !initial.ty.is_array());
        let later =
            later.map(|(_, value)| self.initial(default, Some(value), Type::Kind)).collect();
        let initial = self.one_of(initial, later, name.span);
        let initial = self.as_tested(name, initial, instance);
        self.program.params.extend(initial.constant().map(|value| (name.text.clone(), value)));
        if is_fixed(&initial) || initial.ty == Type::Unknown {
            return Meaning::Value(initial);
        }
        self.program.vars.push(Var {
            name: name.text.clone(),
            ty: initial.ty,
            range: None,
            initial,
            field: None,
            is_input: false,
        });
        Meaning::Var(self.program.vars.len() - 1)
    }

    fn declare_var(
        &mut self,
        name: &Name,
        range: Option<&[Expression; 2]>,
        default: &Expression,
        instance: &Instance,
        is_input: bool,
    ) -> Meaning {
        let text = name.text.as_str();
        if BODY_FIELDS.iter().any(|field| field.0 == text) || RELATIVE_FIELDS.contains(&text) {
            self.error(
                name.span,
                format!("every body has a `{text}` already"),
                "give the var another name",
            );
        }
        let range = range.and_then(|bounds| self.range(bounds));
        let initial = self.initial(default, given(&instance.vars, name), Type::Kind);
        let initial = self.as_set_by_events(name, initial, instance);
        let initial = self.as_tested(name, initial, instance);
        let index = self.vocabulary.field(text).unwrap_or_else(|| {
            self.vocabulary.fields.push(SharedVar {
                name: text.into(),
                ty: Some(Type::Unknown),
                given_number: false,
            });
            self.vocabulary.fields.len() - 1
        });
        let shared = &mut self.vocabulary.fields[index];
        let assigned = self.inferred.vars.get(text).copied().unwrap_or(Type::Unknown);
        let ty = match initial.ty.join(assigned).unwrap_or(initial.ty) {
            _ if range.is_some() => Type::Integer,
            Type::Integer if shared.given_number => Type::Number,
            // Arrays of one name are all stored alike.
            own @ Type::Array(..) => shared.ty.and_then(|it| it.join(own)).unwrap_or(own),
            ty => ty,
        };
        shared.ty = shared.ty.and_then(|known| known.join(ty));
        if matches!(ty, Type::Layer | Type::Link) {
            let message = format!("a var cannot hold {}", self.vocabulary.describe(ty));
            self.error(default.span, message, "for a layer's value, write `field(name, position)`");
        }
        let initial = self.bounded(initial, ty, range);
        self.program.vars.push(Var {
            name: text.into(),
            ty,
            range,
            initial,
            field: Some(index as u32),
            is_input,
        });
        Meaning::Var(self.program.vars.len() - 1)
    }

    fn range(&mut self, bounds: &[Expression; 2]) -> Option<(i32, i32)> {
        let span = bounds[0].span.to(bounds[1].span);
        let [low, high] = bounds.each_ref().map(|bound| self.expecting(bound, Type::Integer));
        match (self.first_value(&low), self.first_value(&high)) {
            (Some(Value::Integer(low)), Some(Value::Integer(high))) if low <= high => {
                return Some((low as i32, high as i32));
            }
            _ if low.ty == Type::Unknown || high.ty == Type::Unknown => self.unknown(span),
            _ => {
                self.error(span, "this is not a range", "give two fixed integers, the lower first")
            }
        };
        None
    }

    /// A value for a var: of its type, and checked against its range.
    pub(super) fn bounded(
        &mut self,
        value: Arc<Expr>,
        ty: Type,
        range: Option<(i32, i32)>,
    ) -> Arc<Expr> {
        let span = value.span;
        let value = self.coerce(value, ty, span);
        match range {
            Some((low, high)) => self.checked(Op::Within(low, high), value),
            None => value,
        }
    }

    /// A value that must pass a test: now if it is fixed, and otherwise in the run.
    pub(super) fn checked(&mut self, test: Op, value: Arc<Expr>) -> Arc<Expr> {
        let ty = value.ty;
        let span = value.span;
        match value.constant().map(|known| Precision::Double.apply(test, &[known])) {
            Some(Err(failure)) => self.error(span, failure.what, failure.hint),
            _ => self.apply(test, vec![value], ty, span),
        }
    }

    fn signal(&mut self, name: &Name, payload: Option<&Name>) -> Meaning {
        if self.ports.iter().any(|port| port.name == name.text && !port.yields) {
            self.error(
                name.span,
                format!("`{}` is a port", name.text),
                "give the signal another name",
            );
        }
        let ty = payload.map(|payload| self.payload(payload));
        let signals = &mut self.vocabulary.signals;
        let index = signals.iter().position(|known| known.0 == name.text).unwrap_or_else(|| {
            signals.push((name.text.clone(), ty));
            signals.len() - 1
        });
        if signals[index].1 != ty {
            let message = format!("another spec declares `{}` with another type", name.text);
            self.error(name.span, message, "declare it once, in a file that both `use`");
        }
        Meaning::Signal(index as u32)
    }

    fn payload(&mut self, name: &Name) -> Type {
        if let Some(Meaning::Enum(index)) = self.meaning(&name.text, is_value) {
            return Type::Enum(index);
        }
        PAYLOADS.iter().find(|known| known.0 == name.text).map(|known| known.1).unwrap_or_else(
            || {
                let hint = suggest_or_list(&name.text, PAYLOADS.map(|known| known.0));
                self.error(name.span, format!("`{}` is not a type", name.text), hint).ty
            },
        )
    }

    fn device(&mut self, device: &Name, arguments: &[Argument]) -> Option<Meaning> {
        let devices = self.ports.iter().filter(|port| port.role == Role::Device);
        let Some(signature) = devices.clone().find(|port| port.name == device.text) else {
            let hint = suggest_or_list(&device.text, devices.map(|port| port.name));
            self.error(device.span, format!("there is no device `{}`", device.text), hint);
            return None;
        };
        Some(Meaning::Device(signature.name, self.port_arguments(signature, device, arguments)))
    }
}

fn given<'a>(overrides: &'a [(Name, Expression)], name: &Name) -> Option<&'a Expression> {
    overrides.iter().find(|(known, _)| known.text == name.text).map(|(_, value)| value)
}
