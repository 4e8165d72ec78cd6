//! The viewer and a run's frames as one file, which needs no server.

use super::{FEWER, Request, Written};
use crate::diagnostic::Error;
use crate::limits;
use crate::record::replace_file;
use crate::show::Playhead;
use crate::show::cast::Stage;
use crate::show::viewer::{Charts, PAGE, Wanted, describe, frame_packet, solids_packet};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::DeflateEncoder};
use serde_json::{Map, json};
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
    let wanted = Wanted { one_in: request.one_in, scent_cells: SCENT_CELLS, ..Wanted::default() };
    playhead.seek(frames.first)?;
    let stage = Stage::of(&playhead.simulation);
    let mut charts = Charts::new(&playhead.simulation, frames.last() - frames.first);
    let (mut blocks, mut sets) = (String::new(), Vec::new());
    let count = frames.walk(playhead, |simulation, frame| {
        charts.watch(simulation);
        let Some(frame) = frame else { return Ok(()) };
        let fingerprint = simulation.environment.solids.fingerprint();
        if !sets.contains(&fingerprint) {
            sets.push(fingerprint);
            blocks += &block(&format!("solids-{fingerprint}"), &solids_packet(simulation, &stage)?);
        }
        blocks +=
            &block(&format!("frame-{frame}"), &frame_packet(simulation, &stage, &wanted).bytes());
        if blocks.len() > limits::PAGE_BYTES {
            let message = format!("the page would be over {} MiB", limits::PAGE_BYTES >> 20);
            return Err(Error::input(message, FEWER));
        }
        Ok(())
    })?;
    let (first, every) = (frames.first, frames.every);
    let contents = json!({
        "scene": describe(&playhead.simulation, &stage),
        "status": {
            "mode": "file", "edition": 0, "first": first, "every": every, "last": first + (count - 1) * every,
            "problem": "", "changes": [], "sliders": [], "charts": charts.series(),
        },
    });
    blocks += &block("contents", contents.to_string().as_bytes());
    replace_file(path, |out| out.write_all(page(&blocks).as_bytes()))?;
    Ok(Written::of(frames, count))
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
    let names = PAGE.iter().map(|file| file.0).filter(|name| name.ends_with(".js"));
    let imports = json!({ "imports": names.map(module).collect::<Map<_, _>>() });
    let scripts = format!(
        "{blocks}<script type=\"importmap\">{imports}</script>\n\
         <script type=\"module\">import \"sillage/main.js\";</script>"
    );
    let style = format!("<style>\n{}</style>", text("style.css"));
    text("index.html").replacen(STYLE, &style, 1).replacen(SCRIPT, &scripts, 1)
}
