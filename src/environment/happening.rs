//! The births, deaths and meals of the last tick, for whoever records them.

use super::{Environment, Handle};
use glam::DVec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Birth,
    Death,
    Meal,
}

#[derive(Clone, Copy, Debug)]
pub struct Happening {
    pub fate: Fate,
    pub id: u32,
    pub kind: usize,
    pub position: DVec3,
    /// The id and kind of a newborn's parent, or of a meal's prey.
    pub other: Option<(u32, usize)>,
}

impl Environment {
    pub fn happening(&self, fate: Fate, actor: Handle, other: Option<Handle>) -> Happening {
        let view = self.view();
        Happening {
            fate,
            id: view.id(actor),
            kind: actor.kind(),
            position: view.position(actor),
            other: other.map(|other| (view.id(other), other.kind())),
        }
    }

    /// Begins this tick's list, once it is settled who dies.
    pub(super) fn note_meals_and_deaths(&mut self) {
        let mut happenings = std::mem::take(&mut self.happenings);
        let meals = self
            .catches
            .iter()
            .map(|(winner, prey)| self.happening(Fate::Meal, *winner, Some(*prey)));
        let dying = self
            .herds
            .iter()
            .flat_map(|herd| herd.dying.iter().map(|row| Handle::new(herd.kind, *row as usize)));
        happenings.clear();
        happenings.extend(meals.chain(dying.map(|actor| self.happening(Fate::Death, actor, None))));
        happenings[self.catches.len()..].sort_unstable_by_key(|death| death.id);
        self.happenings = happenings;
    }
}
