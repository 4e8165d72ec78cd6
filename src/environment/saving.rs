//! Saving the environment between two ticks. What the scene alone decides is not saved.

use super::air::Air;
use super::{Environment, Herd};
use crate::archive::{Misfit, Restorer, Saver, fits};
use crate::scene::Scene;

impl Environment {
    pub fn save(&self, saver: &mut Saver) {
        let Self {
            world: _,
            solids: _,
            solid_of: _,
            paths: _,
            looks: _,
            first_atlases: _,
            vocabulary: _,
            level: _,
            census: _,
            farthest_step: _,
            movers,
            happenings: _,
            air: Air { fields, voxel_updates, intakes, wind: _, dt: _ },
            herds,
            seed,
            now,
            ids_used,
            impressions,
            mail,
            catches,
        } = self;
        saver.put(&(voxel_updates, seed, now, ids_used, mail, catches));
        saver.put(impressions);
        saver.put(intakes);
        movers.save(saver);
        herds.iter().for_each(|herd| herd.save(saver));
        fields.iter().for_each(|field| field.save(saver));
    }

    /// For a new environment of the same scene.
    pub fn restore(&mut self, scene: &Scene, restorer: &mut Restorer<'_>) -> Result<(), Misfit> {
        (self.air.voxel_updates, self.seed, self.now, self.ids_used, self.mail, self.catches) =
            restorer.take()?;
        self.impressions = restorer.take()?;
        self.air.intakes = restorer.take()?;
        self.restore_movers(scene, restorer)?;
        self.herds.iter_mut().try_for_each(|herd| herd.restore(restorer))?;
        self.air.fields.iter_mut().try_for_each(|field| field.restore(restorer, &self.solids))
    }
}

impl Herd {
    fn save(&self, saver: &mut Saver) {
        let Self {
            kind: _,
            breed: _,
            axes: _,
            var_lanes: _,
            ids,
            positions,
            columns,
            // It was laid out from the rows as they were before its census, so it cannot be made again.
            grid,
            living,
            remains,
            keeps_remains,
            dying,
            has_moved,
            widest,
        } = self;
        saver.put(&(ids, positions, columns, grid));
        saver.put(&(living, remains, keeps_remains, dying, has_moved, widest));
    }

    fn restore(&mut self, restorer: &mut Restorer<'_>) -> Result<(), Misfit> {
        let lanes = self.columns.len();
        (self.ids, self.positions, self.columns, self.grid) = restorer.take()?;
        (self.living, self.remains, self.keeps_remains, self.dying, self.has_moved, self.widest) =
            restorer.take()?;
        let rows = self.ids.len();
        fits(self.columns.len() == lanes && self.living.checked_add(self.remains) == Some(rows))?;
        fits(self.positions.0[..self.axes].iter().all(|axis| axis.len() == rows))
    }
}
