//! A layer as a small dense box of shades, for pictures and the viewer.
//!
//! A shade runs from 0, which is clear, to 1, which is the layer's colour. Values below zero have
//! shades down to −1, which is a contrasting colour.

use crate::runtime::LayerVoxels;
use crate::space::{Bounds, World};
use glam::{DVec3, IVec3};

/// The most cells along a side, in a plane and in a volume.
const LONGEST_SIDE: (i64, i64) = (1024, 64);
/// The shade of the value nearest to zero if that is not zero, and of a layer with one value.
const FAINTEST: f64 = 0.15;
const EVEN: f64 = 0.5;
/// In a volume: the opacity of the strongest cell at most, and how much a line of sight meets on average.
const DENSEST: f32 = 0.95;
const MEAN_DEPTH: f32 = 1.2;

pub struct LayerCells {
    /// In voxels. It holds all that differs from the background.
    pub bounds: Bounds,
    pub counts: IVec3,
    /// In 127ths, with x running fastest. A cell of several voxels has their mean.
    pub shades: Vec<i8>,
    /// The shade of all that is outside the box.
    pub background: i8,
    pub scale: Scale,
    /// In a volume, a cell's opacity for each 127th that its shade is from the background.
    pub density: f32,
    /// How many of those 127ths a line of sight meets on average.
    depth: f32,
}

/// The least value and the greatest.
#[derive(Clone, Copy)]
pub struct Scale(pub [f64; 2]);

impl Scale {
    pub fn shade(self, value: f64) -> i8 {
        let [low, high] = self.0;
        let [near, far] = [low.abs().min(high.abs()), low.abs().max(high.abs())];
        let strength = match () {
            () if far == 0.0 => 0.0,
            () if low <= 0.0 && high >= 0.0 => value.abs() / far,
            () if low == high => EVEN,
            () => FAINTEST + (1.0 - FAINTEST) * (value.abs() - near) / (far - near),
        };
        (127.0 * strength.clamp(0.0, 1.0).copysign(value)).round() as i8
    }
}

/// The colour of values below zero. Blue and orange differ to colour-blind eyes too.
pub fn opposite([red, _, blue]: [u8; 3]) -> [u8; 3] {
    if red > blue { [60, 130, 255] } else { [235, 100, 40] }
}

/// The box around the voxels that differ from the background, in voxels.
pub fn extent(layer: LayerVoxels<'_>) -> Bounds {
    let centres = Bounds::of(layer.others().map(|(voxel, _)| voxel.as_dvec3()));
    if centres.is_empty() { centres } else { Bounds { high: centres.high + 1.0, ..centres } }
}

/// Makes the layers that fill much of a volume together hide no more than one of them may.
pub fn thin_out(layers: &mut [LayerCells]) {
    let is_dense = |layer: &&mut LayerCells| layer.density * layer.depth > 0.25 * MEAN_DEPTH;
    let dense: Vec<_> = layers.iter_mut().filter(is_dense).collect();
    let share = MEAN_DEPTH / dense.len() as f32;
    dense.into_iter().for_each(|layer| layer.density = layer.density.min(share / layer.depth));
}

impl LayerCells {
    pub fn of(layer: LayerVoxels<'_>, world: World) -> Self {
        let rest = layer.background();
        let extent = extent(layer);
        if extent.is_empty() {
            let scale = Scale([rest; 2]);
            let background = scale.shade(rest);
            return Self {
                bounds: extent,
                counts: IVec3::ZERO,
                shades: Vec::new(),
                background,
                scale,
                density: 0.0,
                depth: 0.0,
            };
        }
        let [low, high] = [extent.low, extent.high - 1.0].map(|corner| corner.as_i64vec3());
        let longest = if world.planar { LONGEST_SIDE.0 } else { LONGEST_SIDE.1 };
        // Cells keep to one lattice, so that they do not shimmer as the box grows.
        let counts = |shift: u32| (high >> shift) - (low >> shift) + 1;
        let shift = (0..32).find(|shift| counts(*shift).max_element() <= longest).unwrap_or(32);
        let (first, counts) = (low >> shift, counts(shift));
        // Each cell's sum and count of the voxels that differ.
        let mut cells = vec![(0.0, 0.0); counts.element_product() as usize];
        for (voxel, value) in layer.others() {
            let at = (voxel.as_i64vec3() >> shift) - first;
            let cell = &mut cells[(at.x + counts.x * (at.y + counts.y * at.z)) as usize];
            *cell = (cell.0 + value, cell.1 + 1.0);
        }
        let side = (1u64 << shift) as f64;
        let cell = DVec3::new(side, side, if world.planar { 1.0 } else { side });
        let size = world.voxels().map(|size| size.as_dvec3());
        let corners = crate::space::chunk::coordinates(IVec3::ZERO, counts.as_ivec3() - 1)
            .map(|at| (first + at.as_i64vec3()).as_dvec3() * cell);
        let means = cells.iter().zip(corners).map(|((sum, count), corner)| {
            let room = size.map_or(cell, |size| cell.min(size - corner)).element_product();
            (sum + rest * (room - count)) / room
        });
        let means: Vec<_> = means.collect();
        let differing: f64 = cells.iter().map(|cell| cell.1).sum();
        let has_rest = size.is_none_or(|size| differing < size.element_product());
        let values = || means.iter().copied().chain(has_rest.then_some(rest));
        let scale = Scale([values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max)]);
        let shades: Vec<_> = means.iter().map(|mean| scale.shade(*mean)).collect();
        let background = if has_rest { scale.shade(rest) } else { 0 };

        let contrasts = || shades.iter().map(|shade| f32::from(shade.abs_diff(background)));
        let strongest = contrasts().fold(1.0, f32::max);
        // What hides little of the world is drawn solid.
        let all = size.map_or(counts.as_dvec3(), |size| (size / cell).ceil());
        let lines = (all.element_product() / all.min_element()) as f32;
        let depth = contrasts().map(f64::from).sum::<f64>() as f32 / lines;
        let density = (DENSEST / strongest).min(MEAN_DEPTH / depth);
        let bounds =
            Bounds { low: first.as_dvec3() * cell, high: (first + counts).as_dvec3() * cell };
        Self { bounds, counts: counts.as_ivec3(), shades, background, scale, density, depth }
    }

    /// The size of a cell, in voxels.
    pub fn cell(&self) -> DVec3 {
        self.bounds.size() / self.counts.as_dvec3()
    }

    /// `None` outside the box.
    #[inline]
    pub fn shade(&self, cell: IVec3) -> Option<i8> {
        let is_inside = cell.as_uvec3().cmplt(self.counts.as_uvec3()).all();
        is_inside.then(|| {
            self.shades[(cell.x + self.counts.x * (cell.y + self.counts.y * cell.z)) as usize]
        })
    }
}
