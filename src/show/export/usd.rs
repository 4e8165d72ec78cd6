//! Universal Scene Description, as text: the solids as meshes, and the actors as one point instancer.

use super::Written;
use super::take::{Paint, Solid, Take, stood_on_y, turned_on_y};
use crate::diagnostic::Error;
use crate::record::replace_file;
use crate::show::cast::Pose;
use glam::Vec3;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

pub fn write(take: &Take, is_y_up: bool, path: &Path) -> Result<Written, Error> {
    replace_file(path, |out| Layer { out, take, is_y_up }.write()).map(|()| take.written())
}

/// Writes one attribute of a mesh, from its corners.
type Spelling<'a> = dyn Fn(&mut dyn Write, &[Vec3]) -> io::Result<()> + 'a;

struct Layer<'a> {
    out: &'a mut dyn Write,
    take: &'a Take,
    is_y_up: bool,
}

impl Layer<'_> {
    fn write(mut self) -> io::Result<()> {
        let Take { frames, fps, .. } = self.take;
        let (last, up) = (frames.count - 1, if self.is_y_up { "Y" } else { "Z" });
        let (first_tick, every) = (frames.first, frames.every);
        writeln!(
            self.out,
            r#"#usda 1.0
(
    customLayerData = {{
        int64 firstTick = {first_tick}
        int64 ticksPerFrame = {every}
    }}
    defaultPrim = "World"
    metersPerUnit = 1
    upAxis = "{up}"
    startTimeCode = 0
    endTimeCode = {last}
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
        let solids = self.take.solids.iter().enumerate();
        let solids = solids.map(|(material, solid)| (format!("solid_{material}"), solid.paint));
        let kinds = self.take.kinds.iter().map(|kind| (format!("kind_{}", kind.name), kind.paint));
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
        let take = self.take;
        writeln!(self.out, "    def Scope \"Solids\"\n    {{")?;
        for (material, Solid { paint, shapes }) in take.solids.iter().enumerate() {
            if shapes.iter().any(|(_, corners)| !corners.is_empty()) {
                let name = format!("solid_{material}");
                self.mesh(8, [&name, &name], *paint, 4, shapes)?;
            }
        }
        writeln!(self.out, "    }}")
    }

    fn actors(&mut self) -> io::Result<()> {
        let (take, is_y_up) = (self.take, self.is_y_up);
        if take.kinds.is_empty() {
            return Ok(());
        }
        writeln!(self.out, "\n    def PointInstancer \"Actors\"\n    {{")?;
        write!(self.out, "        rel prototypes = ")?;
        let paths = take.kinds.iter().map(|kind| format!("</World/Actors/Kinds/{}>", kind.name));
        list(self.out, paths)?;
        writeln!(self.out)?;
        self.samples("int64[] ids", |pose| pose.id)?;
        self.samples("int[] protoIndices", |pose| pose.kind)?;
        self.samples("point3f[] positions", |pose| triple(pose.position.as_vec3(), is_y_up))?;
        // USD takes a velocity to be in units for each second of the animation.
        self.samples("vector3f[] velocities", |pose| {
            triple(pose.velocity * take.pace as f32, is_y_up)
        })?;
        self.samples("quath[] orientations", |pose| {
            let turn = if is_y_up { turned_on_y(pose.rotation()) } else { pose.rotation() };
            format!("({:.4}, {:.4}, {:.4}, {:.4})", turn.w, turn.x, turn.y, turn.z)
        })?;
        self.samples("float3[] scales", |pose| format!("({0}, {0}, {0})", pose.length))?;
        writeln!(self.out, "\n        def Scope \"Kinds\"\n        {{")?;
        for kind in &take.kinds {
            let material = format!("kind_{}", kind.name);
            self.mesh(12, [&kind.name, &material], kind.paint, 3, &[(0, kind.corners.clone())])?;
        }
        writeln!(self.out, "        }}\n    }}")
    }

    fn samples<T: Display>(
        &mut self,
        attribute: &str,
        value: impl Fn(&Pose) -> T,
    ) -> io::Result<()> {
        writeln!(self.out, "        {attribute}.timeSamples = {{")?;
        for (frame, poses) in self.take.poses.iter().enumerate() {
            write!(self.out, "            {frame}: ")?;
            list(self.out, poses.iter().map(&value))?;
            writeln!(self.out, ",")?;
        }
        writeln!(self.out, "        }}")
    }

    /// `shapes` holds the corners of its faces, each time with the frame from which they stand.
    fn mesh(
        &mut self,
        indent: usize,
        [name, material]: [&str; 2],
        paint: Paint,
        sides: usize,
        shapes: &[(u64, Vec<Vec3>)],
    ) -> io::Result<()> {
        let (outer, inner, is_y_up) = (" ".repeat(indent), " ".repeat(indent + 4), self.is_y_up);
        let ([red, green, blue], opacity) = (paint.colour, paint.opacity);
        let schemas = r#"(prepend apiSchemas = ["MaterialBindingAPI"])"#;
        writeln!(self.out, "{outer}def Mesh \"{name}\" {schemas}\n{outer}{{")?;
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
                let until = shapes.get(place + 1).map(|next| next.0 as f64 - 0.001);
                for time in [*frame as f64].into_iter().chain(until) {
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
