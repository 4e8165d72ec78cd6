//! How a scent moves and fades, and what that comes to in one sub-step.

use crate::limits;
use crate::space::World;
use glam::DVec3;

/// A tick that must be cut is cut finely enough that a voxel gives away at most this share.
const SAFE_LOAD: f64 = 0.9;
/// A voxel that gave away everything would leave a checkerboard that never fades. So in the last
/// hundredth below the stability limit, diffusion is held to this share of that limit.
const DAMPED_LOAD: f64 = 0.99;
/// A share of a voxel's scent for each face and sub-step, below which rounding begins to tell.
const SLOW_SPREAD: f32 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Physics {
    /// In m²/s.
    pub diffusivity: f64,
    /// In 1/s.
    pub decay: f64,
    /// In m/s, the same everywhere.
    pub wind: DVec3,
    /// A concentration below this, in mol/m³, becomes zero and is counted as pruned.
    pub floor: f64,
}

/// Shares of a voxel's scent, for one sub-step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rates {
    /// What leaves by each side, if it is open.
    pub outflow: [f32; 6],
    pub decay: f32,
    pub floor: f32,
}

impl Physics {
    /// Less than a molecule in a cubic centimetre.
    pub const DEFAULT_FLOOR: f64 = 1e-18;

    /// How many sub-steps keep every concentration positive. `None` is past the limit.
    ///
    /// Decay needs none: it is applied exactly.
    pub fn sub_steps(&self, world: &World, dt: f64) -> Option<u32> {
        let (diffusion, wind) = self.loads(world, dt);
        let load = diffusion + wind;
        let count = if load <= 1.0 + 1e-9 { 1.0 } else { (load / SAFE_LOAD).ceil() };
        (count <= f64::from(limits::SUB_STEPS)).then_some(count as u32)
    }

    /// The most that diffusion and wind each take from a voxel in `seconds`, as shares.
    fn loads(&self, world: &World, seconds: f64) -> (f64, f64) {
        let speed: f64 = (0..world.axes()).map(|axis| self.wind[axis].abs()).sum();
        let spread = self.diffusivity * seconds / world.voxel / world.voxel;
        (2.0 * world.axes() as f64 * spread, speed * seconds / world.voxel)
    }

    pub(super) fn rates(&self, world: &World, seconds: f64) -> Rates {
        let (diffusion, wind) = self.loads(world, seconds);
        let spread = diffusion.min(DAMPED_LOAD * (1.0 - wind)).max(0.0) / (2 * world.axes()) as f64;
        let mut outflow = [0.0; 6];
        for axis in 0..world.axes() {
            // Lax and Wendroff's flux, which adds no blur, for as long as it stays positive; then upwind.
            let drift = self.wind[axis] * seconds / world.voxel;
            let both_ways = (spread + 0.5 * drift * drift).max(0.5 * drift.abs());
            outflow[2 * axis] = (both_ways - 0.5 * drift) as f32;
            outflow[2 * axis + 1] = (both_ways + 0.5 * drift) as f32;
        }
        let decay = -libm::expm1(-self.decay * seconds) as f32;
        // Subnormal numbers are slow, so they are always flushed.
        Rates { outflow, decay, floor: (self.floor as f32).max(f32::MIN_POSITIVE) }
    }
}

impl Rates {
    /// Whether each face's flux must be rounded on its own, which is slower. Otherwise a steady
    /// trickle, too small to change the fuller of two voxels, would make the ledger drift.
    pub fn need_care(&self) -> bool {
        self.outflow[0] < SLOW_SPREAD || self.outflow.chunks(2).any(|pair| pair[0] != pair[1])
    }
}
