//! What is read from an eye: `see`, `look` and `blocked`.

use super::occluders::Occluders;
use super::{Gaze, Vision};
use crate::environment::{Handle, meeting};
use crate::lang::{Member, NOBODY, Record, RecordType, Type, Value};
use crate::ports::arguments::{Kinds, Positive, Target, arguments};
use crate::ports::device::Declared;
use crate::ports::near::{Closest, report_closest, search};
use crate::ports::port::{NeighbourSearch, Report, Sense};
use crate::ports::reports::{place_lanes, vector_lanes};
use crate::ports::{Call, Reports};
use crate::space::Bounds;
use glam::{DVec3, Vec3};
use std::f64::consts::{PI, TAU};

/// How many ticks ahead `blocked` looks, unless it is told a distance.
const TICKS_AHEAD: f64 = 4.0;
/// How far out a target's outer sample points are, in radii. They stay clear of what it rests on.
const RIM: f64 = 0.99;
/// The rays from which it pays to list what may hide their ends.
const WORTH_LISTING: usize = 4;
/// Listing a chunk or a voxel costs about this many times less than casting a ray.
const VOXELS_FOR_A_RAY: usize = 16;

static PIXEL: RecordType = RecordType {
    name: "cell of an image",
    fields: &[("offset", Type::Vector), ("distance", Type::Number), ("actor", Type::Actor)],
};

arguments! {
    pub struct See {
        eye: Declared<Vision>,
        kind: Kinds,
        closest: Closest = 0,
    }
}

impl Sense for See {
    const NAME: &str = "see";
    const GROWS_WITH_RANGE: bool = true;
    const REPORTS: Type = Type::Group(Member::Actor);
    const CASTS_RAYS: bool = true;
    const SEARCH: Option<NeighbourSearch> = Some(NeighbourSearch { kind: "kind", reach: "range" });

    /// The test is a cone about the heading and a ray to each sample point, so no way up is special.
    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        let Call { view, me, .. } = call;
        let eye = self.eye.settings;
        let mut gaze = if eye.occluded {
            Gaze::new(view, me, eye)?
        } else {
            Gaze::without_rays(view, me, eye)
        };
        let start = reports.mark();
        search(call, self.kind, eye.range, reports);
        let mut actors = reports.nearby.found.split_off(start);
        if eye.min_speed > 0.0 {
            // A velocity is rounded part by part, so a body at just this speed may be a hair short of it.
            let speed = |other: Handle| view.population(other).velocity(other.row()).length();
            actors.retain(|(name, _)| speed(Handle(*name)) >= eye.min_speed * (1.0 - 1e-6));
        }
        let half_angle = gaze.half_angle;
        let ahead = gaze.frame.x_axis;
        let edge = libm::cos(half_angle);
        let is_in_field = |way: &DVec3| half_angle >= PI || way.dot(ahead) >= edge * way.length();
        actors.retain(|&(name, offset)| {
            is_in_field(&offset.as_dvec3())
                || eye.samples > 1
                    && sample_points(&gaze, Handle(name), offset.as_dvec3())
                        .any(|way| is_in_field(&way))
        });
        if eye.occluded && !actors.is_empty() {
            gaze.notice_bodies(gaze.range, &[], reports);
            let rays = actors.len() * eye.samples as usize;
            let listed = (reports.may_hurry && rays >= WORTH_LISTING)
                .then(|| Listed::new(&gaze, &actors, reports));
            actors.retain(|&(name, offset)| {
                let target = Handle(name);
                let is_seen = |way: DVec3| match &listed {
                    Some(listed) => listed.is_in_sight(&gaze, target, way),
                    None => is_in_sight(&gaze, target, way),
                };
                match eye.samples {
                    1 => is_seen(offset.as_dvec3()),
                    _ => sample_points(&gaze, target, offset.as_dvec3())
                        .filter(is_in_field)
                        .any(is_seen),
                }
            });
        }
        Ok(report_closest(call, actors, self.closest as usize, reports))
    }
}

/// The offsets of a target's centre, then of points round its outline, or in a plane across it.
fn sample_points(gaze: &Gaze<'_>, target: Handle, centre: DVec3) -> impl Iterator<Item = DVec3> {
    let outer = Some(gaze.eye.samples - 1).filter(|_| gaze.view.radius(target) > 0.0).unwrap_or(0);
    let point = move |index: u32| {
        let toward = centre.normalize_or(gaze.frame.x_axis);
        let radius = RIM * gaze.view.radius(target);
        if gaze.view.world().planar {
            let pairs = outer.div_ceil(2);
            let side = if index.is_multiple_of(2) { 1.0 } else { -1.0 };
            let out = radius * f64::from(pairs - index / 2) / f64::from(pairs);
            return centre + DVec3::Z.cross(toward) * side * out;
        }
        let across = toward.cross(gaze.frame.x_axis);
        let across = if across.length() > 1e-6 { across.normalize() } else { gaze.frame.y_axis };
        let (sin, cos) = libm::sincos(TAU * f64::from(index) / f64::from(outer));
        centre + (across.cross(toward) * cos + across * sin) * radius
    };
    [centre].into_iter().chain((0..outer).map(point))
}

/// Whether no solid and no other body lies on the way to a point of the target.
fn is_in_sight(gaze: &Gaze<'_>, target: Handle, way: DVec3) -> bool {
    !gaze.bodies.iter().any(|body| hides(body, target, way))
        && !is_behind_a_solid(gaze, target, way)
}

#[inline]
fn hides(&(body, offset, radius): &(Handle, DVec3, f64), target: Handle, way: DVec3) -> bool {
    let holds_an_end = || offset.length().min(offset.distance(way)) < radius;
    body != target && meeting(offset, way, radius).is_some() && !holds_an_end()
}

fn is_behind_a_solid(gaze: &Gaze<'_>, target: Handle, way: DVec3) -> bool {
    let distance = way.length();
    let direction = way / distance;
    let length = distance * (1.0 - 1e-6);
    // A walker may stand within the voxels of the ground, and still be in plain sight.
    let walks = |actor| gaze.view.population(actor).info.gait.step_height.is_some();
    let is_over_the_ground =
        || (walks(gaze.me) || walks(target)) && gaze.viewpoint().cast(direction, length).is_none();
    distance > 0.0 && gaze.first_voxel(direction, length).is_some() && !is_over_the_ground()
}

/// The fast twin of [`is_in_sight`]. The occluders are the gaze's bodies, and then any voxels.
struct Listed<'a> {
    occluders: &'a Occluders,
    /// Whether they have every solid voxel that a ray may meet. Otherwise each ray is cast.
    has_voxels: bool,
}

impl<'a> Listed<'a> {
    fn new(gaze: &Gaze<'_>, targets: &[(u32, Vec3)], reports: &'a mut Reports) -> Self {
        let Reports { occluders, voxels, .. } = reports;
        let world = gaze.view.world();
        let mut around = span(targets);
        if gaze.eye.samples > 1 {
            let radii = targets.iter().map(|(name, _)| gaze.view.radius(Handle(*name)));
            let margin = DVec3::splat(radii.fold(0.0, f64::max));
            around = around.grown(if world.planar { margin.with_z(0.0) } else { margin });
        }
        let most = VOXELS_FOR_A_RAY * targets.len() * gaze.eye.samples as usize;
        let voxels = voxels.of(gaze.view.solids(), gaze.position, around, most);
        let has_voxels = voxels.is_some();
        let radius = (0.5 * world.voxel * (world.axes() as f64).sqrt()) as f32;
        let voxels = voxels.into_iter().flatten().map(|centre| (centre, radius));
        let bodies =
            gaze.bodies.iter().map(|(_, offset, radius)| (offset.as_vec3(), *radius as f32));
        occluders.list(gaze.view.level(), bodies.chain(voxels));
        Self { occluders, has_voxels }
    }

    #[inline]
    fn is_in_sight(&self, gaze: &Gaze<'_>, target: Handle, way: DVec3) -> bool {
        let mut is_near_a_solid = !self.has_voxels || !gaze.view.world().holds(gaze.position + way);
        let is_hidden = self.occluders.any_on(gaze.view.level(), way.as_vec3(), |number| {
            is_near_a_solid |= number >= gaze.bodies.len();
            gaze.bodies.get(number).is_some_and(|body| hides(body, target, way))
        });
        !(is_hidden || is_near_a_solid && is_behind_a_solid(gaze, target, way))
    }
}

/// The box that holds the eye and the centres of its targets, measured from the eye.
fn span(targets: &[(u32, Vec3)]) -> Bounds {
    let ends = |(low, high): (Vec3, Vec3), (_, offset): &(u32, Vec3)| {
        (low.min(*offset), high.max(*offset))
    };
    let (low, high) = targets.iter().fold((Vec3::ZERO, Vec3::ZERO), ends);
    Bounds { low: low.as_dvec3(), high: high.as_dvec3() }
}

arguments! {
    pub struct Look {
        eye: Declared<Vision>,
    }
}

impl Sense for Look {
    const NAME: &str = "look";
    const REPORTS: Type = Type::Group(Member::Record(Record::Report(&PIXEL)));
    const CASTS_RAYS: bool = true;

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        let mut gaze = Gaze::new(call.view, call.me, self.eye.settings)?;
        gaze.notice_bodies(gaze.range, &[], reports);
        let viewpoint = gaze.viewpoint();
        let hit = |direction: &DVec3| {
            let direction = gaze.frame * *direction;
            let solid = viewpoint.cast(direction, gaze.range).map(|seen| seen.distance);
            let (distance, actor) = gaze
                .first_body(direction, solid.unwrap_or(gaze.range), 0.0)
                .or(solid.map(|distance| (distance, Handle::NOBODY)))?;
            Some(((direction * distance).as_vec3(), actor))
        };
        let hits: Vec<_> = reports.retina.directions(&gaze).iter().filter_map(hit).collect();
        let start = reports.mark();
        hits.into_iter()
            .for_each(|(offset, actor)| reports.add_member(place_lanes(offset).chain([actor.0])));
        Ok(reports.group_since(start))
    }
}

arguments! {
    pub struct Blocked {
        eye: Declared<Vision>,
        except: Target = Value::Index(NOBODY),
        ahead: Positive = 0.0,
    }
}

impl Sense for Blocked {
    const NAME: &str = "blocked";
    const REPORTS: Type = Type::Vector;
    const CASTS_RAYS: bool = true;

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        let view = call.view;
        let except = self.except;
        let radius = call.view.radius(call.me);
        let mut gaze = Gaze::new(view, call.me, self.eye.settings)?;
        gaze.position = view.position_on_voxels(call.me);
        gaze.see_through = view.vocabulary().materials_of(except);
        let usual = (TICKS_AHEAD
            * f64::from(view.population(call.me).pace(call.me.row()))
            * view.vocabulary().dt)
            .max(view.world().voxel);
        let ahead = Some(view.walkable(self.ahead)?)
            .filter(|given| *given > 0.0)
            .unwrap_or(usual)
            .min(gaze.range);
        // A point passes through bodies, so they do not block it.
        let mut notice_bodies = |gaze: &mut Gaze<'_>, length: f64| {
            if radius > 0.0 {
                gaze.notice_bodies(length + radius, view.vocabulary().kinds_of(except), reports);
            }
        };
        notice_bodies(&mut gaze, ahead);
        if gaze.clearance(gaze.frame.x_axis, ahead, radius) >= ahead {
            return Ok(None);
        }
        let range = gaze.range;
        notice_bodies(&mut gaze, range);
        let mut deepest = -1.0;
        let mut way = gaze.frame.x_axis;
        for direction in
            reports.retina.directions(&gaze).iter().map(|direction| gaze.frame * *direction)
        {
            // The body gets no further than the ray down its middle, which costs less to try.
            let depth = gaze.first_voxel(direction, range).unwrap_or(range);
            let depth =
                if depth > deepest { gaze.clearance(direction, depth, radius) } else { depth };
            if depth > deepest {
                deepest = depth;
                way = direction;
            }
            if deepest >= range {
                break;
            }
        }
        Ok(Some(vector_lanes(way.as_vec3())))
    }
}
