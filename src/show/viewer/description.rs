//! What the page needs to know of a run: its stage, kinds, scents and cameras, and its standing.

use super::charts::Charts;
use super::histograms::histograms;
use super::packet::SENT_ELEMENTS;
use crate::lang::{Type, Var, Vocabulary};
use crate::model::Model;
use crate::scene::{Followed, Kind, Shape, Viewpoint};
use crate::show::Playhead;
use crate::show::figures::figure_of;
use crate::show::layer_cells::opposite;
use crate::show::plottable::is_plottable;
use crate::show::poses::Stage;
use serde_json::{Value, json};
use std::path::Path;

/// Moments of a beat, between which the page blends.
const PHASES: u8 = 12;

/// That of a replay, which nothing can change.
pub fn status(playhead: &Playhead, charts: &Charts) -> Value {
    json!({
        "mode": "replay",
        "edition": 0,
        "revision": 0,
        "first": playhead.first(),
        "every": playhead.spacing(),
        "last": playhead.last(),
        "problem": "",
        "notes": playhead.notes(),
        "changes": playhead.changes(),
        "sliders": [],
        "charts": charts.series(),
        "marks": charts.marks(playhead),
    })
}

pub fn describe(model: &Model, stage: &Stage) -> Value {
    let scene = &model.scene;
    let kinds = scene.kinds.iter().zip(&model.programs).map(|(kind, program)| {
        let vars = program.vars.iter().filter(|it| it.field.is_some());
        json!({
            "name": kind.name.text,
            "colour": kind.colour,
            "trails": kind.trails,
            "hasSpec": kind.spec.is_some(),
            "hops": kind.is_on_lattice,
            "figure": poses(kind),
            "vars": vars.map(|it| var(it, &model.vocabulary)).collect::<Vec<_>>(),
        })
    });
    let scents = scene.scents.iter().map(|it| json!({ "name": it.name.text, "colour": it.colour }));
    let layers = scene.layers.iter().zip(&model.vocabulary.layers).map(|(layer, (_, ty))| {
        json!({
            "name": layer.name.text,
            "colours": [layer.colour, opposite(layer.colour)],
            "boolean": *ty == Type::Boolean,
        })
    });
    let title = Path::new(scene.sources.name(scene.file())).file_stem().unwrap_or_default();
    json!({
        "title": title.to_string_lossy(),
        "dt": scene.dt,
        "voxel": scene.world.voxel,
        "planar": scene.world.planar,
        "period": scene.world.period(),
        "origin": stage.bounds.low,
        "size": stage.bounds.size(),
        "anchored": stage.is_anchored,
        "kinds": kinds.collect::<Vec<_>>(),
        "windy": scene.wind.usual_speed() > 0.0 || !scene.wind.openings.vents.is_empty(),
        "watery": scene.water.is_some(),
        "scents": scents.collect::<Vec<_>>(),
        "layers": layers.collect::<Vec<_>>(),
        "histograms": histograms(model),
        "linked": !scene.links.is_empty(),
        "cameras": scene.cameras.iter().map(|it| camera(it, stage)).collect::<Vec<_>>(),
    })
}

/// `names` are those that its numbers stand for.
fn var(var: &Var, vocabulary: &Vocabulary) -> Value {
    let (ty, len) = var.ty.elements();
    let names = match ty {
        Type::Boolean => json!(["false", "true"]),
        Type::Enum(which) => json!(vocabulary.enums[which as usize].variants),
        Type::Kind => vocabulary.targets.iter().map(|target| target.name.as_str()).collect(),
        Type::Scent => json!(vocabulary.scents),
        _ => Value::Null,
    };
    json!({
        "name": var.name,
        "names": names,
        "vector": ty == Type::Vector,
        "array": var.ty.is_array().then(|| json!({ "length": len, "sent": len.min(SENT_ELEMENTS) })),
        "plottable": is_plottable(var),
    })
}

/// For each phase, each corner's place and shade. A colour of the mesh's own takes the shade's place,
/// as -1 less its 24 bits.
fn poses(kind: &Kind) -> Value {
    let (shape, is_mesh) = (kind.look.shape, kind.look.mesh.is_some());
    let is_rigid = is_mesh || matches!(shape, Shape::Dart | Shape::Ball | Shape::Cube);
    let phases = if is_rigid { 1 } else { PHASES };
    let triangles =
        (0..phases).flat_map(|phase| figure_of(&kind.look, f32::from(phase) / f32::from(phases)));
    let corners = triangles.flat_map(|it| {
        let packed = |[red, green, blue]: [u8; 3]| u32::from_be_bytes([0, red, green, blue]);
        let shade = it.colour.map_or(it.shade, |colour| -1.0 - packed(colour) as f32);
        it.corners.map(|corner| corner.extend(shade).to_array())
    });
    let rounded = corners.flatten().map(|number| (f64::from(number) * 1e4).round() / 1e4);
    let leans = kind.physique.is_none()
        && matches!(shape, Shape::Dart | Shape::Butterfly | Shape::Fish | Shape::Bird);
    json!({
        "phases": phases,
        "leans": leans,
        "round": shape == Shape::Ball && !is_mesh,
        "isMesh": is_mesh,
        "corners": rounded.collect::<Vec<_>>(),
    })
}

fn camera(camera: &Viewpoint, stage: &Stage) -> Value {
    let (towards, origin) = match camera.follow {
        Some(_) => (camera.towards.unwrap_or_default(), glam::DVec3::ZERO),
        None => (camera.towards.unwrap_or(stage.bounds.centre()), stage.bounds.low),
    };
    let follow = camera.follow.as_ref().map(|followed| match followed {
        Followed::Actor(id) => json!({ "id": id }),
        Followed::Kinds(kinds) => json!({ "kinds": kinds }),
    });
    json!({
        "name": camera.name,
        "at": camera.at - origin,
        "towards": towards - origin,
        "angle": camera.angle,
        "follow": follow,
    })
}
