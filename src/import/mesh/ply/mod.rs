//! PLY, text and binary of either byte order: polygons and triangle strips.

mod header;
mod values;

use super::{Flaw, Soup, colour, file};
use crate::base::limits;
use glam::DVec3;
use header::{Element, Format, Header, Property, Scalar};
use values::{Binary, Text, Values};

const CORNER_LISTS: [&str; 2] = ["vertex_indices", "vertex_index"];
/// Ends one triangle strip and starts the next.
const RESTART: f64 = -1.0;

/// Faces may come before their vertices, so all are gathered first.
#[derive(Default)]
struct Polygons {
    vertices: Vec<DVec3>,
    corners: Vec<u32>,
    /// How many of the corners each face has.
    sizes: Vec<u32>,
    triangles: usize,
    /// By vertex and by face, if the file has them.
    tints: Vec<[u8; 3]>,
    colours: Vec<[u8; 3]>,
}

pub fn read(bytes: &[u8], soup: &mut Soup) -> Result<(), Flaw> {
    if let Some(length) = header_length(bytes) {
        let header = Header::read(&mut file::text(&bytes[..length]).lines().zip(1..))?;
        if header.format != Format::Text {
            let values =
                Binary { rest: &bytes[length..], format: header.format, length: bytes.len() };
            return Polygons::read(&header, values)?.add_to(soup);
        }
    }
    // A text may be in UTF-16, or have other line ends, and is decoded whole.
    let text = file::text(bytes);
    let mut lines = text.lines().zip(1..);
    let header = Header::read(&mut lines)?;
    if header.format != Format::Text {
        return Err(Flaw::damaged("it is binary, and was saved as text"));
    }
    file::check_lines(&text)?;
    let polygons = Polygons::read(&header, Text::new(lines, text.len()))?;
    if text.ends_with(|last: char| last.is_ascii_digit()) && polygons.may_lack_a_digit() {
        return Err(Flaw::unfinished());
    }
    polygons.add_to(soup)
}

/// With its last line feed, if that comes within the limit.
fn header_length(bytes: &[u8]) -> Option<usize> {
    let find = |bytes: &[u8], word: &[u8]| bytes.windows(word.len()).position(|each| each == word);
    let start = &bytes[..bytes.len().min(limits::LINE_BYTES)];
    let last_line = find(start, b"\nend_header")? + 1;
    Some(last_line + find(&start[last_line..], b"\n")? + 1)
}

impl Polygons {
    fn read(header: &Header, mut values: impl Values) -> Result<Self, Flaw> {
        let mut polygons = Self::default();
        for element in header.elements.iter().filter(|element| !element.properties.is_empty()) {
            let Element { name, count, .. } = element;
            if *count > values.bytes_left() {
                let message = format!("it promises {count} of `{name}`, and is too short for that");
                return Err(Flaw::damaged(message));
            }
            let most = if name == "face" { limits::TRIANGLES } else { 3 * limits::TRIANGLES };
            if *count > most {
                return Err(Flaw::too_many(most, &format!("of `{name}`")));
            }
            (0..*count).try_for_each(|_| polygons.read_one(element, &mut values))?;
        }
        if !values.is_at_end() {
            return Err(Flaw::damaged("it holds more than its header promises"));
        }
        header.elements.iter().try_for_each(check_properties)?;
        Ok(polygons)
    }

    fn read_one(&mut self, element: &Element, values: &mut impl Values) -> Result<(), Flaw> {
        let mut point = DVec3::ZERO;
        let mut colour = [None; 3];
        for property in &element.properties {
            let Some(length) = property.length else {
                match (&*element.name, &*property.name) {
                    ("vertex", "x") => point.x = values.number(property.value)?,
                    ("vertex", "y") => point.y = values.number(property.value)?,
                    ("vertex", "z") => point.z = values.number(property.value)?,
                    (_, "red" | "diffuse_red") => colour[0] = Some(level(property.value, values)?),
                    (_, "green" | "diffuse_green") => {
                        colour[1] = Some(level(property.value, values)?)
                    }
                    (_, "blue" | "diffuse_blue") => {
                        colour[2] = Some(level(property.value, values)?)
                    }
                    _ => values.skip(property.value)?,
                }
                continue;
            };
            let length = values.number(length)?;
            let length = whole(length, values)? as usize;
            if length > values.bytes_left() {
                let message = format!("the list at {} runs past the end", values.place());
                return Err(Flaw::damaged(message));
            }
            match (&*element.name, lists_corners(property)) {
                ("face", true) => self.read_face(property, length, values)?,
                ("tristrips", true) => self.read_strips(property, length, values)?,
                _ => (0..length).try_for_each(|_| values.skip(property.value))?,
            }
        }
        self.vertices.extend((element.name == "vertex").then_some(point));
        match (&*element.name, colour) {
            ("vertex", [Some(red), Some(green), Some(blue)]) => self.tints.push([red, green, blue]),
            ("face", [Some(red), Some(green), Some(blue)]) => {
                self.colours.resize(self.sizes.len(), [red, green, blue]);
            }
            _ => {}
        }
        Ok(())
    }

    fn read_face(
        &mut self,
        list: &Property,
        length: usize,
        values: &mut impl Values,
    ) -> Result<(), Flaw> {
        if length > limits::FACE_CORNERS {
            return Err(Flaw::too_many(limits::FACE_CORNERS, "corners in one face"));
        }
        for _ in 0..length {
            let index = values.number(list.value)?;
            self.corners.push(whole(index, values)?);
        }
        self.end_face(length)
    }

    fn read_strips(
        &mut self,
        list: &Property,
        length: usize,
        values: &mut impl Values,
    ) -> Result<(), Flaw> {
        let mut before = [None; 2];
        for _ in 0..length {
            let index = values.number(list.value)?;
            let corner = (index != RESTART).then(|| whole(index, values)).transpose()?;
            // A strip turns, or leaps, by naming a vertex twice.
            if let ([Some(first), Some(second)], Some(third)) = (before, corner)
                && first != second
                && ![first, second].contains(&third)
            {
                self.corners.extend([first, second, third]);
                self.end_face(3)?;
            }
            before = [before[1], corner];
        }
        Ok(())
    }

    fn end_face(&mut self, size: usize) -> Result<(), Flaw> {
        self.sizes.push(size as u32);
        self.triangles += size.saturating_sub(2);
        if self.triangles > limits::TRIANGLES {
            return Err(Flaw::too_many(limits::TRIANGLES, "triangles"));
        }
        Ok(())
    }

    /// Counts cannot show a cut within the last number of a text. An unused last vertex does, if the
    /// last corner would name a vertex with one more digit too.
    fn may_lack_a_digit(&self) -> bool {
        let count = self.vertices.len();
        self.corners.last().is_some_and(|last| *last > 0 && *last as usize * 10 < count)
            && self.corners.iter().all(|index| *index as usize + 1 < count)
    }

    fn add_to(self, soup: &mut Soup) -> Result<(), Flaw> {
        let mut unread = &self.corners[..];
        let mut corners = Vec::new();
        for (size, number) in self.sizes.iter().zip(1usize..) {
            corners.clear();
            let indices = unread.split_off(..*size as usize).unwrap_or_default();
            let tint =
                |at: &u32| self.tints.get(*at as usize).copied().map(colour::linear_of_bytes);
            let tinted = || colour::mean(indices.iter().map(tint)).map(colour::to_bytes);
            soup.colour = self.colours.get(number - 1).copied().or_else(tinted);
            for index in indices {
                corners.push(*self.vertices.get(*index as usize).ok_or_else(|| {
                    let count = self.vertices.len();
                    Flaw::damaged(format!("face {number} uses vertex {index} of {count}"))
                })?);
            }
            // Fewer corners make a point or a line.
            if corners.len() >= 3 {
                soup.add_face(&corners)?;
            }
        }
        Ok(())
    }
}

/// One channel of a colour. A word that is no number counts as 0, since it leaves the shape whole.
fn level(scalar: Scalar, values: &mut impl Values) -> Result<u8, Flaw> {
    let full = match scalar {
        Scalar::Single | Scalar::Double => 1.0,
        Scalar::Unsigned(2) => 65535.0,
        _ => 255.0,
    };
    Ok((255.0 * values.number_or_zero(scalar)? / full).round() as u8)
}

fn lists_corners(property: &Property) -> bool {
    property.length.is_some() && CORNER_LISTS.contains(&&*property.name)
}

fn check_properties(element: &Element) -> Result<(), Flaw> {
    let Element { name, count, properties } = element;
    let has = |axis: &&str| properties.iter().any(|it| it.length.is_none() && it.name == **axis);
    let lacking = match &**name {
        "vertex" => ["x", "y", "z"].into_iter().find(|axis| !has(axis)),
        "face" | "tristrips" => (!properties.iter().any(lists_corners)).then_some(CORNER_LISTS[0]),
        _ => None,
    };
    lacking.filter(|_| *count > 0).map_or(Ok(()), |property| {
        let hint = "export it with the usual names: x, y, z and vertex_indices";
        Err(Flaw::new(format!("its `{name}` has no property `{property}`"), hint))
    })
}

fn whole(number: f64, values: &impl Values) -> Result<u32, Flaw> {
    let whole = number as u32;
    (f64::from(whole) == number).then_some(whole).ok_or_else(|| {
        Flaw::damaged(format!("at {}, {number} is no count or index", values.place()))
    })
}
