//! `remember`: a glance through an eye, which a memory takes in when the tick is settled.

use super::{MAP, MEMORY_LANES, organ, retention, wrapped};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::base::pool::Pool;
use crate::environment::{Content, Environment, Memory, Requests};
use crate::lang::operation::Failure;
use crate::lang::{Role, Signature};
use crate::ports::eye::{EYE, Gaze, Retina};
use crate::ports::{Call, Port, Reports, Work};
use glam::{DVec3, IVec3};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Glances in one task.
const CHUNK: usize = 16;

pub(in crate::ports) static REMEMBER: Port = Port {
    signature: Signature { name: "remember", role: Role::Actuator, parameters: &[MAP, EYE] },
    work: Work::Act(remember),
};

fn gaze(call: Call<'_>) -> Result<Gaze<'_>, Failure> {
    Gaze::new(Call { arguments: &call.arguments[MEMORY_LANES..], ..call })
}

fn remember(call: Call<'_>, requests: &mut Requests) -> Result<(), Failure> {
    let gaze = gaze(call)?;
    let world = &call.view.world;
    let rays = gaze.eye.cells * if world.planar { 1 } else { gaze.eye.cells };
    if f64::from(rays) * gaze.range / world.voxel > limits::GLANCE_VOXELS {
        return Err(Failure::new(
            format!("one glance of this eye could cross over {} voxels", limits::GLANCE_VOXELS),
            "give it a shorter `range` or fewer `cells`",
        ));
    }
    requests.glances.insert(organ(call), (call.me, call.arguments.to_vec()));
    Ok(())
}

/// Must come before any body moves, so that a glance is of the instant that its actor sensed.
pub fn settle_glances(
    environment: &mut Environment,
    requests: &[&Requests],
    pool: &Pool,
) -> Result<(), Error> {
    let memories = &mut environment.impressions.memories;
    let mut glances: Vec<_> = (requests.iter().flat_map(|batch| &batch.glances))
        .map(|(organ, glance)| (*organ, glance, memories.remove(organ).unwrap_or_default()))
        .collect();
    if glances.is_empty() {
        return Ok(());
    }
    let total = AtomicUsize::new(memories.values().map(Memory::size).sum());
    let view = environment.view();
    pool.map(glances.chunks_mut(CHUNK), |glances| {
        let mut reports = Reports::default();
        let mut retina = Retina::default();
        for (_, (me, arguments), memory) in glances {
            if total.load(Relaxed) > limits::REMEMBERED_PLACES {
                break;
            }
            let call = Call { view, me: *me, arguments };
            let mut gaze = gaze(call).expect("`remember` has tried this eye");
            gaze.notice_bodies(*me, gaze.range, &[], &mut reports);
            let mut seen = Vec::new();
            for direction in retina.directions(&gaze) {
                follow_ray(&gaze, gaze.frame * *direction, &mut seen);
            }
            memory.learn(&seen, view.world.voxel_at(gaze.position), &retention(call), view.now);
            total.fetch_add(memory.size(), Relaxed);
        }
    });
    if total.into_inner() > limits::REMEMBERED_PLACES {
        let now = view.now;
        let most = limits::REMEMBERED_PLACES;
        let message = format!("at tick {now}, the actors would remember over {most} places");
        return Err(Error::fault(message, "lower a memory's `capacity`, or widen its `cell`"));
    }
    let learned = glances.into_iter().map(|(organ, _, memory)| (organ, memory));
    environment.impressions.memories.extend(learned);
    Ok(())
}

/// Notes each voxel up to the first solid or body. It goes through faces alone, as all sight does.
fn follow_ray(gaze: &Gaze<'_>, direction: DVec3, seen: &mut Vec<(IVec3, Content)>) {
    let world = &gaze.view.world;
    let body = gaze.first_body(direction, gaze.range, 0.0);
    let length = body.map_or(gaze.range, |(distance, _)| distance) / world.voxel;
    let origin = gaze.position / world.voxel;
    let mut voxel = world.voxel_at(gaze.position);
    let period = world.voxel_period();
    let is_forward = direction.cmpge(DVec3::ZERO);
    let strides = direction.abs().max(DVec3::splat(1e-100)).recip();
    let within = (origin - origin.floor()).clamp(DVec3::ZERO, DVec3::ONE);
    let mut exits = DVec3::select(is_forward, 1.0 - within, within) * strides;
    while gaze.view.is_air(voxel) {
        seen.push((voxel, Content::Free));
        let axis = exits.min_position();
        if exits[axis] > length {
            let centre = |other| world.voxel_at(gaze.view.position(other));
            seen.extend(body.map(|(_, other)| (centre(other), Content::Body(other.kind() as u8))));
            return;
        }
        exits[axis] += strides[axis];
        voxel[axis] = voxel[axis].saturating_add(if is_forward.test(axis) { 1 } else { -1 });
        voxel = wrapped(voxel, period);
    }
    seen.push((voxel, Content::Solid));
}
