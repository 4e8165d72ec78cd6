//! From what a body asks for to where it goes: limits first, then solids.

use super::column::Column;
use super::course::Course;
use super::herd::{Herd, MASS, PACE, RADIUS, VELOCITY};
use super::passage::slide;
use super::requests::{Motion, Requests};
use super::{Environment, Handle};
use crate::diagnostic::Error;
use crate::pool::Pool;
use crate::scene::Gait;
use crate::scent::Flow;
use crate::space::{Solids, World, wrap};
use glam::DVec3;

/// One batch's rows of the columns that motion writes.
struct Rows<'a> {
    requests: &'a Requests,
    /// Empty if the kind's physique has answered them already.
    motions: &'a [Motion],
    dying: &'a [u32],
    gait: Gait,
    /// The herd's columns from `MASS` on.
    traits: &'a [Column],
    position: Vec<&'a mut [f64]>,
    velocity: Vec<&'a mut [u32]>,
    heading: Vec<&'a mut [u32]>,
    pace: &'a mut [u32],
}

struct Physics<'a> {
    world: &'a World,
    solids: &'a Solids,
    wind: Flow<'a>,
    dt: f64,
}

/// Sets each body's velocity, and moves those without a radius. `crowd` moves the rest.
pub fn settle(
    environment: &mut Environment,
    requests: &[&Requests],
    pool: &Pool,
) -> Result<(), Error> {
    if let Some(actor) = super::dynamics::settle(environment, requests, pool) {
        return Err(runaway_fault(environment, actor));
    }
    let Environment { world, solids, herds, vocabulary, air, seed, now, .. } = environment;
    let physics = Physics { world, solids, wind: air.flow(*seed, *now), dt: vocabulary.dt };
    let mut tasks = Vec::new();
    for herd in herds {
        let batches: Vec<_> =
            requests.iter().copied().filter(|batch| batch.kind == herd.kind).collect();
        let is_at_rest = herd.breed.gait.drift == 0.0
            && herd.columns[VELOCITY..VELOCITY + 3].iter().all(|column| column.common() == Some(0));
        if !is_at_rest || batches.iter().any(|batch| !batch.motions.is_empty()) {
            herd.has_moved = true;
            tasks.extend(split(herd, &batches, world.axes()));
        }
    }
    let is_small = tasks.iter().map(|rows| rows.pace.len()).sum::<usize>() < 2048;
    let advance = if world.planar { Rows::advance::<2> } else { Rows::advance::<3> };
    let alone = Pool::serial();
    let runaways = if is_small { &alone } else { pool }.map(tasks, |rows| advance(rows, &physics));
    let runaway = runaways.into_iter().flatten().next();
    runaway.map_or(Ok(()), |actor| Err(runaway_fault(environment, actor)))
}

fn runaway_fault(environment: &Environment, actor: Handle) -> Error {
    let (who, now) = (environment.view().describe(actor), environment.now);
    let message = format!("{who} at tick {now}: its velocity grew too large to hold");
    Error::fault(message, "give its kind a `max_speed`, or `push` it less")
}

/// The batches come in order, and cover the living.
fn split<'a>(herd: &'a mut Herd, batches: &[&'a Requests], axes: usize) -> Vec<Rows<'a>> {
    fn front<'a, T>(column: &mut &'a mut [T], count: usize) -> &'a mut [T] {
        column.split_off_mut(..count).expect("a batch lies within its herd")
    }
    let (len, is_plain) = (herd.ids.len(), herd.breed.physique.is_none());
    let (moving, traits) = herd.columns.split_at_mut(MASS);
    let (vectors, pace) = moving.split_at_mut(PACE);
    let (velocity, heading) = vectors.split_at_mut(3);
    let spread = |columns: &'a mut [Column]| {
        columns[..axes].iter_mut().map(|column| column.spread(len)).collect::<Vec<_>>()
    };
    let (mut velocity, mut heading, mut pace) =
        (spread(velocity), spread(heading), pace[0].spread(len));
    let mut position: Vec<_> = herd.positions.0[..axes].iter_mut().map(Vec::as_mut_slice).collect();
    let (dying, traits, gait) = (&herd.dying[..], &*traits, herd.breed.gait);
    let rows_of = |requests: &&'a Requests| {
        let count = requests.rows.len();
        Rows {
            requests,
            motions: if is_plain { &requests.motions } else { &[] },
            dying,
            gait,
            traits,
            position: position.iter_mut().map(|column| front(column, count)).collect(),
            velocity: velocity.iter_mut().map(|column| front(column, count)).collect(),
            heading: heading.iter_mut().map(|column| front(column, count)).collect(),
            pace: front(&mut pace, count),
        }
    };
    batches.iter().map(rows_of).collect()
}

impl Rows<'_> {
    /// Gives the first body whose velocity is no longer finite.
    fn advance<const AXES: usize>(self, physics: &Physics<'_>) -> Option<Handle> {
        let Self { requests, motions, dying, gait, traits, position, velocity, heading, pace } =
            self;
        let (mut positions, count) = (columns::<_, AXES>(position, pace.len()), pace.len());
        let (mut velocities, mut headings) =
            (columns::<_, AXES>(velocity, count), columns::<_, AXES>(heading, count));
        let read = |columns: &[&mut [u32]; AXES], index: usize| {
            vector::<AXES>(|axis| f32::from_bits(columns[axis][index]).into())
        };
        let write = |columns: &mut [&mut [u32]; AXES], index: usize, vector: DVec3| {
            (0..AXES).for_each(|axis| columns[axis][index] = (vector[axis] as f32 + 0.0).to_bits());
        };
        let traits: [_; 4] = std::array::from_fn(|column| traits[column].parts());
        let is_open_space =
            gait == Gait::default() && physics.solids.is_empty() && physics.world.walls().is_none();
        let (dt, period) = (physics.dt, physics.world.period());
        let mut dying = dying[dying.partition_point(|row| (*row as usize) < requests.rows.start)..]
            .iter()
            .peekable();
        for (index, row) in (0..count).zip(requests.rows.clone()) {
            if dying.next_if(|dead| **dead as usize == row).is_some() {
                continue;
            }
            let own = |column: usize| {
                let (values, common) = traits[column - MASS];
                f64::from(f32::from_bits(values.get(row).copied().unwrap_or(common)))
            };
            let mut velocity = read(&velocities, index);
            if let Some(motion) = motions.get(index).filter(|motion| **motion != Motion::default())
            {
                let course = Course {
                    velocity,
                    heading: read(&headings, index),
                    pace: f32::from_bits(pace[index]).into(),
                };
                let motion = if gait.step_height.is_some() { motion.levelled() } else { *motion };
                let course = course.obey::<AXES>(&motion, dt, own);
                if !(course.pace as f32).is_finite() {
                    return Some(Handle::new(requests.kind, row));
                }
                write(&mut headings, index, course.heading);
                pace[index] = (course.pace as f32).to_bits();
                velocity = course.velocity.as_vec3().as_dvec3();
            }
            if own(RADIUS) == 0.0 && (velocity != DVec3::ZERO || gait.drift > 0.0) {
                let from = vector::<AXES>(|axis| positions[axis][index]);
                let mut to = from + velocity * dt;
                if !is_open_space {
                    let step =
                        gait.over_ground(velocity, || physics.wind.at(physics.world, from)) * dt;
                    (to, velocity) =
                        slide((physics.world, physics.solids), gait, from, step, velocity);
                } else if let Some(period) = period {
                    to = vector::<AXES>(|axis| wrap(to[axis], period[axis]));
                }
                (0..AXES).for_each(|axis| positions[axis][index] = to[axis]);
            }
            write(&mut velocities, index, velocity);
        }
        None
    }
}

/// As an array of slices of one known length, which spares the loop its tests of bounds.
#[inline(always)]
fn columns<T, const AXES: usize>(columns: Vec<&mut [T]>, count: usize) -> [&mut [T]; AXES] {
    let mut columns = columns.into_iter();
    std::array::from_fn(|_| &mut columns.next().expect("there is a column for each axis")[..count])
}

#[inline(always)]
fn vector<const AXES: usize>(part: impl Fn(usize) -> f64) -> DVec3 {
    DVec3::new(part(0), part(1), if AXES == 3 { part(2) } else { 0.0 })
}
