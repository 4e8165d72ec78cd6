//! Binary glTF: the solids as meshes, and each actor as a node with its own animation. Y is up.

use super::animation::{Animation, Paint, stood_on_y, turned_on_y};
use super::{FEWER, Written};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::record::replace_file;
use crate::show::poses::Pose;
use glam::{DVec3, Vec3};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;

pub fn write(animation: &Animation, path: &Path) -> Result<Written, Error> {
    // Each actor's poses, with their frames. A table that was thinned may skip some.
    let mut lives = BTreeMap::<u32, Vec<(usize, &Pose)>>::new();
    for (frame, poses) in animation.poses.iter().enumerate() {
        poses.iter().for_each(|pose| lives.entry(pose.id).or_default().push((frame, pose)));
    }
    if lives.len() > limits::EXPORTED_NODES {
        let message =
            format!("{} actors are over the limit of {}", lives.len(), limits::EXPORTED_NODES);
        return Err(Error::input(message, format!("export a .usda, or {FEWER}")));
    }
    let mut asset = Asset::default();
    let paints =
        animation.solids.iter().enumerate().map(|(at, it)| (format!("solid_{at}"), it.paint));
    let appearances = animation.kinds.iter().map(|kind| (kind.name.clone(), kind.paint));
    let materials = paints.chain(appearances).map(|(name, paint)| material(&name, paint)).collect();
    (0..animation.solids.len()).for_each(|material| asset.add_solid(animation, material));
    let first_figure = asset.meshes.len();
    for (kind, appearance) in animation.kinds.iter().enumerate() {
        let primitive = asset.primitive(&appearance.corners, animation.solids.len() + kind);
        asset.meshes.push(json!({ "name": appearance.name, "primitives": [primitive] }));
    }
    lives.values().for_each(|life| asset.add_actor(animation, first_figure, life));
    let chunks = asset.chunks(materials);
    let length = 12 + chunks.iter().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>();
    replace_file(path, |out| {
        out.write_all(
            [*b"glTF", 2u32.to_le_bytes(), (length as u32).to_le_bytes()].as_flattened(),
        )?;
        chunks.iter().try_for_each(|(name, bytes)| {
            out.write_all([(bytes.len() as u32).to_le_bytes(), *name].as_flattened())?;
            out.write_all(bytes)
        })
    })?;
    Ok(animation.written())
}

fn material(name: &str, Paint { colour: [red, green, blue], opacity }: Paint) -> Value {
    json!({
        "name": name,
        "doubleSided": true,
        "alphaMode": if opacity < 1.0 { "BLEND" } else { "OPAQUE" },
        "pbrMetallicRoughness": {
            "baseColorFactor": [red, green, blue, opacity],
            "metallicFactor": 0,
            "roughnessFactor": 0.7,
        },
    })
}

#[derive(Default)]
struct Asset {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    meshes: Vec<Value>,
    nodes: Vec<Value>,
    samplers: Vec<Value>,
    channels: Vec<Value>,
    /// The accessor of each list of times, by their bits. Most actors have the same.
    clocks: BTreeMap<Vec<u32>, usize>,
}

impl Asset {
    fn accessor<const WIDTH: usize>(&mut self, values: &[[f32; WIDTH]]) -> usize {
        let start = self.bytes.len();
        let numbers = values.as_flattened();
        self.bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
        let extreme = |pick: fn(f32, f32) -> f32| {
            let of_part = |part: usize| values.iter().map(|value| value[part]).reduce(pick);
            (0..WIDTH).map(of_part).collect::<Vec<_>>()
        };
        self.accessors.push(json!({
            "bufferView": self.views.len(),
            "componentType": FLOAT,
            "count": values.len(),
            "type": if WIDTH == 1 { "SCALAR".into() } else { format!("VEC{WIDTH}") },
            "min": extreme(f32::min),
            "max": extreme(f32::max),
        }));
        self.views
            .push(json!({ "buffer": 0, "byteOffset": start, "byteLength": 4 * numbers.len() }));
        self.accessors.len() - 1
    }

    /// `corners` come three to a triangle. Without normals, a reader shades each one flat.
    fn primitive(&mut self, corners: &[Vec3], material: usize) -> Value {
        let corners: Vec<_> = corners.iter().map(|corner| stood_on_y(*corner).to_array()).collect();
        let positions = self.accessor(&corners);
        self.views[positions]["target"] = ARRAY_BUFFER.into();
        json!({ "attributes": { "POSITION": positions }, "material": material })
    }

    /// One that moves is a node for each of its shapes.
    fn add_solid(&mut self, animation: &Animation, material: usize) {
        let name = format!("solid_{material}");
        let shapes = &animation.solids[material].shapes;
        for (place, (first, quads)) in shapes.iter().enumerate().filter(|it| !it.1.1.is_empty()) {
            let corners = quads.chunks(4).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|at| quad[at]));
            let primitive = self.primitive(&corners.collect::<Vec<_>>(), material);
            self.nodes.push(json!({ "name": name, "mesh": self.meshes.len() }));
            self.meshes.push(json!({ "name": name, "primitives": [primitive] }));
            let end = shapes.get(place + 1).map_or(animation.frames.count(), |next| next.0);
            self.show_during(animation, &[(*first, end)], 1.0);
        }
    }

    fn add_actor(&mut self, animation: &Animation, first_figure: usize, life: &[(usize, &Pose)]) {
        let Pose { id, kind, length, .. } = *life[0].1;
        let kind = usize::from(kind);
        let name = format!("{} {id}", animation.kinds[kind].name);
        self.nodes
            .push(json!({ "name": name, "mesh": first_figure + kind, "extras": { "id": id } }));
        let place = |position: DVec3| stood_on_y(position.as_vec3()).to_array();
        let mut places = Vec::new();
        let mut turns = Vec::<(f64, [f32; 4])>::new();
        for &(frame, pose) in life {
            let time = animation.frames.time(frame);
            places.push((time, place(pose.position)));
            if let Some(next) = animation.next_pose(frame, pose) {
                // Across a wrapped edge it goes the short way out, and then jumps.
                let step = animation.world.offset(pose.position, next.position);
                if step != next.position - pose.position {
                    let later = time + 0.95 * (animation.frames.time(frame + 1) - time);
                    places.push((later, place(pose.position + 0.95 * step)));
                }
            }
            let turn = turned_on_y(pose.rotation());
            let is_long_way =
                turns.last().is_some_and(|last| turn.dot(glam::Quat::from_array(last.1)) < 0.0);
            turns.push((time, if is_long_way { -turn } else { turn }.to_array()));
        }
        self.animate(animation, "translation", "LINEAR", &places);
        self.animate(animation, "rotation", "LINEAR", &turns);
        let stretches = life.chunk_by(|earlier, later| earlier.0 + 1 == later.0);
        let spans: Vec<_> = stretches.map(|all| (all[0].0, all[0].0 + all.len())).collect();
        self.show_during(animation, &spans, length);
    }

    /// glTF cannot hide a node, so the last node has no size but from the first frame of each span
    /// to just before its second.
    fn show_during(&mut self, animation: &Animation, spans: &[(usize, usize)], size: f32) {
        let before = (spans[0].0 > 0).then_some((0, 0.0));
        let changes = spans.iter().flat_map(|(start, end)| [(*start, size), (*end, 0.0)]);
        let changes =
            before.into_iter().chain(changes).filter(|it| it.0 < animation.frames.count());
        let keys: Vec<_> =
            changes.map(|(at, size)| (animation.frames.time(at), [size; 3])).collect();
        self.animate(animation, "scale", "STEP", &keys);
    }

    /// Gives the last node a property, by the times of frames. One that never changes needs no channel.
    fn animate<const WIDTH: usize>(
        &mut self,
        animation: &Animation,
        property: &str,
        interpolation: &str,
        keys: &[(f64, [f32; WIDTH])],
    ) {
        let node = self.nodes.len() - 1;
        self.nodes[node][property] = keys[0].1.as_slice().into();
        if keys.iter().all(|key| key.1 == keys[0].1) {
            return;
        }
        // Times must rise, also where two round to the same 32 bits.
        let mut earliest = 0.0;
        let rising = |(time, _): &(f64, _)| {
            let seconds = ((time / animation.fps) as f32).max(earliest);
            earliest = seconds.next_up();
            [seconds]
        };
        let times: Vec<_> = keys.iter().map(rising).collect();
        let values: Vec<_> = keys.iter().map(|(_, value)| *value).collect();
        let bits: Vec<_> = times.iter().map(|[time]| time.to_bits()).collect();
        let input = self.clocks.get(&bits).copied().unwrap_or_else(|| self.accessor(&times));
        self.clocks.insert(bits, input);
        let output = self.accessor(&values);
        let sampler = self.samplers.len();
        self.samplers
            .push(json!({ "input": input, "output": output, "interpolation": interpolation }));
        self.channels
            .push(json!({ "sampler": sampler, "target": { "node": node, "path": property } }));
    }

    /// The format allows no empty list and no empty chunk.
    fn chunks(self, materials: Vec<Value>) -> Vec<([u8; 4], Vec<u8>)> {
        let mut root = json!({ "asset": { "version": "2.0", "generator": "Sillage" } });
        let only_if = |is_wanted: bool, item: Value| Vec::from_iter(is_wanted.then_some(item));
        let is_animated = !self.channels.is_empty();
        let mut animation = json!({ "name": "run" });
        animation["samplers"] = self.samplers.into();
        animation["channels"] = self.channels.into();
        let scene = json!({ "nodes": (0..self.nodes.len()).collect::<Vec<_>>() });
        if !self.nodes.is_empty() {
            root["scene"] = 0.into();
        }
        let lists = [
            ("scenes", only_if(!self.nodes.is_empty(), scene)),
            ("nodes", self.nodes),
            ("meshes", self.meshes),
            ("materials", materials),
            ("animations", only_if(is_animated, animation)),
            ("accessors", self.accessors),
            ("bufferViews", self.views),
            ("buffers", only_if(!self.bytes.is_empty(), json!({ "byteLength": self.bytes.len() }))),
        ];
        for (name, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
            root[name] = list.into();
        }
        let mut text = root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunks = [(*b"JSON", text), (*b"BIN\0", self.bytes)];
        chunks.into_iter().filter(|(_, bytes)| !bytes.is_empty()).collect()
    }
}
