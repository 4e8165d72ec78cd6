//! The syntax tree: what was written, with nothing resolved.

use crate::base::diagnostic::Span;
use crate::lang::assertion::Assertion;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub enum Declaration {
    /// `use "file.act"`.
    UseFile(Name),
    /// `use flocking`.
    UseLibrary(Name),
    Param {
        name: Name,
        value: Expression,
    },
    Var {
        name: Name,
        range: Option<Box<[Expression; 2]>>,
        value: Expression,
        is_input: bool,
    },
    Enum {
        name: Name,
        variants: Vec<Name>,
    },
    Signal {
        name: Name,
        payload: Option<Name>,
    },
    Sensor {
        name: Name,
        device: Name,
        arguments: Vec<Argument>,
    },
    Function {
        name: Name,
        parameters: Vec<Name>,
        body: Expression,
    },
    Process {
        name: Name,
        parameters: Vec<Name>,
        body: Process,
    },
    Assert(Assertion<Name, Test>),
    /// `require "why" condition`.
    Require {
        reason: String,
        condition: Expression,
    },
}

/// The least part of an assertion's condition.
#[derive(Debug)]
pub enum Test {
    Holds(Expression),
    In(Name),
    Offered(Box<Prefix>, Span),
}

impl Declaration {
    /// The name that it defines.
    pub fn name(&self) -> Option<&Name> {
        match self {
            Self::UseFile(_) | Self::UseLibrary(_) | Self::Assert(_) | Self::Require { .. } => None,
            Self::Param { name, .. }
            | Self::Var { name, .. }
            | Self::Enum { name, .. }
            | Self::Signal { name, .. }
            | Self::Sensor { name, .. }
            | Self::Function { name, .. }
            | Self::Process { name, .. } => Some(name),
        }
    }
}

#[derive(Debug)]
pub struct Process {
    pub form: ProcessForm,
    /// The head alone, for a prefix or a guard.
    pub span: Span,
}

impl Process {
    /// Whether it receives on this name, hides it or renames it.
    pub fn has_channel(&self, wanted: &str) -> bool {
        use ProcessForm::{Call, Choice, Else, Let, Parallel, Relabel, Restrict, Stop, When};
        let is_it = |name: &Name| name.text == wanted;
        match &self.form {
            Stop | Call(..) => false,
            Else(all) | Choice(all) | Parallel(all) => all.iter().any(|it| it.has_channel(wanted)),
            When(_, next) | Let(_, next) => next.has_channel(wanted),
            ProcessForm::Prefix(prefix, next) => {
                matches!(&**prefix, Prefix::Input { name, arguments, .. } if is_it(name) && arguments.is_empty())
                    || next.has_channel(wanted)
            }
            Restrict(inner, names) => names.iter().any(is_it) || inner.has_channel(wanted),
            Relabel(inner, pairs) => {
                pairs.iter().any(|(new, old)| is_it(new) || is_it(old)) || inner.has_channel(wanted)
            }
        }
    }
}

#[derive(Debug)]
pub enum ProcessForm {
    Stop,
    Call(Name, Vec<Expression>),
    Else(Vec<Process>),
    Choice(Vec<Process>),
    Parallel(Vec<Process>),
    When(Expression, Box<Process>),
    Let(Vec<(Name, Expression)>, Box<Process>),
    Prefix(Box<Prefix>, Box<Process>),
    Restrict(Box<Process>, Vec<Name>),
    /// Pairs of a new name and an old one.
    Relabel(Box<Process>, Vec<(Name, Name)>),
}

#[derive(Debug)]
pub enum Prefix {
    Tau,
    Tick,
    Set(Vec<(Name, Expression)>),
    Output { name: Name, arguments: Vec<Argument> },
    Input { name: Name, arguments: Vec<Argument>, binder: Option<Name>, filter: Option<Expression> },
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub form: ExpressionForm,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExpressionForm {
    Integer(i64),
    Number(f64),
    Boolean(bool),
    Name(String),
    Vector(Vec<Expression>),
    Negate(Box<Expression>),
    Not(Box<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
    If(Box<[Expression; 3]>),
    Let(Vec<(Name, Expression)>, Box<Expression>),
    Field(Box<Expression>, Name),
    Call(Name, Vec<Argument>),
    /// An array and an index.
    Element(Box<[Expression; 2]>),
    /// What `set(array[index]: value)` gives the array.
    Replace(Box<[Expression; 3]>),
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub label: Option<Name>,
    pub value: Expression,
    pub over: Option<Box<Over>>,
}

/// `for member in group if filter`.
#[derive(Clone, Debug)]
pub struct Over {
    pub member: Name,
    pub group: Expression,
    /// The end of a range, which then starts at `group`.
    pub end: Option<Expression>,
    pub filter: Option<Expression>,
}
