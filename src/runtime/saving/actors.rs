//! Some actors, with all that is theirs, as sections.

use crate::actor::saving::control_of;
use crate::base::archive::{CorruptState, Saver, Sections};
use crate::environment::Handle;
use crate::runtime::Simulation;

const HELD: &str = "held";

/// Where saved actors are going, and so what they need.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Checkpoint,
    /// With what they owe to monitors.
    Migration,
    /// Only what others can read of them.
    Ghosts,
}

fn debts_of(kind: &str) -> String {
    format!("debts/{kind}")
}

impl Simulation {
    /// They must be in order. For none it gives no byte.
    pub(in crate::runtime) fn save_actors(&self, actors: &[Handle], purpose: Purpose) -> Vec<u8> {
        let view = self.view();
        let mut saver = Saver::default();
        for selected in view.select(actors) {
            let name = &self.model.scene.kinds[selected.kind].name.text;
            let (controls, automaton) =
                (&self.controls[selected.kind], &self.automata[selected.kind]);
            self.environment.save_bodies(&selected, &mut saver);
            let control = match purpose {
                Purpose::Ghosts => controls.saved_states(&selected.rows, automaton),
                _ => controls.saved(&selected.rows, automaton, view),
            };
            saver.value(&control_of(name), 1, &control);
            if purpose == Purpose::Migration {
                saver.list(&debts_of(name), controls.debts(&selected.rows));
            }
        }
        if purpose != Purpose::Ghosts && !actors.is_empty() {
            let ids: Vec<_> = actors.iter().map(|actor| view.id(*actor)).collect();
            self.environment.save_mail(actors, &mut saver);
            self.devices.save(&ids, &mut saver);
            saver.list(HELD, self.observer.held_for(&ids, &self.model.measures).into_iter());
        }
        saver.0
    }

    pub(in crate::runtime) fn add_actors(
        &mut self,
        sections: &Sections<'_>,
    ) -> Result<(), CorruptState> {
        let added = self.environment.add_bodies(sections)?;
        for (kind, rows) in added.iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
            let name = &self.model.scene.kinds[kind].name.text;
            let control = sections.get(&control_of(name), 1)?.ok_or(CorruptState)?;
            let debts = sections.get(&debts_of(name), 1)?.unwrap_or_default();
            let distant = &mut self.environment.distant;
            self.controls[kind].add_saved(
                (control, debts),
                rows.len(),
                &self.automata[kind],
                distant,
            )?;
        }
        self.environment.add_mail(sections, &added)?;
        self.observer.add_held(sections.get(HELD, 1)?.unwrap_or_default());
        self.devices.add_saved(sections)
    }
}
