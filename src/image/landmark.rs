//! A frame cut into four landmarks, at the corners that its depth buffer shows.

use super::Frame;
use super::corners::corner_columns;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// An upright wall has one depth all down a column. Below its foot, the depth falls under this share.
const WALL_DEPTH: f32 = 0.97;

/// Part of the stored format of an atlas, as is [`Landmark`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Landmarks {
    /// The frame's width and height.
    pub size: [u16; 2],
    /// Near left, far left, far right and near right.
    pub parts: [Landmark; 4],
}

/// Some columns of a frame, from its top down to the foot of the wall.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Landmark {
    pub first_column: u16,
    pub width: u16,
    /// By rows.
    pub colours: Vec<[u8; 3]>,
}

impl Landmarks {
    /// A side with no corner is cut in half.
    pub fn cut(frame: &Frame, gap: f32) -> Self {
        let width = frame.lens.width;
        let middle = frame.lens.width / 2;
        let [left, right] = corner_columns(&frame.lens, frame.middle_depths(), middle, gap);
        let left = left.map_or(width / 4, |last_near| last_near + 1);
        let right = right.unwrap_or(width - width / 4);
        Self {
            size: [width as u16, frame.lens.height as u16],
            parts: [0..left, left..middle, middle..right, right..width]
                .map(|columns| Landmark::cut(frame, columns)),
        }
    }

    pub fn pixels(&self) -> usize {
        self.parts.iter().map(|part| part.colours.len()).sum()
    }

    /// Whether each part is a whole rectangle within the frame.
    pub fn is_sound(&self) -> bool {
        self.parts.iter().all(|part| {
            part.columns().end <= self.size[0].into()
                && part.height() <= self.size[1].into()
                && part.height() * usize::from(part.width) == part.colours.len()
        })
    }
}

impl Landmark {
    fn cut(frame: &Frame, columns: Range<usize>) -> Self {
        let lens = frame.lens;
        let middle = columns.start + columns.len() / 2;
        let depth = |row: usize| frame.depths[row * lens.width + middle.min(lens.width - 1)];
        let wall = WALL_DEPTH * depth(lens.middle_row());
        let foot = (lens.middle_row()..lens.height).find(|row| depth(*row) < wall);
        let rows = frame.colours.chunks(lens.width).take(foot.unwrap_or(lens.height));
        Self {
            first_column: columns.start as u16,
            width: columns.len() as u16,
            colours: rows.flat_map(|row| &row[columns.clone()]).copied().collect(),
        }
    }

    pub fn columns(&self) -> Range<usize> {
        self.first_column.into()..usize::from(self.first_column) + usize::from(self.width)
    }

    pub fn height(&self) -> usize {
        self.colours.len().checked_div(self.width.into()).unwrap_or(0)
    }
}
