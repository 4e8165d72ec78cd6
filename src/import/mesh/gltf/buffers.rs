//! A glTF's numbers: accessors, through views, into buffers that are loaded when first needed.

use super::find;
use super::schema::{Accessor, Root, Whole};
use crate::base::limits;
use crate::import::mesh::colour::Texture;
use crate::import::mesh::{Companions, Flaw};
use base64::Engine;
use rustc_hash::FxHashMap;
use serde_json::Value;
use std::borrow::Cow;
use std::rc::Rc;

pub struct Buffers<'a, 'mesh> {
    companions: &'a mut Companions<'mesh>,
    root: &'a Root,
    embedded: Option<&'a [u8]>,
    loaded: FxHashMap<usize, Cow<'a, [u8]>>,
    /// By accessor and width.
    decoded: FxHashMap<(usize, usize), Rc<[f64]>>,
    numbers_left: usize,
    /// Colours have room of their own, so that they never crowd out a shape.
    colour_numbers_left: usize,
}

/// How the elements of an accessor lie in a view.
#[derive(Clone, Copy)]
struct Layout {
    offset: usize,
    count: usize,
    width: usize,
    component: ComponentType,
}

#[derive(Clone, Copy)]
enum ComponentType {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl ComponentType {
    fn from_code(code: Whole) -> Option<Self> {
        Some(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return None,
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

impl<'a, 'mesh> Buffers<'a, 'mesh> {
    pub fn new(
        root: &'a Root,
        companions: &'a mut Companions<'mesh>,
        embedded: Option<&'a [u8]>,
    ) -> Self {
        Self {
            root,
            companions,
            embedded,
            loaded: FxHashMap::default(),
            decoded: FxHashMap::default(),
            // Three indices and nine coordinates a triangle.
            numbers_left: 12 * limits::TRIANGLES,
            colour_numbers_left: 12 * limits::TRIANGLES,
        }
    }

    /// The numbers of an accessor whose elements must have `width` each.
    pub fn numbers(&mut self, index: Whole, width: usize) -> Result<Rc<[f64]>, Flaw> {
        if let Some(numbers) = self.decoded.get(&(index.0, width)) {
            return Ok(Rc::clone(numbers));
        }
        let accessor = find(&self.root.accessors, index, "accessor")?;
        let numbers: Rc<[f64]> = self
            .decode(accessor, width)
            .map_err(|flaw| Flaw {
                message: format!("in accessor {}, {}", index.0, flaw.message),
                ..flaw
            })?
            .into();
        self.decoded.insert((index.0, width), Rc::clone(&numbers));
        Ok(numbers)
    }

    /// The same for colours and places in textures, which a mesh can do without.
    pub fn colour_numbers(&mut self, index: Whole, width: usize) -> Option<Rc<[f64]>> {
        std::mem::swap(&mut self.numbers_left, &mut self.colour_numbers_left);
        let numbers = self.numbers(index, width);
        std::mem::swap(&mut self.numbers_left, &mut self.colour_numbers_left);
        numbers.ok()
    }

    pub fn texture(&mut self, image: &Value) -> Option<Texture> {
        let bytes = match image["uri"].as_str() {
            Some(uri) if uri.starts_with("data:") => self.fetch(uri).ok()?,
            Some(uri) => return self.companions.texture(&file_name(uri)),
            None => {
                let view = self.root.buffer_views.get(image["bufferView"].as_f64()? as usize)?;
                let rest = self.buffer(view.buffer).ok()?.get(view.byte_offset.0..)?;
                rest.get(..view.byte_length.0)?.to_vec()
            }
        };
        self.companions.decode(&bytes)
    }

    fn decode(&mut self, accessor: &Accessor, width: usize) -> Result<Vec<f64>, Flaw> {
        let shapes = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let component = ComponentType::from_code(accessor.component_type)
            .filter(|_| shapes.contains(&(&*accessor.shape, width)))
            .ok_or_else(|| Flaw::damaged("the type is wrong for its use"))?;
        let count = accessor.count.0;
        self.numbers_left = (self.numbers_left.checked_sub(count.saturating_mul(width)))
            .ok_or_else(|| Flaw::too_many(limits::TRIANGLES, "triangles"))?;
        let layout = Layout { offset: accessor.byte_offset.0, count, width, component };
        let mut numbers = match accessor.buffer_view {
            Some(view) => self.view(view, layout)?,
            None => vec![0.0; count * width],
        };
        if let Some(sparse) = &accessor.sparse {
            let unsound = || Flaw::damaged("the sparse indices are out of range");
            let component =
                ComponentType::from_code(sparse.indices.component_type).ok_or_else(unsound)?;
            let count = Some(sparse.count.0).filter(|it| *it <= count).ok_or_else(unsound)?;
            let places =
                Layout { offset: sparse.indices.byte_offset.0, count, width: 1, component };
            let values = Layout { offset: sparse.values.byte_offset.0, count, ..layout };
            let places = self.view(sparse.indices.buffer_view, places)?;
            let values = self.view(sparse.values.buffer_view, values)?;
            for (place, value) in places.into_iter().zip(values.chunks(width)) {
                numbers
                    .chunks_mut(width)
                    .nth(place as usize)
                    .ok_or_else(unsound)?
                    .copy_from_slice(value);
            }
        }
        if accessor.normalized {
            let full = full_scale(component);
            numbers.iter_mut().for_each(|number| *number = (*number / full).max(-1.0));
        }
        Ok(numbers)
    }

    fn view(&mut self, index: Whole, layout: Layout) -> Result<Vec<f64>, Flaw> {
        let view = find(&self.root.buffer_views, index, "buffer view")?;
        let short = || {
            Flaw::damaged(format!("the data runs past the end of view {} or its buffer", index.0))
        };
        let bytes = (self.buffer(view.buffer)?.get(view.byte_offset.0..))
            .and_then(|bytes| bytes.get(layout.offset..view.byte_length.0))
            .ok_or_else(short)?;
        let size = layout.component.size();
        let stride = view.byte_stride.map_or(0, |stride| stride.0).max(size * layout.width);
        let mut numbers = Vec::new();
        for element in 0..layout.count {
            let rest = bytes.get(element.saturating_mul(stride)..);
            let element =
                rest.and_then(|rest| rest.get(..size * layout.width)).ok_or_else(short)?;
            numbers.extend(element.chunks(size).map(|bytes| number(layout.component, bytes)));
        }
        Ok(numbers)
    }

    fn buffer(&mut self, index: Whole) -> Result<&[u8], Flaw> {
        if !self.loaded.contains_key(&index.0) {
            let bytes = match &find(&self.root.buffers, index, "buffer")?.uri {
                Some(uri) => self.fetch(uri)?.into(),
                None => self
                    .embedded
                    .take()
                    .ok_or_else(|| Flaw::damaged("the buffer has no data"))?
                    .into(),
            };
            self.loaded.insert(index.0, bytes);
        }
        Ok(&self.loaded[&index.0])
    }

    fn fetch(&mut self, uri: &str) -> Result<Vec<u8>, Flaw> {
        if let Some(data) = uri.strip_prefix("data:") {
            let encoded = data.split_once(";base64,").map_or(data, |(_, encoded)| encoded);
            return (base64::engine::general_purpose::STANDARD_NO_PAD
                .decode(encoded.trim_end_matches('=')))
            .map_err(|cause| Flaw::damaged(format!("the buffer is not base64: {cause}")));
        }
        self.companions.read("buffer", &file_name(uri))
    }
}

fn file_name(uri: &str) -> Cow<'_, str> {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy()
}

fn number(component: ComponentType, bytes: &[u8]) -> f64 {
    let word = bytes.iter().rev().fold(0, |word, byte| word << 8 | u32::from(*byte));
    match component {
        ComponentType::I8 => (word as i8).into(),
        ComponentType::I16 => (word as i16).into(),
        ComponentType::F32 => f32::from_bits(word).into(),
        ComponentType::U8 | ComponentType::U16 | ComponentType::U32 => word.into(),
    }
}

/// What stands for 1 in a normalized accessor.
fn full_scale(component: ComponentType) -> f64 {
    match component {
        ComponentType::I8 => i8::MAX.into(),
        ComponentType::U8 => u8::MAX.into(),
        ComponentType::I16 => i16::MAX.into(),
        ComponentType::U16 => u16::MAX.into(),
        ComponentType::U32 => u32::MAX.into(),
        ComponentType::F32 => 1.0,
    }
}
