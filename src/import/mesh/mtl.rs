//! The colours of an OBJ's faces, from its `.mtl` files, their textures, and its vertices.
//! What cannot be read gives no colour, and is no error.

use super::colour::{self, Texture};
use super::{Companions, file};
use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Default)]
struct Material {
    colour: Option<DVec3>,
    texture: Option<Rc<Texture>>,
}

/// By face. It is empty if the file has no colours.
pub fn face_colours(text: &str, companions: &mut Companions) -> Vec<Option<[u8; 3]>> {
    let mut vertices = text.lines().filter(|line| line.trim_start().starts_with("v "));
    let has_tints = vertices.next().is_some_and(|line| line.split_whitespace().count() >= 7);
    if !has_tints && !text.contains("mtllib") {
        return Vec::new();
    }
    let text = text.replace("\\\n", " ");
    let mut materials = FxHashMap::default();
    for names in statements(&text).filter(|it| it.0 == "mtllib").map(|it| it.1) {
        // A name may hold spaces, and a line may hold several names.
        for name in names.split_inclusive(".mtl").map(str::trim) {
            read_materials(name, companions, &mut materials);
        }
    }
    let mut material = Material::default();
    let mut tints = Vec::new();
    let mut places = Vec::new();
    let mut faces = Vec::new();
    for (keyword, rest) in statements(&text) {
        match keyword {
            "usemtl" => material = materials.get(rest).cloned().unwrap_or_default(),
            "v" => tints.push(numbers::<6>(rest).map(|[.., r, g, b]| tint(DVec3::new(r, g, b)))),
            "vt" => places.push(numbers(rest).map(|[u, v]| DVec2::new(u, 1.0 - v))),
            "f" => {
                let corners: Vec<_> = rest.split_whitespace().collect();
                let painted = material.texture.as_ref().and_then(|texture| {
                    let places = corners.iter().map(|corner| look_up(&places, corner, 1));
                    Some(texture.over(&places.collect::<Option<Vec<_>>>()?))
                });
                let tint = colour::mean(corners.iter().map(|corner| look_up(&tints, corner, 0)));
                // Exporters write a stand-in for `Kd` where a texture gives the colour.
                faces.push(colour::product([painted.or(material.colour), tint, None]));
            }
            _ => {}
        }
    }
    faces
}

/// Each line's keyword, and the rest of it.
fn statements(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = text.lines().filter_map(|line| line.trim().split_once(char::is_whitespace));
    lines.map(|(keyword, rest)| (keyword, rest.split(" #").next().unwrap_or(rest).trim()))
}

fn numbers<const COUNT: usize>(text: &str) -> Option<[f64; COUNT]> {
    let mut words = text.split_whitespace();
    let mut numbers = [0.0; COUNT];
    for number in &mut numbers {
        *number = words.next()?.parse().ok()?;
    }
    Some(numbers)
}

/// Some scanners write bytes.
fn tint(levels: DVec3) -> DVec3 {
    colour::linear(if levels.max_element() > 1.0 { levels / 255.0 } else { levels })
}

/// What one part of a corner such as `7/3/1` stands for.
fn look_up<T: Copy>(list: &[Option<T>], corner: &str, part: usize) -> Option<T> {
    let index: isize = corner.split('/').nth(part)?.parse().ok()?;
    let place = match index {
        ..0 => list.len().checked_add_signed(index),
        _ => index.unsigned_abs().checked_sub(1),
    };
    *list.get(place?)?
}

fn read_materials(
    name: &str,
    companions: &mut Companions,
    materials: &mut FxHashMap<String, Material>,
) {
    let is_mtl = name.to_lowercase().ends_with(".mtl");
    let Some(Ok(bytes)) = is_mtl.then(|| companions.read("material", name)) else { return };
    let text = file::text(&bytes);
    let mut textures = FxHashMap::default();
    let mut current = None;
    for (keyword, rest) in statements(&text) {
        match (keyword, &mut current) {
            ("newmtl", _) => current = Some(materials.entry(rest.into()).or_default()),
            ("Kd", Some(material)) => material.colour = numbers(rest).map(DVec3::from),
            ("map_Kd", Some(material)) => {
                // Options come before the name.
                let last = rest.split_whitespace().next_back().unwrap_or(rest);
                let name = if rest.starts_with('-') { last } else { rest };
                let read = || companions.texture(name).map(Rc::new);
                material.texture = textures.entry(name).or_insert_with(read).clone();
            }
            _ => {}
        }
    }
}
