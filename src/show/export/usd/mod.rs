//! Universal Scene Description, as text: the solids as meshes, the cameras, and the actors as one
//! point instancer.

mod actors;
mod text;

use super::Written;
use super::animation::{ASPECT, Animation, Prop, Solid, stood_on_y};
use super::surface::{Paint, Surface};
use crate::base::diagnostic::Error;
use crate::record::replace_file;
use glam::{Quat, Vec3};
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use text::{list, prim_names, quoted, triple, upright};

/// The width of a camera's film: 36 mm, in the tenths of a unit that USD measures it in.
const APERTURE: f64 = 0.36;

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

impl<'a> Names<'a> {
    fn all(name: &'a str) -> Self {
        Self { prim: name, shown: name, material: name }
    }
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
        self.cameras()?;
        self.actors()?;
        writeln!(self.out, "}}")
    }

    /// Renderers shade by these, and only previews by a mesh's `displayColor`.
    fn materials(&mut self) -> io::Result<()> {
        let Animation { solids, props, kinds, .. } = self.animation;
        writeln!(self.out, "    def Scope \"Materials\"\n    {{")?;
        for (material, solid) in solids.iter().enumerate() {
            self.material(&format!("solid_{material}"), solid.paint, false)?;
        }
        let kinds =
            self.kinds.iter().zip(kinds).map(|(name, it)| (format!("kind_{name}"), &it.surface));
        for (name, surface) in props.iter().map(|it| (it.name.clone(), &it.surface)).chain(kinds) {
            self.material(&name, surface.paint, !surface.colours.is_empty())?;
        }
        writeln!(self.out, "    }}\n")
    }

    fn material(&mut self, name: &str, paint: Paint, takes_the_faces: bool) -> io::Result<()> {
        let path = format!("/World/Materials/{name}");
        let colour = match takes_the_faces {
            true => format!(".connect = <{path}/Faces.outputs:result>"),
            false => format!(" = {}", triple(paint.colour.into(), false)),
        };
        let opacity = paint.opacity;
        writeln!(
            self.out,
            r#"        def Material "{name}"
        {{
            token outputs:surface.connect = <{path}/Surface.outputs:surface>
            def Shader "Surface"
            {{
                uniform token info:id = "UsdPreviewSurface"
                color3f inputs:diffuseColor{colour}
                float inputs:opacity = {opacity}
                float inputs:roughness = 0.7
                token outputs:surface
            }}"#
        )?;
        if takes_the_faces {
            writeln!(
                self.out,
                r#"            def Shader "Faces"
            {{
                uniform token info:id = "UsdPrimvarReader_float3"
                string inputs:varname = "displayColor"
                float3 outputs:result
            }}"#
            )?;
        }
        writeln!(self.out, "        }}")
    }

    fn solids(&mut self) -> io::Result<()> {
        let animation = self.animation;
        writeln!(self.out, "    def Scope \"Solids\"\n    {{")?;
        for (material, Solid { paint, shapes }) in animation.solids.iter().enumerate() {
            if shapes.iter().any(|(_, corners)| !corners.is_empty()) {
                let name = format!("solid_{material}");
                let shapes: Vec<_> = shapes.iter().map(|(frame, it)| (*frame, &it[..])).collect();
                self.open_mesh(8, &Names::all(&name), *paint, &[])?;
                self.faces(8, 4, &shapes)?;
                writeln!(self.out, "        }}")?;
            }
        }
        for Prop { name, surface, motion } in &animation.props {
            self.surface(8, &Names::all(name), surface, motion)?;
        }
        writeln!(self.out, "    }}")
    }

    fn cameras(&mut self) -> io::Result<()> {
        let Self { animation, is_y_up, .. } = *self;
        let names = prim_names(animation.cameras.iter().map(|shot| shot.name.as_str()));
        writeln!(self.out, "\n    def Scope \"Cameras\"\n    {{")?;
        for (name, shot) in names.iter().zip(&animation.cameras) {
            let (shown, [near, far]) = (quoted(&shot.name), shot.range);
            let height = APERTURE / ASPECT;
            writeln!(
                self.out,
                r#"        def Camera "{name}" (displayName = {shown})
        {{
            float horizontalAperture = {APERTURE}
            float verticalAperture = {height}
            float2 clippingRange = ({near}, {far})"#
            )?;
            let lengths =
                shot.lenses.iter().map(|it| (0.5 * height / libm::tan(0.5 * it.angle)) as f32);
            self.by_frame("float focalLength", lengths)?;
            self.motion(&shot.motion(is_y_up))?;
            writeln!(self.out, "        }}")?;
        }
        writeln!(self.out, "    }}")
    }

    /// It is in the layer's own axes.
    fn motion(&mut self, motion: &[(Vec3, Quat)]) -> io::Result<()> {
        self.by_frame("float3 xformOp:translate", motion.iter().map(|it| triple(it.0, false)))?;
        let turns =
            motion.iter().map(|(_, it)| format!("({}, {}, {}, {})", it.w, it.x, it.y, it.z));
        self.by_frame("quatf xformOp:orient", turns)?;
        writeln!(
            self.out,
            r#"            uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:orient"]"#
        )
    }

    fn by_frame(
        &mut self,
        attribute: &str,
        values: impl Iterator<Item = impl Display>,
    ) -> io::Result<()> {
        writeln!(self.out, "            {attribute}.timeSamples = {{")?;
        for (frame, value) in values.enumerate() {
            writeln!(self.out, "                {}: {value},", self.animation.frames.time(frame))?;
        }
        writeln!(self.out, "            }}")
    }

    fn surface(
        &mut self,
        indent: usize,
        names: &Names<'_>,
        surface: &Surface,
        motion: &[(Vec3, Quat)],
    ) -> io::Result<()> {
        self.open_mesh(indent, names, surface.paint, &surface.colours)?;
        self.faces(indent, 3, &[(0, &surface.corners)])?;
        if !motion.is_empty() {
            let stood = |place| if self.is_y_up { stood_on_y(place) } else { place };
            let motion: Vec<_> = motion
                .iter()
                .map(|(place, turn)| (stood(*place), upright(*turn, self.is_y_up)))
                .collect();
            self.motion(&motion)?;
        }
        writeln!(self.out, "{:indent$}}}", "")
    }

    /// `colours` are by face, if the faces differ.
    fn open_mesh(
        &mut self,
        indent: usize,
        names: &Names<'_>,
        paint: Paint,
        colours: &[[f32; 3]],
    ) -> io::Result<()> {
        let Names { prim, shown, material } = names;
        let outer = " ".repeat(indent);
        let inner = " ".repeat(indent + 4);
        let about = format!(
            r#"(prepend apiSchemas = ["MaterialBindingAPI"]; displayName = {})"#,
            quoted(shown)
        );
        writeln!(self.out, "{outer}def Mesh \"{prim}\" {about}\n{outer}{{")?;
        writeln!(self.out, "{inner}rel material:binding = </World/Materials/{material}>")?;
        writeln!(self.out, "{inner}uniform token subdivisionScheme = \"none\"")?;
        writeln!(self.out, "{inner}uniform bool doubleSided = true")?;
        write!(self.out, "{inner}color3f[] primvars:displayColor = ")?;
        let shown = colours.iter().chain(colours.is_empty().then_some(&paint.colour));
        list(self.out, shown.map(|colour| triple(Vec3::from(*colour), false)))?;
        writeln!(
            self.out,
            "{}",
            if colours.is_empty() { "" } else { " (interpolation = \"uniform\")" }
        )?;
        writeln!(self.out, "{inner}float[] primvars:displayOpacity = [{}]", paint.opacity)
    }

    /// `shapes` holds the corners of its faces, each time with the frame from which they stand.
    fn faces(
        &mut self,
        indent: usize,
        sides: usize,
        shapes: &[(usize, &[Vec3])],
    ) -> io::Result<()> {
        let Self { animation, is_y_up, .. } = *self;
        let inner = " ".repeat(indent + 4);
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
        })
    }
}

/// Programs play whole frames, so a last tick that falls between two is held until the second.
fn end_time(animation: &Animation) -> f64 {
    animation.frames.time(animation.frames.count() - 1).ceil()
}
