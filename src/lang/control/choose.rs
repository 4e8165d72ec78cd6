//! The rules of order, priority and time.

use super::unfolded::{Shape, Unfolded};
use crate::lang::program::Action;

/// What the rules need to know about data. Each names a node of a [`Unfolded`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// Does this guard hold, or this input's filter pass what the sensor or the partner gives?
    Passes { node: usize, partner: Option<usize> },
    /// Does this sensor have something to report?
    Offered { node: usize },
    /// Which of this `+`'s operands that can begin is taken?
    Pick { node: usize, ways: usize },
}

pub trait Oracle {
    type Stop;

    /// 0 for no and 1 for yes, or the way that is picked. No question comes twice in one decision.
    fn answer(&mut self, question: Question) -> Result<usize, Self::Stop>;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Move {
    Alone(usize),
    Handshake(usize, usize),
    /// The clock ticks, for these `tick`s and for the components that go on waiting.
    Tick(Vec<usize>),
}

/// Which component moves, of several that can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    AsRun,
    Any,
}

/// How a part of a process can begin.
#[derive(Default)]
struct Beginnings {
    moves: Vec<Move>,
    ticks: Vec<usize>,
    /// Halves of handshakes with a partner outside. There may be none, so they shut nothing.
    outward: Vec<usize>,
}

struct Decision<'a, O> {
    unfolded: &'a Unfolded,
    oracle: &'a mut O,
    /// Keep every order of the components open, instead of moving the leftmost.
    every_order: bool,
    /// Keep every operand of a `+` open, instead of picking one.
    every_choice: bool,
    /// Channels that are not restricted lead out of the process.
    open: bool,
    answers: rustc_hash::FxHashMap<Question, usize>,
}

impl Unfolded {
    /// The move that a run makes.
    pub fn choose<O: Oracle>(&self, oracle: &mut O) -> Result<Move, O::Stop> {
        Ok(self.decide(&mut Decision::new(self, oracle, false))?.swap_remove(0))
    }

    /// The moves that can come next. There is always one, since the clock can tick. If it is `open`,
    /// each half of a handshake that is not restricted is a move too, whatever the order.
    pub fn options<O: Oracle>(
        &self,
        oracle: &mut O,
        order: Order,
        open: bool,
    ) -> Result<Vec<Move>, O::Stop> {
        let every_order = order == Order::Any;
        let mut decision = Decision { every_order, ..Decision::new(self, oracle, true) };
        let mut moves = self.decide(&mut decision)?;
        if open && self.pending().next().is_none() {
            let mut decision = Decision { open, every_order: true, ..decision };
            moves.extend(decision.beginnings(0)?.outward.into_iter().map(Move::Alone));
        }
        Ok(moves)
    }

    /// Whether a part could begin if no branch stood above it.
    pub fn could_begin<O: Oracle>(&self, node: usize, oracle: &mut O) -> Result<bool, O::Stop> {
        let found = Decision::new(self, oracle, true).beginnings(node)?;
        Ok(!found.moves.is_empty() || !found.ticks.is_empty())
    }

    /// Each `set`, `let` and call with arguments that a component has come to.
    fn pending(&self) -> impl Iterator<Item = Move> {
        let is_pending = |&node: &usize| {
            let is_set = matches!(self.action(node), Some(Action::Set(_)));
            self.nodes[node].component.is_some()
                && (is_set || matches!(self.nodes[node].shape, Shape::Bind))
        };
        (0..self.nodes.len()).filter(is_pending).map(Move::Alone)
    }

    fn decide<O: Oracle>(&self, decision: &mut Decision<'_, O>) -> Result<Vec<Move>, O::Stop> {
        let most = if decision.every_order { usize::MAX } else { 1 };
        let pending: Vec<_> = self.pending().take(most).collect();
        if !pending.is_empty() {
            return Ok(pending);
        }
        let Beginnings { moves, ticks, .. } = decision.beginnings(0)?;
        Ok(if moves.is_empty() { vec![Move::Tick(ticks)] } else { moves })
    }
}

impl<'a, O: Oracle> Decision<'a, O> {
    fn new(unfolded: &'a Unfolded, oracle: &'a mut O, every_way: bool) -> Self {
        let answers = Default::default();
        Self {
            unfolded,
            oracle,
            every_order: every_way,
            every_choice: every_way,
            open: false,
            answers,
        }
    }

    fn ask(&mut self, question: Question) -> Result<usize, O::Stop> {
        if let Some(answer) = self.answers.get(&question) {
            return Ok(*answer);
        }
        let answer = self.oracle.answer(question)?;
        self.answers.insert(question, answer);
        Ok(answer)
    }

    /// Whether a guard holds or a filter passes. Any other node passes.
    fn passes(&mut self, node: usize, partner: Option<usize>) -> Result<bool, O::Stop> {
        let has_filter = matches!(
            self.unfolded.action(node),
            Some(Action::Input { filter: Some(_), .. } | Action::Sense { filter: Some(_), .. })
        );
        let is_guard = matches!(self.unfolded.nodes[node].shape, Shape::When);
        Ok(!(has_filter || is_guard) || self.ask(Question::Passes { node, partner })? == 1)
    }

    /// Of the operands of `+` that can begin, one at random.
    fn pick<T>(&mut self, node: usize, mut operands: Vec<Vec<T>>) -> Result<Vec<T>, O::Stop> {
        operands.retain(|operand| !operand.is_empty());
        if self.every_choice || operands.len() < 2 {
            return Ok(operands.into_iter().flatten().collect());
        }
        Ok(operands.swap_remove(self.ask(Question::Pick { node, ways: operands.len() })?))
    }

    fn beginnings(&mut self, node: usize) -> Result<Beginnings, O::Stop> {
        let unfolded = self.unfolded;
        let children = &unfolded.nodes[node].children;
        let mut found = Beginnings::default();
        match (&unfolded.nodes[node].shape, unfolded.action(node)) {
            (_, Some(Action::Tick)) => found.ticks.push(node),
            (_, Some(Action::Output { .. } | Action::Input { .. })) => {
                found.moves = self
                    .partners(0, node)?
                    .into_iter()
                    .map(|partner| Move::Handshake(node, partner))
                    .collect();
                if self.open && unfolded.outer_channel(node).is_some() && self.passes(node, None)? {
                    found.outward.push(node);
                }
            }
            (_, Some(_)) => {
                found.moves.extend(self.can_go_alone(node)?.then_some(Move::Alone(node)))
            }
            (Shape::Choice, _) => {
                let mut operands = Vec::new();
                for child in children {
                    let Beginnings { moves, outward, .. } = self.beginnings(*child)?;
                    operands.push(moves);
                    found.outward.extend(outward);
                }
                found.moves = self.pick(node, operands)?;
            }
            _ if !self.passes(node, None)? => {}
            (shape, _) => {
                for child in children {
                    let Beginnings { moves, ticks, outward } = self.beginnings(*child)?;
                    found.outward.extend(outward);
                    found.moves.extend(moves);
                    found.ticks.extend(ticks);
                    let can_begin = !found.moves.is_empty() || !found.ticks.is_empty();
                    let is_settled = if let Shape::Else = shape {
                        can_begin
                    } else {
                        !self.every_order && !found.moves.is_empty()
                    };
                    if is_settled {
                        break;
                    }
                }
            }
        }
        Ok(found)
    }

    /// Whether a part can begin without a partner, which shuts the branches below it.
    fn can_go_alone(&mut self, node: usize) -> Result<bool, O::Stop> {
        let unfolded = self.unfolded;
        match unfolded.action(node) {
            Some(Action::Output { .. } | Action::Input { .. }) => Ok(false),
            Some(Action::Sense { .. }) => {
                Ok(self.ask(Question::Offered { node })? == 1 && self.passes(node, None)?)
            }
            Some(_) => Ok(true),
            None if !self.passes(node, None)? => Ok(false),
            None => unfolded.nodes[node]
                .children
                .iter()
                .try_fold(false, |can, child| Ok(can || self.can_go_alone(*child)?)),
        }
    }

    /// The other halves for `half` that are held under `node`.
    fn partners(&mut self, node: usize, half: usize) -> Result<Vec<usize>, O::Stop> {
        let unfolded = self.unfolded;
        let has_candidate = |part: usize| {
            let candidates = &unfolded.nodes[half].partners;
            let first = candidates.get(candidates.partition_point(|other| *other < part));
            first.is_some_and(|other| unfolded.contains(part, *other))
        };
        if !has_candidate(node) {
            return Ok(Vec::new());
        }
        let children = &unfolded.nodes[node].children;
        match (&unfolded.nodes[node].shape, unfolded.action(node)) {
            (_, Some(action)) => {
                let (input, output) =
                    if let Action::Input { .. } = action { (node, half) } else { (half, node) };
                Ok(if self.passes(input, Some(output))? { vec![node] } else { Vec::new() })
            }
            (Shape::Choice, _) => {
                let operands = children
                    .iter()
                    .map(|child| self.partners(*child, half))
                    .collect::<Result<_, _>>()?;
                self.pick(node, operands)
            }
            _ if !self.passes(node, None)? => Ok(Vec::new()),
            (shape, _) => {
                let has_priority = matches!(shape, Shape::Else);
                // Nothing below the last candidate matters, and testing it could cast rays for nothing.
                let last = children.iter().rposition(|child| has_candidate(*child)).unwrap_or(0);
                let mut found = Vec::new();
                for (place, child) in children[..=last].iter().enumerate() {
                    found.extend(self.partners(*child, half)?);
                    let is_settled = !found.is_empty() && (has_priority || !self.every_order);
                    if is_settled || (has_priority && place < last && self.can_go_alone(*child)?) {
                        break;
                    }
                }
                Ok(found)
            }
        }
    }
}
