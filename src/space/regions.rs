//! Counting the separate regions of air, at a cost that follows the solids and not the space.
//!
//! Each row along x is a list of gaps, which are joined to those of the rows beside and below it.

use super::Solids;
use super::chunk::EDGE;
use super::solid_chunks::SolidChunk;
use std::collections::BTreeMap;

const OUTSIDE: usize = 0;
const OPEN_ROW: [Gap; 1] = [Gap { start: i32::MIN, end: i32::MAX, region: OUTSIDE }];

/// Air from `start` up to but not including `end`.
#[derive(Clone, Copy)]
struct Gap {
    start: i32,
    end: i32,
    region: usize,
}

/// The rows at one z that hold solid, by y.
type Layer = BTreeMap<i32, Vec<Gap>>;

/// A forest in which each region is one tree.
struct Regions {
    parents: Vec<usize>,
}

impl Solids {
    /// The regions that no step across a voxel's face joins, the outside among them. The world's
    /// edges are ignored.
    pub fn air_regions(&self) -> usize {
        let mut regions = Regions { parents: vec![OUTSIDE] };
        let mut below = Layer::new();
        let mut next_slab = 0;
        let chunks: Vec<_> = self.chunks().collect();
        for slab in chunks.chunk_by(|first, second| first.coordinate.z == second.coordinate.z) {
            if slab[0].coordinate.z != next_slab {
                regions.join_layers(&std::mem::take(&mut below), &Layer::new());
            }
            next_slab = slab[0].coordinate.z + 1;
            for z in 0..EDGE as usize {
                let layer = regions.layer(slab, z);
                regions.join_layers(&below, &layer);
                below = layer;
            }
        }
        regions.join_layers(&below, &Layer::new());
        regions.parents.iter().enumerate().filter(|(region, parent)| region == *parent).count()
    }
}

fn row(layer: &Layer, y: i32) -> &[Gap] {
    layer.get(&y).map_or(&OPEN_ROW, Vec::as_slice)
}

impl Regions {
    fn layer(&mut self, slab: &[&SolidChunk], z: usize) -> Layer {
        let mut layer = Layer::new();
        for chunk in slab {
            let corner = chunk.coordinate * EDGE;
            for (y, mut bits) in (corner.y..).zip(chunk.solid.0[z].to_le_bytes()) {
                while bits != 0 {
                    let first = bits.trailing_zeros();
                    let end = first + (bits >> first).trailing_ones();
                    bits &= (0xff_u32 << end) as u8;
                    let gaps = layer.entry(y).or_insert_with(|| OPEN_ROW.to_vec());
                    self.add_solid(gaps, corner.x + first as i32, corner.x + end as i32);
                }
            }
        }
        for (y, gaps) in &layer {
            self.join_rows(gaps, row(&layer, y - 1));
            if !layer.contains_key(&(y + 1)) {
                self.join_rows(gaps, &OPEN_ROW);
            }
        }
        layer
    }

    /// Takes a run of solid out of a row's last gap.
    fn add_solid(&mut self, gaps: &mut Vec<Gap>, start: i32, end: i32) {
        if let Some(mut before) = gaps.pop().filter(|last| last.start < start) {
            before.end = start;
            if !gaps.is_empty() {
                before.region = self.parents.len();
                self.parents.push(before.region);
            }
            gaps.push(before);
        }
        gaps.push(Gap { start: end, ..OPEN_ROW[0] });
    }

    fn join_layers(&mut self, below: &Layer, above: &Layer) {
        for y in below.keys().chain(above.keys().filter(|y| !below.contains_key(y))) {
            self.join_rows(row(below, *y), row(above, *y));
        }
    }

    fn join_rows(&mut self, mut first: &[Gap], mut second: &[Gap]) {
        while let ([one, ..], [other, ..]) = (first, second) {
            if one.start.max(other.start) < one.end.min(other.end) {
                let roots = [one.region, other.region].map(|region| self.root(region));
                self.parents[roots[0].max(roots[1])] = roots[0].min(roots[1]);
            }
            if one.end < other.end {
                first = &first[1..];
            } else {
                second = &second[1..];
            }
        }
    }

    fn root(&mut self, mut region: usize) -> usize {
        while self.parents[region] != region {
            self.parents[region] = self.parents[self.parents[region]];
            region = self.parents[region];
        }
        region
    }
}
