//! The pairs of bodies that might meet in a tick, tested four at a time.

use crate::environment::motion::meeting::{Approaches, LANES};
use fearless_simd::{Level, dispatch, f64x4, prelude::*};
use glam::DVec3;

/// What a body's neighbours read of it. It is kept apart, so that little memory is touched.
#[derive(Clone, Copy, Default)]
pub struct Sphere {
    pub position: DVec3,
    /// Zero for a point and for the dying, which take no part.
    pub radius: f64,
}

/// Two bodies, by their places among the spheres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pair {
    pub own: u32,
    pub other: u32,
}

#[derive(Default)]
pub struct Pairs {
    blocks: Vec<Block>,
}

/// One body and four others. It stands in for any that are missing, since it cannot meet itself.
#[derive(Clone, Copy)]
struct Block {
    own: u32,
    others: [u32; LANES],
}

/// Where the bodies are.
#[derive(Clone, Copy)]
pub struct Standing<'a> {
    pub spheres: &'a [Sphere],
    /// That of the world.
    pub period: Option<DVec3>,
}

impl Pairs {
    #[inline]
    pub fn add(&mut self, own: u32, others: &[u32]) {
        let block = |some: &[u32]| Block {
            own,
            others: std::array::from_fn(|lane| *some.get(lane).unwrap_or(&own)),
        };
        self.blocks.extend(others.chunks(LANES).map(block));
    }

    #[inline]
    pub fn keep_those_of(&mut self, is_kept: impl Fn(u32) -> bool) {
        self.blocks.retain(|block| is_kept(block.own));
    }

    /// Those that meet if the first makes a step toward the other, each with the share of it that is
    /// clear. In a crowd no test can be guessed, so each stage runs through all without a branch.
    #[inline(always)]
    pub fn meetings<const AXES: usize>(
        &self,
        level: Level,
        standing: Standing<'_>,
        step: impl Fn(Pair) -> DVec3 + Copy,
    ) -> Vec<(Pair, f64)> {
        let blocks = &self.blocks[..];
        dispatch!(level, simd => {
            // Copies of their own can stay in registers.
            let (standing, step) = (standing, step);
            let mut close = vec![Pair::default(); LANES * (blocks.len() + 1)];
            let mut count = 0;
            for &Block { own, others: [a, b, c, d] } in blocks {
                let pair = |other| Pair { own, other };
                let pairs = [pair(a), pair(b), pair(c), pair(d)];
                let misses = standing.approaches::<_, AXES>(simd, pairs, step).wide_misses();
                count += keep_hits(&mut close[count..], pairs, misses);
            }
            let mut met = vec![(Pair::default(), 0.0); count + LANES];
            let mut found = 0;
            for first in (0..count).step_by(LANES) {
                let pairs = [close[first], close[first + 1], close[first + 2], close[first + 3]];
                let (shares, misses) = standing.approaches::<_, AXES>(simd, pairs, step).shares(simd);
                let past_the_end = u64::MAX << (count - first).min(LANES);
                let all = std::array::from_fn(|lane| (pairs[lane], shares[lane]));
                found += keep_hits(&mut met[found..], all, misses | past_the_end);
            }
            met.truncate(found);
            met
        })
    }
}

/// Writes side by side those that have no bit among the misses, and counts them.
#[inline(always)]
fn keep_hits<Item: Copy>(to: &mut [Item], items: [Item; LANES], misses: u64) -> usize {
    let to = &mut to[..LANES];
    let mut count = 0;
    for (lane, item) in items.into_iter().enumerate() {
        to[count % LANES] = item;
        count += (!misses >> lane & 1) as usize;
    }
    count
}

impl Standing<'_> {
    #[inline(always)]
    fn approaches<S: Simd, const AXES: usize>(
        self,
        simd: S,
        [a, b, c, d]: [Pair; LANES],
        step: impl Fn(Pair) -> DVec3,
    ) -> Approaches<S, AXES> {
        let (from, own_radii) = self.columns::<S, AXES>(simd, [a.own, b.own, c.own, d.own]);
        let (to, radii) = self.columns::<S, AXES>(simd, [a.other, b.other, c.other, d.other]);
        let mut offset = to;
        for axis in 0..AXES {
            offset[axis] = match self.period {
                Some(period) => shortest(simd, from[axis], to[axis], period[axis]),
                None => to[axis] - from[axis],
            };
        }
        let step = by_axis(simd, [step(a), step(b), step(c), step(d)]);
        Approaches { offset, step, apart: own_radii + radii }
    }

    /// Positions and radii.
    #[inline(always)]
    fn columns<S: Simd, const AXES: usize>(
        self,
        simd: S,
        [a, b, c, d]: [u32; LANES],
    ) -> ([f64x4<S>; AXES], f64x4<S>) {
        let of = |place: u32| self.spheres[place as usize];
        let [a, b, c, d] = [of(a), of(b), of(c), of(d)];
        let radii = f64x4::load_array(simd, [a.radius, b.radius, c.radius, d.radius]);
        (by_axis(simd, [a.position, b.position, c.position, d.position]), radii)
    }
}

#[inline(always)]
fn by_axis<S: Simd, const AXES: usize>(simd: S, [a, b, c, d]: [DVec3; LANES]) -> [f64x4<S>; AXES] {
    let mut columns = [f64x4::splat(simd, 0.0); AXES];
    for (axis, column) in columns.iter_mut().enumerate() {
        *column = f64x4::load_array(simd, [a[axis], b[axis], c[axis], d[axis]]);
    }
    columns
}

/// The twin of [`crate::space::World::offset`], along one axis.
#[inline(always)]
fn shortest<S: Simd>(simd: S, from: f64x4<S>, to: f64x4<S>, period: f64) -> f64x4<S> {
    let whole = f64x4::splat(simd, period);
    let none = f64x4::splat(simd, 0.0);
    (to - (to - from).simd_gt(0.5 * period).select(whole, none))
        - (from - (from - to).simd_gt(0.5 * period).select(whole, none))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::math::{Key, Stream, Vectors};
    use crate::environment::meeting;
    use crate::environment::motion::meeting::SKIN;
    use crate::space::{Boundary, World};

    #[test]
    fn four_at_a_time_give_the_bits_of_one_at_a_time() {
        for (case, vectors) in (0..24).zip(Vectors::ALL.iter().cycle()) {
            let planar = case >= 12;
            let axes = DVec3::new(1.0, 1.0, f64::from(!planar));
            let edge = [Boundary::Wall, Boundary::Wrap][case as usize / 4 % 2];
            let boundary = [Boundary::Wrap, edge, edge];
            let size = (case % 12 < 8).then_some(5.0 * axes);
            let world = World { planar, size, boundary, voxel: 1.0 };
            let key = |body: u32| Key::new(case, Stream::Rule).with(body.into());
            let drawn = |key: Key| {
                DVec3::from_array([0, 1, 2].map(|axis| key.with(axis).open_unit() - 0.5)) * axes
            };
            // Each touches, overlaps or clears the last, and steps are from none to long ones.
            let mut position = DVec3::ZERO;
            let sphere = |body| {
                let distance = [1.0, 1.0 + SKIN, 0.9, 1.3][key(body).with(3).below(4)];
                position = world.wrap(position + drawn(key(body)).normalize() * distance);
                Sphere { position, radius: 0.5 }
            };
            let spheres: Vec<_> = (0..400).map(sphere).collect();
            let step = |Pair { own, other }| {
                let key = key(own).with(4).with(other.into());
                drawn(key) * [0.0, 1e-200, 1e-17, 1e-7, 1.0, 4.0][key.below(6)]
            };
            let mut pairs = Pairs::default();
            let mut expected = Vec::new();
            for own in 10..400 {
                let others: Vec<_> = (own - own % 10..own).collect();
                pairs.add(own, &others);
                for pair in others.into_iter().map(|other| Pair { own, other }) {
                    let [from, to] = [own, pair.other].map(|it| spheres[it as usize].position);
                    let share = meeting(world.offset(from, to), step(pair), 1.0);
                    expected.extend(share.map(|share| (pair, share)));
                }
            }
            let standing = Standing { spheres: &spheres, period: world.period() };
            let found = match planar {
                true => pairs.meetings::<2>(vectors.level(), standing, step),
                false => pairs.meetings::<3>(vectors.level(), standing, step),
            };
            assert!(expected.len() > 50, "only {} meet", expected.len());
            assert_eq!(found, expected, "case {case}");
        }
    }
}
