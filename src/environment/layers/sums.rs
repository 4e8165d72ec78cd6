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
#[derive(Clone, Copy, Default)]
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
        let mut padded = [0; PADDED];
        let out = &mut out[..TILE];
        dispatch!(view.level(), _ => match view.world().planar {
            true => {
                self.pad::<32, 16>(tile, view.solids(), &mut padded);
                add_rows::<32, 16>(self.ty, &padded, if by_faces { &PLANE_FACES } else { &PLANE }, out)
            }
            false => {
                self.pad::<8, 8>(tile, view.solids(), &mut padded);
                add_rows::<8, 8>(self.ty, &padded, if by_faces { &VOLUME_FACES } else { &VOLUME }, out)
            }
        });
        self.ty != Type::Integer
            || padded.iter().fold(0, |all, it| all | it.cast_signed().unsigned_abs()) < 1 << 26
    }

    /// For tiles of this width and depth.
    #[inline(always)]
    fn pad<const WIDTH: usize, const DEPTH: usize>(
        &self,
        tile: IVec3,
        solids: &Solids,
        padded: &mut [u32; PADDED],
    ) {
        let tiling = self.tiling;
        let first = tiling.voxel(tile, 0) - tiling.reach();
        let shape = tiling.shape() + 2 * tiling.reach();
        let [xs, ys, zs] =
            [0, 1, 2].map(|axis| Runs::new(tiling, solids, axis, first[axis], shape[axis]));
        for z in zs.all() {
            for y in ys.all() {
                for x in xs.all() {
                    self.copy_block::<WIDTH, DEPTH>([*x, *y, *z], padded);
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
    }

    #[inline(always)]
    fn copy_block<const WIDTH: usize, const DEPTH: usize>(
        &self,
        [x, y, z]: [Run; 3],
        padded: &mut [u32],
    ) {
        let corner = IVec3::new(x.from, y.from, z.from);
        let (lanes, common) = self.lanes_of(self.tiling.holding(corner));
        let first = self.tiling.lane_of(corner);
        for up in 0..z.len {
            for row in 0..y.len {
                let to =
                    &mut padded[((z.to + up) * (DEPTH + 2) + y.to + row) * (WIDTH + 2) + x.to..];
                let from = first + (up * DEPTH + row) * WIDTH;
                // A length that is known here is copied without a call.
                match x.len {
                    _ if lanes.is_empty() => to[..x.len].fill(common),
                    1 => to[0] = lanes[from],
                    len if len == WIDTH => to[..WIDTH].copy_from_slice(&lanes[from..from + WIDTH]),
                    len => to[..len].copy_from_slice(&lanes[from..from + len]),
                }
            }
        }
    }
}

/// Those that cover a padded tile along one axis, less any that are outside the world. A world that
/// wraps and is one voxel across needs one for each voxel.
struct Runs {
    runs: [Run; 34],
    count: usize,
}

impl Runs {
    #[inline(always)]
    fn new(tiling: Tiling, solids: &Solids, axis: usize, first: i32, voxels: i32) -> Self {
        let mut all = Self { runs: [Run::default(); 34], count: 0 };
        let mut done = 0;
        while done < voxels {
            let voxel = solids.wrap(IVec3::AXES[axis] * (first + done));
            let mut len = 1;
            if tiling.contains(voxel) {
                len = tiling.room(voxel, axis).min(voxels - done);
                all.runs[all.count] =
                    Run { to: done as usize, from: voxel[axis], len: len as usize };
                all.count += 1;
            }
            done += len;
        }
        all
    }

    fn all(&self) -> &[Run] {
        &self.runs[..self.count]
    }
}

/// Where each of the [`steps`] leads in a padded tile, from the corner that is below and behind a voxel.
const fn starts<const COUNT: usize>(width: usize, depth: usize, layers: usize) -> [usize; COUNT] {
    let mut starts = [0; COUNT];
    let mut count = 0;
    let mut cell = 0;
    while cell < 9 * layers {
        let [x, y, z] = [cell % 3, cell / 3 % 3, cell / 9];
        let away = x.abs_diff(1) + y.abs_diff(1) + z.abs_diff(layers / 2);
        if away == 1 || away > 1 && COUNT == 9 * layers - 1 {
            starts[count] = (z * (depth + 2) + y) * (width + 2) + x;
            count += 1;
        }
        cell += 1;
    }
    starts
}

const PLANE: [usize; 8] = starts(32, 16, 1);
const PLANE_FACES: [usize; 4] = starts(32, 16, 1);
const VOLUME: [usize; 26] = starts(8, 8, 3);
const VOLUME_FACES: [usize; 6] = starts(8, 8, 3);

#[inline(always)]
fn add_rows<const WIDTH: usize, const DEPTH: usize>(
    ty: Type,
    padded: &[u32; PADDED],
    starts: &[usize],
    out: &mut [u32],
) {
    for (at, out) in out.as_chunks_mut::<WIDTH>().0.iter_mut().enumerate() {
        let own = &padded[(at / DEPTH * (DEPTH + 2) + at % DEPTH) * (WIDTH + 2)..];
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
