//! The type checker: a syntax tree to a [`Program`].
//!
//! Types only ever widen, from unknown to known and from integer to number. So the checker goes
//! over a spec until none changes, and reports the errors of that last pass.

mod action;
mod array;
mod assertion;
mod call;
mod changing;
mod coerce;
mod declaration;
mod expression;
mod field;
mod group;
mod hints;
mod metric;
mod names;
mod port;
mod process;
mod recursion;
mod scalar_field;
mod statistic;
mod time;
mod voxel;

pub use scalar_field::check_field;
pub use voxel::{VoxelInput, VoxelRule, check_voxel_rule};

pub use field::BODY_FIELDS;
#[cfg(test)]
pub use {call::PRIMITIVES, call::SPECIAL_FORMS, group::REDUCTIONS, names::WORDS};

use super::expr::{Binder, Expr, Form, Setting};
use super::program::{Channel, Program};
use super::signature::Signature;
use super::spec::Spec;
use super::syntax::{Expression, Name};
use super::types::{Type, Value};
use super::vocabulary::Vocabulary;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits;
use names::{Meaning, Names};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::sync::Arc;

/// What a scene says about one kind's use of a spec.
#[derive(Clone, Debug, Default)]
pub struct Instance {
    pub process: Option<Name>,
    pub params: Vec<(Name, Expression)>,
    pub vars: Vec<(Name, Expression)>,
    /// The params and vars that are numbers even if they start as integers, since an event makes them so.
    pub fractional: Vec<String>,
    /// What events give the params later. Empty but for the checker.
    pub later_params: Vec<(Name, Expression)>,
    /// The params and vars that a test draws, each with whether it draws integers. Likewise empty.
    pub ranged: Vec<(String, bool)>,
}

/// Checks a spec. It adds its vars, signals and enumerations to `vocabulary`.
pub fn check_spec(
    spec: &Spec,
    instance: &Instance,
    ports: &[&Signature],
    vocabulary: &mut Vocabulary,
) -> Result<Program, Vec<Diagnostic>> {
    let mut inferred = Inferred::default();
    for _ in 0..limits::TYPE_PASSES {
        let before = (inferred.clone(), vocabulary.clone());
        let mut checker =
            Checker { ports, inferred, ..Checker::new(spec, vocabulary, Setting::Rule) };
        checker.declarations(instance);
        checker.processes(instance.process.as_ref());
        checker.assertions();
        checker.requirements();
        checker.publish_processes();
        if checker.inferred == before.0 && *checker.vocabulary == before.1 {
            checker.program.unmentioned = checker.unmentioned();
            checker.errors.extend(recursion::check(&checker.program));
            return if checker.errors.is_empty() {
                Ok(checker.program)
            } else {
                Err(checker.errors)
            };
        }
        inferred = checker.inferred;
    }
    let whole = Span::new(spec.modules[spec.modules.len() - 1].file, 0..0);
    let message = format!("the types are not settled after {} passes", limits::TYPE_PASSES);
    Err(vec![Diagnostic::new(
        whole,
        message,
        "define each process above those that it passes values to",
    )])
}

/// Checks an expression of a scene. Its draws and its `ever`s are numbered from `first_site`.
pub fn check_formula(
    formula: &Expression,
    wanted: Type,
    setting: Setting,
    first_site: u64,
    prelude: &Spec,
    vocabulary: &Vocabulary,
) -> Result<Arc<Expr>, Vec<Diagnostic>> {
    let mut vocabulary = vocabulary.clone();
    let mut checker =
        Checker { sites: first_site, ..Checker::new(prelude, &mut vocabulary, setting) };
    let checked = checker.expecting(formula, wanted);
    if checker.errors.is_empty() { Ok(checked) } else { Err(checker.errors) }
}

/// The types that one pass hands to the next.
#[derive(Clone, Default, PartialEq)]
struct Inferred {
    vars: FxHashMap<String, Type>,
    /// By the span of the parameter's name.
    parameters: FxHashMap<Span, Type>,
    channels: FxHashMap<String, Type>,
}

struct Checker<'a> {
    spec: &'a Spec,
    names: Names<'a>,
    ports: &'a [&'a Signature],
    vocabulary: &'a mut Vocabulary,
    setting: Setting,
    inferred: Inferred,
    program: Program,
    /// The program's channels, by name.
    channels: FxHashMap<String, Channel>,
    errors: Vec<Diagnostic>,
    /// What each declaration checked so far means, by the span of its name.
    meanings: FxHashMap<Span, Meaning>,
    /// The declarations that were looked up, likewise.
    looked_up: RefCell<FxHashSet<Span>>,
    /// The module whose text is being checked. A scene's text is in none.
    module: Option<usize>,
    scope: Vec<(String, Arc<Expr>)>,
    /// The members of the groups being run over, outermost first.
    members: Vec<Arc<Expr>>,
    /// For each neighbour that a metric runs over, the actor from which it was found.
    origins: Vec<(Binder, Arc<Expr>)>,
    /// What a voxel's rule reads.
    voxel_inputs: Vec<VoxelInput>,
    /// The names whose values come from `time`, and how fast they move with it.
    timed_names: Vec<(Form, f64)>,
    /// The functions being written out, by the spans of their names.
    calls: Vec<Span>,
    /// The user's call, while the prelude's text is being checked.
    blame: Option<Span>,
    /// Each mention of a process's local, in order.
    mentions: Vec<super::expr::Local>,
    /// The processes that were named, in the order of their definitions in the program.
    reached: Vec<names::Found<'a>>,
    binders: u32,
    sites: u64,
    depth: u32,
    /// Parts checked since the outermost expression began.
    effort: u32,
}

impl<'a> Checker<'a> {
    fn new(spec: &'a Spec, vocabulary: &'a mut Vocabulary, setting: Setting) -> Self {
        Self {
            spec,
            names: Names::new(spec),
            ports: &[],
            vocabulary,
            setting,
            inferred: Inferred::default(),
            program: Program::default(),
            channels: FxHashMap::default(),
            errors: Vec::new(),
            meanings: FxHashMap::default(),
            looked_up: RefCell::default(),
            module: None,
            scope: Vec::new(),
            members: Vec::new(),
            origins: Vec::new(),
            voxel_inputs: Vec::new(),
            timed_names: Vec::new(),
            calls: Vec::new(),
            blame: None,
            mentions: Vec::new(),
            reached: Vec::new(),
            binders: 0,
            sites: 0,
            depth: 0,
            effort: 0,
        }
    }

    /// Reports a problem, and gives a stand-in that causes no further ones.
    fn error(
        &mut self,
        span: Span,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Arc<Expr> {
        self.errors.push(Diagnostic::new(span, message, hint));
        self.unknown(span)
    }

    fn unknown(&self, span: Span) -> Arc<Expr> {
        self.node(Form::Unknowable, Vec::new(), Type::Unknown, span)
    }

    fn node(&self, form: Form, operands: Vec<Arc<Expr>>, ty: Type, span: Span) -> Arc<Expr> {
        Expr::new(form, operands, ty, self.blame.unwrap_or(span))
    }

    fn constant(&self, value: Value, ty: Type, span: Span) -> Arc<Expr> {
        self.node(Form::Const(value), Vec::new(), ty, span)
    }

    fn integer(&self, integer: i64, span: Span) -> Arc<Expr> {
        self.constant(Value::Integer(integer), Type::Integer, span)
    }

    fn truth(&self, truth: bool, span: Span) -> Arc<Expr> {
        self.constant(Value::Boolean(truth), Type::Boolean, span)
    }

    fn binder(&mut self) -> Binder {
        self.binders += 1;
        Binder(self.binders)
    }

    /// Checks text that belongs elsewhere, and so sees none of the local names here.
    fn within<T>(&mut self, module: Option<usize>, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.module, module), std::mem::take(&mut self.scope));
        let result = inner(self);
        (self.module, self.scope) = outer;
        result
    }

    /// Reports each name that stands twice in a list.
    fn distinct<'n>(&mut self, names: impl IntoIterator<Item = &'n Name>) {
        let mut seen = FxHashSet::default();
        for name in names.into_iter().filter(|name| !seen.insert(&name.text)) {
            self.error(
                name.span,
                format!("`{}` stands here twice", name.text),
                "remove one, or rename it",
            );
        }
    }
}
