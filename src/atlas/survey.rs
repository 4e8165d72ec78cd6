//! The survey map: the streets of all routes joined where they share a crossing.

use super::{Atlas, Crossing, Quarters, Step};
use glam::IVec2;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};

/// The lengths at which a short street and a long one are laid out.
const LENGTHS: [i32; 2] = [2, 3];

/// For each crossing that is remembered, the streets that were walked to it or from it.
pub struct Survey<'a> {
    atlas: &'a Atlas,
    streets: BTreeMap<u32, Vec<Street>>,
}

/// From one crossing to the next. Each direction is in its own crossing's terms.
#[derive(Clone, Copy)]
pub struct Street {
    pub leaving: Quarters,
    pub to: u32,
    arriving: Quarters,
    pub is_long: bool,
}

/// Where a crossing lies on the map, and which way its direction 0 points, from up the page.
#[derive(Clone, Copy)]
pub struct Plot {
    pub at: IVec2,
    pub turn: Quarters,
}

impl Street {
    fn between(from: Step, to: Step) -> Self {
        let leaving = from.facing + from.turn;
        Self { leaving, to: to.crossing, arriving: to.facing, is_long: to.is_long }
    }
}

impl Plot {
    /// One of the crossing's directions on the page, where y is up.
    pub fn toward(&self, direction: Quarters) -> IVec2 {
        [IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y, IVec2::X][usize::from((self.turn + direction).0)]
    }
}

impl<'a> Survey<'a> {
    pub fn new(atlas: &'a Atlas, known: impl Iterator<Item = &'a Crossing>) -> Self {
        let mut streets: BTreeMap<_, _> = known.map(|each| (each.number, Vec::new())).collect();
        for pair in atlas.routes.iter().flat_map(|route| route.windows(2)) {
            let from = pair[0].crossing;
            let out = Street::between(pair[0], pair[1]);
            let back = Street {
                leaving: out.arriving + Quarters::HALF,
                to: from,
                arriving: out.leaving + Quarters::HALF,
                ..out
            };
            if streets.contains_key(&from) && streets.contains_key(&out.to) {
                streets.entry(from).or_default().push(out);
                streets.entry(out.to).or_default().push(back);
            }
        }
        Self { atlas, streets }
    }

    /// The street to take along the last route, or else toward it. At its end, `Some(None)`.
    pub fn along_route(&self, from: u32) -> Option<Option<Street>> {
        let route = self.atlas.routes.last().filter(|_| self.streets.contains_key(&from))?;
        match route.iter().rposition(|step| step.crossing == from) {
            Some(at) => Some(route.get(at + 1).map(|next| Street::between(route[at], *next))),
            None => self.toward(from, |goal| route.iter().any(|step| step.crossing == goal)),
        }
    }

    /// The first street on a way to a goal by the fewest crossings. At a goal, `Some(None)`.
    pub fn toward(&self, from: u32, is_goal: impl Fn(u32) -> bool) -> Option<Option<Street>> {
        let mut firsts = BTreeMap::from([(from, None)]);
        let mut waiting = VecDeque::from([from]);
        while let Some(crossing) = waiting.pop_front() {
            let streets = self.streets.get(&crossing)?;
            let first = firsts[&crossing];
            if is_goal(crossing) {
                return Some(first);
            }
            for street in streets {
                if let Entry::Vacant(place) = firsts.entry(street.to) {
                    place.insert(first.or(Some(*street)));
                    waiting.push_back(street.to);
                }
            }
        }
        None
    }

    /// Each crossing's place. Parts that no street joins lie side by side.
    pub fn lay_out(&self) -> BTreeMap<u32, Plot> {
        let mut plots = BTreeMap::new();
        let mut free_from = 0;
        for first in self.streets.keys() {
            if plots.contains_key(first) {
                continue;
            }
            let part = self.lay_out_from(*first);
            let xs = || part.values().map(|plot| plot.at.x);
            let shift = IVec2::X * (free_from - xs().min().unwrap_or(0));
            free_from = xs().max().unwrap_or(0) + shift.x + LENGTHS[1];
            let moved =
                |(number, plot): (u32, Plot)| (number, Plot { at: plot.at + shift, ..plot });
            plots.extend(part.into_iter().map(moved));
        }
        plots
    }

    fn lay_out_from(&self, first: u32) -> BTreeMap<u32, Plot> {
        let start = Plot { at: IVec2::ZERO, turn: Quarters::default() };
        let mut plots = BTreeMap::from([(first, start)]);
        let mut waiting = VecDeque::from([first]);
        while let Some(crossing) = waiting.pop_front() {
            let plot = plots[&crossing];
            for street in &self.streets[&crossing] {
                if let Entry::Vacant(place) = plots.entry(street.to) {
                    let length = LENGTHS[usize::from(street.is_long)];
                    place.insert(Plot {
                        at: plot.at + plot.toward(street.leaving) * length,
                        turn: plot.turn + street.leaving - street.arriving,
                    });
                    waiting.push_back(street.to);
                }
            }
        }
        plots
    }
}
