//! From a request to a velocity, for a kind with a physique: inertia, banking, flight and swimming.

use super::flight::fly;
use super::kinematics::Kinematics;
use super::requests::{Intent, Motion};
use super::stroke::Stroke;
use super::turning::{by_way_of_level, levelled, pitch, pitched, rotation};
use crate::base::pool::Pool;
use crate::environment::bodies::population::{
    BANK, HEADING, HINDERED, MASS, MAX_SPEED, MAX_TURN, PACE, Population, SPIN, TAIL_PHASE,
    VELOCITY,
};
use crate::environment::requests::Requests;
use crate::environment::{Environment, Handle};
use crate::scene::{Medium, Physique};
use std::f64::consts::TAU;

/// A body's new values, for the columns before `MASS` and then those from `SPIN` to the tail's phase.
type Lanes = [f32; MASS + HINDERED - SPIN];

/// Sets velocities, and moves nothing. Gives each body whose velocity is no longer finite.
pub fn settle(environment: &mut Environment, requests: &[&Requests], pool: &Pool) -> Vec<Handle> {
    let populations = &environment.populations;
    let dt = environment.vocabulary.dt;
    let batches: Vec<_> = (requests.iter())
        .filter_map(|batch| Some((*batch, populations[batch.kind].info.physique.as_ref()?)))
        .collect();
    if batches.is_empty() {
        return Vec::new();
    }
    let is_small = batches.iter().map(|(batch, _)| batch.rows.len()).sum::<usize>() < 1024;
    let alone = Pool::serial();
    let results = if is_small { &alone } else { pool }.map(batches, |(batch, physique)| {
        let of_row = |(index, row): (usize, usize)| {
            let motion = batch.motions.get(index);
            let population = &populations[batch.kind];
            let motion = population.info.gait.step_height.map_or(motion, |_| motion.levelled());
            advance(population, row, physique, &motion, dt)
        };
        (batch, batch.rows.clone().enumerate().map(of_row).collect::<Vec<_>>())
    });
    let mut runaways = Vec::new();
    for (batch, rows) in results {
        let not_finite = batch
            .rows
            .clone()
            .zip(&rows)
            .filter(|(_, lanes)| !lanes.iter().all(|lane| lane.is_finite()));
        runaways.extend(not_finite.map(|(row, _)| Handle::new(batch.kind, row)));
        let population = &mut environment.populations[batch.kind];
        let mut bits = Vec::new();
        for (lane, column) in (VELOCITY..MASS).chain(SPIN..HINDERED).enumerate() {
            bits.clear();
            bits.extend(rows.iter().map(|row| (row[lane] + 0.0).to_bits()));
            population.columns[column].write(batch.rows.start, &bits, population.ids.len());
        }
    }
    runaways
}

fn advance(
    population: &Population,
    row: usize,
    physique: &Physique,
    motion: &Motion,
    dt: f64,
) -> Lanes {
    let own = |column: usize| f64::from(population.columns[column].number(row));
    let vector = |column: usize| population.vector(column, row).as_dvec3();
    if population.is_dying(row) {
        return std::array::from_fn(|lane| {
            own(if lane < MASS { lane } else { lane - MASS + SPIN }) as f32
        });
    }
    let before = population.info.gait.level(vector(VELOCITY));
    let facing = vector(HEADING).normalize();
    let max_speed = own(MAX_SPEED);
    let stroke =
        Stroke { physique, dt, mass: own(MASS), max_speed, velocity: before, heading: facing };
    let kinematics = Kinematics { velocity: before, heading: facing, pace: own(PACE) };
    let is_idle = *motion == Motion::default();
    let but_turning = |column| if column == MAX_TURN { f64::INFINITY } else { own(column) };
    let asked = match population.axes {
        _ if is_idle => kinematics,
        2 => kinematics.obey::<2>(motion, dt, but_turning),
        _ => kinematics.obey::<3>(motion, dt, but_turning),
    };
    let turns_freely = own(MAX_TURN).min(physique.max_turn_acceleration) == f64::INFINITY;
    let (aim, course) = match physique.medium {
        _ if turns_freely => (asked.heading, asked.heading),
        Medium::Water { max_pitch, .. } if population.axes == 3 => {
            let level = levelled(asked.heading, facing, max_pitch);
            let aim = stroke.turn(by_way_of_level(facing, level), vector(SPIN), own(MAX_TURN));
            // It rises or sinks by what it does not pitch.
            (aim, pitched(aim, pitch(aim) + pitch(asked.heading) - pitch(level)))
        }
        _ => [stroke.turn(asked.heading, vector(SPIN), own(MAX_TURN)); 2].into(),
    };
    let wanted = if is_idle { before } else { course * asked.pace };
    // One that names a velocity works against drag and weight to get it. A push is only a force.
    let is_striving = motion.intent != Intent::CarryOn;
    let (velocity, bank) = match physique.medium {
        Medium::None => (stroke.swim(wanted, 0.0, is_striving), None),
        Medium::Water { buoyancy, .. } => (stroke.swim(wanted, buoyancy - 1.0, is_striving), None),
        Medium::Air { lift, min_speed } => {
            let wanted = (!is_idle).then_some(wanted);
            let (velocity, bank) = fly(&stroke, (lift, min_speed), own(BANK), wanted, is_striving);
            (velocity, Some(bank))
        }
    };
    let velocity = velocity.clamp_length_max(max_speed);
    let follows = matches!(physique.medium, Medium::Air { .. }) || turns_freely && !is_idle;
    let heading = match physique.medium {
        _ if !follows => aim,
        Medium::Water { max_pitch, .. } => levelled(velocity.normalize_or(aim), facing, max_pitch),
        _ => velocity.normalize_or(aim),
    };
    let spin = rotation(facing, heading) / dt;
    let bank =
        bank.unwrap_or_else(|| stroke.bank(own(BANK), spin.z * velocity.truncate().length()));
    let beat = match physique.medium {
        Medium::Water { stride, .. } => velocity.dot(heading).max(0.0) / stride,
        _ => 0.0,
    };
    let phase = (own(TAIL_PHASE) + TAU * beat * dt) % TAU;
    let vectors = velocity.to_array().into_iter().chain(heading.to_array());
    let mut lanes = vectors.chain([asked.pace]).chain(spin.to_array()).chain([bank, beat, phase]);
    std::array::from_fn(|_| lanes.next().unwrap_or_default() as f32)
}
