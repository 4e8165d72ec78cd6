//! Why scan conversion refused a solid, in words.

use super::Flaw;
use crate::base::limits;
use crate::space::{Bounds, Cause, Unseen, Up, World};
use glam::DVec3;

/// A mesh this many times the world's size is more likely in other units than misplaced.
const OVERSIZE: f64 = 8.0;

pub fn explain(cause: &Cause, world: World) -> Flaw {
    match cause {
        Cause::TooLarge => Flaw::new(
            format!(
                "this solid is too far out, or takes more than {} chunks of 8³ voxels",
                limits::SOLID_CHUNKS
            ),
            "use larger voxels, or make it smaller or hollow",
        ),
        Cause::TooManyTests => Flaw::new(
            format!("finding this solid's voxels takes more than {} tests", limits::SCAN_TESTS),
            "use larger voxels or fewer cuts, or make it smaller",
        ),
        Cause::TooManyTriangles => Flaw::new(
            format!("the copies of meshes come to over {} triangles", limits::PLACED_TRIANGLES),
            "use fewer copies, or simpler meshes",
        ),
        Cause::NoVoxel(mesh) => {
            let place = span_in_words(mesh.bounds);
            let message = format!("{} yields no voxel: it lies from {place}", mesh.name);
            Flaw::new(message, likely_cause(mesh, world))
        }
    }
}

/// "LOW to HIGH", to seven digits of the size, however far from the origin that is.
pub fn span_in_words(bounds: Bounds) -> String {
    let decimals =
        (6.0 - libm::log10(bounds.size().max_element()).floor()).clamp(0.0, 30.0) as usize;
    let rounded = |metres: f64| format!("{metres:.decimals$}").parse().unwrap_or(metres) + 0.0;
    format!("{} to {}", bounds.low.map(rounded), bounds.high.map(rounded))
}

fn likely_cause(mesh: &Unseen, world: World) -> String {
    let mut room = Bounds::around(DVec3::ZERO, DVec3::splat(f64::MAX));
    if let Some(size) = world.walls() {
        room = world.with_copies(Bounds { low: DVec3::ZERO, high: size });
    }
    if world.planar {
        room.low.z = 0.0;
        room.high.z = 0.0;
    }
    // What only touches a face of the world from outside is not in it.
    let is_in = |bounds: Bounds| bounds.meets(room) && bounds.high.cmpgt(room.low).all();
    let across = mesh.bounds.size().max_element();
    let voxel = world.voxel;
    if across < 2.0 * voxel {
        format!(
            "the scale is the likely cause: it is {} m across and a voxel is {voxel} m, so raise the scale or use smaller voxels",
            across as f32
        )
    } else if across > OVERSIZE * room.size().max_element() {
        "the scale is the likely cause: it is far larger than the world; for millimetres, write `scale = 0.001`".into()
    } else if !is_in(mesh.bounds) && is_in(mesh.with_other_up) {
        let other = if mesh.up == Up::Y { "z" } else { "y" };
        format!(
            "the up axis is the likely cause: with `up = \"{other}\"` it would be in the world; or else change its position, `at`"
        )
    } else if !is_in(mesh.bounds) {
        let place = if world.planar { "the world, which is a slice at z = 0" } else { "the world" };
        format!(
            "the position is the likely cause: it is outside {place}; `at` says where the mesh's origin goes"
        )
    } else {
        format!(
            "its parts are thinner than a voxel ({voxel} m), outside the world or cut away; check the scale, the up axis and the position"
        )
    }
}
