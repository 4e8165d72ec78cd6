//! From a request to a velocity, for a kind with a physique: inertia, banking, flight and swimming.

use super::kinematics::Kinematics;
use super::requests::{Intent, Motion};
use crate::base::pool::Pool;
use crate::environment::bodies::population::{
    BANK, HEADING, MASS, MAX_SPEED, MAX_TURN, PACE, Population, SPIN, TAIL_PHASE, VARS, VELOCITY,
};
use crate::environment::requests::Requests;
use crate::environment::{Environment, Handle};
use crate::scene::{Medium, Physique};
use glam::DVec3;
use std::f64::consts::{PI, TAU};

/// The most that a flyer tries to turn in one tick, in radians.
const SHARPEST: f64 = 1.0;

/// A body's new values, for the columns before `MASS` and then those from `SPIN` to the vars.
type Lanes = [f32; MASS + VARS - SPIN];

/// One body in one tick. Its changes of velocity are for the whole tick.
struct Stroke<'a> {
    physique: &'a Physique,
    dt: f64,
    mass: f64,
    velocity: DVec3,
    heading: DVec3,
}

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
        for (lane, column) in (VELOCITY..MASS).chain(SPIN..VARS).enumerate() {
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
    let before = vector(VELOCITY);
    let facing = vector(HEADING).normalize();
    let stroke = Stroke { physique, dt, mass: own(MASS), velocity: before, heading: facing };
    let kinematics = Kinematics { velocity: before, heading: facing, pace: own(PACE) };
    let is_idle = *motion == Motion::default();
    let but_turning = |column| if column == MAX_TURN { f64::INFINITY } else { own(column) };
    let asked = match population.axes {
        _ if is_idle => kinematics,
        2 => kinematics.obey::<2>(motion, dt, but_turning),
        _ => kinematics.obey::<3>(motion, dt, but_turning),
    };
    let turns_freely = own(MAX_TURN).min(physique.max_turn_acceleration) == f64::INFINITY;
    let aim = match turns_freely {
        true => asked.heading,
        false => stroke.turn(asked.heading, vector(SPIN), own(MAX_TURN)),
    };
    let wanted = if is_idle { before } else { aim * asked.pace };
    // One that names a velocity works against drag and weight to get it. A push is only a force.
    let is_striving = motion.intent != Intent::CarryOn;
    let velocity = match physique.medium {
        Medium::None => stroke.swim(wanted, 0.0, is_striving),
        Medium::Water { buoyancy, .. } => stroke.swim(wanted, buoyancy - 1.0, is_striving),
        Medium::Air { lift } if is_idle => {
            stroke.fly(before.with_z(0.0).normalize_or(facing) * before.length(), lift, false)
        }
        Medium::Air { lift } => stroke.fly(wanted, lift, is_striving),
    }
    .clamp_length_max(own(MAX_SPEED));
    let follows = matches!(physique.medium, Medium::Air { .. }) || turns_freely && !is_idle;
    let heading = if follows { velocity.normalize_or(aim) } else { aim };
    let spin = rotation(facing, heading) / dt;
    let bank = stroke.bank(own(BANK), spin.z * velocity.truncate().length());
    let beat = match physique.medium {
        Medium::Water { stride, .. } => velocity.dot(heading).max(0.0) / stride,
        _ => 0.0,
    };
    let phase = (own(TAIL_PHASE) + TAU * beat * dt) % TAU;
    let vectors = velocity.to_array().into_iter().chain(heading.to_array());
    let mut lanes = vectors.chain([asked.pace]).chain(spin.to_array()).chain([bank, beat, phase]);
    std::array::from_fn(|_| lanes.next().unwrap_or_default() as f32)
}

impl Stroke<'_> {
    /// The heading after a turn toward `to` that eases off in time to stop there.
    fn turn(&self, to: DVec3, spin: DVec3, max_turn: f64) -> DVec3 {
        let dt = self.dt;
        let left = rotation(self.heading, to);
        let change = self.physique.max_turn_acceleration * dt;
        // Slowing by `change` each tick, it turns through just what is left.
        let stoppable = match change {
            0.0 | f64::INFINITY => change,
            _ => {
                let ticks = ((0.25 + 2.0 * left.length() / (change * dt)).sqrt() + 0.5).floor();
                left.length() / (ticks * dt) + 0.5 * change * (ticks - 1.0)
            }
        };
        let wanted = (left / dt).clamp_length_max(max_turn.min(stoppable));
        let spin = spin.reject_from_normalized(self.heading);
        let spin = (spin + (wanted - spin).clamp_length_max(change)).clamp_length_max(max_turn);
        let (axis, rate) = spin.normalize_and_length();
        let (sin, cos) = libm::sincos((rate * dt).min(PI));
        (self.heading * cos + axis.cross(self.heading) * sin).normalize()
    }

    /// What drag divides the velocity by. Applied last, it never reverses a body.
    fn braking(&self) -> f64 {
        1.0 + self.physique.drag * self.velocity.length() * self.dt / self.mass
    }

    fn most_effort(&self) -> f64 {
        self.physique.max_acceleration.min(self.physique.thrust / self.mass) * self.dt
    }

    /// Thrust acts any way. `rise` is the net upward force, in weights.
    fn swim(&self, wanted: DVec3, rise: f64, is_striving: bool) -> DVec3 {
        let adrift = self.velocity + DVec3::Z * (rise * self.physique.gravity * self.dt);
        let effort =
            if is_striving { wanted * self.braking() - adrift } else { wanted - self.velocity };
        (adrift + effort.clamp_length_max(self.most_effort())) / self.braking()
    }

    /// Thrust acts along the way that it goes, and lift across it: first against weight, then to turn.
    fn fly(&self, wanted: DVec3, lift: f64, is_striving: bool) -> DVec3 {
        let Self { physique, dt, velocity, .. } = *self;
        let speed = velocity.length();
        let ahead = velocity.normalize_or(self.heading);
        let left = DVec3::Z.cross(ahead).normalize_or(DVec3::Y);
        let up = ahead.cross(left);
        let fall = DVec3::NEG_Z * (physique.gravity * dt);
        let most_lift = lift * speed * speed / self.mass * dt;
        let most_swerve = physique.gravity * libm::tan(physique.max_bank);
        let (axis, angle) = rotation(ahead, wanted.normalize_or(ahead)).normalize_and_length();
        let swerve = (axis.cross(ahead) * (speed * libm::tan(angle.min(SHARPEST))))
            .clamp_length_max(
                physique.max_acceleration.min(most_swerve.max(physique.gravity)) * dt,
            );
        let raise = (swerve - fall).dot(up).clamp(-most_lift, most_lift);
        let spare = (most_lift * most_lift - raise * raise).sqrt().min(most_swerve * dt);
        let thrust = match is_striving {
            true => wanted.length() * self.braking() - speed - fall.dot(ahead),
            false => wanted.length() - speed,
        };
        let free = velocity + fall + ahead * thrust.clamp(-self.most_effort(), self.most_effort());
        let lifted = free + up * raise + left * swerve.dot(left).clamp(-spare, spare);
        // Lift does no work, so the sideways part must not add to the speed.
        let borne = free + up * raise.min(-fall.dot(up)).max(0.0);
        lifted.clamp_length_max(borne.length()) / self.braking()
    }

    /// The roll at which lift would give this acceleration to the left. The right side down is positive.
    fn bank(&self, before: f64, leftward: f64) -> f64 {
        let Physique { max_bank, max_roll, gravity, .. } = *self.physique;
        let wanted = libm::atan(-leftward / gravity).clamp(-max_bank, max_bank);
        before + (wanted - before).clamp(-max_roll * self.dt, max_roll * self.dt)
    }
}

/// The shortest turn between two directions, as its axis times its angle. An about-turn goes left.
fn rotation(from: DVec3, to: DVec3) -> DVec3 {
    let axis = from.cross(to);
    let angle = libm::atan2(axis.length(), from.dot(to));
    // Nearer to an about-turn than this, rounding to `f32` would choose the side.
    if angle < PI - 1e-5 {
        return axis.normalize_or_zero() * angle;
    }
    DVec3::Z.reject_from_normalized(from).normalize_or(DVec3::X) * angle
}
