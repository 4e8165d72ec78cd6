//! Boxes along the axes.

use glam::{DMat3, DVec3};

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Bounds {
    pub low: DVec3,
    pub high: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: DVec3::INFINITY, high: DVec3::NEG_INFINITY };

    #[inline]
    pub fn around(centre: DVec3, half: DVec3) -> Self {
        Self { low: centre - half, high: centre + half }
    }

    #[inline]
    pub fn at(point: DVec3) -> Self {
        Self { low: point, high: point }
    }

    /// A point on an upper face is not in it.
    #[inline]
    pub fn has(self, point: DVec3) -> bool {
        self.low.cmple(point).all() && point.cmplt(self.high).all()
    }

    #[inline]
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self::at(point)))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        !self.low.cmple(self.high).all()
    }

    pub fn centre(self) -> DVec3 {
        0.5 * (self.low + self.high)
    }

    pub fn size(self) -> DVec3 {
        self.high - self.low
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    #[inline]
    pub fn grown(self, margin: DVec3) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    #[inline]
    pub fn moved(self, by: DVec3) -> Self {
        Self { low: self.low + by, high: self.high + by }
    }

    /// The smallest box that holds this one's image.
    pub fn mapped(self, matrix: DMat3) -> Self {
        Self::around(matrix * self.centre(), matrix.abs() * (0.5 * self.size()))
    }

    /// The point of the box that is nearest to `point`.
    #[inline]
    pub fn nearest(self, point: DVec3) -> DVec3 {
        point.max(self.low).min(self.high)
    }

    /// The first and last `t` at which `origin + t * direction` is in the box.
    #[inline]
    pub fn crossing(self, origin: DVec3, direction: DVec3) -> Option<(f64, f64)> {
        let mut enter = f64::NEG_INFINITY;
        let mut leave = f64::INFINITY;
        for axis in 0..3 {
            let low = self.low[axis] - origin[axis];
            let high = self.high[axis] - origin[axis];
            if direction[axis] != 0.0 {
                let first = low / direction[axis];
                let second = high / direction[axis];
                enter = enter.max(first.min(second));
                leave = leave.min(first.max(second));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (enter <= leave).then_some((enter, leave))
    }
}
