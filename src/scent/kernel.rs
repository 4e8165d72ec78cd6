//! One sub-step of one chunk, a strip of two rows at a time.
//!
//! What crosses a face is worked out to the same bits from both sides, so only adding it up can
//! make or lose scent. Every vector has sixteen lanes on every processor.

use super::physics::Rates;
use crate::base::math::LANE_NUMBERS;
use fearless_simd::{f32x8, f32x16, mask32x16, prelude::*, u32x8};

/// The concentrations of 8 × 8 voxels. A chunk has eight layers, or one in a plane.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Layer(pub [[f32; 16]; 4]);

/// For each strip of a chunk and each side, a bit for each voxel whose face is open.
pub type OpenFaces = [[[u8; 2]; 6]; 32];

impl Layer {
    pub const EMPTY: Self = Self([[0.0; 16]; 4]);

    pub fn holds_any(&self) -> bool {
        self.0.as_flattened().iter().fold(0, |bits, value| bits | value.to_bits()) != 0
    }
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

/// For each byte, the lanes of its bits. Without mask registers, a load is the quickest way to them.
static LANES: LaneMasks = {
    let mut table = [[0; 8]; 256];
    let mut entry = 0;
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
    pub open: &'a OpenFaces,
}

/// For each lane, sums of concentrations and the greatest one left.
pub struct Totals<S: Simd> {
    pub decayed: f32x16<S>,
    pub pruned: f32x16<S>,
    pub peak: f32x8<S>,
}

#[inline(always)]
pub fn advance<S: Simd, const LAYERS: usize, const CAREFUL: bool, const DECAYS: bool>(
    simd: S,
    stencil: &Stencil<'_, LAYERS>,
    rates: &Rates,
    next: &mut [Layer; LAYERS],
    before_layer: impl Fn(usize),
) -> Totals<S> {
    let Stencil { own, within, beside, open } = *stencil;
    let zero = f32x16::splat(simd, 0.0);
    let mut decayed = zero;
    // As whole numbers, the bits of concentrations are in order. Less one, those of zero come last.
    let mut least = u32x8::splat(simd, u32::MAX);
    let mut greatest = u32x8::splat(simd, 0);
    for z in 0..LAYERS {
        before_layer(z);
        let below = if z > 0 { &within[z - 1] } else { &beside[4][LAYERS - 1] };
        let above = if z + 1 < LAYERS { &within[z + 1] } else { &beside[5][0] };
        each_strip(
            #[inline(always)]
            |strip| {
                let layer = &within[z];
                let current = load(simd, &within[z], strip);
                let previous =
                    load(simd, if strip > 0 { layer } else { &beside[2][z] }, (strip + 3) % 4);
                let following =
                    load(simd, if strip < 3 { layer } else { &beside[3][z] }, (strip + 1) % 4);
                let [west, east] =
                    along_rows(current, [&beside[0][z], layer, &beside[1][z]], strip);
                let neighbours = [
                    west,
                    east,
                    previous.slide::<8>(current),
                    current.slide::<8>(following),
                    load(simd, below, strip),
                    load(simd, above, strip),
                ];

                let centre = load(simd, &own[z], strip);
                let open = &open[4 * z + strip];
                let mut gain = gain_along::<S, CAREFUL>(0, centre, &neighbours, open, rates);
                gain += gain_along::<S, CAREFUL>(1, centre, &neighbours, open, rates);
                if LAYERS > 1 {
                    gain += gain_along::<S, CAREFUL>(2, centre, &neighbours, open, rates);
                }
                let moved = centre + if CAREFUL { gain } else { gain * rates.spread };
                let mut kept = moved;
                if DECAYS {
                    kept -= moved * rates.decay;
                    decayed += moved - kept;
                }
                kept.store_array(&mut next[z].0[strip]);
                let (low, high) = kept.to_bits().split();
                least = least.min((low - 1).min(high - 1));
                greatest = greatest.max(low.max(high));
            },
        );
    }
    let mut totals = Totals { decayed, pruned: zero, peak: greatest.bitcast() };
    let is_faint = least.simd_lt(rates.floor.to_bits() - 1) | greatest.simd_gt(f32::MAX.to_bits());
    if is_faint.any_true() {
        (totals.pruned, totals.peak) = prune(simd, next, rates.floor);
    }
    totals
}

/// Unrolled, so that what depends on the strip is settled when it is compiled.
#[inline(always)]
fn each_strip(mut work: impl FnMut(usize)) {
    work(0);
    work(1);
    work(2);
    work(3);
}

/// Clears what is below the floor. For each lane, it gives the sum of that and the greatest left.
#[inline(always)]
fn prune<S: Simd>(simd: S, layers: &mut [Layer], floor: f32) -> (f32x16<S>, f32x8<S>) {
    let zero = f32x16::splat(simd, 0.0);
    let mut pruned = zero;
    let mut peak = zero.split().0;
    for layer in layers {
        for strip in &mut layer.0 {
            let kept = f32x16::load_array_ref(simd, strip);
            let result = kept.simd_ge(floor).select(kept, zero);
            // The result is what was kept or else zero, so this is their difference, with no adder.
            pruned += (kept.to_bits() ^ result.to_bits()).bitcast::<f32x16<S>>();
            let (low, high) = result.split();
            peak = peak.max(low.max(high));
            result.store_array(strip);
        }
    }
    (pruned, peak)
}

#[inline(always)]
fn load<S: Simd>(simd: S, layer: &Layer, strip: usize) -> f32x16<S> {
    f32x16::load_array_ref(simd, &layer.0[strip])
}

/// What lies to the west of each voxel of a strip, and to the east. `layers` lie from west to east.
#[inline(always)]
fn along_rows<S: Simd>(own: f32x16<S>, layers: [&Layer; 3], strip: usize) -> [f32x16<S>; 2] {
    let simd = own.simd;
    let [west, within, east] = layers;
    let slid_west = slide_rows::<S, 7>(load(simd, west, strip), own);
    let slid_east = slide_rows::<S, 1>(own, load(simd, east, strip));
    if S::f32s::LEN == 16 {
        return [slid_west, slid_east];
    }
    // Narrower vectors slide slowly. So a row is read again from one voxel on, and its end is mended.
    let west = &west.0[strip];
    let east = &east.0[strip];
    let within = within.0.as_flattened();
    let start = 16 * strip;
    let first = match strip {
        0 => slid_west.split().0,
        _ => mended(simd, &within[start - 1..], 0, west[7]),
    };
    let last = match strip {
        3 => slid_east.split().1,
        _ => mended(simd, &within[start + 9..], 7, east[8]),
    };
    [
        first.combine(mended(simd, &within[start + 7..], 0, west[15])),
        mended(simd, &within[start + 1..], 7, east[0]).combine(last),
    ]
}

/// The first eight values, with another in one lane.
#[inline(always)]
fn mended<S: Simd>(simd: S, values: &[f32], lane: u32, other: f32) -> f32x8<S> {
    let is_other = u32x8::from_slice(simd, &LANE_NUMBERS[..8]).simd_eq(lane);
    is_other.select(f32x8::splat(simd, other), f32x8::from_slice(simd, &values[..8]))
}

/// Each row of `west` is joined to that of `east`, and read from `START`.
#[inline(always)]
fn slide_rows<S: Simd, const START: usize>(west: f32x16<S>, east: f32x16<S>) -> f32x16<S> {
    let west = west.split();
    let east = east.split();
    west.0.slide::<START>(east.0).combine(west.1.slide::<START>(east.1))
}

/// What comes in through the two faces on an axis. Unless careful, it lacks the common rate.
#[inline(always)]
fn gain_along<S: Simd, const CAREFUL: bool>(
    axis: usize,
    centre: f32x16<S>,
    neighbours: &[f32x16<S>; 6],
    open: &[[u8; 2]; 6],
    rates: &Rates,
) -> f32x16<S> {
    let low = 2 * axis;
    let high = 2 * axis + 1;
    if CAREFUL {
        only(open[low], flux(neighbours[low], centre, rates.spread))
            - only(open[high], flux(centre, neighbours[high], rates.spread))
    } else {
        only(open[low], neighbours[low] - centre) + only(open[high], neighbours[high] - centre)
    }
}

/// What crosses a face. Each way is rounded down to the last digit of the two voxels' sum, so
/// both can hold it exactly and neither gives more than it has.
#[inline(always)]
fn flux<S: Simd>(low: f32x16<S>, high: f32x16<S>, spread: f32) -> f32x16<S> {
    let both = low + high;
    let last_digit_down = 1f32.next_down();
    ((low * spread + both) * last_digit_down).max(both)
        - ((high * spread + both) * last_digit_down).max(both)
}

/// Zero in each lane whose bit is not set.
#[inline(always)]
pub fn only<S: Simd>(bits: [u8; 2], values: f32x16<S>) -> f32x16<S> {
    let simd = values.simd;
    if S::f32s::LEN == 16 {
        return mask32x16::from_bitmask(simd, u16::from_le_bytes(bits).into())
            .select(values, f32x16::splat(simd, 0.0));
    }
    let first = u32x8::load_array_ref(simd, &LANES.0[usize::from(bits[0])]);
    let second = u32x8::load_array_ref(simd, &LANES.0[usize::from(bits[1])]);
    (first.combine(second) & values.to_bits()).bitcast()
}
