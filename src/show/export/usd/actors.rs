//! The actors, as one point instancer with a primvar for each thing that drives them.

use super::text::{list, prim_names, quoted, triple, upright};
use super::{Layer, Names, end_time};
use crate::show::export::animation::Animation;
use crate::show::export::drivers::{Channel, Drivers, Sort};
use crate::show::poses::Pose;
use glam::{DVec3, Vec3};
use std::fmt::Display;
use std::io;

const INHERITS: &str = "(prepend inherits = </World/Shared>)";
/// USD or Blender gives each of these a meaning of its own, so a var of that name gets a `_` after it.
const RESERVED: [&str; 16] = [
    "displayColor",
    "displayOpacity",
    "id",
    "indices",
    "mask",
    "normals",
    "orientation",
    "points",
    "position",
    "proto_index",
    "radius",
    "scale",
    "st",
    "velocities",
    "velocity",
    "widths",
];

/// The vars of one name and one sort.
struct Primvar<'a> {
    name: String,
    first: &'a Channel,
    /// By kind.
    channels: Vec<Option<&'a Channel>>,
}

impl Layer<'_> {
    pub(super) fn actors(&mut self) -> io::Result<()> {
        let Self { animation, is_y_up, .. } = *self;
        if animation.kinds.is_empty() {
            return Ok(());
        }
        self.shared()?;
        self.points()?;
        writeln!(self.out, "\n    def PointInstancer \"Actors\" {INHERITS}\n    {{")?;
        write!(self.out, "        rel prototypes = ")?;
        let paths = self.kinds.iter().map(|name| format!("</World/Actors/Kinds/{name}>"));
        list(self.out, paths)?;
        writeln!(self.out)?;
        self.samples("int[] protoIndices", |_, pose, _| pose.kind)?;
        self.positions("positions")?;
        self.samples("vector3f[] angularVelocities", |frame, pose, _| {
            triple(spin(animation, frame, pose), is_y_up)
        })?;
        self.samples("quath[] orientations", |_, pose, _| {
            let turn = upright(pose.rotation(), is_y_up);
            format!("({:.4}, {:.4}, {:.4}, {:.4})", turn.w, turn.x, turn.y, turn.z)
        })?;
        self.samples("float3[] scales", |_, pose, _| format!("({0}, {0}, {0})", pose.length))?;
        writeln!(self.out, "\n        def Scope \"Kinds\"\n        {{")?;
        for (prim, kind) in self.kinds.iter().zip(&animation.kinds) {
            let names = Names { prim, shown: &kind.name, material: &format!("kind_{prim}") };
            self.surface(12, &names, &kind.surface, &[])?;
        }
        writeln!(self.out, "        }}\n    }}")
    }

    /// What the instancer and the points both have.
    fn shared(&mut self) -> io::Result<()> {
        let Self { animation, is_y_up, .. } = *self;
        writeln!(self.out, "\n    class \"Shared\"\n    {{")?;
        self.samples("int64[] ids", |_, pose, _| pose.id)?;
        self.samples("vector3f[] velocities", |frame, pose, _| {
            triple(velocity(animation, frame, pose), is_y_up)
        })?;
        self.drivers()?;
        writeln!(self.out, "    }}")
    }

    /// Blender drops an instancer's primvars, and keeps those of points. These have no size.
    fn points(&mut self) -> io::Result<()> {
        writeln!(self.out, "\n    def Points \"Vars\" {INHERITS}\n    {{")?;
        writeln!(self.out, "        float[] widths = [0] (interpolation = \"constant\")")?;
        self.positions("points")?;
        writeln!(self.out, "    }}")
    }

    fn positions(&mut self, name: &str) -> io::Result<()> {
        let is_y_up = self.is_y_up;
        self.samples(&format!("point3f[] {name}"), |_, pose, _| {
            triple(pose.position.as_vec3(), is_y_up)
        })
    }

    fn drivers(&mut self) -> io::Result<()> {
        let Self { animation, is_y_up, .. } = *self;
        let states = &animation.channels.states;
        self.primvar("int[] primvars:sillage:state", states, |_, drivers| drivers.state)?;
        self.primvar("float[] primvars:sillage:phase", &[], |_, drivers| drivers.phase as f32)?;
        let primvars = primvars(animation);
        let names = prim_names(primvars.iter().map(|it| it.name.as_str()));
        for (Primvar { first, channels, .. }, name) in primvars.iter().zip(names) {
            let values = |pose: &Pose, drivers: &Drivers| {
                let mut values = [if first.sort == Sort::Actor { -1.0 } else { 0.0 }; 3];
                let own = channels[usize::from(pose.kind)].map_or(&[][..], |it| it.of(drivers));
                values[..own.len()].copy_from_slice(own);
                DVec3::from(values)
            };
            let declared = |ty: &str| format!("{ty}[] primvars:{name}");
            let whole = |pose: &Pose, drivers: &Drivers| values(pose, drivers).x as i32;
            match &first.sort {
                Sort::Number => {
                    self.primvar(&declared("float"), &[], |pose, it| values(pose, it).x as f32)
                }
                Sort::Vector => self.primvar(&declared("float3"), &[], |pose, it| {
                    triple(values(pose, it).as_vec3(), is_y_up)
                }),
                Sort::Integer | Sort::Actor => self.primvar(&declared("int"), &[], whole),
                Sort::Named(names) => self.primvar(&declared("int"), names, whole),
            }?;
        }
        Ok(())
    }

    /// `names` are those that its numbers stand for.
    fn primvar<T: Display>(
        &mut self,
        attribute: &str,
        names: &[String],
        value: impl Fn(&Pose, &Drivers) -> T,
    ) -> io::Result<()> {
        write!(self.out, "        {attribute} (interpolation = \"vertex\"")?;
        if !names.is_empty() {
            write!(self.out, "; customData = {{ string[] names = ")?;
            list(self.out, names.iter().map(|name| quoted(name)))?;
            write!(self.out, " }}")?;
        }
        writeln!(self.out, ")")?;
        self.samples(attribute, |_, pose, drivers| value(pose, drivers))
    }

    fn samples<T: Display>(
        &mut self,
        attribute: &str,
        value: impl Fn(usize, &Pose, &Drivers) -> T,
    ) -> io::Result<()> {
        writeln!(self.out, "        {attribute}.timeSamples = {{")?;
        for (frame, poses) in self.animation.poses.iter().enumerate() {
            write!(self.out, "            {}: ", self.animation.frames.time(frame))?;
            let actors = poses.iter().zip(&self.animation.drivers[frame]);
            list(self.out, actors.map(|(pose, drivers)| value(frame, pose, drivers)))?;
            writeln!(self.out, ",")?;
        }
        writeln!(self.out, "        }}")
    }
}

/// Kinds share a primvar where their vars agree. One that does not agree is named with its kind too.
fn primvars(animation: &Animation) -> Vec<Primvar<'_>> {
    let kinds = 0..animation.kinds.len();
    let all = || {
        kinds.clone().flat_map(|kind| animation.channels.of_kind(kind).map(move |it| (kind, it)))
    };
    let mut primvars = Vec::<Primvar>::new();
    for (kind, channel) in all() {
        let is_namesake = |it: &Primvar| it.first.name == channel.name;
        if let Some(shared) =
            primvars.iter_mut().find(|it| is_namesake(it) && it.first.sort == channel.sort)
        {
            shared.channels[kind] = Some(channel);
            continue;
        }
        let mut name = channel.name.clone();
        if primvars.iter().any(is_namesake) {
            name += &format!("_{}", animation.kinds[kind].name);
        }
        while RESERVED.contains(&name.as_str())
            || primvars.iter().any(|it| it.name == name)
            || name != channel.name && all().any(|(_, other)| other.name == name)
        {
            name.push('_');
        }
        let channels = kinds.clone().map(|other| (other == kind).then_some(channel)).collect();
        primvars.push(Primvar { name, first: channel, channels });
    }
    primvars
}

/// USD goes on from a frame at this velocity, so it is the one that leads to the next frame.
fn velocity(animation: &Animation, frame: usize, pose: &Pose) -> Vec3 {
    match animation.next_pose(frame, pose) {
        Some(next) => (animation.world.offset(pose.position, next.position)
            / animation.seconds_after(frame))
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
    short_way.to_scaled_axis() * (1f64.to_degrees() / animation.seconds_after(frame)) as f32
}
