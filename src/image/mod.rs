//! What can be read from a camera's buffers: corners, landmarks and likeness. It knows no world.

mod corners;
mod landmark;
mod matching;

pub use corners::Outlook;
pub use landmark::{Landmark, Landmarks};
pub use matching::Matcher;

use glam::Vec2;

/// A frame buffer and a depth buffer, each by rows from the top left.
pub struct Frame {
    pub lens: Lens,
    pub colours: Vec<[u8; 3]>,
    /// Along the camera's axis. Infinite where a ray met nothing.
    pub depths: Vec<f32>,
}

/// A pinhole with square pixels.
#[derive(Clone, Copy)]
pub struct Lens {
    pub width: usize,
    pub height: usize,
    /// The width of a pixel, a metre in front of the pinhole.
    pub pitch: f64,
    /// The length of a ray.
    pub range: f64,
}

impl Lens {
    /// How far to the left a column's rays go for each metre ahead.
    #[inline]
    pub fn leftward(&self, column: f64) -> f64 {
        ((self.width - 1) as f64 / 2.0 - column) * self.pitch
    }

    /// How far up a row's rays go for each metre ahead.
    #[inline]
    pub fn upward(&self, row: f64) -> f64 {
        ((self.height - 1) as f64 / 2.0 - row) * self.pitch
    }

    /// Of two in the middle it is the upper, which never meets level ground.
    pub fn middle_row(&self) -> usize {
        (self.height - 1) / 2
    }

    /// The depth at which a level ray of this column ends.
    fn deepest(&self, column: usize) -> f32 {
        self.range as f32 / self.point(column as f64, 1.0).length()
    }

    /// Ahead and to the left.
    fn point(&self, column: f64, depth: f32) -> Vec2 {
        Vec2::new(depth, depth * self.leftward(column) as f32)
    }
}

impl Frame {
    fn middle_depths(&self) -> &[f32] {
        &self.depths[self.lens.middle_row() * self.lens.width..][..self.lens.width]
    }
}
