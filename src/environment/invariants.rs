//! What must be true of any world after any tick.

use super::{Handle, Nearby, View};
use crate::space::SURE_SHARE_OF_RADIUS;

/// The ledger may miss by this share of what was emitted, for each 10⁴ sub-steps or part of them.
const DRIFT: f64 = 1e-4;

impl View<'_> {
    /// The first broken invariant, in words: a body in a solid or in another, or scent unaccounted for.
    pub fn broken_invariant(self) -> Option<String> {
        for (scent, name) in self.scents().iter().zip(&self.vocabulary().scents) {
            let allowed = DRIFT * scent.steps().div_ceil(10_000).max(1) as f64;
            let drift = scent.ledger().drift();
            if drift.abs() > allowed || drift.is_nan() {
                return Some(format!(
                    "the ledger of `{name}` misses by {drift:.1e} of what was emitted"
                ));
            }
        }
        if let Some(actor) = self.off_the_lattice() {
            return Some(format!("{} has no voxel of its own", self.describe(actor)));
        }
        let mut nearby = Nearby::default();
        let simulated = self.populations().iter().filter(|it| !it.info.is_replayed);
        let mut bodies = simulated.flat_map(|population| {
            (0..population.living).map(|row| Handle::new(population.kind, row))
        });
        bodies.find_map(|body| self.penetration(body, &mut nearby))
    }

    fn penetration(self, body: Handle, nearby: &mut Nearby) -> Option<String> {
        let position = self.position(body);
        let radius = self.radius(body);
        let hull = self.hull(body);
        if !self.solids().admits(hull, position) {
            let wrong = match hull.legs {
                Some(_) => "walks, but is off the ground or has no room to stand",
                None => "is in a solid, or outside the world",
            };
            return Some(format!("{} {wrong}", self.describe(body)));
        }
        let others =
            if radius > 0.0 { self.obstacles(position, radius, body, nearby) } else { Vec::new() };
        let (other, _) = others.into_iter().find(|(other, _)| {
            !self.population(*other).info.is_replayed
                && self.offset(body, *other).length()
                    < (radius + self.radius(*other)) * SURE_SHARE_OF_RADIUS
        })?;
        Some(format!("{} overlaps {}", self.describe(body), self.describe(other)))
    }
}
