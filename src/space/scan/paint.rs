//! The voxels of one chunk that a piece takes.

use super::flatten::{Piece, Pieces};
use super::primitive::Form;
use super::probe::{Probe, Span, overlap, subtract};
use crate::space::Bounds;
use crate::space::chunk::{self, EDGE, Mask};
use glam::{DVec3, IVec3};

/// The grid is sampled this little off its true place, so no probe runs along an edge or a face.
const NUDGE: DVec3 = DVec3::new(-1.414_213_7e-4, -1.732_050_9e-4, -2.236_068_1e-4);
/// Cuts reach this much further, so one that is flush with a face leaves no film.
const FLUSH: f64 = 1e-5;
/// What a segment gives up at a cut end, so that it does not poke into the next voxel.
pub const TRIM: f64 = 1e-3;
/// A plane is sliced this little above z = 0, so a shape that stands on it is in it.
pub const SLICE_HEIGHT: f64 = 1e-9;

/// A box around the voxels from `low` to `high`, with room for the nudge.
pub fn block(low: DVec3, high: DVec3, planar: bool) -> Bounds {
    let top = high + DVec3::new(1.0, 1.0, if planar { 0.0 } else { 1.0 });
    Bounds { low, high: top }.grown(DVec3::splat(TRIM))
}

/// The voxels of `allowed` that the piece takes, in the chunk whose lowest corner is `corner`.
pub fn paint(pieces: &Pieces, piece: &Piece, corner: DVec3, allowed: Mask, planar: bool) -> Mask {
    let top = IVec3::new(EDGE - 1, EDGE - 1, if planar { 0 } else { EDGE - 1 });
    let near = block(corner, corner + top.as_dvec3(), planar).grown(DVec3::ONE);
    let cutters = pieces.cutters_of(piece).filter(|cutter| cutter.primitive.bounds.meets(near));
    let mut painter =
        Painter { pieces, piece, cutters: cutters.collect(), spans: Vec::new(), cuts: Vec::new() };
    let mut corner = corner + NUDGE;
    if planar {
        corner.z = SLICE_HEIGHT - 0.5;
    }
    if let Form::Segment { length } = piece.primitive.form {
        return painter.along_segment(length, corner, near, allowed);
    }
    if piece.is_whole() && piece.primitive.swallows(near) {
        return allowed;
    }
    let mut taken = Mask::EMPTY;
    let axes = if planar { 2 } else { 3 };
    let first_axis =
        if painter.cutters.is_empty() && piece.primitive.is_coarse() { axes - 1 } else { 0 };
    for axis in first_axis..axes {
        if let Some(mesh) = piece.primitive.imported() {
            let crossings = mesh.cross_rows(piece.primitive.transform, corner, axis);
            for row in crossings.chunk_by(|first, second| first.0 == second.0) {
                let mut first = IVec3::ZERO;
                let number = row[0].0 as i32;
                first[(axis + 1) % 3] = number % EDGE;
                first[(axis + 2) % 3] = number / EDGE;
                mesh.spans_of(row, &mut painter.spans);
                painter.along_row(&row_probe(corner, first, axis), first, axis, &mut taken);
            }
            continue;
        }
        let mut last = top;
        last[axis] = 0;
        for first in chunk::coordinates(IVec3::ZERO, last) {
            let probe = row_probe(corner, first, axis);
            piece.primitive.spans(&probe, &mut painter.spans);
            painter.along_row(&probe, first, axis, &mut taken);
        }
    }
    taken.and(allowed)
}

/// Through the centres of the row that starts at a chunk's voxel `first`.
fn row_probe(corner: DVec3, first: IVec3, axis: usize) -> Probe {
    let direction = DVec3::AXES[axis];
    let origin = corner + first.as_dvec3() + 0.5 * (DVec3::ONE - direction);
    Probe { origin, direction, length: EDGE }
}

struct Painter<'a> {
    pieces: &'a Pieces,
    piece: &'a Piece,
    /// Those near the chunk.
    cutters: Vec<&'a Piece>,
    spans: Vec<Span>,
    cuts: Vec<Span>,
}

impl Painter<'_> {
    /// A span takes the voxels whose centres it covers, or else the one that holds its middle.
    /// So a step between two neighbouring voxels of air never passes through the shape.
    fn along_row(&mut self, probe: &Probe, first: IVec3, axis: usize, taken: &mut Mask) {
        self.cut(probe, FLUSH);
        for &(start, end) in &self.spans {
            let mut low = (start - 0.5).ceil();
            let mut high = (end - 0.5).floor();
            if low > high {
                low = (0.5 * (start + end)).floor();
                high = low;
            }
            for step in (low as i32).max(0)..=(high as i32).min(EDGE - 1) {
                taken.insert(chunk::index_of(first + step * IVec3::AXES[axis]));
            }
        }
    }

    fn along_segment(&mut self, length: f64, corner: DVec3, near: Bounds, allowed: Mask) -> Mask {
        let transform = self.piece.primitive.transform;
        let from = transform.translation;
        let direction = transform.x_axis;
        let mut taken = Mask::EMPTY;
        let crossing = near.crossing(from, direction).and_then(|span| overlap(span, (0.0, length)));
        let Some((start, end)) = crossing else { return taken };
        let probe =
            Probe { origin: from + start * direction, direction, length: (end - start) as i32 };
        self.spans.push((0.0, end - start));
        self.cut(&probe, TRIM);
        allowed.for_each(|index| {
            let low = corner + chunk::offset_of(index).as_dvec3();
            let inside = Bounds { low, high: low + 1.0 }.crossing(probe.origin, direction);
            if inside.is_some_and(|inside| {
                self.spans.iter().any(|span| overlap(*span, inside).is_some())
            }) {
                taken.insert(index);
            }
        });
        taken
    }

    fn cut(&mut self, probe: &Probe, margin: f64) {
        for cutter in &self.cutters {
            if self.spans.is_empty() {
                return;
            }
            remaining(self.pieces, cutter, probe, &mut self.cuts);
            for (start, end) in &self.cuts {
                subtract(&mut self.spans, (start - margin, end + margin));
            }
        }
    }
}

/// The spans of a piece, less what is cut out of it.
pub fn remaining(pieces: &Pieces, piece: &Piece, probe: &Probe, spans: &mut Vec<Span>) {
    piece.primitive.spans(probe, spans);
    let mut cuts = Vec::new();
    for inner in pieces.cutters_of(piece) {
        if spans.is_empty() {
            return;
        }
        remaining(pieces, inner, probe, &mut cuts);
        for (start, end) in &cuts {
            subtract(spans, (start - FLUSH, end + FLUSH));
        }
    }
}
