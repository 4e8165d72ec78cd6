//! One actor's memory of crossings: how each looks, and the routes that it took through them.
//!
//! It holds no position and no compass bearing. Each crossing has four directions of its own,
//! numbered anticlockwise from the one in which it was first entered.

mod file;
mod survey;

pub use survey::{Plot, Survey};

use crate::image::{Frame, Landmarks, Matcher};
use serde::{Deserialize, Serialize};

/// A route may pass this many crossings for each that the atlas can hold. Then it loses its start.
const STEPS_PER_CROSSING: usize = 4;

/// This and the types in it are a stored format: see `file.rs` before changing one.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Atlas {
    /// In the order of their numbers.
    crossings: Vec<Crossing>,
    /// The oldest first. A step may be at a crossing that has been forgotten.
    routes: Vec<Vec<Step>>,
    /// Whether the last route is still being learned.
    is_open: bool,
    /// The last number that was given to a crossing.
    numbered: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Crossing {
    pub number: u32,
    /// When it was last learned, in seconds.
    pub seen: f64,
    /// The oldest first, each with the direction in which it looks.
    pub views: Vec<(Quarters, Landmarks)>,
}

/// A route's passage through one crossing.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Step {
    pub crossing: u32,
    /// The direction of travel on entering.
    pub facing: Quarters,
    /// Whether the street that led here was long.
    pub is_long: bool,
    pub turn: Quarters,
}

/// Quarter turns anticlockwise, from 0 to 3.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quarters(u8);

/// The settings of an atlas.
#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    pub crossings: usize,
    /// Of each crossing.
    pub views: usize,
    pub routes: usize,
    /// Seconds for which a crossing is kept.
    pub lasts: f64,
}

/// Something to learn. Those about the crossing in hand do nothing while no route is open.
#[derive(Debug)]
pub enum Note {
    Crossing { is_long: bool },
    View { turned: Quarters, landmarks: Landmarks },
    SameAs { crossing: u32, facing: Quarters },
    Turn(Quarters),
    EndRoute,
    Forget,
}

pub struct Recognition<'a> {
    pub crossing: &'a Crossing,
    pub facing: Quarters,
    pub score: f64,
}

impl Quarters {
    pub const HALF: Self = Self(2);

    pub fn new(quarters: i32) -> Self {
        Self(quarters.rem_euclid(4) as u8)
    }

    /// From −1, a right turn, to 2.
    pub fn signed(self) -> i32 {
        (i32::from(self.0) + 1) % 4 - 1
    }
}

impl std::ops::Add for Quarters {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.signed() + other.signed())
    }
}

impl std::ops::Sub for Quarters {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.signed() - other.signed())
    }
}

impl Capacity {
    /// It fades from 1 when the crossing is learned to 0 when it is forgotten.
    pub fn strength(&self, crossing: &Crossing, time: f64) -> f64 {
        1.0 - (time - crossing.seen) / self.lasts
    }
}

impl Atlas {
    pub fn crossings(&self) -> &[Crossing] {
        &self.crossings
    }

    pub fn routes(&self) -> &[Vec<Step>] {
        &self.routes
    }

    pub fn pixels(&self) -> usize {
        let views = self.crossings.iter().flat_map(|crossing| &crossing.views);
        views.map(|(_, landmarks)| landmarks.pixels()).sum()
    }

    /// The route that is being learned, or none.
    pub fn open_route(&self) -> &[Step] {
        self.routes.last().filter(|_| self.is_open).map_or(&[], Vec::as_slice)
    }

    /// The crossings that have not faded.
    pub fn known(&self, capacity: Capacity, time: f64) -> impl Iterator<Item = &Crossing> {
        self.crossings.iter().filter(move |crossing| capacity.strength(crossing, time) > 0.0)
    }

    /// The stored view that is most like the frame. Of equals it is the latest.
    pub fn recognise(
        &self,
        frame: &Frame,
        matcher: Matcher,
        threshold: f64,
        capacity: Capacity,
        time: f64,
    ) -> Option<Recognition<'_>> {
        let in_hand = self.open_route().last().map(|step| step.crossing);
        let mut best: Option<Recognition<'_>> = None;
        for crossing in self.known(capacity, time).filter(|each| Some(each.number) != in_hand) {
            for (facing, landmarks) in &crossing.views {
                let least = best.as_ref().map_or(threshold, |best| best.score);
                if let Some(score) = matcher.score(landmarks, frame, least) {
                    best = Some(Recognition { crossing, facing: *facing, score });
                }
            }
        }
        best
    }

    pub fn learn(&mut self, note: &Note, capacity: Capacity, time: f64) {
        self.fade(capacity, time);
        match (note, self.open_route().last().copied()) {
            (Note::Crossing { is_long }, _) => self.add_crossing(*is_long, time),
            (Note::EndRoute, _) => self.is_open = false,
            (Note::Forget, _) => *self = Self { numbered: self.numbered, ..Self::default() },
            (_, None) => {}
            (Note::View { turned, landmarks }, Some(step)) => {
                if let Some(index) = self.index_of(step.crossing) {
                    self.crossings[index].views.push((step.facing + *turned, landmarks.clone()));
                }
            }
            (Note::SameAs { crossing, facing }, Some(step)) => {
                self.merge(step.crossing, *crossing, *facing - step.facing, time);
            }
            (Note::Turn(turn), Some(step)) => {
                if let Some(last) = self.routes.iter_mut().flatten().next_back() {
                    *last = Step { turn: *turn, ..step };
                }
            }
        }
        self.make_room(capacity);
    }

    pub fn fade(&mut self, capacity: Capacity, time: f64) {
        self.crossings.retain(|crossing| capacity.strength(crossing, time) > 0.0);
    }

    fn index_of(&self, number: u32) -> Option<usize> {
        self.crossings.binary_search_by_key(&number, |crossing| crossing.number).ok()
    }

    fn add_crossing(&mut self, is_long: bool, time: f64) {
        // A number is an integer of the language.
        if self.numbered == i32::MAX as u32 {
            *self = Self::default();
        }
        self.numbered += 1;
        self.crossings.push(Crossing { number: self.numbered, seen: time, views: Vec::new() });
        let straight = Quarters::default();
        let step = Step { crossing: self.numbered, facing: straight, is_long, turn: straight };
        match self.routes.last_mut() {
            Some(route) if self.is_open => route.push(step),
            _ => self.routes.push(vec![step]),
        }
        self.is_open = true;
    }

    /// `turn` takes a direction of the crossing `from` to the same direction of `into`.
    fn merge(&mut self, from: u32, into: u32, turn: Quarters, time: f64) {
        let (Some(old), Some(kept)) = (self.index_of(from), self.index_of(into)) else { return };
        self.crossings[kept].seen = time;
        if old == kept {
            return;
        }
        let views = std::mem::take(&mut self.crossings[old].views).into_iter();
        self.crossings[kept].views.extend(views.map(|(facing, view)| (facing + turn, view)));
        self.crossings.remove(old);
        for step in self.routes.iter_mut().flatten().filter(|step| step.crossing == from) {
            (step.crossing, step.facing) = (into, step.facing + turn);
        }
    }

    /// What is oldest goes first.
    fn make_room(&mut self, capacity: Capacity) {
        fn keep_last<T>(list: &mut Vec<T>, most: usize) {
            list.drain(..list.len().saturating_sub(most));
        }
        if self.crossings.len() > capacity.crossings {
            self.crossings.sort_by(|first, second| first.seen.total_cmp(&second.seen));
            keep_last(&mut self.crossings, capacity.crossings);
            self.crossings.sort_by_key(|crossing| crossing.number);
        }
        self.crossings.iter_mut().for_each(|each| keep_last(&mut each.views, capacity.views));
        keep_last(&mut self.routes, capacity.routes);
        let steps = STEPS_PER_CROSSING * capacity.crossings;
        self.routes.iter_mut().for_each(|route| keep_last(route, steps));
    }
}
