//! A state of the system: a control state, the tracked data, and what is known of this tick.

use super::facts::Fact;
use crate::base::limits;
use crate::lang::{Cell, Precision, Program, Type, Value};

/// No tracked value is this, since one that is counts as lost.
const LOST: i32 = i32::MIN;

#[derive(Clone, Default)]
pub struct Situation {
    pub control: u32,
    /// The actor has asked to die, and this tick is its last.
    pub dying: bool,
    /// How many sensors the world has yet to answer for, before the actor moves.
    pub unanswered: u32,
    /// One for each of the control state's tracked cells. `None` could be anything.
    pub values: Vec<Option<i32>>,
    /// Sorted.
    pub facts: Vec<(Fact, bool)>,
}

impl Situation {
    pub fn knows(&self, fact: Fact) -> Option<bool> {
        self.facts.iter().find(|known| known.0 == fact).map(|known| known.1)
    }

    pub fn learn(&mut self, fact: Fact, truth: bool) {
        match self.facts.binary_search_by_key(&fact, |known| known.0) {
            Ok(place) => self.facts[place].1 = truth,
            Err(place) => self.facts.insert(place, (fact, truth)),
        }
    }

    pub fn pack(&self, words: &mut Vec<i32>) {
        words.clear();
        words.extend([self.control as i32, (self.unanswered << 1 | u32::from(self.dying)) as i32]);
        words.extend(self.values.iter().map(|value| value.unwrap_or(LOST)));
        words.extend(self.facts.iter().map(|(fact, truth)| (fact << 1 | u32::from(*truth)) as i32));
    }

    /// `cells` gives the number of a control state's tracked cells.
    pub fn unpack(words: &[i32], cells: impl Fn(u32) -> usize) -> Self {
        let control = words[0] as u32;
        let flags = words[1] as u32;
        let (values, facts) = words[2..].split_at(cells(control));
        Self {
            control,
            dying: flags & 1 == 1,
            unanswered: flags >> 1,
            values: values.iter().map(|word| Some(*word).filter(|word| *word != LOST)).collect(),
            facts: facts.iter().map(|word| (*word as u32 >> 1, word & 1 == 1)).collect(),
        }
    }
}

pub fn is_tracked(cell: Cell, ty: Type, program: &Program) -> bool {
    match (ty, cell) {
        (Type::Integer, Cell::Var(var)) => program.vars[var].range.is_some(),
        _ => matches!(ty, Type::Integer | Type::Boolean | Type::Enum(_) | Type::Kind),
    }
}

/// A value for a tracked cell. An integer that could grow for ever is let go.
pub fn encode(value: Value, program: &Program) -> Option<i32> {
    match value {
        Value::Boolean(truth) => Some(truth.into()),
        Value::Index(index) => Some(index as i32),
        Value::Integer(integer) => {
            let small = (-limits::TRACKED_INTEGER, limits::TRACKED_INTEGER);
            let mut ranges = program.vars.iter().filter_map(|var| var.range).chain([small]);
            let integer = integer as i32;
            ranges.any(|(low, high)| (low..=high).contains(&integer)).then_some(integer)
        }
        _ => None,
    }
}

pub fn decode(word: i32, ty: Type) -> Value {
    Value::from_lanes(ty, Precision::Single, |_| word as u32)
}
