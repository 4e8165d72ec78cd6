//! STL, binary and text.

use super::{Flaw, Soup, file};
use crate::base::limits;
use glam::{DVec3, Vec3};
use std::io::Cursor;

/// Bytes before a binary file's count, before its triangles, and in each triangle.
const TITLE: usize = 80;
const HEADER: usize = TITLE + 4;
const RECORD: usize = 50;

/// How deep a line of a text stands.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Nothing,
    Solid,
    Facet,
}

pub fn read(bytes: Vec<u8>, soup: &mut Soup) -> Result<(), Flaw> {
    let count = bytes.get(TITLE..).and_then(<[u8]>::first_chunk);
    let count = count.map(|count| u32::from_le_bytes(*count) as usize);
    let held = bytes.len().saturating_sub(HEADER) / RECORD;
    let is_padded = |count| bytes[HEADER + count * RECORD..].iter().all(|byte| *byte == 0);
    // A binary file's title may start with "solid" too, so its length decides.
    if let Some(count) = count.filter(|it| *it == held || (*it < held && is_padded(*it))) {
        return read_binary(bytes, count, soup);
    }
    let text = file::text(&bytes);
    if text.trim_start().get(..5).is_some_and(|word| word.eq_ignore_ascii_case("solid"))
        && !text.contains('\0')
    {
        return read_text(&text, soup);
    }
    Err(Flaw::damaged(match count {
        Some(count) => format!(
            "it is not text that starts with `solid`, and as binary it promises {count} triangles but holds {held}"
        ),
        None => "it ends within its header".into(),
    }))
}

fn read_binary(mut bytes: Vec<u8>, count: usize, soup: &mut Soup) -> Result<(), Flaw> {
    let damaged = |cause: std::io::Error| Flaw::damaged(file::excerpt(&cause.to_string()));
    soup.reserve(count)?;
    // The crate goes by the title.
    bytes[..TITLE].fill(0);
    for triangle in stl_io::create_stl_reader(&mut Cursor::new(bytes)).map_err(damaged)? {
        let corners = triangle.map_err(damaged)?.vertices;
        soup.add(corners.map(|corner| Vec3::from(corner.0).as_dvec3()))?;
    }
    Ok(())
}

/// The crate would round each coordinate to 32 bits.
fn read_text(text: &str, soup: &mut Soup) -> Result<(), Flaw> {
    file::check_lines(text)?;
    let mut within = Within::Nothing;
    let mut corners = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let lower = line.to_ascii_lowercase();
        let words: Vec<_> = lower.split_whitespace().take(5).collect();
        match (within, &words[..]) {
            (_, []) | (Within::Solid, ["color", ..]) => {}
            (Within::Facet, ["outer", "loop"] | ["outerloop" | "endloop"] | ["end", "loop"]) => {}
            (Within::Nothing, [word, ..]) if word.starts_with("solid") => within = Within::Solid,
            (Within::Solid, ["facet", ..]) => within = Within::Facet,
            (Within::Facet, ["vertex", x, y, z]) if corners.len() <= limits::FACE_CORNERS => {
                let [Ok(x), Ok(y), Ok(z)] = [x, y, z].map(|word| word.parse()) else {
                    return Err(Flaw::not_a_number(number, line));
                };
                corners.push(DVec3::new(x, y, z));
            }
            (Within::Facet, ["endfacet"] | ["end", "facet"]) if corners.len() >= 3 => {
                soup.add_face(&corners)?;
                corners.clear();
                within = Within::Solid;
            }
            (Within::Solid, ["end", "solid", ..]) => within = Within::Nothing,
            (Within::Solid, [word, ..]) if word.starts_with("endsolid") => within = Within::Nothing,
            (Within::Nothing, _) => {
                return Err(Flaw::at_line(number, "is outside any solid", line));
            }
            _ => return Err(Flaw::at_line(number, "is incomplete or out of place", line)),
        }
    }
    if within == Within::Nothing { Ok(()) } else { Err(Flaw::damaged("it ends before `endsolid`")) }
}
