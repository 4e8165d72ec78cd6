//! When an actor died, and of what. The viewer keeps no list of deaths: it looks for one when asked.

use crate::base::diagnostic::Error;
use crate::environment::{LifeEvent, LifeEventKind};
use crate::runtime::Simulation;
use crate::show::playhead::Rerun;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Clone, Serialize)]
pub struct Death {
    /// The first at which it is not alive.
    tick: u64,
    kind: Option<usize>,
    cause: Cause,
}

#[derive(Clone, Serialize)]
#[serde(tag = "sort", rename_all = "lowercase")]
enum Cause {
    Taken {
        id: u32,
        kind: usize,
    },
    /// Its own `die!`.
    Own,
    /// The track that it replayed has ended.
    Track,
}

/// What is known of one actor that has been picked.
#[derive(Default)]
pub struct Search {
    /// It had not died by this tick.
    cleared: u64,
    /// It is known to die later than that, and the tick has not been found yet.
    is_under_way: bool,
    death: Option<Death>,
}

/// Those in the tick that has just been run, by id.
pub fn deaths(simulation: &Simulation, is_wanted: impl Fn(u32) -> bool) -> Vec<(u32, Death)> {
    let of_sort = |sort| simulation.life_events().iter().filter(move |event| event.what == sort);
    let meals = of_sort(LifeEventKind::Meal).filter_map(|meal| Some((meal.other?.0, meal)));
    let meals: BTreeMap<_, _> = meals.filter(|(prey, _)| is_wanted(*prey)).collect();
    let death = |&LifeEvent { id, kind, .. }: &LifeEvent| {
        let cause = match meals.get(&id) {
            Some(meal) => Cause::Taken { id: meal.id, kind: meal.kind },
            None if simulation.scene().kinds[kind].replay().is_some() => Cause::Track,
            None => Cause::Own,
        };
        (id, Death { tick: simulation.now(), kind: Some(kind), cause })
    };
    of_sort(LifeEventKind::Death).filter(|event| is_wanted(event.id)).map(death).collect()
}

impl Search {
    /// Learns what it can from a tick that is about to be shown.
    pub fn look_at(&mut self, simulation: &Simulation, id: u32) {
        if !is_dead(simulation, id) {
            self.cleared = self.cleared.max(simulation.now());
        } else if self.death.is_none() {
            self.is_under_way = true;
        }
    }

    /// Whether the death that it looks for may come by this tick.
    pub fn is_needed_for(&self, tick: u64) -> bool {
        self.is_under_way && self.cleared < tick
    }

    /// Runs on from where it left off, to the death or to `tick`, or until `has_time` says no.
    pub fn go_on(
        &mut self,
        rerun: &mut Rerun,
        id: u32,
        tick: u64,
        mut has_time: impl FnMut(&Simulation) -> bool,
    ) -> Result<(), Error> {
        rerun.seek(self.cleared)?;
        while !is_dead(&rerun.simulation, id) {
            let was_cleared = std::mem::replace(&mut self.cleared, rerun.now());
            let is_late = !has_time(&rerun.simulation) && was_cleared < self.cleared;
            if is_late || rerun.now() >= tick.min(rerun.last()) {
                return Ok(());
            }
            rerun.step()?;
        }
        let found = deaths(&rerun.simulation, |dead| dead == id).pop().map(|(_, death)| death);
        // A track may lie wholly between two ticks.
        self.death = found.or(Some(Death { tick: rerun.now(), kind: None, cause: Cause::Track }));
        self.is_under_way = false;
        Ok(())
    }

    /// Its death, if that has come by this tick.
    pub fn death_by(&self, tick: u64) -> Option<&Death> {
        self.death.as_ref().filter(|death| death.tick <= tick)
    }
}

fn is_dead(simulation: &Simulation, id: u32) -> bool {
    // Replayed tracks have their ids from the start.
    let is_to_come = simulation.model().is_still_replayed(id, simulation.now());
    id < simulation.ids_used() && !is_to_come && simulation.living_actor(id).is_none()
}
