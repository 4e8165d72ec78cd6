//! Why an actor does what it does: its vars, its senses, and its spec with this tick's branches marked.

use crate::base::diagnostic::{FileId, Span};
use crate::environment::Handle;
use crate::ports::{EyeImage, Obstruction};
use crate::runtime::{Quote, Remark, Sensation, Simulation, Trace, Value as Shown};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The colour of the world's edge in an eye's image.
const EDGE: [u8; 3] = [110, 125, 160];

/// `None` unless the actor is alive.
pub fn inspect(simulation: &Simulation, id: u32) -> Option<Value> {
    let actor = simulation.living_actor(id)?;
    let trace = simulation.trace(id)?;
    let population = simulation.view().population(actor);
    let row = actor.row();
    let body = [
        ("position", Shown::Vector(population.positions.get(row).into())),
        ("speed", Shown::Number(population.velocity(row).length().into())),
    ];
    let own = simulation.model().programs[actor.kind()].vars.iter().enumerate();
    let own = own.map(|(index, var)| {
        (&*var.name, simulation.publish_datum(&population.datum(index, row), var.ty))
    });
    let vars: Vec<_> =
        own.chain(body).map(|(name, value)| [name.into(), value.to_string()]).collect();
    let senses = simulation.senses(actor);
    let sensors = senses.reports.iter().map(|(text, sensation)| {
        let (is_offered, report) = match sensation {
            Sensation::Offered(report) => (true, &**report),
            Sensation::NotOffered => (false, "nothing to report"),
            Sensation::Unknown(why) => (false, &**why),
        };
        json!({ "text": text, "offered": is_offered, "report": report })
    });
    let steps = steps(&trace);
    let lines = steps
        .iter()
        .map(|step| json!({ "verb": step.verb, "text": step.quote.text, "note": step.note }));
    let processes = simulation.processes(actor).into_iter();
    let processes = processes.map(|it| json!({ "name": it.name, "arguments": it.arguments }));
    Some(json!({
        "id": id,
        "kind": actor.kind(),
        "state": trace.state,
        "processes": processes.collect::<Vec<_>>(),
        "vars": vars,
        "sensors": sensors.collect::<Vec<_>>(),
        "noticed": senses.noticed,
        "eyes": senses.images.iter().map(|image| eye(simulation, image)).collect::<Vec<_>>(),
        "photographs": photographs(simulation, actor),
        "steps": lines.collect::<Vec<_>>(),
        "fault": trace.fault,
        "specs": specs(simulation, &steps),
    }))
}

struct Step<'a> {
    verb: &'static str,
    quote: &'a Quote,
    note: String,
}

fn steps(trace: &Trace) -> Vec<Step<'_>> {
    let mut steps = Vec::new();
    for Remark { verb, quotes, note } in trace.remarks() {
        steps.extend(quotes.iter().map(|quote| Step { verb, quote, note: note.clone() }));
    }
    steps
}

/// Each file that the steps are in, cut into pieces of a text, a verb and a note.
fn specs(simulation: &Simulation, steps: &[Step<'_>]) -> Vec<Value> {
    let sources = &simulation.scene().sources;
    let mut marks = BTreeMap::<Span, &Step<'_>>::new();
    // What is taken at any point of the tick shows as taken.
    let (taken, others): (Vec<_>, Vec<_>) = steps.iter().partition(|step| step.verb == "take");
    marks.extend(others.into_iter().chain(taken).map(|step| (step.quote.span, step)));
    let files: BTreeSet<FileId> = marks.keys().map(|span| span.file).collect();
    let spec = |file: FileId| {
        let text = sources.text(file);
        let mut pieces = Vec::new();
        let mut done = 0;
        for (span, step) in marks.iter().filter(|(span, _)| span.file == file) {
            if let Some(before) = text.get(done..span.start as usize) {
                pieces.extend([[before, "", ""], [sources.excerpt(*span), step.verb, &step.note]]);
                done = span.end as usize;
            }
        }
        pieces.push([text.get(done..).unwrap_or_default(), "", ""]);
        let name = Path::new(sources.name(file)).file_name().unwrap_or_default();
        json!({ "name": name.to_string_lossy(), "pieces": pieces })
    };
    files.into_iter().map(spec).collect()
}

/// What each of its cameras shows, by rows from the top.
fn photographs(simulation: &Simulation, actor: Handle) -> Vec<Value> {
    let instruments = simulation.instruments(actor);
    let photograph = |nth| {
        let frame = instruments.photograph(nth).ok()?;
        let colours = BASE64_STANDARD.encode(frame.colours.as_flattened());
        Some(json!({ "range": frame.lens.range, "width": frame.lens.width, "colours": colours }))
    };
    (1..=instruments.count("camera")).filter_map(photograph).collect()
}

/// A cell is its angles to the left and up, then its distance and colour if its ray hits.
fn eye(simulation: &Simulation, image: &EyeImage) -> Value {
    let scene = simulation.scene();
    let cells = image.cells.iter().map(|cell| {
        let way = cell.direction;
        let hit = cell.hit.as_ref().map(|(distance, obstruction)| match obstruction {
            Obstruction::Body(body) => (distance, scene.kinds[body.kind()].colour),
            Obstruction::Solid(material) => {
                (distance, material.map_or(EDGE, |it| scene.materials[usize::from(it)].colour))
            }
        });
        json!([libm::atan2(way.y, way.x) as f32, libm::asin(way.z) as f32, hit])
    });
    json!({
        "range": image.range,
        "halfAngle": image.half_angle,
        "pitch": image.pitch,
        "cells": cells.collect::<Vec<_>>(),
    })
}
