//! A line through given points, for bodies to follow.

use super::World;
use glam::DVec3;

/// A curve is cut into straight legs that turn by about this many radians at most, and so many
/// from one of its points to the next at most.
const BEND: f64 = 0.04;
const MOST_LEGS: f64 = 64.0;
/// Legs that a search passes over at once are at least this many.
const SHORTEST_RUN: usize = 8;

#[derive(Clone, Debug)]
pub struct Path {
    legs: Vec<Leg>,
    length: f64,
    is_closed: bool,
}

#[derive(Clone, Debug)]
struct Leg {
    from: DVec3,
    direction: DVec3,
    length: f64,
    /// The length of the legs before it.
    start: f64,
}

impl Path {
    /// Nothing if it would have no length. In a wrapped world each leg goes the short way.
    pub fn through(points: &[DVec3], is_closed: bool, world: &World) -> Option<Self> {
        let ends = points.iter().skip(1).chain(points.first().filter(|_| is_closed));
        let mut path = Self { legs: Vec::new(), length: 0.0, is_closed };
        for (from, to) in points.iter().zip(ends) {
            let (direction, length) = world.offset(*from, *to).normalize_and_length();
            if length > 0.0 {
                path.legs.push(Leg { from: *from, direction, length, start: path.length });
                path.length += length;
            }
        }
        (path.length > 0.0).then_some(path)
    }

    /// A centripetal Catmull-Rom spline, which passes through each point and makes no loop or cusp
    /// between two.
    pub fn curve_through(points: &[DVec3], is_closed: bool, world: &World) -> Option<Self> {
        let legs = Self::through(points, is_closed, world)?.legs;
        let count = legs.len();
        // The curve's parameter grows along a leg by the root of its length.
        let velocity = |leg: &Leg| leg.direction * leg.length.sqrt();
        let tangent = |point: usize| {
            let before =
                &legs[if is_closed { (point + count - 1) % count } else { point.max(1) - 1 }];
            let after = &legs[if is_closed { point % count } else { point.min(count - 1) }];
            let share = before.length.sqrt() / (before.length.sqrt() + after.length.sqrt());
            velocity(before).lerp(velocity(after), share)
        };
        let mut dense = Vec::new();
        for (index, leg) in legs.iter().enumerate() {
            let chord = leg.direction * leg.length;
            let [out, into] = [index, index + 1].map(|point| tangent(point) * leg.length.sqrt());
            let bend = 3.0 * (out.distance(chord) + into.distance(chord)) / leg.length;
            let pieces = (bend / BEND).ceil().clamp(1.0, MOST_LEGS);
            let is_last = !is_closed && index + 1 == count;
            dense.extend((0..pieces as usize + usize::from(is_last)).map(|piece| {
                world.wrap(leg.from + hermite([out, into], chord, piece as f64 / pieces))
            }));
        }
        Self::through(&dense, is_closed, world)
    }

    /// How far along it its nearest point is. Of two as near, the earlier counts.
    pub fn nearest(&self, point: DVec3, world: &World) -> f64 {
        let on_leg = |leg: &Leg| {
            let half = 0.5 * leg.length;
            let offset = world.offset(world.wrap(leg.from + leg.direction * half), point);
            let along = offset.dot(leg.direction).clamp(-half, half);
            (offset.distance_squared(leg.direction * along), leg.start + half + along)
        };
        // No point of a run of legs is further from its middle leg's start than the way along it.
        let least_gap = |run: &[Leg]| {
            let (middle, last) = (&run[run.len() / 2], &run[run.len() - 1]);
            let reach = (middle.start - run[0].start).max(last.start + last.length - middle.start);
            world.offset(world.wrap(middle.from), point).length() - reach
        };
        let runs = || self.legs.chunks(self.legs.len().isqrt().max(SHORTEST_RUN));
        let known = runs().map(|run| on_leg(&run[run.len() / 2]).0).fold(f64::INFINITY, f64::min);
        let within = known.sqrt() + 1e-9 * (self.length + known.sqrt());
        let legs = runs().filter(|run| least_gap(run) <= within).flatten();
        let nearest = legs.map(on_leg).min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.map_or(0.0, |(_, along)| along)
    }

    /// The point so far along it, and its direction there. An open path stops at its end.
    pub fn at(&self, along: f64, world: &World) -> (DVec3, DVec3) {
        let along = if self.is_closed { along % self.length } else { along.min(self.length) };
        let leg = &self.legs[self.legs.partition_point(|leg| leg.start <= along).max(1) - 1];
        (world.wrap(leg.from + leg.direction * (along - leg.start)), leg.direction)
    }

    pub fn length(&self) -> f64 {
        self.length
    }
}

/// How far a cubic has come at a share of its way, given its velocity at each end and the whole way.
pub fn hermite([out, into]: [DVec3; 2], whole: DVec3, share: f64) -> DVec3 {
    let rest = 1.0 - share;
    whole * (share * share * (3.0 - 2.0 * share)) + (out * rest - into * share) * (share * rest)
}
