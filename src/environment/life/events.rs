//! The births, deaths and meals of the last tick, for whoever records them.

use crate::environment::{Environment, Handle};
use glam::DVec3;

/// In the order in which a tick has them.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub enum LifeEventKind {
    Meal,
    Death,
    Birth,
}

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct LifeEvent {
    pub what: LifeEventKind,
    /// Those of one sort come in this order.
    pub turn: u64,
    pub id: u32,
    pub kind: usize,
    pub position: DVec3,
    /// The id and kind of a newborn's parent, or of a meal's prey.
    pub other: Option<(u32, usize)>,
}

impl Environment {
    pub fn life_event(
        &self,
        what: LifeEventKind,
        actor: Handle,
        other: Option<Handle>,
    ) -> LifeEvent {
        let view = self.view();
        let id = view.id(actor);
        LifeEvent {
            what,
            turn: if what == LifeEventKind::Meal {
                super::contests::turn(self, id).bits()
            } else {
                id.into()
            },
            id,
            kind: actor.kind(),
            position: view.position(actor),
            other: other.map(|other| (view.id(other), other.kind())),
        }
    }

    /// Begins this tick's list, once it is settled who dies.
    pub(in crate::environment) fn note_meals_and_deaths(&mut self) {
        let mut life_events = std::mem::take(&mut self.life_events);
        let meals = self
            .catches
            .iter()
            .map(|(winner, prey)| self.life_event(LifeEventKind::Meal, *winner, Some(*prey)));
        let dying = self.populations.iter().flat_map(|population| {
            population.dying.iter().map(|row| Handle::new(population.kind, *row as usize))
        });
        life_events.clear();
        life_events.extend(
            meals.chain(dying.map(|actor| self.life_event(LifeEventKind::Death, actor, None))),
        );
        life_events[self.catches.len()..].sort_unstable_by_key(|death| death.id);
        self.life_events = life_events;
        self.catches.sort_unstable();
    }
}
