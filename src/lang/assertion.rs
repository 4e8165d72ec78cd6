//! What a spec claims about itself. It changes no run.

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
    /// After the first event, the second comes in that tick or in one of the next so many.
    Within(u32),
    /// By one of [`Claim::RELATIONS`].
    Equivalent(&'static str),
}

impl Claim {
    pub const RELATIONS: [&str; 5] = ["strong", "branching", "weak", "trace", "weak-trace"];

    /// Whether one run can break it.
    pub fn is_of_every_run(self) -> bool {
        matches!(self, Self::Never | Self::Before | Self::Within(_))
    }

    /// What an actor owes after a step, or `None` if the step breaks the claim. It owes 0 while no
    /// second event is due, and otherwise 1 and the ticks that it has waited. `events` has a bit for
    /// each event that the step is.
    #[inline]
    pub fn after_step(self, owed: u32, events: u8, ticks: bool) -> Option<u32> {
        let [first, second, third] = [0, 1, 2].map(|bit| events >> bit & 1 == 1);
        let owed = if second { 0 } else { owed };
        match self {
            Self::Never => (!first).then_some(0),
            _ if owed == 0 => Some(first.into()),
            Self::Within(most) if ticks => (owed <= most).then_some(owed + 1),
            _ => (!third).then_some(owed),
        }
    }
}

/// A step that takes one of these actions, or any step if there are none, while a condition holds.
#[derive(Debug)]
pub struct Event<Test = Atom> {
    pub actions: Vec<Span>,
    pub condition: Condition<Test>,
}

#[derive(Clone, Debug)]
pub enum Condition<Test = Atom> {
    Test(Test),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

#[derive(Clone, Debug)]
pub enum Atom {
    Holds(Arc<Expr>),
    /// A component is in this definition.
    In(usize),
    Offered(Sensor, Vec<Arc<Expr>>, Span),
}

impl<Test> Condition<Test> {
    pub fn tests(&self) -> Vec<&Test> {
        match self {
            Self::Test(test) => vec![test],
            Self::Not(inner) => inner.tests(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::tests).collect(),
        }
    }

    /// Asks only as many tests as it needs, from the left.
    pub fn holds<E>(&self, ask: &mut impl FnMut(&Test) -> Result<bool, E>) -> Result<bool, E> {
        match self {
            Self::Test(test) => ask(test),
            Self::Not(inner) => Ok(!inner.holds(ask)?),
            Self::All(parts) => parts.iter().try_fold(true, |all, it| Ok(all && it.holds(ask)?)),
            Self::Any(parts) => parts.iter().try_fold(false, |any, it| Ok(any || it.holds(ask)?)),
        }
    }

    pub fn map<New>(&self, change: &mut impl FnMut(&Test) -> New) -> Condition<New> {
        let mut each = |parts: &[Self]| parts.iter().map(|part| part.map(change)).collect();
        match self {
            Self::All(parts) => Condition::All(each(parts)),
            Self::Any(parts) => Condition::Any(each(parts)),
            Self::Not(inner) => Condition::Not(Box::new(inner.map(change))),
            Self::Test(test) => Condition::Test(change(test)),
        }
    }
}
