//! The colours of a primitive's triangles, from its material, its texture and its vertices.
//! What cannot be read gives no colour, and is no error.

use super::buffers::Buffers;
use super::schema::{Primitive, Root};
use crate::import::mesh::colour::{self, Texture};
use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;
use std::rc::Rc;

/// By image, each decoded once.
pub type Textures = FxHashMap<usize, Option<Rc<Texture>>>;

pub struct Paint {
    factor: Option<DVec3>,
    mapping: Option<Mapping>,
    /// By vertex, with how many numbers each has.
    tints: Option<(Rc<[f64]>, usize)>,
}

struct Mapping {
    texture: Rc<Texture>,
    /// Two numbers for each vertex.
    places: Rc<[f64]>,
    transform: Transform,
}

/// `KHR_texture_transform`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Transform {
    offset: DVec2,
    rotation: f64,
    scale: Option<DVec2>,
}

impl Paint {
    pub fn of(
        primitive: &Primitive,
        root: &Root,
        textures: &mut Textures,
        buffers: &mut Buffers,
    ) -> Self {
        let material = index(&primitive.material).map_or(&Value::Null, |at| &root.materials[at]);
        let base = &material["pbrMetallicRoughness"];
        let factor = <[f64; 4]>::deserialize(&base["baseColorFactor"]).ok();
        let tints = primitive.attributes.get("COLOR_0").and_then(|accessor| {
            let read = |width| Some((buffers.colour_numbers(*accessor, width)?, width));
            [3, 4].into_iter().find_map(read)
        });
        Self {
            factor: factor.map(|factor| DVec3::from_slice(&factor)),
            mapping: Mapping::of(&base["baseColorTexture"], primitive, root, textures, buffers),
            tints,
        }
    }

    pub fn colour(&self, vertices: [usize; 3]) -> Option<[u8; 3]> {
        let painted = self.mapping.as_ref().and_then(|mapping| {
            let [first, second, third] = vertices.map(|vertex| mapping.place(vertex));
            Some(mapping.texture.over(&[first?, second?, third?]))
        });
        let tint = self.tints.as_ref().and_then(|(tints, width)| {
            let tint = |vertex| tints.chunks_exact(*width).nth(vertex).map(DVec3::from_slice);
            colour::mean(vertices.into_iter().map(tint))
        });
        colour::product([self.factor, painted, tint])
    }
}

impl Mapping {
    fn of(
        reference: &Value,
        primitive: &Primitive,
        root: &Root,
        textures: &mut Textures,
        buffers: &mut Buffers,
    ) -> Option<Self> {
        let image = index(&root.textures[index(&reference["index"])?]["source"])?;
        let set = format!("TEXCOORD_{}", index(&reference["texCoord"]).unwrap_or(0));
        let places = buffers.colour_numbers(*primitive.attributes.get(&set)?, 2)?;
        let read = || buffers.texture(&root.images[image]).map(Rc::new);
        let transform = Transform::deserialize(&reference["extensions"]["KHR_texture_transform"]);
        Some(Self {
            texture: textures.entry(image).or_insert_with(read).clone()?,
            places,
            transform: transform.unwrap_or_default(),
        })
    }

    fn place(&self, vertex: usize) -> Option<DVec2> {
        let Transform { offset, rotation, scale } = self.transform;
        let place = DVec2::from(*self.places.as_chunks().0.get(vertex)?);
        Some(offset + DVec2::from_angle(-rotation).rotate(place * scale.unwrap_or(DVec2::ONE)))
    }
}

fn index(value: &Value) -> Option<usize> {
    value.as_f64().map(|number| number as usize)
}
