//! One actor's ways through one tick.

use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::lang::eval::Fault;
use crate::lang::monitor::Monitor;
use crate::lang::{Action, Sensor};
use crate::verify::act::explorer::Explorer;
use crate::verify::act::transition::{Deed, Leaning, Transition};
use crate::verify::budget::Exceeded;
use crate::verify::explore::Key;
use rustc_hash::FxHashMap;
use std::collections::{BTreeSet, VecDeque};

/// A tick so far, or all of it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Turn {
    pub key: Key,
    pub deeds: Vec<Deed>,
    /// The signals that it has read.
    pub reads: BTreeSet<u32>,
    /// The signals for which it lets the tick pass, and where.
    pub waits: Vec<(u32, Span)>,
    pub owed: u32,
    pub is_breach: bool,
    pub fault: Option<Fault>,
    pub dies: bool,
    is_over: bool,
}

/// Some untracked data that a way leans on, if any.
pub type Doubt = Option<Span>;

pub fn doubt_of(leanings: &[Leaning]) -> Doubt {
    leanings
        .iter()
        .find_map(|it| if let Leaning::Untracked(span) = it { Some(*span) } else { None })
}

/// The explorer has been told who the actor is, and of its company.
pub fn turns(
    explorer: &mut Explorer,
    key: Key,
    owed: u32,
    monitor: Option<&Monitor>,
) -> Result<Vec<(Turn, Doubt)>, Exceeded> {
    let mut doubts = FxHashMap::<Turn, Doubt>::default();
    let mut ends = Vec::new();
    let mut pending = VecDeque::from([(Turn { key, owed, ..Turn::default() }, None)]);
    let mut edges = Vec::new();
    while let Some((turn, doubt)) = pending.pop_front() {
        explorer.expand(turn.key, monitor, &mut edges)?;
        for edge in edges.drain(..) {
            let step = &explorer.transitions[edge.label];
            let next = Turn { key: edge.target, ..turn.after(step, explorer, monitor) };
            if next.deeds.len() > limits::SIGNALS_TOGETHER {
                return Err(Exceeded::Signals);
            }
            let doubt: Doubt = doubt.or(doubt_of(&step.leanings));
            let known = doubts.get(&next).copied();
            if known.is_some_and(|known| known.is_none() || doubt.is_some()) {
                continue;
            }
            doubts.insert(next.clone(), doubt);
            match next.is_over {
                true => ends.extend(known.is_none().then_some(next)),
                false => pending.push_back((next, doubt)),
            }
        }
    }
    Ok(ends
        .into_iter()
        .map(|turn| (doubts[&turn], turn))
        .map(|(doubt, turn)| (turn, doubt))
        .collect())
}

impl Turn {
    fn after(&self, step: &Transition, explorer: &Explorer, monitor: Option<&Monitor>) -> Self {
        let unfolded = &explorer.control(step.control).unfolded;
        let signal_at = |node: usize| match unfolded.action(node) {
            Some(Action::Sense { sensor: Sensor::Signal(signal), .. }) => Some(*signal),
            _ => None,
        };
        let owed =
            monitor.map_or(Some(0), |it| it.claim.after_step(self.owed, step.events, step.ticks()));
        let fault = step.fault.clone().or(step.undecided.clone());
        Self {
            key: self.key,
            deeds: [&self.deeds[..], &step.deeds].concat(),
            reads: self
                .reads
                .iter()
                .copied()
                .chain(step.nodes().into_iter().filter_map(signal_at))
                .collect(),
            waits: step
                .waiting
                .iter()
                .filter_map(|it| Some((signal_at(*it)?, unfolded.span(*it))))
                .collect(),
            owed: owed.unwrap_or(0),
            is_breach: self.is_breach || owed.is_none(),
            dies: step.is_last,
            is_over: step.ticks() || fault.is_some(),
            fault,
        }
    }
}
