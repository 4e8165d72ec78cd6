//! What a name stands for.

use super::{Checker, Setting};
use crate::base::diagnostic::{Span, suggest};
use crate::base::limits::PROBLEMS_SHOWN;
use crate::base::math::Clock;
use crate::lang::expr::{Expr, Form};
use crate::lang::precision::Precision;
use crate::lang::spec::Spec;
use crate::lang::syntax::{Declaration, Name};
use crate::lang::types::{Member, NOBODY, Type, Value, VoxelField};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::sync::Arc;

pub const PRELUDE: usize = 0;

/// The words of the language, other than the fields of the actor's own body.
pub const WORDS: [&str; 9] =
    ["now", "time", "dt", "pi", "dimensions", "extent", "wraps", "self", "nobody"];

#[derive(Clone)]
pub enum Meaning {
    Value(Arc<Expr>),
    Var(usize),
    Enum(u32),
    Signal(u32),
    Device(&'static str, Vec<Arc<Expr>>),
    Process(usize),
}

#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub module: usize,
    pub name: &'a Name,
    pub declaration: &'a Declaration,
}

/// Every declaration of a spec, by name. Each variant stands under its own name too.
pub struct Names<'a> {
    table: FxHashMap<&'a str, Vec<Found<'a>>>,
    /// Made for the first hint that needs it.
    sorted: OnceCell<Vec<Found<'a>>>,
}

impl<'a> Names<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        let mut table: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (module, file) in spec.modules.iter().enumerate() {
            for declaration in &file.declarations {
                let variants = if let Declaration::Enum { variants, .. } = declaration {
                    &variants[..]
                } else {
                    &[]
                };
                for name in declaration.name().into_iter().chain(variants) {
                    table.entry(name.text.as_str()).or_default().push(Found {
                        module,
                        name,
                        declaration,
                    });
                }
            }
        }
        Self { table, sorted: OnceCell::new() }
    }

    pub fn all(&self, name: &str) -> &[Found<'a>] {
        self.table.get(name).map_or(&[], Vec::as_slice)
    }

    fn sorted(&self) -> &[Found<'a>] {
        self.sorted.get_or_init(|| {
            let mut all: Vec<_> = self.table.values().flatten().copied().collect();
            all.sort_unstable_by_key(|found| &found.name.text);
            all
        })
    }
}

impl<'a> Checker<'a> {
    fn sees(&self, other: usize) -> bool {
        other == PRELUDE
            || self
                .module
                .is_some_and(|own| own == other || self.spec.modules[own].uses.contains(&other))
    }

    /// The declaration in sight that passes the test. A file's own hides those that it uses.
    pub(super) fn find(
        &self,
        name: &str,
        test: impl Fn(&Declaration) -> bool,
    ) -> Option<Found<'a>> {
        self.names
            .all(name)
            .iter()
            .rfind(|found| self.sees(found.module) && test(found.declaration))
            .copied()
            .inspect(|found| self.looked_up.borrow_mut().extend([found.name.span]))
    }

    /// A var is of use to those who sense or record it, and a process to a scene.
    pub(super) fn unmentioned(&self) -> Vec<Span> {
        use Declaration::{Function, Param, Sensor, Signal};
        let own = self.spec.modules[self.spec.modules.len() - 1].declarations.iter();
        own.filter(|it| {
            matches!(it, Param { .. } | Function { .. } | Sensor { .. } | Signal { .. })
        })
        .filter_map(|declaration| Some(declaration.name()?.span))
        .filter(|name| !self.looked_up.borrow().contains(name))
        .collect()
    }

    pub(super) fn names_in_sight(&self, test: impl Fn(&Declaration) -> bool) -> Vec<&'a str> {
        let passes = |found: &&Found<'a>| self.sees(found.module) && test(found.declaration);
        // These make a hint. All names for each of thousands of problems, unshown, would take minutes.
        let most = if self.errors.len() > 2 * PROBLEMS_SHOWN { PROBLEMS_SHOWN } else { usize::MAX };
        let sorted = self.names.sorted().iter().take(most);
        let mut names: Vec<_> = sorted.filter(passes).map(|found| &*found.name.text).collect();
        names.dedup();
        names
    }

    pub(super) fn meaning(
        &self,
        name: &str,
        test: impl Fn(&Declaration) -> bool,
    ) -> Option<Meaning> {
        self.meanings.get(&self.find(name, test)?.name.span).cloned()
    }

    /// The value of a name. `wanted` lets a spec without a scene name its kinds and scents.
    pub(super) fn name(&mut self, name: &str, span: Span, wanted: Type) -> Arc<Expr> {
        if let Some((_, value)) = self.scope.iter().rfind(|(known, _)| known == name) {
            if let Form::Local(local) = value.form {
                self.mentions.push(local);
            }
            return self.moved(value, span);
        }
        if let Some(found) = self.find(name, is_value) {
            return match self.meanings.get(&found.name.span) {
                Some(Meaning::Value(value)) => self.moved(value, span),
                Some(Meaning::Var(index)) => self.var(*index, span),
                Some(_) => {
                    self.error(span, format!("`{name}` is not a value"), "name one of its variants")
                }
                None => self.error(
                    span,
                    format!("`{name}` has no value yet"),
                    "declare it above this line",
                ),
            };
        }
        // A scene may well have a kind and a param of one name: `count = "sheep"`.
        let is_kind =
            matches!(wanted, Type::Group(_) | Type::Kind) && self.vocabulary.target(name).is_some();
        let found = self
            .setting_of_scene(name, span)
            .filter(|_| !is_kind)
            .or_else(|| self.word(name, span))
            .or_else(|| self.name_in_voxel(name, span));
        found
            .or_else(|| self.name_in_scene(name, span, wanted))
            .unwrap_or_else(|| self.not_found(name, span, wanted))
    }

    /// Whether the text has a value of its own by this name.
    pub(super) fn has_own_value(&self, name: &str) -> bool {
        self.scope.iter().any(|(known, _)| known == name) || self.find(name, is_value).is_some()
    }

    /// The same value, for errors to point at this use of it.
    fn moved(&self, value: &Expr, span: Span) -> Arc<Expr> {
        value.at(self.blame.unwrap_or(span))
    }

    pub(super) fn var(&self, index: usize, span: Span) -> Arc<Expr> {
        self.node(
            Form::Cell(crate::lang::Cell::Var(index)),
            Vec::new(),
            self.program.vars[index].ty,
            span,
        )
    }

    fn setting_of_scene(&self, name: &str, span: Span) -> Option<Arc<Expr>> {
        let (_, ty, value) = self.vocabulary.settings.iter().find(|setting| setting.0 == name)?;
        self.module.is_none().then(|| self.as_it_changes(name, self.constant(*value, *ty, span)))
    }

    pub(super) fn word(&mut self, name: &str, span: Span) -> Option<Arc<Expr>> {
        let in_rule = self.setting == Setting::Rule;
        let has_clock = self.setting != Setting::Scene;
        let world = &*self.vocabulary;
        let (value, ty) = match name {
            "now" if has_clock => {
                return Some(self.node(Form::Now, Vec::new(), Type::Integer, span));
            }
            "time" if has_clock => {
                let now = self.word("now", span)?;
                let dt = self.word("dt", span)?;
                return Some(match dt.constant() {
                    Some(dt) => self.node(
                        Form::Time(Clock::new(dt.number())),
                        vec![now],
                        Type::Number,
                        span,
                    ),
                    None => self.binary("*", now, dt, span),
                });
            }
            "self" if in_rule => return Some(self.me(span)),
            "dt" => (Value::Number(world.dt), Type::Number),
            "pi" => (Value::Number(std::f64::consts::PI), Type::Number),
            "dimensions" => (Value::Integer(if world.planar { 2 } else { 3 }), Type::Integer),
            "extent" => (Value::Vector(world.extent), Type::Vector),
            "wraps" => (Value::Boolean(world.period != glam::DVec3::ZERO), Type::Boolean),
            "period" if self.module == Some(PRELUDE) => (Value::Vector(world.period), Type::Vector),
            "nobody" => (Value::Index(NOBODY), Type::Actor),
            _ if in_rule => return self.body_field(self.me(span), name, span),
            _ => return None,
        };
        match name {
            "pi" | "nobody" => Some(self.constant(value, ty, span)),
            "dt" | "extent" | "period" if world.knows_world => {
                Some(self.as_it_changes(&format!("world.{name}"), self.constant(value, ty, span)))
            }
            _ if world.knows_world => Some(self.constant(value, ty, span)),
            _ => world.open.then(|| self.node(Form::Unknowable, Vec::new(), ty, span)),
        }
    }

    pub(super) fn me(&self, span: Span) -> Arc<Expr> {
        self.node(Form::Me, Vec::new(), Type::Actor, span)
    }

    fn name_in_scene(&mut self, name: &str, span: Span, wanted: Type) -> Option<Arc<Expr>> {
        let in_metric = self.setting == Setting::Metric;
        if let Some(target) = self.vocabulary.target(name).filter(|_| in_metric) {
            return Some(self.node(
                Form::Everyone(target),
                Vec::new(),
                Type::Group(Member::Actor),
                span,
            ));
        }
        if let Some(measure) = self.measure(name, false, span).filter(|_| in_metric) {
            return Some(measure);
        }
        let variants = (0..self.vocabulary.enums.len() as u32)
            .map(Type::Enum)
            .filter(|_| self.module.is_none());
        let types: Vec<_> = [wanted, Type::Kind, Type::Scent]
            .into_iter()
            .chain(variants)
            .chain([Type::Layer, Type::Link])
            .collect();
        types.into_iter().find_map(|ty| self.symbol(name, ty, ty == wanted, span))
    }

    pub(super) fn measure(&self, name: &str, last: bool, span: Span) -> Option<Arc<Expr>> {
        let measures = &self.vocabulary.measures;
        let index = measures.iter().position(|measure| measure.0 == name)?;
        // What comes round from tick to tick may be a running total.
        let is_single = !last && self.vocabulary.single_measures.contains(&index);
        let precision = Some(if is_single { Precision::Single } else { Precision::Double });
        let form = Form::Measure { index, last };
        Some(Expr::with_precision(form, Vec::new(), measures[index].1, precision, span))
    }

    /// The kind, scent or variant of this name. With `trust`, a spec without a scene may coin one.
    pub(super) fn symbol(
        &mut self,
        name: &str,
        ty: Type,
        trust: bool,
        span: Span,
    ) -> Option<Arc<Expr>> {
        let words = &mut *self.vocabulary;
        let coin = trust && words.open;
        let index = match ty {
            Type::Enum(which) => {
                words.enums[which as usize].variants.iter().position(|known| known == name)?
            }
            Type::Kind => {
                if coin {
                    words.target_named(name);
                }
                words.target(name)? as usize
            }
            Type::Scent => words.scents.iter().position(|known| known == name).or_else(|| {
                coin.then(|| words.scents.push(name.into()))?;
                Some(words.scents.len() - 1)
            })?,
            Type::Layer => {
                let layer = words.layers.iter().position(|known| known.0 == name).or_else(|| {
                    coin.then(|| words.layers.push((name.into(), Type::Unknown)))?;
                    Some(words.layers.len() - 1)
                });
                VoxelField::Layer(layer? as u32).index() as usize
            }
            Type::Link => words.links.iter().position(|known| known == name).or_else(|| {
                coin.then(|| words.links.push(name.into()))?;
                Some(words.links.len() - 1)
            })?,
            _ => return None,
        };
        Some(self.constant(Value::Index(index as u32), ty, span))
    }

    /// The hint for a name that the scene has, but that cannot stand bare here.
    fn out_of_reach(&self, name: &str) -> Option<String> {
        let is_metric = self.vocabulary.measures.iter().any(|measure| measure.0 == name);
        is_metric.then(|| format!("for the metric, write `last.{name}`"))
    }

    fn not_found(&mut self, name: &str, span: Span, wanted: Type) -> Arc<Expr> {
        let words = &*self.vocabulary;
        let mut known = self.names_in_sight(is_value);
        known.extend(self.scope.iter().map(|(name, _)| name.as_str()));
        known.extend(WORDS.into_iter().chain(super::field::BODY_FIELDS.map(|field| field.0)));
        known.extend(
            words
                .targets
                .iter()
                .map(|target| target.name.as_str())
                .chain(words.scents.iter().chain(&words.links).map(|s| &**s))
                .chain(words.layers.iter().map(|layer| &*layer.0)),
        );
        known.extend(
            words
                .settings
                .iter()
                .map(|each| &*each.0)
                .chain(words.measures.iter().map(|each| &*each.0)),
        );
        let (message, hint) =
            match (wanted, self.find(name, |_| true).map(|found| found.declaration)) {
                (_, Some(Declaration::Function { .. })) => {
                    (format!("`{name}` is a function"), format!("call it: `{name}(…)`"))
                }
                (_, Some(_)) => (
                    format!("`{name}` is not a value"),
                    "only a param, a var or a local name has one".into(),
                ),
                (Type::Kind, _) => (
                    format!("the scene has no kind `{name}`"),
                    format!("add `[actors.{name}]` to the scene"),
                ),
                (Type::Scent, _) => (
                    format!("the scene has no scent `{name}`"),
                    format!("add `[scents.{name}]` to the scene"),
                ),
                (Type::Layer, _) => (
                    format!("the scene has no layer `{name}`"),
                    format!("add `[layers.{name}]` to the scene"),
                ),
                (Type::Link, _) => (
                    format!("the scene has no links called `{name}`"),
                    format!("add `[links.{name}]` to the scene"),
                ),
                _ if self.module.is_some() => {
                    (format!("`{name}` is not defined"), "declare it with `param` or `var`".into())
                }
                _ => (
                    format!("`{name}` is not defined here"),
                    "give it a value under `[params]`".into(),
                ),
            };
        let hint = match known.contains(&name) {
            true => self.out_of_reach(name),
            false => super::hints::for_foreign(name).or_else(|| suggest(name, known)),
        }
        .unwrap_or(hint);
        self.error(span, message, hint)
    }
}

pub fn is_value(declaration: &Declaration) -> bool {
    matches!(
        declaration,
        Declaration::Param { .. } | Declaration::Var { .. } | Declaration::Enum { .. }
    )
}
