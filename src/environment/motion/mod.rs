//! From what a body asks for to where it goes: limits first, then solids.

pub mod collisions;
pub mod displacement;
mod drift;
pub mod dynamics;
mod flight;
pub mod hindrance;
pub mod kinematics;
pub mod kinematics_simd;
pub mod meeting;
pub mod moving_solids;
pub mod requests;
pub mod slices;
pub mod sliding;
mod stroke;
mod turning;

use super::bodies::population::{MASS, RADIUS, VELOCITY};
use super::requests::Requests;
use super::{Environment, Handle};
use crate::base::diagnostic::Error;
use crate::base::pool::Pool;
use crate::scene::Gait;
use crate::space::{Solids, World};
use crate::wind::Flow;
use fearless_simd::{Level, dispatch};
use glam::DVec3;
use hindrance::Attempt;
use kinematics::Kinematics;
use kinematics_simd::{LANES, move_lanes};
use requests::Motion;
use slices::{MotionSlices, split};
use sliding::slide;

struct Physics<'a> {
    world: &'a World,
    solids: &'a Solids,
    wind: &'a Flow,
    dt: f64,
    level: Level,
}

/// The bodies with which something went wrong.
#[derive(Default)]
struct Mishaps {
    /// Their velocities are no longer finite.
    runaways: Vec<Handle>,
    hindered: Vec<Handle>,
}

/// Sets each body's velocity, and moves those without a radius. `collisions` moves the rest. It gives
/// those that were hindered.
pub fn settle(
    environment: &mut Environment,
    requests: &[&Requests],
    pool: &Pool,
) -> Result<Vec<Handle>, Error> {
    let advance_all = if environment.world.planar { advance_all::<2> } else { advance_all::<3> };
    let Mishaps { runaways, hindered } = match dynamics::settle(environment, requests, pool) {
        runaways if runaways.is_empty() => {
            environment.ranks.next_stage();
            advance_all(environment, requests, pool)
        }
        runaways => Mishaps { runaways, hindered: Vec::new() },
    };
    let runaway = runaways.into_iter().min_by_key(|actor| environment.view().id(*actor));
    runaway.map_or(Ok(hindered), |actor| {
        environment.ranks.blame(environment.view().id(actor));
        let who = environment.view().describe(actor);
        let now = environment.now;
        let message = format!("{who} at tick {now}: its velocity grew too large to hold");
        Err(Error::fault(message, "give its kind a `max_speed`, or `push` it less"))
    })
}

fn advance_all<const AXES: usize>(
    environment: &mut Environment,
    requests: &[&Requests],
    pool: &Pool,
) -> Mishaps {
    let Environment { world, solids, populations, vocabulary, air, level, .. } = environment;
    let wind = air.winds.flow();
    let physics = Physics { world, solids, wind, dt: vocabulary.dt, level: *level };
    let mut tasks = Vec::new();
    for population in populations {
        let batches: Vec<_> =
            requests.iter().copied().filter(|batch| batch.kind == population.kind).collect();
        let is_at_rest = population.info.gait.drift == 0.0
            && population.columns[VELOCITY..VELOCITY + 3]
                .iter()
                .all(|column| column.common() == Some(0));
        if !is_at_rest || batches.iter().any(|batch| !batch.motions.is_empty()) {
            population.has_moved = true;
            tasks.extend(split::<AXES>(population, &batches));
        }
    }
    let is_small = tasks.iter().map(|rows| rows.pace.len()).sum::<usize>() < 2048;
    let alone = Pool::serial();
    let mut all = Mishaps::default();
    for mishaps in if is_small { &alone } else { pool }.map(tasks, |rows| advance(rows, &physics)) {
        all.runaways.extend(mishaps.runaways);
        all.hindered.extend(mishaps.hindered);
    }
    all
}

fn advance<const AXES: usize>(mut rows: MotionSlices<'_, AXES>, physics: &Physics<'_>) -> Mishaps {
    let first_row = rows.requests.rows.start;
    let count = rows.pace.len();
    let is_clear = rows.gait == Gait::default() && physics.solids.is_empty();
    let mut dying = rows.dying[rows.dying.partition_point(|row| (*row as usize) < first_row)..]
        .iter()
        .map(|row| *row as usize - first_row)
        .peekable();
    let mut mishaps = Mishaps::default();
    let mut next = 0;
    while next < count {
        if is_clear {
            let end = dying.peek().map_or(count, |dead| count.min(*dead));
            let world = physics.world;
            let dt = physics.dt;
            dispatch!(physics.level, simd => while next + LANES <= end && move_lanes(simd, &mut rows, next, world, dt) {
                next += LANES;
            });
        }
        for index in next..count.min(next + LANES) {
            if dying.next_if_eq(&index).is_none() {
                advance_one(&mut rows, index, physics, &mut mishaps);
            }
        }
        next += LANES;
    }
    mishaps
}

#[inline(always)]
fn advance_one<const AXES: usize>(
    rows: &mut MotionSlices<'_, AXES>,
    index: usize,
    physics: &Physics<'_>,
    mishaps: &mut Mishaps,
) {
    let read = |columns: &[&mut [u32]; AXES]| {
        vector::<AXES>(|axis| f32::from_bits(columns[axis][index]).into())
    };
    let write = |columns: &mut [&mut [u32]; AXES], vector: DVec3| {
        (0..AXES).for_each(|axis| columns[axis][index] = (vector[axis] as f32 + 0.0).to_bits());
    };
    let traits = rows.traits;
    let row = rows.requests.rows.start + index;
    let gait = rows.gait;
    let own = |column: usize| f64::from(traits[column - MASS].number(row));
    let mut velocity = gait.level(read(&rows.velocity));
    let motion = rows.motions.map(|motions| motions.get(index));
    if let Some(motion) = motion.filter(|motion| *motion != Motion::default()) {
        let heading = read(&rows.heading);
        let pace = f32::from_bits(rows.pace[index]).into();
        let motion = if gait.step_height.is_some() { motion.levelled() } else { motion };
        let kinematics =
            Kinematics { velocity, heading, pace }.obey::<AXES>(&motion, physics.dt, own);
        if !(kinematics.pace as f32).is_finite() {
            return mishaps.runaways.push(Handle::new(rows.requests.kind, row));
        }
        write(&mut rows.heading, kinematics.heading);
        rows.pace[index] = (kinematics.pace as f32).to_bits();
        velocity = kinematics.velocity.as_vec3().as_dvec3();
    }
    if own(RADIUS) == 0.0 && (velocity != DVec3::ZERO || gait.drift > 0.0) {
        let from = vector::<AXES>(|axis| rows.position[axis][index]);
        let Physics { solids, wind, dt, .. } = *physics;
        let wind = || drift::mean_wind(wind, solids, gait, from, velocity, dt);
        let attempt = Attempt::new(gait, velocity, dt, wind);
        let (to, moved) = slide(solids, gait.hull(0.0), from, attempt.step);
        velocity = attempt.velocity_after(gait, moved, dt, physics.world.voxel);
        if attempt.is_hindered(moved, physics.world.voxel) {
            mishaps.hindered.push(Handle::new(rows.requests.kind, row));
        }
        (0..AXES).for_each(|axis| rows.position[axis][index] = to[axis]);
    }
    write(&mut rows.velocity, velocity);
}

#[inline(always)]
fn vector<const AXES: usize>(part: impl Fn(usize) -> f64) -> DVec3 {
    DVec3::new(part(0), part(1), if AXES == 3 { part(2) } else { 0.0 })
}
