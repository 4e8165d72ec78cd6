//! From the bytes of a `.gltf` or a `.glb` to its JSON.

use super::schema::{Preface, Root};
use crate::base::limits;
use crate::import::mesh::{Flaw, file};

/// Bytes before a GLB's first chunk, and before the data of each chunk.
const HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;

/// Gives a GLB's own buffer too.
pub fn unpack(bytes: &[u8]) -> Result<(Root, Option<&[u8]>), Flaw> {
    if !bytes.starts_with(b"glTF") {
        return Ok((parse(bytes)?, None));
    }
    if word(bytes, 4) == Some(1) {
        return Err(first_version());
    }
    let Some(mut rest) = word(bytes, 8).and_then(|length| bytes.get(HEADER..length)) else {
        let message = format!("its {} bytes are not the length that its header gives", bytes.len());
        return Err(Flaw::damaged(message));
    };
    let mut json = None;
    let mut buffer = None;
    while !rest.is_empty() {
        let data = word(rest, 0).and_then(|length| rest.get(CHUNK_HEADER..)?.get(..length));
        let data = data.ok_or_else(|| Flaw::damaged("a chunk runs past the end"))?;
        match &rest[4..CHUNK_HEADER] {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => buffer = buffer.or(Some(data)),
            _ => {}
        }
        rest = &rest[CHUNK_HEADER + data.len()..];
    }
    Ok((parse(json.ok_or_else(|| Flaw::damaged("it has no JSON chunk"))?)?, buffer))
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

fn parse(bytes: &[u8]) -> Result<Root, Flaw> {
    // An entry takes up to hundreds of bytes once it is parsed.
    let entries = bytes.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count();
    if entries > limits::MESH_ENTRIES {
        return Err(Flaw::too_many(limits::MESH_ENTRIES, "entries in its JSON"));
    }
    let unsound = |cause: serde_json::Error| {
        let fault = if cause.is_data() { "not glTF 2" } else { "broken" };
        Flaw::damaged(format!("its JSON is {fault}: {}", file::excerpt(&cause.to_string())))
    };
    let text = file::text(bytes);
    // Some exporters pad the chunk with zeros in place of spaces.
    let text = text.trim_end_matches('\0');
    let Preface { asset } = serde_json::from_str(text).map_err(unsound)?;
    if asset.version.to_string().trim_matches('"').starts_with(['0', '1']) {
        return Err(first_version());
    }
    serde_json::from_str(text).map_err(unsound)
}

fn first_version() -> Flaw {
    Flaw::new("it is glTF 1", "convert it to glTF 2")
}
