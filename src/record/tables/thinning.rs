//! What a table leaves out, for the summary, the manifest and exports.

use super::sample::Share;
use super::schedule::{LONGEST_ARRAY, Rate};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// By the table's name. A table that leaves nothing out is not in it.
pub type Thinned = BTreeMap<String, Thinning>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thinning {
    /// Ticks between two frames: at first, and at most.
    pub every: u64,
    pub widest: u64,
    /// Only ids that are multiples of this.
    pub one_in: u32,
    /// Each kind that was not always whole, as it was in the frame that left most of it out.
    pub kinds: BTreeMap<String, Share>,
    /// The ticks between two values of each metric that has fewer than the table has rows.
    pub metrics: BTreeMap<String, u64>,
    /// The vars that are left out for their length.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub arrays: BTreeSet<String>,
}

/// [`Thinned`] as a checkpoint holds it: without the arrays, which the manifest has.
pub type SavedThinned = BTreeMap<String, SavedThinning>;
type SavedThinning = (u64, u64, u32, BTreeMap<String, Share>, BTreeMap<String, u64>);

impl Thinning {
    pub fn of(rate: &Rate) -> Self {
        Self {
            every: rate.every,
            widest: rate.every,
            one_in: rate.one_in,
            kinds: BTreeMap::new(),
            metrics: rate.metrics.clone(),
            arrays: rate.arrays.clone(),
        }
    }

    pub fn saved(self) -> SavedThinning {
        (self.every, self.widest, self.one_in, self.kinds, self.metrics)
    }

    pub fn restore(&mut self, saved: SavedThinning) {
        (self.every, self.widest, self.one_in, self.kinds, self.metrics) = saved;
    }

    pub fn leaves_out_anything(&self) -> bool {
        self.widest > 1
            || self.one_in > 1
            || !self.kinds.is_empty()
            || !self.metrics.is_empty()
            || !self.arrays.is_empty()
    }

    pub fn note(&mut self, kind: &str, share: Share) {
        let left_out = |share: &Share| share.living - share.recorded;
        if left_out(&share) > self.kinds.get(kind).map_or(0, left_out) {
            self.kinds.insert(kind.into(), share);
        }
    }
}

/// As in `one tick in 20; as few as 9995 of 50001 sheep`.
impl fmt::Display for Thinning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { every, widest, one_in, kinds, metrics, arrays } = self;
        let mut parts = Vec::new();
        if widest > every {
            parts.push(format!("one tick in {every}, and in {widest} with most actors"));
        } else if *every > 1 {
            parts.push(format!("one tick in {every}"));
        }
        parts
            .extend(metrics.iter().map(|(name, every)| format!("`{name}` at one tick in {every}")));
        if *one_in > 1 {
            parts.push(format!("ids that are multiples of {one_in}"));
        }
        if !kinds.is_empty() {
            let shares: Vec<_> = kinds
                .iter()
                .map(|(kind, Share { recorded, living })| format!("{recorded} of {living} {kind}"))
                .collect();
            parts.push(format!("as few as {}", shares.join(", ")));
        }
        parts.extend(
            arrays
                .iter()
                .map(|name| format!("without `{name}`, which has over {LONGEST_ARRAY} elements")),
        );
        formatter.write_str(&parts.join("; "))
    }
}
