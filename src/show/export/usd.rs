//! Universal Scene Description, as text: the solids as meshes, and the actors as one point instancer.

use super::Written;
use super::animation::{Animation, Paint, Solid, stood_on_y, turned_on_y};
use crate::base::diagnostic::Error;
use crate::record::replace_file;
use crate::show::poses::Pose;
use glam::Vec3;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

pub fn write(animation: &Animation, is_y_up: bool, path: &Path) -> Result<Written, Error> {
    let kinds = &prim_names(animation.kinds.iter().map(|kind| kind.name.as_str()));
    replace_file(path, |out| Layer { out, animation, kinds, is_y_up }.write())
        .map(|()| animation.written())
}

/// Writes one attribute of a mesh, from its corners.
type Spelling<'a> = dyn Fn(&mut dyn Write, &[Vec3]) -> io::Result<()> + 'a;

struct Layer<'a> {
    out: &'a mut dyn Write,
    animation: &'a Animation,
    /// The name of each one's prim.
    kinds: &'a [String],
    is_y_up: bool,
}

struct Names<'a> {
    prim: &'a str,
    shown: &'a str,
    material: &'a str,
}

impl Layer<'_> {
    fn write(mut self) -> io::Result<()> {
        let Animation { frames, fps, .. } = self.animation;
        let end = end_time(self.animation);
        let up = if self.is_y_up { "Y" } else { "Z" };
        let first_tick = frames.first();
        let last_tick = frames.last();
        let every = frames.every;
        writeln!(
            self.out,
            r#"#usda 1.0
(
    customLayerData = {{
        int64 firstTick = {first_tick}
        int64 lastTick = {last_tick}
        int64 ticksPerFrame = {every}
    }}
    defaultPrim = "World"
    metersPerUnit = 1
    upAxis = "{up}"
    startTimeCode = 0
    endTimeCode = {end}
    framesPerSecond = {fps}
    timeCodesPerSecond = {fps}
)

def Xform "World"
{{"#
        )?;
        self.materials()?;
        self.solids()?;
        self.actors()?;
        writeln!(self.out, "}}")
    }

    /// Renderers shade by these, and only previews by a mesh's `displayColor`.
    fn materials(&mut self) -> io::Result<()> {
        let solids = self.animation.solids.iter().enumerate();
        let solids = solids.map(|(material, solid)| (format!("solid_{material}"), solid.paint));
        let kinds = self.kinds.iter().zip(&self.animation.kinds);
        let kinds = kinds.map(|(name, kind)| (format!("kind_{name}"), kind.paint));
        writeln!(self.out, "    def Scope \"Materials\"\n    {{")?;
        for (name, Paint { colour: [red, green, blue], opacity }) in solids.chain(kinds) {
            writeln!(
                self.out,
                r#"        def Material "{name}"
        {{
            token outputs:surface.connect = </World/Materials/{name}/Surface.outputs:surface>
            def Shader "Surface"
            {{
                uniform token info:id = "UsdPreviewSurface"
                color3f inputs:diffuseColor = ({red}, {green}, {blue})
                float inputs:opacity = {opacity}
                float inputs:roughness = 0.7
                token outputs:surface
            }}
        }}"#
            )?;
        }
        writeln!(self.out, "    }}\n")
    }

    fn solids(&mut self) -> io::Result<()> {
        let animation = self.animation;
        writeln!(self.out, "    def Scope \"Solids\"\n    {{")?;
        for (material, Solid { paint, shapes }) in animation.solids.iter().enumerate() {
            if shapes.iter().any(|(_, corners)| !corners.is_empty()) {
                let name = format!("solid_{material}");
                self.mesh(
                    8,
                    &Names { prim: &name, shown: &name, material: &name },
                    *paint,
                    4,
                    shapes,
                )?;
            }
        }
        writeln!(self.out, "    }}")
    }

    fn actors(&mut self) -> io::Result<()> {
        let Self { animation, is_y_up, .. } = *self;
        if animation.kinds.is_empty() {
            return Ok(());
        }
        writeln!(self.out, "\n    def PointInstancer \"Actors\"\n    {{")?;
        write!(self.out, "        rel prototypes = ")?;
        let paths = self.kinds.iter().map(|name| format!("</World/Actors/Kinds/{name}>"));
        list(self.out, paths)?;
        writeln!(self.out)?;
        self.samples("int64[] ids", |_, pose| pose.id)?;
        self.samples("int[] protoIndices", |_, pose| pose.kind)?;
        self.samples("point3f[] positions", |_, pose| triple(pose.position.as_vec3(), is_y_up))?;
        self.samples("vector3f[] velocities", |frame, pose| {
            triple(velocity(animation, frame, pose), is_y_up)
        })?;
        self.samples("vector3f[] angularVelocities", |frame, pose| {
            triple(spin(animation, frame, pose), is_y_up)
        })?;
        self.samples("quath[] orientations", |_, pose| {
            let turn = if is_y_up { turned_on_y(pose.rotation()) } else { pose.rotation() };
            format!("({:.4}, {:.4}, {:.4}, {:.4})", turn.w, turn.x, turn.y, turn.z)
        })?;
        self.samples("float3[] scales", |_, pose| format!("({0}, {0}, {0})", pose.length))?;
        writeln!(self.out, "\n        def Scope \"Kinds\"\n        {{")?;
        for (prim, kind) in self.kinds.iter().zip(&animation.kinds) {
            let names = Names { prim, shown: &kind.name, material: &format!("kind_{prim}") };
            self.mesh(12, &names, kind.paint, 3, &[(0, kind.corners.clone())])?;
        }
        writeln!(self.out, "        }}\n    }}")
    }

    fn samples<T: Display>(
        &mut self,
        attribute: &str,
        value: impl Fn(usize, &Pose) -> T,
    ) -> io::Result<()> {
        writeln!(self.out, "        {attribute}.timeSamples = {{")?;
        for (frame, poses) in self.animation.poses.iter().enumerate() {
            write!(self.out, "            {}: ", self.animation.frames.time(frame))?;
            list(self.out, poses.iter().map(|pose| value(frame, pose)))?;
            writeln!(self.out, ",")?;
        }
        writeln!(self.out, "        }}")
    }

    /// `shapes` holds the corners of its faces, each time with the frame from which they stand.
    fn mesh(
        &mut self,
        indent: usize,
        names: &Names<'_>,
        paint: Paint,
        sides: usize,
        shapes: &[(usize, Vec<Vec3>)],
    ) -> io::Result<()> {
        let Names { prim, shown, material } = names;
        let Self { animation, is_y_up, .. } = *self;
        let Paint { colour: [red, green, blue], opacity } = paint;
        let outer = " ".repeat(indent);
        let inner = " ".repeat(indent + 4);
        // A name has no quote or backslash.
        let about =
            format!(r#"(prepend apiSchemas = ["MaterialBindingAPI"]; displayName = "{shown}")"#);
        writeln!(self.out, "{outer}def Mesh \"{prim}\" {about}\n{outer}{{")?;
        writeln!(self.out, "{inner}rel material:binding = </World/Materials/{material}>")?;
        writeln!(self.out, "{inner}uniform token subdivisionScheme = \"none\"")?;
        writeln!(self.out, "{inner}uniform bool doubleSided = true")?;
        writeln!(self.out, "{inner}color3f[] primvars:displayColor = [({red}, {green}, {blue})]")?;
        writeln!(self.out, "{inner}float[] primvars:displayOpacity = [{opacity}]")?;
        let mut attribute = |name: &str, value: &Spelling<'_>| {
            if let [(_, corners)] = shapes {
                write!(self.out, "{inner}{name} = ")?;
                return value(self.out, corners).and_then(|()| writeln!(self.out));
            }
            writeln!(self.out, "{inner}{name}.timeSamples = {{")?;
            for (place, (frame, corners)) in shapes.iter().enumerate() {
                // Held until just before the next, since the corners of two shapes do not correspond.
                let since = animation.frames.time(*frame);
                let next = shapes.get(place + 1).map(|next| animation.frames.time(next.0));
                let until = next.map(|next| next - 0.001 * (next - since).min(1.0));
                for time in [since].into_iter().chain(until) {
                    write!(self.out, "{inner}    {time}: ")?;
                    value(self.out, corners).and_then(|()| writeln!(self.out, ","))?;
                }
            }
            writeln!(self.out, "{inner}}}")
        };
        attribute("int[] faceVertexCounts", &|out, all| {
            list(out, all.chunks(sides).map(<[_]>::len))
        })?;
        attribute("int[] faceVertexIndices", &|out, all| list(out, 0..all.len()))?;
        attribute("point3f[] points", &|out, all| {
            list(out, all.iter().map(|it| triple(*it, is_y_up)))
        })?;
        writeln!(self.out, "{outer}}}")
    }
}

/// Every version of USD takes ASCII letters, digits and `_`. A name of only those is kept.
fn prim_names<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let mut taken: BTreeSet<_> = names.clone().map(String::from).collect();
    let prim_name = |name: &str| {
        let mut plain = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        while plain != name && !taken.insert(plain.clone()) {
            plain.push('_');
        }
        plain
    };
    names.map(prim_name).collect()
}

/// Programs play whole frames, so a last tick that falls between two is held until the second.
fn end_time(animation: &Animation) -> f64 {
    animation.frames.time(animation.frames.count() - 1).ceil()
}

/// Of the animation, from a frame to the next.
fn seconds_after(animation: &Animation, frame: usize) -> f64 {
    (animation.frames.time(frame + 1) - animation.frames.time(frame)) / animation.fps
}

/// USD goes on from a frame at this velocity, so it is the one that leads to the next frame.
fn velocity(animation: &Animation, frame: usize, pose: &Pose) -> Vec3 {
    match animation.next_pose(frame, pose) {
        Some(next) => (animation.world.offset(pose.position, next.position)
            / seconds_after(animation, frame))
        .as_vec3(),
        None if animation.frames.time(frame) == end_time(animation) => {
            pose.velocity * animation.pace as f32
        }
        None => Vec3::ZERO,
    }
}

/// The same for its turn, in degrees a second.
fn spin(animation: &Animation, frame: usize, pose: &Pose) -> Vec3 {
    let turned = animation.next_pose(frame, pose).filter(|next| next.rotation() != pose.rotation());
    let Some(next) = turned else { return Vec3::ZERO };
    let turn = next.rotation() * pose.rotation().inverse();
    let short_way = if turn.w < 0.0 { -turn } else { turn };
    short_way.to_scaled_axis() * (1f64.to_degrees() / seconds_after(animation, frame)) as f32
}

fn triple(vector: Vec3, is_y_up: bool) -> String {
    let Vec3 { x, y, z } = if is_y_up { stood_on_y(vector) } else { vector };
    format!("({x}, {y}, {z})")
}

fn list(out: &mut dyn Write, items: impl Iterator<Item = impl Display>) -> io::Result<()> {
    write!(out, "[")?;
    for (place, item) in items.enumerate() {
        write!(out, "{}{item}", if place == 0 { "" } else { ", " })?;
    }
    write!(out, "]")
}
