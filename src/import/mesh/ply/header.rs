//! What a PLY's header says of the rest.

use crate::base::limits::LINE_BYTES;
use crate::import::mesh::{Flaw, file};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    LittleEndian,
    BigEndian,
}

pub struct Header {
    pub format: Format,
    pub elements: Vec<Element>,
}

pub struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub struct Property {
    pub name: String,
    /// How the length is stored, if it is a list.
    pub length: Option<Scalar>,
    pub value: Scalar,
}

/// An integer has its size in bytes.
#[derive(Clone, Copy)]
pub enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Single,
    Double,
}

impl Scalar {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "char" | "int8" => Self::Signed(1),
            "short" | "int16" => Self::Signed(2),
            "int" | "int32" => Self::Signed(4),
            "int64" => Self::Signed(8),
            "uchar" | "uint8" => Self::Unsigned(1),
            "ushort" | "uint16" => Self::Unsigned(2),
            "uint" | "uint32" => Self::Unsigned(4),
            "uint64" => Self::Unsigned(8),
            "float" | "float32" => Self::Single,
            "double" | "float64" => Self::Double,
            _ => return None,
        })
    }

    pub fn size(self) -> usize {
        match self {
            Self::Signed(size) | Self::Unsigned(size) => size,
            Self::Single => 4,
            Self::Double => 8,
        }
    }
}

impl Header {
    /// Takes numbered lines up to `end_header`. One with no keyword is a comment, as old exporters
    /// write them.
    pub fn read<'a>(lines: &mut impl Iterator<Item = (&'a str, usize)>) -> Result<Self, Flaw> {
        let first = lines.find(|(line, _)| !line.trim().is_empty());
        if !first.is_some_and(|(line, _)| line.trim().eq_ignore_ascii_case("ply")) {
            return Err(Flaw::damaged("it does not start with `ply`"));
        }
        let mut format = None;
        let mut elements: Vec<Element> = Vec::new();
        let mut bytes = 0;
        for (line, number) in lines {
            bytes += line.len() + 1;
            if bytes > LINE_BYTES {
                let message = format!("its header does not end within {} MiB", LINE_BYTES >> 20);
                return Err(Flaw::new(message, "remove its comments, or export it again"));
            }
            let unsound = || Flaw::at_line(number, "is not a line of a PLY's header", line);
            let words: Vec<_> = line.split_whitespace().take(8).collect();
            match words[..] {
                ["format", "ascii", ..] => format = Some(Format::Text),
                ["format", "binary_little_endian", ..] => format = Some(Format::LittleEndian),
                ["format", "binary_big_endian", ..] => format = Some(Format::BigEndian),
                ["element", name, count] => {
                    let count = count.parse().map_err(|_| unsound())?;
                    elements.push(Element { name: file::excerpt(name), count, properties: vec![] });
                }
                ["property", ..] => {
                    let property = Property::read(&words[1..]).ok_or_else(unsound)?;
                    elements.last_mut().ok_or_else(unsound)?.properties.push(property);
                }
                ["format" | "element", ..] => return Err(unsound()),
                ["end_header"] => {
                    let format = format.ok_or_else(|| Flaw::damaged("it has no `format`"))?;
                    return Ok(Self { format, elements });
                }
                _ => {}
            }
        }
        Err(Flaw::damaged("it ends before `end_header`"))
    }
}

impl Property {
    fn read(words: &[&str]) -> Option<Self> {
        let (length, rest) = match words {
            ["list", length, rest @ ..] => (Some(Scalar::named(length)?), rest),
            rest => (None, rest),
        };
        let (value, name) = rest.split_first().filter(|(_, name)| !name.is_empty())?;
        Some(Self { name: name.join(" "), length, value: Scalar::named(value)? })
    }
}
