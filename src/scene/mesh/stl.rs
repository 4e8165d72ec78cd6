//! STL, binary and text.

use super::{Flaw, Soup, file};
use glam::Vec3;
use std::io::Cursor;

/// Bytes before a binary file's count, before its triangles, and in each triangle.
const TITLE: usize = 80;
const HEADER: usize = TITLE + 4;
const RECORD: usize = 50;

pub fn read(mut bytes: Vec<u8>, soup: &mut Soup) -> Result<(), Flaw> {
    let count =
        bytes.get(TITLE..).and_then(<[u8]>::first_chunk).map(|count| u32::from_le_bytes(*count));
    let (count, held) =
        (count.map(|count| count as usize), bytes.len().saturating_sub(HEADER) / RECORD);
    // A binary file's title may start with "solid" too, so its length decides.
    if count == Some(held) {
        soup.reserve(held)?;
        bytes[..TITLE].fill(0);
        return add(&bytes, soup, |triangle| format!("triangle {}", triangle + 1));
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

/// The reader takes one solid at a time, in lower case, and wants normals that are not needed.
fn read_text(text: &str, soup: &mut Soup) -> Result<(), Flaw> {
    file::check_lines(text)?;
    // The solid being gathered, and the line of each of its facets.
    let (mut solid, mut facets) = (String::new(), Vec::new());
    for (line, number) in text.lines().zip(1..) {
        let line = line.trim().to_ascii_lowercase();
        match line.split_whitespace().next() {
            None => {}
            Some(word) if solid.is_empty() && word.starts_with("solid") => {
                solid += "solid unnamed\n"
            }
            Some(_) if solid.is_empty() => {
                return Err(Flaw::damaged(format!("line {number} is outside any solid")));
            }
            Some("facet") => {
                solid += "facet normal 0 0 0\n";
                facets.push(number);
                soup.reserve(facets.len())?;
            }
            Some(word) if word.starts_with("endsolid") => {
                solid += "endsolid\n";
                add(solid.as_bytes(), soup, |triangle| {
                    format!("the facet near line {}", facets.get(triangle).unwrap_or(&number))
                })?;
                solid.clear();
                facets.clear();
            }
            Some(_) => solid.extend([&line, "\n"]),
        }
    }
    if solid.is_empty() { Ok(()) } else { Err(Flaw::damaged("it ends before `endsolid`")) }
}

fn add(bytes: &[u8], soup: &mut Soup, place: impl Fn(usize) -> String) -> Result<(), Flaw> {
    let damaged = |triangle, cause: std::io::Error| {
        Flaw::damaged(format!("in {}: {}", place(triangle), file::excerpt(&cause.to_string())))
    };
    let mut source = Cursor::new(bytes);
    let triangles = stl_io::create_stl_reader(&mut source).map_err(|cause| damaged(0, cause))?;
    triangles.enumerate().try_for_each(|(number, triangle)| {
        let corners = triangle.map_err(|cause| damaged(number, cause))?.vertices;
        soup.add(corners.map(|corner| Vec3::from(corner.0).as_dvec3()))
    })
}
