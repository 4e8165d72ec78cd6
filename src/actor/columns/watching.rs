//! Judging a spec's claims on the steps that a tile of actors takes.

use super::Run;
use crate::actor::control_columns::ControlPatch;
use crate::actor::kernel::{Faulted, Selection, WIDTH};
use crate::actor::plan::Sense;
use crate::actor::watch::{Breach, Probe, Watch};
use crate::lang::assertion::{Claim, Condition};
use std::ops::Range;

/// For each actor of the tile.
#[derive(Default)]
pub(super) struct Notes {
    /// By monitor.
    owed: Vec<Vec<u32>>,
    /// By offer, whether the sensor has anything in this tick, once that is known.
    offers: Vec<[Option<bool>; WIDTH]>,
}

impl Notes {
    /// The first answer stands, since reading uses a signal up.
    pub(super) fn keep(&mut self, sense: &Sense, selection: &[u16], answers: &[u32]) {
        if let Some(known) = sense.offer.map(|offer| &mut self.offers[offer]) {
            for (actor, answer) in selection.iter().zip(answers) {
                known[usize::from(*actor)].get_or_insert(*answer == 1);
            }
        }
    }
}

impl Run<'_, '_> {
    pub(super) fn begin_watching(&mut self, rows: Range<usize>) {
        let monitors = &self.batch.automaton.monitors;
        self.notes.offers.clear();
        self.notes.offers.resize(monitors.offer_count(), [None; WIDTH]);
        self.notes.owed.resize_with(monitors.all.len(), Vec::new);
        for (monitor, owed) in self.notes.owed.iter_mut().enumerate() {
            owed.clear();
            owed.extend(rows.clone().map(|row| self.batch.controls.owed(monitor, row)));
        }
    }

    pub(super) fn hand_in_what_is_owed(&mut self, first_row: usize) {
        for (monitor, owed) in self.notes.owed.iter().enumerate() {
            if self.batch.automaton.monitors.all[monitor].claim != Claim::Never {
                self.outcome.control_patches.push(ControlPatch::Owed(monitor), first_row, owed);
            }
        }
    }

    pub(super) fn watch(
        &mut self,
        watch: &Watch,
        ticks: bool,
        selection: &[u16],
    ) -> Result<(), Faulted> {
        let mut events = [0u8; WIDTH];
        for (bit, condition) in watch.events.iter().enumerate() {
            let Some(condition) = condition else { continue };
            let [_, those] = self.part(condition, selection.to_vec())?;
            those.into_iter().for_each(|actor| events[usize::from(actor)] |= 1 << bit);
        }
        for actor in selection.iter().map(|actor| usize::from(*actor)) {
            let owed = &mut self.notes.owed[watch.monitor][actor];
            *owed = watch.claim.after_step(*owed, events[actor], ticks).unwrap_or_else(|| {
                let row = self.scratch.tile.first_row + actor;
                self.outcome.breaches.push(Breach { monitor: watch.monitor, row, fault: None });
                0
            });
        }
        Ok(())
    }

    /// Those for whom a condition is false, and those for whom it is true.
    fn part(
        &mut self,
        condition: &Condition<Probe>,
        selection: Selection,
    ) -> Result<[Selection; 2], Faulted> {
        let mut parted = [Selection::new(), Selection::new()];
        match condition {
            _ if selection.is_empty() => {}
            Condition::Not(inner) => {
                parted = self.part(inner, selection)?;
                parted.reverse();
            }
            Condition::All(parts) | Condition::Any(parts) => {
                let open = usize::from(matches!(condition, Condition::All(_)));
                parted[open] = selection;
                for part in parts {
                    let mut now = self.part(part, std::mem::take(&mut parted[open]))?;
                    parted[1 - open].append(&mut now[1 - open]);
                    parted[open] = std::mem::take(&mut now[open]);
                }
            }
            Condition::Test(probe) => {
                for (answer, actor) in self.answers(probe, &selection)?.into_iter().zip(selection) {
                    parted[answer as usize & 1].push(actor);
                }
            }
        }
        Ok(parted)
    }

    fn answers(&mut self, probe: &Probe, selection: &[u16]) -> Result<Vec<u32>, Faulted> {
        let sense = match probe {
            Probe::Holds(kernel) => {
                self.evaluate(kernel, selection)?;
                return Ok(self.scratch.registers[kernel.outputs[0]][..selection.len()].to_vec());
            }
            Probe::Offered(sense) => sense,
        };
        let known = |notes: &Notes, actor: &u16| notes.offers[sense.offer?][usize::from(*actor)];
        let unknown: Vec<_> =
            selection.iter().filter(|it| known(&self.notes, it).is_none()).copied().collect();
        let mut answers = vec![0; unknown.len()];
        if !unknown.is_empty() {
            self.sense(sense, &unknown, &mut answers, false)?;
            self.notes.keep(sense, &unknown, &answers);
        }
        let kept = selection.iter().map(|actor| known(&self.notes, actor).map(u32::from));
        Ok(kept.collect::<Option<_>>().unwrap_or(answers))
    }
}
