//! A line through given points, for bodies to follow.

use super::World;
use glam::DVec3;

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

    /// How far along it its nearest point is. Of two as near, the earlier counts.
    pub fn nearest(&self, point: DVec3, world: &World) -> f64 {
        let on_leg = |leg: &Leg| {
            let half = 0.5 * leg.length;
            let offset = world.offset(world.wrap(leg.from + leg.direction * half), point);
            let along = offset.dot(leg.direction).clamp(-half, half);
            (offset.distance_squared(leg.direction * along), leg.start + half + along)
        };
        let nearest = self.legs.iter().map(on_leg).min_by(|a, b| a.0.total_cmp(&b.0));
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
