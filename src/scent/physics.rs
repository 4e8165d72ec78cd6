//! How a scent spreads and fades, and what that comes to in one sub-step.

use crate::base::limits;
use crate::space::World;

/// A tick that must be cut is cut finely enough that a voxel gives away at most this share.
const SAFE_LOAD: f64 = 0.9;
/// A voxel that gave away everything would leave a checkerboard that never fades. So in the last
/// hundredth below the stability limit, diffusion is held to this share of that limit.
const DAMPED_LOAD: f64 = 0.99;
/// A share of a voxel's scent for each face and sub-step, below which rounding begins to tell.
const SLOW_SPREAD: f32 = 0.05;

/// The most decay between two releases. How far a steady source reaches is then within about 1%.
const DECAY_IN_A_LEG: f64 = 0.05;
/// Decay needs no legs so short that a voxel gives a neighbour under this share. The error that
/// they would spare is under 1% of the source's voxel.
const LEAST_SPREAD_IN_A_LEG: f64 = 0.02;
/// With more, a puff would be all but gone within the tick.
const MOST_LEGS_FOR_PUFFS: f64 = 256.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Physics {
    /// In m²/s.
    pub diffusivity: f64,
    /// In 1/s.
    pub decay: f64,
    /// A concentration below this, in mol/m³, becomes zero and is counted as pruned.
    pub floor: f64,
}

/// Shares of a voxel's scent, for one sub-step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rates {
    /// What leaves by each side, if it is open.
    pub spread: f32,
    pub decay: f32,
    pub floor: f32,
    /// Whether each face's flux is rounded on its own, which is slower. Otherwise a steady trickle,
    /// too small to change the fuller of two voxels, would make the ledger drift.
    pub is_careful: bool,
}

impl Physics {
    /// Less than a molecule in a cubic centimetre.
    pub const DEFAULT_FLOOR: f64 = 1e-18;

    /// How many sub-steps keep every concentration positive. `None` is past the limit.
    ///
    /// Decay needs none: it is applied exactly.
    pub fn sub_steps(&self, world: &World, dt: f64) -> Option<u32> {
        let load = self.load(world, dt);
        let count = if load <= 1.0 + 1e-9 { 1.0 } else { (load / SAFE_LOAD).ceil() };
        (count <= f64::from(limits::SUB_STEPS)).then_some(count as u32)
    }

    /// Into how many legs so many seconds are cut, for a source to be steady. `None` is past the limit.
    pub fn legs_for_a_source(&self, world: &World, seconds: f64) -> Option<u32> {
        let spread = self.spread(world, seconds);
        let for_decay =
            (self.decay * seconds / DECAY_IN_A_LEG).min(spread / LEAST_SPREAD_IN_A_LEG).ceil();
        Some(self.sub_steps(world, seconds)?.max(for_decay as u32))
    }

    /// The same for puffs to be as old as they should, since each is given off at one end of its leg.
    pub fn legs_for_puffs(&self, seconds: f64) -> u32 {
        (self.decay * seconds / DECAY_IN_A_LEG).ceil().min(MOST_LEGS_FOR_PUFFS) as u32
    }

    /// The share of a leg's emission that is given off before the leg, with the rest after it. It is
    /// about a half, and leaves exactly as much undecayed as a steady source would.
    pub fn early_share(&self, seconds: f64) -> f64 {
        let decay = self.decay * seconds;
        // The two terms cancel where decay is slow.
        if decay < 1e-4 { 0.5 + decay / 12.0 } else { -1.0 / libm::expm1(-decay) - 1.0 / decay }
    }

    /// The most that diffusion takes from a voxel in `seconds`, as a share.
    pub fn load(&self, world: &World, seconds: f64) -> f64 {
        2.0 * world.axes() as f64 * self.spread(world, seconds)
    }

    /// The same through one face.
    fn spread(&self, world: &World, seconds: f64) -> f64 {
        self.diffusivity * seconds / world.voxel / world.voxel
    }

    pub(super) fn rates(&self, world: &World, seconds: f64) -> Rates {
        let spread =
            (self.load(world, seconds).min(DAMPED_LOAD) / (2 * world.axes()) as f64) as f32;
        Rates {
            spread,
            decay: -libm::expm1(-self.decay * seconds) as f32,
            // Subnormal numbers are slow, so they are always flushed.
            floor: (self.floor as f32).max(f32::MIN_POSITIVE),
            is_careful: spread < SLOW_SPREAD,
        }
    }
}
