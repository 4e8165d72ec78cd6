//! Reading exported pages and USD layers.

use super::Home;
use crate::support::block_of_page;
use serde_json::Value;

pub struct Page(String);

pub struct Frame {
    pub head: Value,
    arrays: Vec<u8>,
}

impl Page {
    pub fn open(home: &Home, name: &str) -> Self {
        Self(String::from_utf8(home.read(name)).unwrap())
    }

    pub fn contents(&self) -> Value {
        serde_json::from_slice(&block_of_page(&self.0, "contents")).unwrap()
    }

    pub fn frame(&self, number: usize) -> Frame {
        let bytes = block_of_page(&self.0, &format!("frame-{number}"));
        let (length, rest) = bytes.split_first_chunk().unwrap();
        let (head, arrays) = rest.split_at(u32::from_le_bytes(*length) as usize);
        Frame { head: serde_json::from_slice(head).unwrap(), arrays: arrays.into() }
    }
}

impl Frame {
    /// `pointer` leads to the array's place in the head.
    pub fn doubles(&self, pointer: &str) -> Vec<f64> {
        let place = self.head.pointer(pointer).expect(pointer);
        let [start, length] = [0, 1].map(|at| place[at].as_u64().unwrap() as usize);
        let numbers = self.arrays[start..][..length].as_chunks().0;
        numbers.iter().map(|bytes| f64::from_le_bytes(*bytes)).collect()
    }
}

/// Each time of an attribute in a `.usda`, with its numbers.
pub fn samples(home: &Home, name: &str, attribute: &str) -> Vec<(f64, Vec<f64>)> {
    let layer = String::from_utf8(home.read(name)).unwrap();
    let (_, rest) = layer.split_once(&format!(" {attribute}.timeSamples = {{\n")).unwrap();
    let sample = |line: &str| {
        let (time, values) = line.split_once(':')?;
        let words = values.split([' ', ',', '[', ']', '(', ')']);
        Some((time.trim().parse().ok()?, words.filter_map(|word| word.parse().ok()).collect()))
    };
    rest.lines().map_while(sample).collect()
}

/// The JSON of a `.glb`.
pub fn glb(home: &Home, name: &str) -> Value {
    let bytes = home.read(name);
    let length = u32::from_le_bytes(*bytes[12..].first_chunk().unwrap()) as usize;
    serde_json::from_slice(&bytes[20..][..length]).unwrap()
}
