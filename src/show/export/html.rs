//! The viewer and a run's frames as one file, which needs no server.

use super::{FEWER, Request, Written};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::record::replace_file;
use crate::show::Playhead;
use crate::show::poses::Stage;
use crate::show::rig::{Rig, run_up};
use crate::show::viewer::{
    Charts, PAGE, Packet, Wanted, add_fixed_meshes, add_solids, deaths, describe, frame_packet,
    lens, status,
};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::DeflateEncoder};
use serde_json::{Map, Value, json};
use std::io::Write;
use std::path::Path;

/// Unless an interval is asked for, there are about this many poses at most, and frames.
const USUAL_POSES: usize = 400_000;
const USUAL_FRAMES: u64 = 500;
const SCENT_CELLS: usize = 1 << 16;
/// The lines of the page that load its other files.
const STYLE: &str = r#"<link rel="stylesheet" href="style.css">"#;
const SCRIPT: &str = r#"<script type="module" src="main.js"></script>"#;

pub fn write(playhead: &mut Playhead, request: &Request, path: &Path) -> Result<Written, Error> {
    let frames = request.frames(playhead, USUAL_POSES, USUAL_FRAMES)?;
    let wanted = Wanted {
        one_in: request.one_in,
        scent_cells: SCENT_CELLS,
        positions: true,
        ..Wanted::default()
    };
    let mut rigs = Rig::all(playhead.model());
    run_up(&mut rigs, playhead, frames.first())?;
    playhead.seek(frames.first())?;
    let stage = Stage::of(&playhead.moment());
    let mut charts = Charts::new(playhead, frames.first(), frames.last())?;
    let mut meshes = Packet::default();
    add_fixed_meshes(&mut meshes, &playhead.moment(), &stage);
    let mut blocks = block("meshes", &meshes.bytes());
    let mut sets = Vec::new();
    // The ids of the last frame, in order, and the death of each that has been in any frame.
    let mut shown = Vec::new();
    let mut dead = Map::new();
    frames.walk(playhead, |moment, frame| {
        charts.watch(moment, [frames.first(), frames.last()].contains(&moment.tick));
        rigs.iter_mut().for_each(|rig| rig.watch(moment));
        let noted = moment.simulation.map(|it| deaths(it, |id| shown.binary_search(&id).is_ok()));
        dead.extend(noted.into_iter().flatten().map(|(id, death)| (id.to_string(), json!(death))));
        let Some(frame) = frame else { return Ok(()) };
        let fingerprint = moment.solids.fingerprint();
        if !sets.contains(&fingerprint) {
            sets.push(fingerprint);
            let mut packet = Packet::default();
            add_solids(&mut packet, moment, &stage)?;
            blocks += &block(&format!("solids-{fingerprint}"), &packet.bytes());
        }
        let mut packet = frame_packet(moment, &stage, &wanted);
        shown = moment.groups.iter().flat_map(|group| group.ids()).copied().collect();
        shown.retain(|id| id.is_multiple_of(request.one_in));
        shown.sort_unstable();
        packet.head["lenses"] = rigs.iter().map(|rig| lens(rig, moment, &stage)).collect();
        packet.head["previous"] = frames.ticks[frame.saturating_sub(1)].into();
        packet.head["next"] = frames.ticks.get(frame + 1).copied().into();
        blocks += &block(&format!("frame-{frame}"), &packet.bytes());
        if blocks.len() > limits::PAGE_BYTES {
            let message = format!("the page would be over {} MiB", limits::PAGE_BYTES >> 20);
            return Err(Error::input(message, FEWER));
        }
        Ok(())
    })?;
    let mut status = status(playhead, &charts);
    status["mode"] = "file".into();
    status["first"] = frames.first().into();
    status["last"] = frames.last().into();
    status["every"] = frames.every.into();
    let scene = describe(playhead.model(), &stage);
    let contents = json!({ "scene": scene, "status": status, "ticks": frames.ticks });
    blocks += &block("contents", contents.to_string().as_bytes());
    blocks += &block("deaths", Value::Object(dead).to_string().as_bytes());
    replace_file(path, |out| out.write_all(page(&blocks).as_bytes()))?;
    Ok(Written::of(&frames))
}

/// Whatever the scene's text holds, it reaches the page only as base64.
fn block(id: &str, bytes: &[u8]) -> String {
    let mut packer = DeflateEncoder::new(Vec::new(), Compression::new(3));
    let packed = packer.write_all(bytes).and_then(|()| packer.finish());
    let text = BASE64_STANDARD.encode(packed.expect("memory takes any write"));
    format!("<script type=\"application/octet-stream\" id=\"{id}\">{text}</script>\n")
}

/// Each module becomes a `data:` URL. Those have no folder, so they find each other by an import map.
fn page(blocks: &str) -> String {
    let text = |name: &str| {
        let file = PAGE.iter().find(|file| file.0 == name).expect("the page has this file");
        String::from_utf8_lossy(file.1)
    };
    let module = |name: &str| {
        let source = BASE64_STANDARD.encode(text(name).replace(" from \"./", " from \"sillage/"));
        (format!("sillage/{name}"), format!("data:text/javascript;base64,{source}").into())
    };
    let names =
        PAGE.iter().map(|file| file.0).filter(|name| name.ends_with(".js") && !name.contains('/'));
    let imports = json!({ "imports": names.map(module).collect::<Map<_, _>>() });
    let scripts = format!(
        "{blocks}<script type=\"importmap\">{imports}</script>\n\
         <script type=\"module\">import \"sillage/main.js\";</script>"
    );
    let style = format!("<style>\n{}</style>", text("style.css"));
    text("index.html").replacen(STYLE, &style, 1).replacen(SCRIPT, &scripts, 1)
}
