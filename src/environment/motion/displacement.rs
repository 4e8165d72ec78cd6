//! Finding new places for the bodies in a moving solid's way, and for those in theirs.
//!
//! Each body is displaced at most once, by the shortest of a fixed set of offsets that leaves it clear
//! of the solids and of those displaced before it. Whoever it then overlaps is displaced in turn.

use crate::environment::bodies::point_grid::{CLEARANCE, PointGrid};
use crate::environment::{Handle, View};
use crate::space::{Bounds, Hull, Solids};
use glam::DVec3;
use std::collections::VecDeque;

/// Offsets go up by eighths to two voxels, which clears any stage. In a crowd they go on by radii.
const FINE_RUNGS: u32 = 16;
const COARSE_RUNGS: u32 = 8;

#[derive(Clone, Copy)]
struct Body {
    handle: Handle,
    position: DVec3,
    radius: f64,
    hull: Hull,
}

/// The new place of each body that must move, unless one has nowhere to go. `solids` are all of them
/// after the stage, and `mover` is the one that moves, before it and after.
pub fn plan(view: View<'_>, solids: &Solids, mover: [&Solids; 2]) -> Option<Vec<(Handle, DVec3)>> {
    let is_disturbed = |body: &Body| {
        let Body { hull, position, radius, .. } = *body;
        let Some(legs) = hull.legs else { return !mover[1].is_clear(position, radius) };
        let voxel = view.world().voxel;
        let reach = DVec3::new(radius, radius, legs.height + legs.step_height) / voxel + 2.0;
        mover.iter().any(|it| it.any_in(Bounds::around(position / voxel, reach)))
            && !(solids.admits(hull, position) && solids.footing(hull, position).is_some())
    };
    if !staying(view).any(|body| is_disturbed(&body)) {
        return Some(Vec::new());
    }
    let mut bodies: Vec<_> = staying(view).collect();
    bodies.sort_by_cached_key(|body| view.id(body.handle));
    let mut disturbed: Vec<_> = (0..bodies.len()).filter(|it| is_disturbed(&bodies[*it])).collect();
    let widest = view.populations().iter().map(|population| population.widest).fold(0.0, f32::max);
    let offsets = offsets(view, widest.into());
    // The deepest in go first, so that they drive the others before them.
    disturbed.sort_by_cached_key(|index| {
        let frees = |offset: &DVec3| bodies[*index].displaced(view, solids, *offset).is_some();
        std::cmp::Reverse(offsets.iter().position(frees))
    });
    let mut queue = VecDeque::from(disturbed);
    let mut is_queued = vec![false; bodies.len()];
    queue.iter().for_each(|index| is_queued[*index] = true);

    let mut standing = PointGrid::new(view.world(), widest);
    let mut displaced = PointGrid::new(view.world(), widest);
    if queue.iter().any(|index| bodies[*index].radius > 0.0) {
        for (index, body) in bodies.iter().enumerate().filter(|(_, body)| body.radius > 0.0) {
            standing.add(body.position, index);
        }
    }
    let mut places = Vec::new();
    while let Some(index) = queue.pop_front() {
        let body = bodies[index];
        let overlaps = |here: DVec3, (there, other): &(DVec3, usize)| {
            let apart = (body.radius + bodies[*other].radius) * CLEARANCE;
            body.radius > 0.0 && view.world().offset(here, *there).length() < apart
        };
        let place = (offsets.iter().filter_map(|offset| body.displaced(view, solids, *offset)))
            .find(|place| !displaced.around(*place).any(|other| overlaps(*place, other)))?;
        for (_, other) in standing.around(place).filter(|other| overlaps(place, other)) {
            if !std::mem::replace(&mut is_queued[*other], true) {
                queue.push_back(*other);
            }
        }
        if body.radius > 0.0 {
            displaced.add(place, index);
        }
        places.push((body.handle, place));
    }
    Some(places)
}

impl Body {
    /// The way must be clear of the solids as they were, so that nobody comes out behind one.
    fn displaced(&self, view: View<'_>, solids: &Solids, offset: DVec3) -> Option<DVec3> {
        let place = view.world().wrap(self.position + offset);
        let from = view.solids().on_voxels(self.hull, self.position);
        let is_open = |_: &DVec3| view.solids().sweep(from, offset, self.radius, &[]).is_none();
        solids.footing(self.hull, place).filter(is_open)
    }
}

/// Those that will be alive after the next sort.
fn staying(view: View<'_>) -> impl Iterator<Item = Body> {
    view.populations().iter().flat_map(|population| {
        let stay = (0..population.living).filter(|row| !population.is_dying(*row));
        let body = |row| Body {
            handle: Handle::new(population.kind, row),
            position: population.positions.get(row),
            radius: population.radius(row).into(),
            hull: population.info.gait.hull(population.radius(row).into()),
        };
        stay.chain(population.living + population.remains..population.ids.len()).map(body)
    })
}

/// From the shortest, and of one length those along an axis first.
fn offsets(view: View<'_>, widest: f64) -> Vec<DVec3> {
    let around = (0..27).map(|index| glam::IVec3::new(index % 3, index / 3 % 3, index / 9) - 1);
    let mut ways: Vec<_> = around.filter(|way| !view.world().planar || way.z == 0).collect();
    ways.sort_by_key(|way| way.length_squared());
    let fine = (1..=FINE_RUNGS).map(|rung| view.world().voxel * f64::from(rung) / 8.0);
    let coarse = (1..=COARSE_RUNGS).map(|rung| 2.0 * view.world().voxel + widest * f64::from(rung));
    let rungs = (fine.chain(coarse.filter(|_| widest > 0.0)))
        .flat_map(|length| ways[1..].iter().map(move |way| way.as_dvec3().normalize() * length));
    [DVec3::ZERO].into_iter().chain(rungs).collect()
}
