//! Where every mole has gone, and what can go wrong.

use crate::base::limits;
use crate::base::math::ExactSum;
use crate::base::ranks::Ranks;

/// In moles. Each term is measured on its own, so their balance is a check on the solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Ledger {
    /// Given off by sources and actors.
    pub emitted: f64,
    /// In the air now.
    pub present: f64,
    /// Lost to decay.
    pub decayed: f64,
    /// Gone through an open edge.
    pub escaped: f64,
    /// Dropped for being below the floor, for being given off inside a solid, or for being crushed
    /// between solids.
    pub pruned: f64,
    /// Taken up by actors.
    pub absorbed: f64,
    /// Made by its reaction, less what that has used up.
    pub reacted: f64,
}

impl Ledger {
    /// The sum of each rank's own. What is `present` is in units of so many moles.
    pub(super) fn of_all(self, present: ExactSum, unit: f64, ranks: &Ranks) -> Self {
        let Self { present: _, emitted, decayed, escaped, pruned, absorbed, reacted } = self;
        let own = (present, [emitted, decayed, escaped, pruned, absorbed, reacted]);
        let (present, terms) = ranks.reduce(own, |(mut present, terms), more| {
            present.merge(&more.0);
            (present, std::array::from_fn(|term| terms[term] + more.1[term]))
        });
        let [emitted, decayed, escaped, pruned, absorbed, reacted] = terms;
        Self {
            present: present.double() * unit,
            emitted,
            decayed,
            escaped,
            pruned,
            absorbed,
            reacted,
        }
    }

    /// The share of what was emitted or made that rounding has made or lost.
    pub fn drift(&self) -> f64 {
        let accounted = self.present + self.decayed + self.escaped + self.pruned + self.absorbed;
        let supplied = self.emitted + self.reacted.max(0.0);
        (accounted - self.emitted - self.reacted).abs() / supplied.max(f64::MIN_POSITIVE)
    }
}

/// A scent went past a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Overflow {
    #[error("it fills more than {} chunks of 8³ voxels", limits::SCENT_CHUNKS)]
    Chunks,
    #[error("its contributors' shares fill more than {} chunks of 8³ voxels", limits::SCENT_CHUNKS)]
    Tracking,
    #[error("it has more than {} filaments", limits::FILAMENTS)]
    Filaments,
    #[error("it is more than {} voxels from the origin", limits::VOXEL_COORDINATE)]
    Distance,
    #[error("a concentration is not between 0 and {:e} mol/m³", limits::CONCENTRATION)]
    Concentration,
    #[error("a tick needs more than {} sub-steps", limits::SUB_STEPS)]
    SubSteps,
}

impl Overflow {
    /// The same, when it befalls a contributor's share.
    pub(super) fn of_shares(self) -> Self {
        if self == Self::Chunks { Self::Tracking } else { self }
    }

    /// What to change.
    pub fn hint(self) -> &'static str {
        match self {
            Self::Chunks => {
                "use larger voxels or a smaller world, or raise the scent's decay or floor"
            }
            Self::Tracking => "stop tracking its contributors, or raise the scent's decay or floor",
            Self::Filaments => "lower `filaments.per_second`, or raise the scent's decay or floor",
            Self::Distance => "use larger voxels, or keep its sources nearer the origin",
            Self::Concentration => {
                "give each source a smaller amount or rate, and not a negative one"
            }
            Self::SubSteps => {
                "lower the diffusivity, the wind, dt or the decay of a scent that reacts, or use larger voxels"
            }
        }
    }
}
