//! `remember`: a glance through an eye, which a memory takes in when the tick is settled.

use super::Memory;
use super::occupancy::{Content, OccupancyMap, wrapped};
use crate::base::limits;
use crate::lang::operation::Failure;
use crate::ports::arguments::arguments;
use crate::ports::device::{Declared, Device, Owner};
use crate::ports::eye::{Gaze, Vision};
use crate::ports::port::Act;
use crate::ports::{Call, Outbox};
use glam::{DVec3, IVec3};

arguments! {
    #[derive(Clone, Copy)]
    pub struct Remember {
        map: Declared<Memory>,
        eye: Declared<Vision>,
    }
}

impl Act for Remember {
    const NAME: &str = "remember";

    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure> {
        let eye = self.eye.settings;
        let world = call.view.world();
        let rays = eye.cells * if world.planar { 1 } else { eye.cells };
        if f64::from(rays) * eye.walkable_reach(call.view)? / world.voxel > limits::GLANCE_VOXELS {
            return Err(Failure::new(
                format!("one glance of this eye could cross over {} voxels", limits::GLANCE_VOXELS),
                "give it a shorter `range` or fewer `cells`",
            ));
        }
        outbox.ask_instead(call, &self.map, self);
        Ok(())
    }
}

impl Remember {
    /// No body has moved yet, so the glance is of the instant that its actor sensed.
    pub(super) fn take_in(&self, map: &mut OccupancyMap, owner: &mut Owner<'_>) {
        let view = owner.view;
        let mut gaze =
            Gaze::new(view, owner.me, self.eye.settings).expect("`act` has tried this eye");
        gaze.notice_bodies(gaze.range, &[], owner.scratch);
        gaze.position = view.position_on_voxels(owner.me);
        let mut seen = Vec::new();
        for direction in owner.scratch.retina.directions(&gaze) {
            follow_ray(&gaze, gaze.frame * *direction, &mut seen);
        }
        let home = view.world().voxel_at(gaze.position);
        map.learn(&seen, home, &self.map.settings.retention(view), view.now());
    }
}

/// Notes each voxel up to the first solid or body.
fn follow_ray(gaze: &Gaze<'_>, direction: DVec3, seen: &mut Vec<(IVec3, Content)>) {
    let world = gaze.view.world();
    let body = gaze.first_body(direction, gaze.range, 0.0);
    let length = body.map_or(gaze.range, |(distance, _)| distance);
    let home = world.voxel_at(gaze.position);
    let period = world.voxel_period();
    for (step, exit) in world.voxels_along(gaze.position, direction) {
        let voxel = wrapped(home.saturating_add(step), period);
        if !gaze.view.solids().is_air(voxel) {
            return seen.push((voxel, Content::Solid));
        }
        seen.push((voxel, Content::Free));
        if exit > length {
            break;
        }
    }
    let centre = |other| world.voxel_at(gaze.view.position_on_voxels(other));
    seen.extend(body.map(|(_, other)| (centre(other), Content::Body(other.kind() as u8))));
}
