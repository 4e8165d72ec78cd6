//! What a spec claims about itself. No run looks at it.

use super::expr::Expr;
use super::program::Sensor;
use crate::base::diagnostic::Span;
use std::sync::Arc;

/// As it is written, a process is a name; once it is checked, the index of a definition.
#[derive(Debug)]
pub struct Assertion<Process = usize, Test = Atom> {
    /// From the claim's first word to its last.
    pub span: Span,
    pub title: Option<String>,
    pub claim: Claim,
    /// The one that it is about, or the two that it compares. Unwritten, it is the file's first.
    pub processes: Vec<Process>,
    /// In the order of the text.
    pub events: Vec<Event<Test>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    Never,
    Possible,
    AlwaysPossible,
    /// After the first event, the third does not come until the second has.
    Before,
    /// By one of [`Claim::RELATIONS`].
    Equivalent(&'static str),
}

impl Claim {
    pub const RELATIONS: [&str; 5] = ["strong", "branching", "weak", "trace", "weak-trace"];
}

/// A step that takes one of these actions, or any step if there are none, while a condition holds.
#[derive(Debug)]
pub struct Event<Test = Atom> {
    pub actions: Vec<Span>,
    pub condition: Condition<Test>,
}

#[derive(Debug)]
pub enum Condition<Test = Atom> {
    Test(Test),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

#[derive(Debug)]
pub enum Atom {
    Holds(Arc<Expr>),
    /// A component is in this definition.
    In(usize),
    Offered(Sensor, Vec<Arc<Expr>>, Span),
}

impl<Test> Condition<Test> {
    pub(super) fn map<New>(&self, change: &mut impl FnMut(&Test) -> New) -> Condition<New> {
        let mut each = |parts: &[Self]| parts.iter().map(|part| part.map(change)).collect();
        match self {
            Self::All(parts) => Condition::All(each(parts)),
            Self::Any(parts) => Condition::Any(each(parts)),
            Self::Not(inner) => Condition::Not(Box::new(inner.map(change))),
            Self::Test(test) => Condition::Test(change(test)),
        }
    }
}
