//! `around` and `adjacent`: sums over a voxel's neighbours.

use super::{Layer, TILE, Tiling};
use crate::environment::View;
use crate::lang::Type;
use crate::space::{Solids, chunk};
use fearless_simd::dispatch;
use glam::IVec3;

/// A tile with a margin of one voxel: 10³ in a volume, and less in a plane.
const PADDED: usize = 1000;

/// The steps to the neighbours, in the order in which they are added.
fn steps(tiling: Tiling, by_faces: bool) -> impl Iterator<Item = IVec3> {
    let all = chunk::coordinates(-tiling.reach(), tiling.reach());
    all.filter(move |step| *step != IVec3::ZERO && (!by_faces || step.abs().element_sum() == 1))
}

/// The lane of one voxel's sum, from each neighbour's. `None` is an integer that is too large.
pub fn sum_of_neighbours(
    tiling: Tiling,
    ty: Type,
    by_faces: bool,
    lane_at: impl FnMut(IVec3) -> u32,
) -> Option<u32> {
    let lanes = steps(tiling, by_faces).map(lane_at);
    match ty {
        Type::Number => Some(lanes.fold(0.0, |sum, lane| sum + f32::from_bits(lane)).to_bits()),
        Type::Boolean => Some(lanes.map(|lane| lane & 1).sum()),
        _ => {
            let sum: i64 = lanes.map(|lane| i64::from(lane.cast_signed())).sum();
            i32::try_from(sum).ok().map(i32::cast_unsigned)
        }
    }
}

/// A run of voxels along one axis that lie in one tile.
#[derive(Clone, Copy)]
struct Run {
    /// In the padded tile, and in the world.
    to: usize,
    from: i32,
    len: usize,
}

impl Layer {
    /// [`sum_of_neighbours`] for a whole tile. It says whether it could, which it cannot if an
    /// integer might overflow.
    pub fn sum_around(&self, tile: IVec3, by_faces: bool, view: View<'_>, out: &mut [u32]) -> bool {
        let padded = self.padded(tile, view.solids());
        let tiling = self.tiling;
        let shape = tiling.shape() + 2 * tiling.reach();
        let place = |at: IVec3| ((at.z * shape.y + at.y) * shape.x + at.x) as usize;
        let mut starts = [0; 26];
        let count = starts
            .iter_mut()
            .zip(steps(tiling, by_faces))
            .map(|(start, step)| *start = place(step + tiling.reach()))
            .count();
        let (out, starts) = (&mut out[..TILE], &starts[..count]);
        let row = |lane| &padded[place(tiling.voxel(IVec3::ZERO, lane))..];
        dispatch!(view.level(), _ => match tiling.shape().x {
            32 => add_rows::<32>(self.ty, out, starts, row),
            _ => add_rows::<8>(self.ty, out, starts, row),
        });
        self.ty != Type::Integer
            || padded.iter().fold(0, |all, it| all | it.cast_signed().unsigned_abs()) < 1 << 26
    }

    fn padded(&self, tile: IVec3, solids: &Solids) -> [u32; PADDED] {
        let tiling = self.tiling;
        let first = tiling.voxel(tile, 0) - tiling.reach();
        let shape = tiling.shape() + 2 * tiling.reach();
        let [width, depth] = [shape.x as usize, shape.y as usize];
        let [xs, ys, zs] =
            [0, 1, 2].map(|axis| runs(tiling, solids, axis, first[axis], shape[axis]));
        let mut padded = [0; PADDED];
        for (z, y, x) in zs
            .iter()
            .flat_map(|z| ys.iter().map(move |y| (z, y)))
            .flat_map(|(z, y)| xs.iter().map(move |x| (z, y, x)))
        {
            let corner = IVec3::new(x.from, y.from, z.from);
            let (lanes, common) = self.lanes_of(tiling.holding(corner));
            let [across, along] = [tiling.shape().x as usize, tiling.shape().y as usize];
            for up in 0..z.len {
                for row in 0..y.len {
                    let to =
                        &mut padded[((z.to + up) * depth + y.to + row) * width + x.to..][..x.len];
                    let from = tiling.lane_of(corner) + (up * along + row) * across;
                    match (to, lanes.get(from..from + x.len)) {
                        (to, None) => to.fill(common),
                        ([to], Some([lane])) => *to = *lane,
                        (to, Some(lanes)) => to.copy_from_slice(lanes),
                    }
                }
            }
        }
        let last = first + shape - 1;
        if Tiling::meets_a_solid(solids, first, last) {
            let voxels = (first.z..=last.z).flat_map(|z| {
                (first.y..=last.y)
                    .flat_map(move |y| (first.x..=last.x).map(move |x| IVec3::new(x, y, z)))
            });
            padded
                .iter_mut()
                .zip(voxels)
                .filter(|(_, it)| !solids.is_air(solids.wrap(*it)))
                .for_each(|(lane, _)| *lane = 0);
        }
        padded
    }
}

/// Those that cover so many voxels from `first`, less any that are outside the world.
fn runs(tiling: Tiling, solids: &Solids, axis: usize, first: i32, count: i32) -> Vec<Run> {
    let mut runs = Vec::with_capacity(4);
    let mut done = 0;
    while done < count {
        let voxel = solids.wrap(IVec3::AXES[axis] * (first + done));
        let len =
            if tiling.contains(voxel) { tiling.room(voxel, axis).min(count - done) } else { 0 };
        runs.extend((len > 0).then_some(Run {
            to: done as usize,
            from: voxel[axis],
            len: len as usize,
        }));
        done += len.max(1);
    }
    runs
}

/// `row` gives the padded tile from the corner that is below and behind a lane.
#[inline(always)]
fn add_rows<'a, const WIDTH: usize>(
    ty: Type,
    out: &mut [u32],
    starts: &[usize],
    row: impl Fn(usize) -> &'a [u32],
) {
    for (at, out) in out.as_chunks_mut::<WIDTH>().0.iter_mut().enumerate() {
        let own = row(WIDTH * at);
        *out = match ty {
            Type::Number => add_row(own, starts, |sum, lane| {
                (f32::from_bits(sum) + f32::from_bits(lane)).to_bits()
            }),
            // True is all ones, which is minus one.
            Type::Boolean => add_row(own, starts, u32::wrapping_sub),
            _ => add_row(own, starts, u32::wrapping_add),
        };
    }
}

#[inline(always)]
fn add_row<const WIDTH: usize>(
    own: &[u32],
    starts: &[usize],
    add: impl Fn(u32, u32) -> u32,
) -> [u32; WIDTH] {
    let mut sums = [0; WIDTH];
    for start in starts {
        let lanes = &own[*start..*start + WIDTH];
        for x in 0..WIDTH {
            sums[x] = add(sums[x], lanes[x]);
        }
    }
    sums
}
