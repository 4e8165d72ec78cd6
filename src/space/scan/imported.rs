//! An imported mesh as a shape: its surface alone, or all that it encloses.

use super::Unseen;
use super::probe::{Probe, Span};
use crate::space::Up;
use crate::space::chunk::EDGE;
use crate::space::triangles::{Crossing, Triangles};
use glam::{DAffine3, DMat3, DVec3};
use std::sync::Arc;

#[derive(Clone)]
pub struct Imported {
    pub triangles: Arc<Triangles>,
    pub up: Up,
    pub filled: bool,
}

impl Imported {
    /// The crossings of all a chunk's rows along an axis, which cost little more than those of
    /// one. Row `n` starts at the voxel `n % 8` along the next axis and `n / 8` along the last.
    pub fn cross_rows(&self, placed: DAffine3, corner: DVec3, axis: usize) -> Vec<Crossing> {
        let [along, next, last] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3]);
        let turn = DMat3::from_cols(next, last, along).transpose();
        let shift = placed.translation - corner - 0.5 * (next + last);
        let placed = DAffine3::from_mat3_translation(turn * placed.matrix3, turn * shift);
        self.triangles.cross_square(placed, EDGE, self.depths(EDGE))
    }

    /// For a probe in the mesh's own frame.
    pub fn spans(&self, probe: &Probe, spans: &mut Vec<Span>) {
        let depths = self.depths(probe.length);
        self.spans_of(&self.triangles.cross_line(probe.origin, probe.direction, depths), spans);
    }

    /// Fills `spans` from the crossings of one line. Each crossing leads in or out, whichever way
    /// its triangle faces, so a shell within a shell is a cavity.
    pub fn spans_of(&self, crossings: &[Crossing], spans: &mut Vec<Span>) {
        spans.clear();
        match crossings.as_chunks() {
            (pairs, []) if self.filled => {
                spans.extend(pairs.iter().map(|[entry, exit]| (entry.1, exit.1)));
            }
            // A line through a hole knows only the surface. The other two axes fill in for it.
            _ => spans.extend(crossings.iter().map(|(_, depth)| (*depth, *depth))),
        }
    }

    /// `placed` leads from the file's frame to metres.
    pub fn unseen(&self, placed: DAffine3) -> Unseen {
        let bounds = |up: Up| {
            let placed = placed * self.up.upright().inverse();
            up.upright_bounds(self.triangles.bounds())
                .mapped(placed.matrix3)
                .moved(placed.translation)
        };
        Unseen {
            name: self.triangles.name.clone(),
            up: self.up,
            bounds: bounds(self.up),
            with_other_up: bounds(if self.up == Up::Y { Up::Z } else { Up::Y }),
        }
    }

    /// How much of a line matters: to tell inside from outside, all of it.
    fn depths(&self, length: i32) -> Span {
        if self.filled { (f64::MIN, f64::MAX) } else { (-1.0, f64::from(length) + 1.0) }
    }
}
