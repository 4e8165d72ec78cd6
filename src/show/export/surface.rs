//! Coloured triangles, as both USD and glTF take them.

use crate::import::mesh::linear_of_bytes;
use crate::scene::Water;
use crate::show::waves::swell;
use crate::space::Bounds;
use glam::{DVec2, Vec3, Vec3Swizzles};

/// Squares along each side of the water's surface.
const WATER_SQUARES: u32 = 96;

#[derive(Clone, Copy)]
pub struct Paint {
    /// Linear, as both formats want it.
    pub colour: [f32; 3],
    pub opacity: f32,
}

pub struct Surface {
    /// Three to a triangle.
    pub corners: Vec<Vec3>,
    /// By triangle. It is empty if all have the paint's.
    pub colours: Vec<[f32; 3]>,
    pub paint: Paint,
}

impl Paint {
    pub fn new(bytes: [u8; 3], is_glass: bool) -> Self {
        Self { colour: linear(bytes), opacity: if is_glass { 0.25 } else { 1.0 } }
    }
}

fn linear(bytes: [u8; 3]) -> [f32; 3] {
    linear_of_bytes(bytes).as_vec3().into()
}

impl Surface {
    pub fn new(faces: impl Iterator<Item = ([Vec3; 3], [u8; 3])>, is_glass: bool) -> Self {
        let (corners, colours): (Vec<_>, Vec<_>) = faces.unzip();
        let even = colours.first().filter(|first| colours.iter().all(|it| it == *first));
        Self {
            corners: corners.into_flattened(),
            colours: colours.iter().filter(|_| even.is_none()).copied().map(linear).collect(),
            paint: Paint::new(even.copied().unwrap_or([255; 3]), is_glass),
        }
    }

    /// Over the stage, with its waves as they are at one time.
    pub fn of_water(water: &Water, stage: Bounds, time: f64) -> Self {
        let point = |x: u32, y: u32| {
            let share = DVec2::new(x.into(), y.into()) / f64::from(WATER_SQUARES);
            let place = stage.low.xy() + share * stage.size().xy();
            place.extend(water.level + 0.5 * water.waves * swell(water, place, time)).as_vec3()
        };
        let squares = (0..WATER_SQUARES).flat_map(|y| (0..WATER_SQUARES).map(move |x| (x, y)));
        let triangles = squares.flat_map(|(x, y)| {
            let (near, far) = (point(x, y), point(x + 1, y + 1));
            [[near, point(x + 1, y), far], [near, far, point(x, y + 1)]]
        });
        Self::new(triangles.map(|corners| (corners, water.colour)), true)
    }
}
