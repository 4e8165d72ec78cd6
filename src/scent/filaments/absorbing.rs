//! Taking scent from filaments.

use super::Filaments;
use crate::space::Solids;
use glam::DVec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// What one claim asks of one filament.
#[derive(Serialize, Deserialize)]
struct Taking {
    /// They are heard by voxel, and then by id.
    turn: ([i32; 3], u32),
    serial: u64,
    moles: f64,
}

impl Filaments {
    /// Each claim is an actor's id, a point and the moles that are asked for there. It gets at most a
    /// voxel of the air at that point, from each filament by its share of that. Returns what each got.
    pub fn absorb(&mut self, solids: &Solids, claims: &[(u32, DVec3, f64)]) -> Vec<f64> {
        let ranks = self.ranks.clone();
        let (claimants, takings) = loop {
            let found = self.takings(solids, claims);
            if !ranks.has_any_missed() {
                break found;
            }
            self.fetch_copies(solids.world());
        };
        let given = ranks.ask(takings, |it| ranks.dealt(it.serial), |takings| self.give(&takings));
        let mut got = vec![0.0; claims.len()];
        claimants.into_iter().zip(given).for_each(|(claim, moles)| got[claim] += moles);
        self.note_change();
        got
    }

    /// With the place of each one's claim.
    fn takings(&self, solids: &Solids, claims: &[(u32, DVec3, f64)]) -> (Vec<usize>, Vec<Taking>) {
        let voxel = solids.world().voxel;
        let (mut claimants, mut takings) = (Vec::new(), Vec::new());
        for (claim, &(id, point, asked)) in claims.iter().enumerate() {
            let turn = (solids.world().voxel_at(point).to_array(), id);
            self.each_at(solids, point, |filament, concentration| {
                let moles = (concentration * voxel * voxel * voxel).min(filament.moles);
                takings.push(Taking { turn, serial: filament.serial, moles });
            });
            let own = &mut takings[claimants.len()..];
            // The index gives them in an order that depends on filaments far away.
            own.sort_unstable_by_key(|taking| taking.serial);
            let in_reach: f64 = own.iter().map(|taking| taking.moles).sum();
            own.iter_mut().for_each(|taking| taking.moles *= (asked / in_reach).min(1.0));
            claimants.resize(takings.len(), claim);
        }
        (claimants, takings)
    }

    /// Those who ask one filament for more than it holds each get the same share of what they ask.
    fn give(&mut self, takings: &[Taking]) -> Vec<f64> {
        let mut order: Vec<_> = (0..takings.len()).collect();
        order.sort_by_key(|at| takings[*at].turn);
        let place = |taking: &Taking| self.all.partition_point(|it| it.serial < taking.serial);
        let places: Vec<_> = takings.iter().map(place).collect();
        let mut shares = FxHashMap::<usize, f64>::default();
        order.iter().for_each(|at| *shares.entry(places[*at]).or_default() += takings[*at].moles);
        shares
            .iter_mut()
            .for_each(|(place, asked)| *asked = (self.all[*place].moles / *asked).min(1.0));
        let mut given = vec![0.0; takings.len()];
        for at in order {
            let held = &mut self.all[places[at]].moles;
            given[at] = (takings[at].moles * shares[&places[at]]).min(*held);
            *held -= given[at];
            self.ledger.absorbed += given[at];
        }
        given
    }
}
