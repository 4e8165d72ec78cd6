//! A scent as a small dense box of logarithms, for a texture.

use crate::scent::ScentField;
use crate::space::{Bounds, World};
use glam::{DVec3, IVec3};

/// Powers of ten from level 255 down to level 0. The page has the same number.
const DECADES: f32 = 6.0;
/// Every WebGL2 has textures of this many cells along a side.
const LONGEST_SIDE: i64 = 256;

pub struct ScentTexture {
    /// In metres.
    pub bounds: Bounds,
    pub counts: IVec3,
    /// The power of ten that level 255 stands for, in mol/m³.
    pub top: f32,
    /// With x running fastest. A cell of several voxels has their mean.
    pub levels: Vec<u8>,
}

impl ScentTexture {
    /// `None` if there is no scent.
    pub fn of(field: &ScentField, world: World, most_cells: usize) -> Option<Self> {
        let top = Some(libm::log10f(field.peak()).ceil()).filter(|top| top.is_finite())?;
        let faintest = libm::exp10f(top - DECADES);
        let mut low = IVec3::MAX;
        let mut high = IVec3::MIN;
        field.for_each_voxel(|voxel, concentration| {
            if concentration >= faintest {
                low = low.min(voxel);
                high = high.max(voxel);
            }
        });
        // Cells keep to one lattice, so that they do not shimmer as the box grows.
        let lattice = |shift: u32| {
            (low >> shift, (high >> shift).as_i64vec3() - (low >> shift).as_i64vec3() + 1)
        };
        let shift = (0..32).find(|shift| {
            let counts = lattice(*shift).1;
            counts.max_element() <= LONGEST_SIDE && counts.element_product() as usize <= most_cells
        })?;
        let first = lattice(shift).0;
        let counts = lattice(shift).1.as_ivec3();
        let mut sums = vec![0f32; counts.element_product() as usize];
        field.for_each_voxel(|voxel, concentration| {
            if concentration >= faintest {
                let at = (voxel >> shift) - first;
                sums[(at.x + counts.x * (at.y + counts.y * at.z)) as usize] += concentration;
            }
        });
        let side = f64::from(1u32 << shift);
        let cell = DVec3::new(side, side, if world.planar { 1.0 } else { side });
        let bottom = libm::log10(cell.element_product()) as f32 + top - DECADES;
        let level = |sum: f32| (255.0 * (libm::log10f(sum) - bottom) / DECADES).round() as u8;
        let corner = |place: IVec3| place.as_dvec3() * cell * world.voxel;
        Some(Self {
            bounds: Bounds { low: corner(first), high: corner(first + counts) },
            counts,
            top,
            levels: sums.into_iter().map(level).collect(),
        })
    }
}
