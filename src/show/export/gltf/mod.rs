//! Binary glTF: the solids as meshes, the cameras, and each actor as a node with its own animation.
//! Y is up.

mod extras;

use super::animation::{ASPECT, Animation, Prop, Shot, stood_on_y, turned_on_y};
use super::surface::{Paint, Surface};
use super::{FEWER, Written};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::record::replace_file;
use crate::show::poses::Pose;
use crate::show::rig::Lens;
use extras::{Extras, Sighting};
use glam::{DVec3, Quat, Vec3};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
/// The extension by which a camera's angle changes.
const POINTER: &str = "KHR_animation_pointer";

pub fn write(animation: &Animation, path: &Path) -> Result<Written, Error> {
    // Each actor's poses, with their frames. A table that was thinned may skip some.
    let mut lives = BTreeMap::<u32, Vec<Sighting>>::new();
    for (frame, poses) in animation.poses.iter().enumerate() {
        for (pose, drivers) in poses.iter().zip(&animation.drivers[frame]) {
            lives.entry(pose.id).or_default().push(Sighting { frame, pose, drivers });
        }
    }
    if lives.len() > limits::EXPORTED_NODES {
        let message =
            format!("{} actors are over the limit of {}", lives.len(), limits::EXPORTED_NODES);
        return Err(Error::input(message, format!("export a .usda, or {FEWER}")));
    }
    let mut asset = Asset::default();
    (0..animation.solids.len()).for_each(|material| asset.add_solid(animation, material));
    animation.props.iter().for_each(|prop| asset.add_prop(animation, prop));
    let first_figure = asset.meshes.len();
    animation.kinds.iter().for_each(|kind| asset.add_surface(&kind.name, &kind.surface));
    lives.values().for_each(|life| asset.add_actor(animation, first_figure, life));
    animation.cameras.iter().for_each(|shot| asset.add_camera(animation, shot));
    let chunks = asset.chunks(animation);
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
    materials: Vec<Value>,
    cameras: Vec<Value>,
    nodes: Vec<Node>,
    samplers: Vec<Value>,
    channels: Vec<Value>,
    /// The accessor of each list of times, by their bits. Most actors have the same.
    clocks: BTreeMap<Vec<u32>, usize>,
}

#[derive(Serialize)]
struct Node {
    #[serde(flatten)]
    properties: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    extras: Option<Extras>,
}

#[derive(Serialize)]
struct Root {
    #[serde(flatten)]
    rest: Value,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    nodes: Vec<Node>,
}

impl Asset {
    fn add_node(&mut self, properties: Value) {
        self.nodes.push(Node { properties, extras: None });
    }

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
        json!({ "attributes": { "POSITION": self.attribute(&corners) }, "material": material })
    }

    fn attribute(&mut self, values: &[[f32; 3]]) -> usize {
        let accessor = self.accessor(values);
        self.views[accessor]["target"] = ARRAY_BUFFER.into();
        accessor
    }

    fn add_surface(&mut self, name: &str, surface: &Surface) {
        let mut primitive = self.primitive(&surface.corners, self.materials.len());
        if !surface.colours.is_empty() {
            let colours: Vec<_> = surface.colours.iter().flat_map(|colour| [*colour; 3]).collect();
            primitive["attributes"]["COLOR_0"] = self.attribute(&colours).into();
        }
        self.materials.push(material(name, surface.paint));
        self.meshes.push(json!({ "name": name, "primitives": [primitive] }));
    }

    fn add_prop(&mut self, animation: &Animation, prop: &Prop) {
        self.add_node(json!({ "name": prop.name, "mesh": self.meshes.len() }));
        self.add_surface(&prop.name, &prop.surface);
        if !prop.motion.is_empty() {
            let motion =
                prop.motion.iter().map(|(place, turn)| (stood_on_y(*place), turned_on_y(*turn)));
            self.move_node(animation, &motion.collect::<Vec<_>>());
        }
    }

    fn add_camera(&mut self, animation: &Animation, shot: &Shot) {
        let (camera, [near, far], angle) = (self.cameras.len(), shot.range, shot.lenses[0].angle);
        self.add_node(json!({ "name": shot.name, "camera": camera }));
        self.move_node(animation, &shot.motion(true));
        self.cameras.push(json!({
            "name": shot.name,
            "type": "perspective",
            "perspective": { "yfov": angle, "aspectRatio": ASPECT, "znear": near, "zfar": far },
        }));
        let key =
            |(frame, lens): (usize, &Lens)| (animation.frames.time(frame), [lens.angle as f32]);
        let angles: Vec<_> = shot.lenses.iter().enumerate().map(key).collect();
        let pointer = json!({ "pointer": format!("/cameras/{camera}/perspective/yfov") });
        let target = json!({ "path": "pointer", "extensions": { POINTER: pointer } });
        self.add_channel(animation, target, "LINEAR", &angles);
    }

    /// Gives the last node a place and a turn in each frame.
    fn move_node(&mut self, animation: &Animation, motion: &[(Vec3, Quat)]) {
        let timed =
            || (0..).map(|frame| animation.frames.time(frame)).take(motion.len()).zip(motion);
        let places: Vec<_> = timed().map(|(time, (place, _))| (time, place.to_array())).collect();
        self.animate(animation, "translation", "LINEAR", &places);
        self.turn_node(animation, timed().map(|(time, (_, turn))| (time, *turn)));
    }

    /// From each key to the next, it turns the short way.
    fn turn_node(&mut self, animation: &Animation, turns: impl Iterator<Item = (f64, Quat)>) {
        let mut keys = Vec::<(f64, [f32; 4])>::new();
        for (time, turn) in turns {
            let is_long_way =
                keys.last().is_some_and(|last| turn.dot(Quat::from_array(last.1)) < 0.0);
            keys.push((time, if is_long_way { -turn } else { turn }.to_array()));
        }
        self.animate(animation, "rotation", "LINEAR", &keys);
    }

    /// One that moves is a node for each of its shapes.
    fn add_solid(&mut self, animation: &Animation, material: usize) {
        let name = format!("solid_{material}");
        let shapes = &animation.solids[material].shapes;
        self.materials.push(self::material(&name, animation.solids[material].paint));
        for (place, (first, quads)) in shapes.iter().enumerate().filter(|it| !it.1.1.is_empty()) {
            let corners = quads.chunks(4).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|at| quad[at]));
            let primitive = self.primitive(&corners.collect::<Vec<_>>(), material);
            self.add_node(json!({ "name": name, "mesh": self.meshes.len() }));
            self.meshes.push(json!({ "name": name, "primitives": [primitive] }));
            let end = shapes.get(place + 1).map_or(animation.frames.count(), |next| next.0);
            self.show_during(animation, &[(*first, end)], 1.0);
        }
    }

    fn add_actor(&mut self, animation: &Animation, first_figure: usize, life: &[Sighting]) {
        let Pose { id, kind, length, .. } = *life[0].pose;
        let kind = usize::from(kind);
        let name = format!("{} {id}", animation.kinds[kind].name);
        let properties = json!({ "name": name, "mesh": first_figure + kind });
        self.nodes.push(Node { properties, extras: Some(Extras::of(animation, life)) });
        let place = |position: DVec3| stood_on_y(position.as_vec3()).to_array();
        let mut places = Vec::new();
        for &Sighting { frame, pose, .. } in life {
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
        }
        self.animate(animation, "translation", "LINEAR", &places);
        let turn =
            |it: &Sighting| (animation.frames.time(it.frame), turned_on_y(it.pose.rotation()));
        self.turn_node(animation, life.iter().map(turn));
        let stretches = life.chunk_by(|earlier, later| earlier.frame + 1 == later.frame);
        let spans: Vec<_> = stretches.map(|all| (all[0].frame, all[0].frame + all.len())).collect();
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

    /// Gives the last node a property, by the times of frames.
    fn animate<const WIDTH: usize>(
        &mut self,
        animation: &Animation,
        property: &str,
        interpolation: &str,
        keys: &[(f64, [f32; WIDTH])],
    ) {
        let node = self.nodes.len() - 1;
        self.nodes[node].properties[property] = keys[0].1.as_slice().into();
        self.add_channel(animation, json!({ "node": node, "path": property }), interpolation, keys);
    }

    /// What never changes needs none.
    fn add_channel<const WIDTH: usize>(
        &mut self,
        animation: &Animation,
        target: Value,
        interpolation: &str,
        keys: &[(f64, [f32; WIDTH])],
    ) {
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
        self.channels.push(json!({ "sampler": sampler, "target": target }));
    }

    /// The format allows no empty list and no empty chunk.
    fn chunks(self, whole: &Animation) -> Vec<([u8; 4], Vec<u8>)> {
        let mut root = json!({ "asset": { "version": "2.0", "generator": "Sillage" } });
        let only_if = |is_wanted: bool, item: Value| Vec::from_iter(is_wanted.then_some(item));
        let is_animated = !self.channels.is_empty();
        if self.channels.iter().any(|channel| channel["target"]["path"] == "pointer") {
            root["extensionsUsed"] = json!([POINTER]);
        }
        let mut animation = json!({ "name": "run" });
        animation["samplers"] = self.samplers.into();
        animation["channels"] = self.channels.into();
        let scene = json!({ "nodes": (0..self.nodes.len()).collect::<Vec<_>>(), "extras": extras::of_scene(whole) });
        if !self.nodes.is_empty() {
            root["scene"] = 0.into();
        }
        let lists = [
            ("scenes", only_if(!self.nodes.is_empty(), scene)),
            ("cameras", self.cameras),
            ("meshes", self.meshes),
            ("materials", self.materials),
            ("animations", only_if(is_animated, animation)),
            ("accessors", self.accessors),
            ("bufferViews", self.views),
            ("buffers", only_if(!self.bytes.is_empty(), json!({ "byteLength": self.bytes.len() }))),
        ];
        for (name, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
            root[name] = list.into();
        }
        let mut text =
            serde_json::to_vec(&Root { rest: root, nodes: self.nodes }).expect("its keys are text");
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunks = [(*b"JSON", text), (*b"BIN\0", self.bytes)];
        chunks.into_iter().filter(|(_, bytes)| !bytes.is_empty()).collect()
    }
}
