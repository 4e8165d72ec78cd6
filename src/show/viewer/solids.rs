//! The solids of one tick, as the page draws them.

use super::packet::Packet;
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::show::moment::Moment;
use crate::show::poses::{Stage, facets_of};
use crate::show::set::{PlacedMesh, Standing};
use crate::space::{Facet, Solids};
use glam::IVec3;
use serde_json::{Value, json};

/// The triangles of the imported meshes that stay put, which the page needs only once.
pub fn add_fixed_meshes(packet: &mut Packet, moment: &Moment<'_>, stage: &Stage) {
    let standing = standing(moment, stage);
    let fixed: Vec<_> = standing.meshes.iter().filter(|mesh| !moves(mesh, moment)).collect();
    packet.head["meshes"] = triangles(packet, &fixed, stage);
}

/// A facet is a corner, two sides and a colour. An edge is two ends and a colour.
pub fn add_solids(packet: &mut Packet, moment: &Moment<'_>, stage: &Stage) -> Result<(), Error> {
    let materials = &moment.model.scene.materials;
    let voxel = moment.world().voxel;
    let standing = standing(moment, stage);
    let solids = standing.voxels(moment.solids);
    let moving: Vec<_> = standing.meshes.iter().filter(|mesh| moves(mesh, moment)).collect();
    let material = |facet: &Facet| &materials[usize::from(facet.material)];
    let colour = |facet: &Facet| material(facet).colour.map(|byte| f32::from(byte) / 255.0);
    let span = |span: IVec3| (span.as_dvec3() * voxel).as_vec3().to_array();
    let place = |corner: IVec3| (corner.as_dvec3() * voxel - stage.bounds.low).as_vec3().to_array();
    let numbers = |facet: &Facet| {
        let [first, second, _, last] = facet.corners;
        [place(first), span(second - first), span(last - first), colour(facet)]
    };
    let (glass, stone): (Vec<_>, Vec<_>) =
        facets_of(solids, moment)?.into_iter().partition(|facet| material(facet).glass);
    let edges = glass.iter().flat_map(|facet| {
        edges(solids, *facet).map(|[from, to]| [place(from), place(to), colour(facet)])
    });
    let edges: Vec<_> = edges.take(limits::GLASS_EDGES + 1).collect();
    let edges =
        if edges.len() > limits::GLASS_EDGES { &[] } else { edges.as_flattened().as_flattened() };
    packet.head["scenery"] = json!({
        "meshes": triangles(packet, &moving, stage),
        "stone": packet.floats(stone.iter().flat_map(numbers).flatten()),
        "glass": packet.floats(glass.iter().flat_map(numbers).flatten()),
        "edges": packet.floats(edges.iter().copied()),
    });
    Ok(())
}

/// Meshes with too many triangles for a page are left as their voxels.
fn standing(moment: &Moment<'_>, stage: &Stage) -> Standing {
    let standing = stage.set.at(moment);
    let count: usize = standing.meshes.iter().map(|mesh| mesh.triangles.count()).sum();
    if count > limits::FACETS { Standing::default() } else { standing }
}

fn moves(mesh: &PlacedMesh, moment: &Moment<'_>) -> bool {
    moment.model.scene.tracks.iter().any(|track| track.solid == mesh.material.solid as usize)
}

/// Those of stone and those of glass, each with the same numbers as a facet.
fn triangles(packet: &mut Packet, meshes: &[&PlacedMesh], stage: &Stage) -> Value {
    let [stone, glass] = [false, true].map(|is_glass| {
        let meshes = meshes.iter().filter(|mesh| mesh.material.glass == is_glass);
        let faces = meshes.flat_map(|mesh| mesh.faces(mesh.placed()));
        packet.floats(faces.flat_map(|([first, second, third], colour)| {
            let [corner, across, along] = [first - stage.bounds.low, second - first, third - first]
                .map(|part| part.as_vec3().to_array());
            [corner, across, along, colour.map(|byte| f32::from(byte) / 255.0)]
                .into_iter()
                .flatten()
        }))
    });
    json!({ "stone": stone, "glass": glass })
}

/// The stretches of a facet's rim, a voxel each, at which the surface folds away.
fn edges(solids: &Solids, facet: Facet) -> impl Iterator<Item = [IVec3; 2]> {
    (0..4).flat_map(move |side| {
        let from = facet.corners[side];
        let to = facet.corners[(side + 1) % 4];
        let step = (to - from).signum();
        let outward = step.cross(facet.normal);
        let starts = (0..(to - from).abs().max_element()).map(move |count| from + step * count);
        let beyond = (step + outward - facet.normal).min(IVec3::ZERO);
        let folds = move |start: &IVec3| solids.material_at(start + beyond).is_none();
        starts.filter(folds).map(move |start| [start, start + step])
    })
}
