//! A state of the system: a control state, the tracked data, and what is known of this tick.

use super::facts::Fact;
use super::interval::Interval;

/// Words that stand for no integer: a value that is lost, and one whose two ends follow.
const LOST: i32 = i32::MIN;
const WIDE: i32 = i32::MIN + 1;

#[derive(Clone, Default)]
pub struct Situation {
    pub control: u32,
    pub life: Life,
    /// How many sensors the world has yet to answer for, before the actor moves.
    pub unanswered: u32,
    /// One for each of the control state's tracked cells. `None` could be anything.
    pub values: Vec<Option<Interval>>,
    /// Sorted. A truth is 0 or 1.
    pub facts: Vec<(Fact, Interval)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Life {
    #[default]
    Alive,
    /// It has asked to die, and this tick is its last.
    Dying,
    Dead,
}

impl Situation {
    pub fn bounds_of(&self, fact: Fact) -> Option<Interval> {
        self.facts.iter().find(|known| known.0 == fact).map(|known| known.1)
    }

    pub fn knows(&self, fact: Fact) -> Option<bool> {
        self.bounds_of(fact).map(|it| it.low != 0.0)
    }

    pub fn learn(&mut self, fact: Fact, bounds: Interval) {
        match self.facts.binary_search_by_key(&fact, |known| known.0) {
            Ok(place) => self.facts[place].1 = bounds,
            Err(place) => self.facts.insert(place, (fact, bounds)),
        }
    }

    pub fn pack(&self, words: &mut Vec<i32>) {
        words.clear();
        words.extend([self.control as i32, (self.unanswered << 2 | self.life as u32) as i32]);
        self.values.iter().for_each(|value| pack(*value, words));
        for (fact, bounds) in &self.facts {
            words.push(*fact as i32);
            pack(Some(*bounds), words);
        }
    }

    /// `cells` gives the number of a control state's tracked cells.
    pub fn unpack(words: &[i32], cells: impl Fn(u32) -> usize) -> Self {
        let [control, flags] = [words[0] as u32, words[1] as u32];
        let mut words = words[2..].iter().copied();
        let values = (0..cells(control)).map(|_| unpack(&mut words)).collect();
        let facts = std::iter::from_fn(|| Some((words.next()? as u32, unpack(&mut words)?)));
        Self {
            control,
            life: [Life::Alive, Life::Dying, Life::Dead][flags as usize & 3],
            unanswered: flags >> 2,
            values,
            facts: facts.collect(),
        }
    }
}

fn pack(value: Option<Interval>, words: &mut Vec<i32>) {
    let Some(Interval { low, high }) = value else { return words.push(LOST) };
    if low == high && f64::from(low as i32) == low && low as i32 > WIDE {
        return words.push(low as i32);
    }
    words.push(WIDE);
    words.extend(
        [low, high].into_iter().flat_map(|end| [0, 32].map(|at| (end.to_bits() >> at) as i32)),
    );
}

fn unpack(words: &mut impl Iterator<Item = i32>) -> Option<Interval> {
    match words.next()? {
        LOST => None,
        WIDE => {
            let mut half = || words.next().map(|word| u64::from(word as u32));
            let mut end = || Some(f64::from_bits(half()? | half()? << 32));
            Some(Interval::new(end()?, end()?))
        }
        integer => Some(Interval::at(integer)),
    }
}
