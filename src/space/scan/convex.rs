//! Boxes, spheres, cylinders and cones, in their own frames.

use super::probe::{Probe, Span, overlap};
use crate::space::Bounds;
use glam::{DVec3, Vec3Swizzles};

#[derive(Clone, Copy)]
pub enum Convex {
    Box {
        half: DVec3,
    },
    Sphere {
        radius: f64,
    },
    /// A cylinder or a cone: its radius is `radius` at the bottom and falls by `taper` a metre.
    Round {
        radius: f64,
        taper: f64,
        bottom: f64,
        top: f64,
    },
}

impl Convex {
    pub fn cylinder(radius: f64, height: f64) -> Self {
        Self::Round { radius, taper: 0.0, bottom: -0.5 * height, top: 0.5 * height }
    }

    pub fn cone(radius: f64, height: f64) -> Self {
        let taper = if height > 0.0 { radius / height } else { 0.0 };
        Self::Round { radius, taper, bottom: -0.5 * height, top: 0.5 * height }
    }

    pub fn bounds(self) -> Bounds {
        match self {
            Self::Box { half } => Bounds::around(DVec3::ZERO, half),
            Self::Sphere { radius } => Bounds::around(DVec3::ZERO, DVec3::splat(radius)),
            Self::Round { radius, bottom, top, .. } => Bounds {
                low: DVec3::new(-radius, -radius, bottom),
                high: DVec3::new(radius, radius, top),
            },
        }
    }

    /// What walls this thick leave empty. A flat shape keeps only its rim.
    pub fn cavity(self, wall: f64) -> Option<Self> {
        let inset = |extent: f64| if extent == 0.0 { -1.0 } else { wall };
        let cavity = match self {
            Self::Box { half } => Self::Box { half: half - half.map(inset) },
            Self::Sphere { radius } => Self::Sphere { radius: radius - wall },
            Self::Round { radius, taper, bottom, top } => {
                let lid = inset(top - bottom);
                let radius = radius - taper * lid - wall * (1.0 + taper * taper).sqrt();
                let point = if taper > 0.0 { bottom + lid + radius / taper } else { top - lid };
                Self::Round { radius, taper, bottom: bottom + lid, top: point }
            }
        };
        (!cavity.bounds().is_empty()).then_some(cavity)
    }

    pub fn meets(self, block: Bounds) -> bool {
        let nearest = block.nearest(DVec3::ZERO);
        match self {
            Self::Round { bottom, .. } => {
                block.high.z >= bottom && self.holds(nearest.with_z(block.low.z.max(bottom)))
            }
            _ => self.holds(nearest),
        }
    }

    pub fn swallows(self, block: Bounds) -> bool {
        let farthest = block.low.abs().max(block.high.abs());
        self.holds(farthest.with_z(block.low.z)) && self.holds(farthest.with_z(block.high.z))
    }

    fn holds(self, point: DVec3) -> bool {
        match self {
            Self::Box { half } => point.abs().cmple(half).all(),
            Self::Sphere { radius } => point.length() <= radius,
            Self::Round { radius, taper, bottom, top } => {
                (bottom..=top).contains(&point.z)
                    && point.xy().length() <= radius - taper * (point.z - bottom)
            }
        }
    }

    pub fn span(self, probe: &Probe) -> Option<Span> {
        let boxed = self.bounds().crossing(probe.origin, probe.direction)?;
        // Measuring from within the box keeps the quadratics well conditioned.
        let middle = 0.5 * (boxed.0 + boxed.1);
        let origin = probe.at(middle);
        let direction = probe.direction;
        let within = (boxed.0 - middle, boxed.1 - middle);
        let (start, end) = match self {
            Self::Box { .. } => return Some(boxed),
            Self::Sphere { radius } => not_positive(
                direction.length_squared(),
                origin.dot(direction),
                origin.length_squared() - radius * radius,
                within,
            ),
            Self::Round { radius, taper, bottom, .. } => {
                let radius = radius - taper * (origin.z - bottom);
                let growth = -taper * direction.z;
                not_positive(
                    direction.xy().length_squared() - growth * growth,
                    origin.xy().dot(direction.xy()) - radius * growth,
                    origin.xy().length_squared() - radius * radius,
                    within,
                )
            }
        }?;
        Some((start + middle, end + middle))
    }
}

/// The part of `within` where `square·t² + 2·linear·t + constant ≤ 0`, known to be in one piece.
fn not_positive(square: f64, linear: f64, constant: f64, within: Span) -> Option<Span> {
    let discriminant = linear * linear - square * constant;
    if discriminant < 0.0 || (square == 0.0 && linear == 0.0) {
        return (constant <= 0.0).then_some(within);
    }
    // This form of the roots loses no digits when `square` is nearly zero.
    let sum = -(linear + discriminant.sqrt().copysign(linear));
    let first = sum / square;
    let second = constant / sum;
    let low = first.min(second);
    let high = first.max(second);
    if square >= 0.0 {
        return overlap((low, high), within);
    }
    // The line runs through both halves of a double cone, and `within` reaches only one.
    if low - within.0 > within.1 - high {
        overlap((f64::NEG_INFINITY, low), within)
    } else {
        overlap((high, f64::INFINITY), within)
    }
}
