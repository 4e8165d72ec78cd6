//! The outer faces of the solid voxels, merged into rectangles, for whatever draws triangles.

use super::Solids;
use super::chunk::{self, EDGE, Mask};
use super::solid_chunks::SolidChunk;
use glam::IVec3;
use xxhash_rust::xxh3::Xxh3;

/// A rectangle of faces of one material. Lengths are in voxels.
#[derive(Clone, Copy, Debug)]
pub struct Facet {
    /// Anticlockwise, as seen from outside.
    pub corners: [IVec3; 4],
    pub normal: IVec3,
    pub material: u16,
}

impl Solids {
    /// Each face that meets air, or that is of stone and meets glass. `None` past `most` facets.
    pub fn skin(&self, is_glass: impl Fn(u16) -> bool, most: usize) -> Option<Vec<Facet>> {
        let mut facets = Vec::new();
        for chunk in self.chunks() {
            for (axis, sign) in (0..3).flat_map(|axis| [(axis, -1), (axis, 1)]) {
                let shown = self.exposed(chunk, IVec3::AXES[axis] * sign, &is_glass);
                merge(chunk, shown, axis, sign, &mut facets);
            }
            if facets.len() > most {
                return None;
            }
        }
        Some(facets)
    }

    /// Changes whenever a voxel becomes solid or air.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = Xxh3::new();
        for chunk in self.chunks() {
            chunk.coordinate.to_array().iter().for_each(|part| hasher.update(&part.to_le_bytes()));
            hasher.update(chunk.solid.0.map(u64::to_le_bytes).as_flattened());
        }
        hasher.digest()
    }

    /// The neighbours are not wrapped, since one copy of a wrapped world is drawn.
    fn exposed(&self, chunk: &SolidChunk, step: IVec3, is_glass: impl Fn(u16) -> bool) -> Mask {
        let mut shown = Mask::EMPTY;
        let next = self.chunk(chunk.coordinate + step);
        chunk.solid.for_each(|index| {
            let beyond = chunk::offset_of(index) + step;
            let owner = if chunk::holding(beyond) == IVec3::ZERO { Some(chunk) } else { next };
            let beyond = chunk::index_of(beyond);
            let cover = owner.filter(|it| it.solid.has(beyond)).map(|it| it.material(beyond));
            if cover.is_none_or(|cover| is_glass(cover) && !is_glass(chunk.material(index))) {
                shown.insert(index);
            }
        });
        shown
    }
}

/// Grows each rectangle along one side of the face, and then along the other.
fn merge(chunk: &SolidChunk, shown: Mask, axis: usize, sign: i32, facets: &mut Vec<Facet>) {
    let across = IVec3::AXES[(axis + 1) % 3];
    let along = IVec3::AXES[(axis + 2) % 3];
    let mut left = shown;
    shown.for_each(|index| {
        if !left.has(index) {
            return;
        }
        let first = chunk::offset_of(index);
        let material = chunk.material(index);
        let fits = |voxel: IVec3| {
            let index = chunk::index_of(voxel);
            voxel.max_element() < EDGE && left.has(index) && chunk.material(index) == material
        };
        let width = (0..EDGE).take_while(|step| fits(first + across * *step)).count() as i32;
        let row_fits =
            |row: &i32| (0..width).all(|step| fits(first + across * step + along * *row));
        let wide = across * width;
        let long = along * (0..EDGE).take_while(row_fits).count() as i32;
        left = left.without(Mask::between(first, first + wide - across + long - along));

        let corner = chunk.coordinate * EDGE + first + IVec3::AXES[axis] * sign.max(0);
        let (second, last) = if sign > 0 { (wide, long) } else { (long, wide) };
        facets.push(Facet {
            corners: [corner, corner + second, corner + wide + long, corner + last],
            normal: IVec3::AXES[axis] * sign,
            material,
        });
    });
}
