//! The shape of a street, from the middle row of a depth buffer alone.

use super::Lens;
use glam::Vec2;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

/// Two neighbouring points are on a side wall if the line between them is this near the street's.
const ALONG_THE_STREET: f32 = 0.1;

/// Distances are along the street or across it, and infinite if there is nothing to measure to.
pub struct Outlook {
    /// The turn to the left, of at most 45° either way, that squares the camera with the walls.
    pub bearing: f32,
    /// To what stands at the end of the street.
    pub ahead: f32,
    /// To the first corner on the left, and on the right.
    pub corners: [f32; 2],
    /// To the wall on the left, and on the right.
    pub walls: [f32; 2],
}

impl Outlook {
    pub fn of(lens: &Lens, depths: &[f32], gap: f32) -> Self {
        let point = |column: usize| lens.point(column as f64, depths[column]);
        let stretches: Vec<_> = (1..lens.width)
            .map(|column| (point(column), point(column) - point(column - 1)))
            .filter(|(_, stretch)| stretch.is_finite() && *stretch != Vec2::ZERO)
            .collect();
        let bearing = bearing(stretches.iter().map(|(_, stretch)| *stretch));
        let (sin, cos) = libm::sincosf(bearing);
        let square = |point: Vec2| Vec2::new(cos, -sin).rotate(point);

        let mut walls = [f32::INFINITY; 2];
        for (point, stretch) in stretches {
            let point = square(point);
            let stretch = square(stretch);
            if stretch.y.abs() < ALONG_THE_STREET * stretch.x.abs() {
                // Far off, a stretch can run from a side wall to the end wall. Its outer end is true.
                let wall = &mut walls[usize::from(point.y < 0.0)];
                *wall = wall.min(point.y.abs().max((point.y - stretch.y).abs()));
            }
        }
        let end = (lens.width - 1) as f64 / 2.0 - f64::from(sin / cos) / lens.pitch;
        let end = (end.round() as usize).min(lens.width - 1);
        let ahead = if depths[end].is_finite() { square(point(end)).x } else { f32::INFINITY };
        // The wall ends somewhere between two rays, so it is followed for half a pixel more.
        let corner = |at: usize, before: usize| {
            let depth = 1.0 / (1.5 / depths[at] - 0.5 / depths[before]);
            square(lens.point(1.5 * at as f64 - 0.5 * before as f64, depth)).x
        };
        let [left, right] = corner_columns(lens, depths, end, gap);
        let corners = [left.map(|at| corner(at, at - 1)), right.map(|at| corner(at, at + 1))];
        Self { bearing, ahead, corners: corners.map(|it| it.unwrap_or(f32::INFINITY)), walls }
    }
}

/// Walls are taken to meet at right angles, so each says the same but for quarter turns.
/// The median leaves out the stretches that run from one wall to another.
fn bearing(stretches: impl Iterator<Item = Vec2>) -> f32 {
    let folded = |stretch: Vec2| {
        (libm::atan2f(stretch.y, stretch.x) + FRAC_PI_4).rem_euclid(FRAC_PI_2) - FRAC_PI_4
    };
    let mut angles: Vec<_> = stretches.map(folded).collect();
    angles.sort_by(f32::total_cmp);
    angles.get(angles.len() / 2).copied().unwrap_or(0.0)
}

/// From the left edge and from the right to the column `end`: the last before the depth first leaps.
pub(super) fn corner_columns(
    lens: &Lens,
    depths: &[f32],
    end: usize,
    gap: f32,
) -> [Option<usize>; 2] {
    // A wall that is seen edge-on gains depth fast too. But along any flat wall the inverse of the
    // depth changes evenly, so a leap counts from where the wall would have gone on to.
    let leaps = |before: usize, at: usize, next: usize| {
        let flat = 2.0 / depths[at] - 1.0 / depths[before];
        // A wall that only runs out of range has no corner there.
        let depth = depths[next].min(lens.deepest(next));
        flat > 0.0 && depth > depths[at].max(1.0 / flat) + gap
    };
    [
        (1..end).find(|at| leaps(at - 1, *at, at + 1)),
        (end + 1..depths.len() - 1).rfind(|at| leaps(at + 1, *at, at - 1)),
    ]
}
