//! The values after a PLY's header, one at a time.

use super::header::{Format, Scalar};
use crate::import::mesh::Flaw;
use std::str::SplitWhitespace;

pub trait Values {
    fn number(&mut self, scalar: Scalar) -> Result<f64, Flaw>;
    fn number_or_zero(&mut self, scalar: Scalar) -> Result<f64, Flaw> {
        self.number(scalar)
    }
    /// A value that is not needed may be anything.
    fn skip(&mut self, scalar: Scalar) -> Result<(), Flaw>;
    /// At least as many as the values that are left.
    fn bytes_left(&self) -> usize;
    /// Where the last value was.
    fn place(&self) -> String;
    fn is_at_end(&mut self) -> bool;
}

pub struct Text<'a, Lines> {
    lines: Lines,
    words: SplitWhitespace<'a>,
    line: &'a str,
    number: usize,
    bytes: usize,
}

pub struct Binary<'a> {
    pub rest: &'a [u8],
    pub format: Format,
    /// Of the whole file.
    pub length: usize,
}

impl<'a, Lines: Iterator<Item = (&'a str, usize)>> Text<'a, Lines> {
    pub fn new(lines: Lines, bytes: usize) -> Self {
        Self { lines, words: "".split_whitespace(), line: "", number: 0, bytes }
    }

    fn word(&mut self) -> Result<&'a str, Flaw> {
        loop {
            if let Some(word) = self.words.next() {
                return Ok(word);
            }
            (self.line, self.number) = self.lines.next().ok_or_else(too_short)?;
            self.words = self.line.split_whitespace();
        }
    }
}

impl<'a, Lines: Iterator<Item = (&'a str, usize)>> Values for Text<'a, Lines> {
    /// It keeps all the digits that are written, whatever type the header gives.
    fn number(&mut self, _: Scalar) -> Result<f64, Flaw> {
        let number = self.word()?.parse();
        number.map_err(|_| Flaw::not_a_number(self.number, self.line))
    }

    fn number_or_zero(&mut self, _: Scalar) -> Result<f64, Flaw> {
        Ok(self.word()?.parse().unwrap_or(0.0))
    }

    fn skip(&mut self, _: Scalar) -> Result<(), Flaw> {
        self.word().map(drop)
    }

    fn bytes_left(&self) -> usize {
        self.bytes
    }

    fn place(&self) -> String {
        format!("line {}", self.number)
    }

    fn is_at_end(&mut self) -> bool {
        self.word().is_err()
    }
}

impl Binary<'_> {
    fn take(&mut self, scalar: Scalar) -> Result<&[u8], Flaw> {
        self.rest.split_off(..scalar.size()).ok_or_else(too_short)
    }
}

impl Values for Binary<'_> {
    fn number(&mut self, scalar: Scalar) -> Result<f64, Flaw> {
        let append = |word: u64, byte: &u8| word << 8 | u64::from(*byte);
        let word = match self.format {
            Format::BigEndian => self.take(scalar)?.iter().fold(0, append),
            _ => self.take(scalar)?.iter().rev().fold(0, append),
        };
        let unused_bits = 64 - 8 * scalar.size();
        Ok(match scalar {
            Scalar::Signed(_) => ((word << unused_bits) as i64 >> unused_bits) as f64,
            Scalar::Unsigned(_) => word as f64,
            Scalar::Single => f32::from_bits(word as u32).into(),
            Scalar::Double => f64::from_bits(word),
        })
    }

    fn skip(&mut self, scalar: Scalar) -> Result<(), Flaw> {
        self.take(scalar).map(drop)
    }

    fn bytes_left(&self) -> usize {
        self.rest.len()
    }

    fn place(&self) -> String {
        format!("byte {}", self.length - self.rest.len())
    }

    /// Some exporters end the file with a line break.
    fn is_at_end(&mut self) -> bool {
        self.rest.len() <= 2 && self.rest.trim_ascii().is_empty()
    }
}

fn too_short() -> Flaw {
    Flaw::damaged("it holds less than its header promises")
}
