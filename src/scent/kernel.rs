//! One sub-step of one chunk, a row of eight voxels at a time.
//!
//! What crosses a face is worked out to the same bits from both sides, so only the last addition
//! can make or lose scent. Every vector has eight lanes on every processor.

use super::physics::Rates;
use crate::space::chunk::Mask;
use fearless_simd::{f32x8, prelude::*, u32x8};

/// The concentrations of 8 × 8 voxels. A chunk has eight layers, or one in a plane.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Layer(pub [[f32; 8]; 8]);

impl Layer {
    pub const EMPTY: Self = Self([[0.0; 8]; 8]);
}

/// A voxel's concentration, by its number within the chunk.
#[inline]
pub fn value(layers: &[Layer], index: usize) -> f32 {
    layers[index >> 6].0.as_flattened()[index & 63]
}

#[inline]
pub fn value_mut(layers: &mut [Layer], index: usize) -> &mut f32 {
    &mut layers[index >> 6].0.as_flattened_mut()[index & 63]
}

#[repr(align(64))]
struct LaneMasks([[u32; 8]; 256]);

/// For each byte, the lanes of its bits. One load is quicker than spreading the bits.
static LANES: LaneMasks = {
    let (mut table, mut entry) = ([[0; 8]; 256], 0);
    while entry < 256 * 8 {
        table[entry / 8][entry % 8] = u32::MAX * ((entry as u32 / 8) >> (entry % 8) & 1);
        entry += 1;
    }
    LaneMasks(table)
};

/// What a chunk's next state depends on.
pub struct Stencil<'a, const LAYERS: usize> {
    pub own: &'a [Layer; LAYERS],
    /// What its voxels see of their neighbours within it: itself, except at a seam.
    pub within: &'a [Layer; LAYERS],
    pub beside: [&'a [Layer; LAYERS]; 6],
    pub open: &'a [Mask; 6],
}

/// For each lane, sums of concentrations and the greatest one left.
pub struct Totals<S: Simd> {
    pub decayed: f32x8<S>,
    pub pruned: f32x8<S>,
    pub peak: f32x8<S>,
}

#[inline(always)]
pub fn advance<S: Simd, const LAYERS: usize, const WINDY: bool>(
    simd: S,
    stencil: &Stencil<'_, LAYERS>,
    rates: &Rates,
    next: &mut [Layer; LAYERS],
) -> Totals<S> {
    let Stencil { own, within, beside, open } = *stencil;
    let zero = f32x8::splat(simd, 0.0);
    let mut totals = Totals { decayed: zero, pruned: zero, peak: zero };
    for z in 0..LAYERS {
        let below = if z > 0 { &within[z - 1] } else { &beside[4][LAYERS - 1] };
        let above = if z + 1 < LAYERS { &within[z + 1] } else { &beside[5][0] };
        for y in 0..8 {
            let row = f32x8::load_array_ref(simd, &within[z].0[y]);
            let neighbours = [
                f32x8::load_array_ref(simd, &beside[0][z].0[y]).slide::<7>(row),
                row.slide::<1>(f32x8::load_array_ref(simd, &beside[1][z].0[y])),
                f32x8::load_array_ref(
                    simd,
                    if y > 0 { &within[z].0[y - 1] } else { &beside[2][z].0[7] },
                ),
                f32x8::load_array_ref(
                    simd,
                    if y < 7 { &within[z].0[y + 1] } else { &beside[3][z].0[0] },
                ),
                f32x8::load_array_ref(simd, &below.0[y]),
                f32x8::load_array_ref(simd, &above.0[y]),
            ];
            let centre = f32x8::load_array_ref(simd, &own[z].0[y]);
            let mut gains = [zero; 3];
            for axis in 0..if LAYERS == 1 { 2 } else { 3 } {
                let (low, high) = (2 * axis, 2 * axis + 1);
                gains[axis] =
                    inflow::<S, WINDY>(centre, neighbours[low], low, open[low].row(y, z), rates)
                        + inflow::<S, WINDY>(
                            centre,
                            neighbours[high],
                            high,
                            open[high].row(y, z),
                            rates,
                        );
            }
            let gain = gains[0] + gains[1] + gains[2];
            let moved = centre + if WINDY { gain } else { gain * rates.outflow[0] };
            let kept = moved - moved * rates.decay;
            let result = kept.simd_lt(rates.floor).select(zero, kept);
            totals.decayed += moved - kept;
            totals.pruned += kept - result;
            totals.peak = totals.peak.max(result);
            result.store_array(&mut next[z].0[y]);
        }
    }
    totals
}

/// What comes in through one side. In still air it is yet to be multiplied by the common rate.
#[inline(always)]
fn inflow<S: Simd, const WINDY: bool>(
    centre: f32x8<S>,
    neighbour: f32x8<S>,
    side: usize,
    open: u8,
    rates: &Rates,
) -> f32x8<S> {
    let flow = if WINDY {
        neighbour * rates.outflow[side ^ 1] - centre * rates.outflow[side]
    } else {
        neighbour - centre
    };
    (flow.bitcast::<u32x8<S>>() & u32x8::load_array_ref(centre.simd, &LANES.0[usize::from(open)]))
        .bitcast()
}
