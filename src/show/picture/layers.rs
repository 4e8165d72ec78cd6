//! Layers in a picture: coloured squares on the floor of a plane, and tinted cubes in a volume.

use super::colour::to_light;
use crate::show::layer_cells::{LayerCells, opposite};
use glam::{DVec3, IVec3, Vec3};

/// How much of the floor the strongest shade covers, for one layer and for each of several.
const COVER: (f32, f32) = (0.9, 0.6);
/// The light on a face whose normal is along x, y or z.
const FACE_LIGHT: [f32; 3] = [0.35, 0.6, 1.0];
/// Faint cells are joined into one tint up to this opacity, which bounds the tints on a ray.
const FAINT: f32 = 0.12;
/// A ray ends when no more than this share of the light gets through.
const HIDDEN: f32 = 0.02;

pub struct PaintedLayer {
    pub cells: LayerCells,
    /// Of values above zero, and below it.
    colours: [Vec3; 2],
}

/// Some cells along a ray.
pub struct Tint {
    pub colour: Vec3,
    pub opacity: f32,
    pub depth: f32,
}

/// The floor's colour under the layers. In a volume it shows only their backgrounds.
pub fn over_floor(layers: &[PaintedLayer], floor: Vec3, point: DVec3, is_planar: bool) -> Vec3 {
    let cover = if layers.len() > 1 { COVER.1 } else { COVER.0 };
    layers.iter().fold(floor, |floor, layer| {
        let cells = &layer.cells;
        let own = (is_planar && !cells.shades.is_empty()).then(|| {
            cells.shade(((point - cells.bounds.low) / cells.cell()).floor().as_ivec3().with_z(0))
        });
        let shade = own.flatten().unwrap_or(cells.background);
        let share = cover * f32::from(shade.abs()) / 127.0;
        // Mixed as a screen's values are, equal steps of shade look equal.
        let mixed =
            floor.map(f32::sqrt).lerp(layer.colours[usize::from(shade < 0)].map(f32::sqrt), share);
        mixed * mixed
    })
}

impl PaintedLayer {
    pub fn new(cells: LayerCells, colour: [u8; 3]) -> Self {
        Self { cells, colours: [colour, opposite(colour)].map(to_light) }
    }

    /// Adds the cells that a ray enters between two depths, the nearest first.
    pub fn trace(
        &self,
        origin: DVec3,
        direction: DVec3,
        [near, far]: [f64; 2],
        mut add: impl FnMut(Tint),
    ) {
        let cells = &self.cells;
        let crossing = (!cells.shades.is_empty()).then(|| cells.bounds.crossing(origin, direction));
        let Some((enter, leave)) = crossing.flatten() else { return };
        let (origin, direction) =
            ((origin - cells.bounds.low) / cells.cell(), direction / cells.cell());
        let mut depth = enter.max(near);
        let start = origin + depth * direction;
        let mut cell = start.floor().as_ivec3().clamp(IVec3::ZERO, cells.counts - 1);
        let is_rising = direction.cmpgt(DVec3::ZERO);
        let step = IVec3::select(is_rising, IVec3::ONE, IVec3::NEG_ONE);
        let reaching = |planes: DVec3, if_never: f64| {
            DVec3::select(
                direction.cmpeq(DVec3::ZERO),
                DVec3::splat(if_never),
                (planes - origin) / direction,
            )
        };
        let ahead = DVec3::select(is_rising, DVec3::ONE, DVec3::ZERO);
        let mut axis = reaching(cell.as_dvec3() + 1.0 - ahead, f64::MIN).max_position();
        let mut pending = Tint { colour: Vec3::ZERO, opacity: 0.0, depth: 0.0 };
        let mut light = 1.0;
        while let Some(shade) =
            cells.shade(cell).filter(|_| depth < leave.min(far) && light > HIDDEN)
        {
            if shade != cells.background {
                let opacity = cells.density * f32::from(shade.abs_diff(cells.background));
                let colour = self.colours[usize::from(shade < cells.background)] * FACE_LIGHT[axis];
                if pending.opacity == 0.0 {
                    pending.depth = depth as f32;
                }
                let added = opacity * (1.0 - pending.opacity);
                pending.opacity += added;
                pending.colour = pending.colour.lerp(colour, added / pending.opacity);
                light *= 1.0 - opacity;
                if pending.opacity >= FAINT {
                    add(Tint { ..pending });
                    pending.opacity = 0.0;
                }
            }
            let next = reaching(cell.as_dvec3() + ahead, f64::MAX);
            axis = next.min_position();
            depth = next[axis];
            cell[axis] += step[axis];
        }
        if pending.opacity > 0.0 {
            add(pending);
        }
    }
}
