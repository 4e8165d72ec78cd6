//! PLY, text and binary of either byte order.

use super::{Flaw, Soup, file};
use crate::limits;
use glam::DVec3;
use ply_rs_bw::parser::{ParseError, Parser, Reader};
use ply_rs_bw::ply::{Encoding, Property, PropertyAccess, PropertyAccessResult};

/// A vertex, a face, or something else of which nothing is kept.
struct Element {
    point: DVec3,
    /// `None` unless the element lists whole numbers from 0.
    corners: Option<Vec<u32>>,
}

impl PropertyAccess for Element {
    fn new() -> Self {
        Self { point: DVec3::NAN, corners: None }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let number = match property {
            Property::Double(number) => number,
            Property::Int(number) => number.into(),
            Property::UInt(number) => number.into(),
            _ => property.to_f32_lossy().map_or(f64::NAN, f64::from),
        };
        match name {
            "x" => self.point.x = number,
            "y" => self.point.y = number,
            "z" => self.point.z = number,
            "vertex_indices" | "vertex_index" => self.corners = corners(property),
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

pub fn read(bytes: &[u8], soup: &mut Soup) -> Result<(), Flaw> {
    let damaged = |cause: ParseError| {
        // What follows the quoted line is a dump of the parser's state.
        let cause = cause.to_string();
        Flaw::damaged(file::excerpt(cause.split("\tError: ParseError").next().unwrap_or(&cause)))
    };
    let ends_line = bytes.last().is_some_and(|byte| !byte.is_ascii_digit());
    let bytes = tidied(bytes)?;
    let (parser, mut reader) = (Parser::<Element>::new(), Reader::new(bytes.as_slice()));
    let header = parser.read_header(&mut reader).map_err(damaged)?;
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    for (name, kind) in header.elements.iter().filter(|(_, kind)| !kind.properties.is_empty()) {
        if kind.count > reader.get_ref().len() {
            let message =
                format!("it promises {} of `{name}`, and is too short for that", kind.count);
            return Err(Flaw::damaged(message));
        }
        let most = if name == "face" { limits::TRIANGLES } else { 3 * limits::TRIANGLES };
        if kind.count > most {
            return Err(Flaw::too_many(most, &format!("of `{name}`")));
        }
        let elements =
            parser.read_payload_for_element(&mut reader, kind, &header).map_err(damaged)?;
        match name.as_str() {
            "vertex" => vertices = elements,
            "face" => faces = elements,
            _ => {}
        }
    }
    let rest = *reader.get_ref();
    if !rest.trim_ascii().is_empty() || (header.encoding != Encoding::Ascii && rest.len() > 2) {
        return Err(Flaw::damaged("it holds more than its header promises"));
    }
    // Counts cannot show a cut within the last number of a text.
    let mut used = faces.iter().flat_map(|face| face.corners.iter().flatten());
    if header.encoding == Encoding::Ascii
        && !ends_line
        && !used.any(|index| *index as usize + 1 >= vertices.len())
    {
        return Err(Flaw::unfinished());
    }
    faces.into_iter().zip(1..).try_for_each(|(face, number): (Element, usize)| {
        let point = |index: u32| vertices.get(index as usize).map(|vertex| vertex.point);
        let corners: Option<Vec<_>> =
            face.corners.and_then(|face| face.into_iter().map(point).collect());
        soup.add_face(&corners.ok_or_else(|| {
            let count = vertices.len();
            Flaw::damaged(format!(
                "face {number} has no `vertex_indices` among its {count} vertices"
            ))
        })?)
    })
}

/// The file with its text made plain, and its binary part, if any, untouched.
fn tidied(bytes: &[u8]) -> Result<Vec<u8>, Flaw> {
    let binary_start =
        header_length(bytes).filter(|end| find(&bytes[..*end], b"format binary").is_some());
    let (text, binary) = bytes.split_at(binary_start.unwrap_or(bytes.len()));
    let (text, mut tidy) = (file::text(text), Vec::with_capacity(bytes.len() + 1));
    file::check_lines(&text)?;
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        tidy.extend_from_slice(line.as_bytes());
        tidy.push(b'\n');
    }
    if tidy.len() > limits::LINE_BYTES && header_length(&tidy).is_none() {
        let most = limits::LINE_BYTES >> 20;
        return Err(Flaw::damaged(format!("its header does not end within {most} MiB")));
    }
    tidy.extend_from_slice(binary);
    Ok(tidy)
}

/// With its last line feed, if that comes within the limit.
fn header_length(bytes: &[u8]) -> Option<usize> {
    let start = &bytes[..bytes.len().min(limits::LINE_BYTES)];
    let last_line = find(start, b"\nend_header")? + 1;
    Some(last_line + find(&start[last_line..], b"\n")? + 1)
}

fn find(bytes: &[u8], word: &[u8]) -> Option<usize> {
    bytes.windows(word.len()).position(|each| each == word)
}

/// A face's list, cut just past the limit before it is widened to 32 bits.
fn corners(mut list: Property) -> Option<Vec<u32>> {
    let kept = limits::FACE_CORNERS + 1;
    match &mut list {
        Property::ListChar(list) => list.truncate(kept),
        Property::ListUChar(list) => list.truncate(kept),
        Property::ListShort(list) => list.truncate(kept),
        Property::ListUShort(list) => list.truncate(kept),
        Property::ListInt(list) => list.truncate(kept),
        Property::ListUInt(list) => list.truncate(kept),
        _ => {}
    }
    list.to_u32_list()
}
