//! Putting actors into the world: at the start, by an event, and by birth.

use super::{Model, arrangement};
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::limits;
use crate::base::math::{Key, Stream};
use crate::base::pool::Pool;
use crate::environment::{
    Birth, Body, Environment, FreeSpace, Handle, LifeEvent, LifeEventKind, Occupancy, Requests,
    View,
};
use crate::lang::Datum;
use crate::scene::{Place, Region, Run};
use glam::DVec3;
use std::f64::consts::PI;

/// Actors made at a time, so that millions need little memory beyond their own.
const LOT: usize = 1 << 18;
const CHUNK: usize = 2048;
/// Places tried around the one asked for, for a newborn that does not fit there.
const BIRTH_TRIES: u64 = 16;

/// A body on its way in, with its kind and the vars that it is given.
type Arrival<'a> = (usize, Body, &'a [(usize, Datum)]);

/// Bodies of one kind that need places.
struct Unplaced<'a> {
    kind: usize,
    ids: &'a [u32],
    radii: &'a [f32],
    /// The kinds that are not in their way.
    lifted: &'a [u32],
}

impl Model {
    /// Adds actors of one kind, at random in the free space of a place.
    pub fn populate(
        &self,
        environment: &mut Environment,
        kind: usize,
        count: usize,
        place: &Place,
        pool: &Pool,
    ) -> Result<(), Error> {
        let now = environment.now;
        let first = self.reserve_ids(environment, &[(kind, count)])?;
        let add = |environment: &mut Environment| {
            let ids: Vec<_> = (first..first + count as u32).collect();
            let radii = match self.scene.kinds[kind].radius {
                Some(_) => each(pool, &ids, |_, id| Ok(self.body(kind, *id)?.radius))?,
                None => vec![0.0; count],
            };
            let positions = self.find_places(
                environment,
                Unplaced { kind, ids: &ids, radii: &radii, lifted: &[] },
                place,
                pool,
            )?;
            for (ids, positions) in ids.chunks(LOT).zip(positions.chunks(LOT)) {
                let arrivals = each(pool, ids, |index, id| {
                    Ok((
                        kind,
                        Body { position: positions[index], ..self.body(kind, *id)? },
                        &[][..],
                    ))
                })?;
                self.admit(environment, arrivals, pool)?;
            }
            Ok(())
        };
        add(environment).map_err(|error| self.failure(now, error))
    }

    /// Puts every actor of one kind somewhere else. The kinds in `lifted` are not in its way.
    pub(super) fn relocate(
        &self,
        environment: &mut Environment,
        kind: usize,
        place: &Place,
        lifted: &[u32],
        pool: &Pool,
    ) -> Result<(), Error> {
        let population = &environment.populations[kind];
        let mut rows: Vec<_> = (0..population.living()).collect();
        rows.sort_unstable_by_key(|row| population.ids[*row]);
        let ids: Vec<_> = rows.iter().map(|row| population.ids[*row]).collect();
        let radii: Vec<_> = rows.iter().map(|row| population.radius(*row)).collect();
        let positions = self.find_places(
            environment,
            Unplaced { kind, ids: &ids, radii: &radii, lifted },
            place,
            pool,
        );
        let positions = positions.map_err(|error| self.failure(environment.now, error))?;
        for (row, position) in rows.into_iter().zip(positions) {
            environment.populations[kind].place(row, position);
        }
        Ok(())
    }

    /// Settles this tick's `spawn`s in the order of their parents' ids, and counts those with no room.
    pub fn give_birth(
        &self,
        environment: &mut Environment,
        requests: &[&Requests],
        pool: &Pool,
    ) -> Result<u64, Error> {
        let mut spawns: Vec<_> = requests.iter().flat_map(|batch| &batch.spawns).collect();
        if spawns.is_empty() {
            return Ok(0);
        }
        let mut counts: Vec<_> = (0..environment.populations.len()).map(|kind| (kind, 0)).collect();
        spawns.iter().for_each(|spawn| counts[spawn.kind].1 += 1);
        let now = environment.now;
        let first = self.reserve_ids(environment, &counts)?;
        let view = environment.view();
        spawns.sort_by_cached_key(|spawn| view.id(spawn.parent));
        let fail = |error| self.scene.sources.fault(error).during_run(now);
        let radii = each(pool, &spawns, |index, spawn| match self.scene.kinds[spawn.kind].radius {
            Some(_) => Ok(self.body(spawn.kind, first + index as u32)?.radius),
            None => Ok(0.0),
        });
        let widest = radii.map_err(fail)?.into_iter().fold(0.0, f32::max);
        let mut room = FreeSpace::new(environment, widest);
        let is_on_lattice = |kind: usize| self.scene.kinds[kind].is_on_lattice;
        let needs_voxels = spawns.iter().any(|spawn| is_on_lattice(spawn.kind));
        let mut occupancy =
            if needs_voxels { Occupancy::new(view, &[]) } else { Occupancy::default() };
        let mut unborn = 0;
        for (first, spawns) in (first..).step_by(LOT).zip(spawns.chunks(LOT)) {
            let view = environment.view();
            let bodies =
                each(pool, spawns, |index, spawn| self.body(spawn.kind, first + index as u32))
                    .map_err(fail)?;
            let placed = spawns.iter().zip(bodies).filter_map(|(spawn, body)| {
                let mut body = place_newborn(view, spawn, body, &mut room)?;
                if is_on_lattice(spawn.kind) {
                    let key = Key::new(view.seed(), Stream::Placement).with(body.id.into());
                    body.position = occupancy.claim_near(view.solids(), body.position, 1, key)?;
                }
                Some((spawn.kind, body, &spawn.vars[..]))
            });
            let arrivals: Vec<_> = placed.collect();
            unborn += (spawns.len() - arrivals.len()) as u64;
            let birth = |(kind, Body { id, position, .. }, _): &Arrival<'_>| {
                let parent = spawns[(id - first) as usize].parent;
                let other = Some((view.id(parent), parent.kind()));
                LifeEvent {
                    what: LifeEventKind::Birth,
                    id: *id,
                    kind: *kind,
                    position: *position,
                    other,
                }
            };
            let births: Vec<_> = arrivals.iter().map(birth).collect();
            environment.life_events.extend(births);
            self.admit(environment, arrivals, pool).map_err(fail)?;
        }
        Ok(unborn)
    }

    /// The first of the ids for so many more of each kind, if they are within the limits.
    pub(super) fn reserve_ids(
        &self,
        environment: &mut Environment,
        counts: &[(usize, usize)],
    ) -> Result<u32, Error> {
        let count: usize = counts.iter().map(|(_, count)| count).sum();
        let first = environment.ids_used;
        let now = environment.now;
        let error = if now == 0 && environment.living() == 0 { Error::input } else { Error::fault };
        let replayed =
            counts.iter().find(|it| it.1 > 0 && self.scene.kinds[it.0].replay().is_some());
        if let Some(name) = replayed.map(|(kind, _)| &self.scene.kinds[*kind].name.text) {
            let message =
                format!("at tick {now}, an actor spawns a `{name}`, which replays tracks");
            return Err(error(message, "spawn another kind, which has no `replay`"));
        }
        if environment.living() + count > limits::ACTORS {
            let message =
                format!("at tick {now}, there would be more than {} actors", limits::ACTORS);
            return Err(error(message, "start with fewer, or let births depend on food or room"));
        }
        if first as usize + count > limits::IDS as usize {
            return Err(error(
                format!("at tick {now}, more than {} actors would have been born", limits::IDS),
                "run fewer ticks",
            ));
        }
        let added =
            counts.iter().map(|(kind, count)| environment.populations[*kind].values_of(*count));
        if let Some(message) =
            self.scene.run.overload(environment.values() + added.sum::<u64>(), now)
        {
            return Err(error(message, Run::FEWER_VALUES));
        }
        environment.ids_used += count as u32;
        Ok(first)
    }

    /// Gives bodies their vars, and adds them to their populations.
    fn admit(
        &self,
        environment: &mut Environment,
        mut arrivals: Vec<Arrival<'_>>,
        pool: &Pool,
    ) -> Result<(), Diagnostic> {
        let mut rows: Vec<_> =
            environment.populations.iter().map(|population| population.ids.len()..).collect();
        let handles: Vec<_> = arrivals
            .iter()
            .map(|(kind, ..)| Handle::new(*kind, rows[*kind].next().unwrap_or(0)))
            .collect();
        let view = environment.view();
        let vars = each(pool, &arrivals, |index, (_, body, given)| {
            self.vars(body, handles[index], view, given)
        })?;
        arrivals.iter_mut().zip(vars).for_each(|((_, body, _), vars)| body.vars = vars);
        for run in arrivals.chunk_by(|first, second| first.0 == second.0) {
            environment.populations[run[0].0].add(run.iter().map(|(_, body, _)| body));
        }
        Ok(())
    }

    fn find_places(
        &self,
        environment: &Environment,
        bodies: Unplaced<'_>,
        place: &Place,
        pool: &Pool,
    ) -> Result<Vec<DVec3>, Diagnostic> {
        let Unplaced { kind, ids, radii, lifted } = bodies;
        let view = environment.view();
        let widest = radii.iter().copied().fold(0.0, f32::max);
        let own = &self.scene.kinds[kind];
        let spacing = if own.is_on_lattice { 0.5 * view.world().voxel as f32 } else { widest };
        let region = self.bounded(&place.region, ids.len(), spacing);
        let no_room = |detail: String| {
            let message = format!(
                "{} of `{}` do not fit in {}: {detail}",
                ids.len(),
                self.scene.kinds[kind].name.text,
                self.describe(&region)
            );
            Diagnostic::new(
                place.span,
                message,
                "use fewer or smaller bodies, or a larger region with more air in it",
            )
        };
        let needed = radii.iter().map(|radius| self.ball((*radius).into())).sum::<f64>();
        let offered = self.capacity(&region, widest.into());
        if needed > offered {
            return Err(no_room(format!("they would fill it {:.1} times", needed / offered)));
        }
        let key = |index: usize| {
            Key::new(view.seed(), Stream::Placement).with(view.now()).with(ids[index].into())
        };
        if own.is_in_rows && !matches!(region, Region::At(_)) {
            let places = self.places_in_rows(environment, &bodies, &region, widest);
            return places.map_err(|most| no_room(format!("in rows there was room for {most}")));
        }
        if own.is_on_lattice {
            let mut occupancy = Occupancy::new(view, lifted);
            let voxel = |index: usize| {
                let mut found =
                    arrangement::draw_a_voxel(view, &region, &mut occupancy, key(index));
                for attempt in
                    (0..limits::PLACEMENT_TRIES).filter(|_| matches!(region, Region::At(_)))
                {
                    let point = self.sample(&region, key(index).with(attempt))?;
                    found = occupancy.claim(view.solids(), point);
                    if found.is_some() {
                        break;
                    }
                }
                found.ok_or_else(|| {
                    let hint =
                        "on the lattice each needs a voxel: use fewer, or a larger region or world";
                    Diagnostic {
                        hint: hint.into(),
                        ..no_room(format!("there were free voxels for {index}"))
                    }
                })
            };
            return (0..ids.len()).map(voxel).collect();
        }
        let find = |index: usize, is_free: &mut dyn FnMut(DVec3) -> bool| {
            let key = key(index);
            for attempt in 0..limits::PLACEMENT_TRIES {
                let position = view.world().wrap(self.sample(&region, key.with(attempt))?);
                // A swimmer may be under the sea's surface, and a region may be under the ground on purpose.
                let keeps_above = 2 * attempt < limits::PLACEMENT_TRIES
                    && !own.swims()
                    && own.gait.step_height.is_none();
                if keeps_above && view.solids().above_terrain(position).is_some() {
                    continue;
                }
                let position = view.footing(kind, position, radii[index]);
                if let Some(position) = position.filter(|position| is_free(*position)) {
                    return Ok(position);
                }
            }
            Err(no_room(match (index, self.scene.kinds[kind].gait.step_height) {
                (0, None) => "it has no free space".into(),
                (0, Some(_)) => "it has no free space with ground below".into(),
                _ => format!("there was room for {index}"),
            }))
        };
        if widest == 0.0 {
            return each(pool, ids, |index, _| find(index, &mut |_| true));
        }
        let mut room = FreeSpace::new(environment, widest);
        (0..ids.len())
            .map(|index| {
                find(index, &mut |position| room.claim(view, position, radii[index], lifted))
            })
            .collect()
    }

    /// The rows close up until those of their places that are free are enough. If they never are,
    /// it gives the most that were.
    fn places_in_rows(
        &self,
        environment: &Environment,
        bodies: &Unplaced<'_>,
        region: &Region,
        widest: f32,
    ) -> Result<Vec<DVec3>, usize> {
        let Unplaced { kind, radii, lifted, .. } = *bodies;
        let view = environment.view();
        let counts = std::iter::successors(Some(radii.len()), |count| Some(count + 1 + count / 16));
        let mut most = 0;
        for count in counts.take_while(|count| *count <= 16 * radii.len() + 1024) {
            let mut room = FreeSpace::new(environment, widest);
            let mut occupancy =
                self.scene.kinds[kind].is_on_lattice.then(|| Occupancy::new(view, lifted));
            let mut points = arrangement::rows(region, view.world().planar, count);
            let next = |radius: &f32| {
                points.find_map(|point| match &mut occupancy {
                    Some(occupancy) => occupancy.claim(view.solids(), point),
                    None => (view.footing(kind, view.world().wrap(point), *radius))
                        .filter(|point| room.claim(view, *point, *radius, lifted)),
                })
            };
            let places: Vec<_> = radii.iter().map_while(next).collect();
            if places.len() == radii.len() {
                return Ok(places);
            }
            most = most.max(places.len());
        }
        Err(most)
    }

    /// Anywhere is the whole world, or without bounds a box about the origin with room for all.
    fn bounded(&self, region: &Region, count: usize, widest: f32) -> Region {
        let world = &self.scene.world;
        match (region, world.size) {
            (Region::Anywhere, Some(size)) => Region::Box { centre: size / 2.0, size },
            (Region::Anywhere, None) => {
                let side = libm::pow(count as f64, 1.0 / world.axes() as f64)
                    * f64::from(4.0 * widest).max(1.0);
                Region::Box {
                    centre: DVec3::ZERO,
                    size: DVec3::new(side, side, if world.planar { 0.0 } else { side }),
                }
            }
            _ => region.clone(),
        }
    }

    fn sample(&self, region: &Region, key: Key) -> Result<DVec3, Diagnostic> {
        let world = &self.scene.world;
        Ok(match region {
            Region::Box { centre, size } => {
                centre
                    + size
                        * DVec3::from_array([1, 2, 3].map(|axis| key.with(axis).fine_unit() - 0.5))
            }
            Region::Ball { centre, radius } => {
                centre
                    + key.direction(world.planar)
                        * radius
                        * libm::pow(key.with(1).fine_unit(), 1.0 / world.axes() as f64)
            }
            Region::At(position) => position.draw(key, &self.vocabulary)?.vector(),
            Region::Anywhere => unreachable!("it has been given bounds"),
        })
    }

    fn ball(&self, radius: f64) -> f64 {
        PI * radius * radius * if self.scene.world.planar { 1.0 } else { 4.0 / 3.0 * radius }
    }

    /// The space that bodies with their centres in a region can reach.
    fn capacity(&self, region: &Region, widest: f64) -> f64 {
        match region {
            Region::Box { size, .. } => {
                (0..self.scene.world.axes()).map(|axis| size[axis] + 2.0 * widest).product()
            }
            Region::Ball { radius, .. } => self.ball(radius + widest),
            _ => f64::INFINITY,
        }
    }

    fn describe(&self, region: &Region) -> String {
        let parts = |vector: &DVec3| format!("{:?}", &vector.to_array()[..self.scene.world.axes()]);
        match region {
            Region::Box { centre, size } => {
                format!("the region of size {} at {}", parts(size), parts(centre))
            }
            Region::Ball { centre, radius } => {
                format!("the region of radius {radius} at {}", parts(centre))
            }
            _ => "this place".into(),
        }
    }
}

/// A newborn where it was asked for, or else just beside that, with no solid between it and its parent.
fn place_newborn(
    view: View<'_>,
    spawn: &Birth,
    mut body: Body,
    room: &mut FreeSpace,
) -> Option<Body> {
    let flat = |vector: glam::Vec3| {
        if view.world().planar { vector.with_z(0.0) } else { vector }.as_dvec3()
    };
    let heading = view.populations()[spawn.kind].info.gait.level(flat(spawn.heading));
    body.heading = heading.try_normalize().map_or(body.heading, |heading| heading.as_vec3());
    let parent = view.position(spawn.parent);
    let key = Key::new(view.seed(), Stream::Placement).with(body.id.into());
    let apart = 1.01 * (view.radius(spawn.parent) + f64::from(body.radius));
    let beside = (0..if body.radius > 0.0 { BIRTH_TRIES } else { 0 })
        .map(|attempt| key.with(attempt).direction(view.world().planar) * apart);
    let offsets = [DVec3::ZERO].into_iter().chain(beside).map(|shift| flat(spawn.offset) + shift);
    let reachable = offsets.filter(|offset| {
        *offset == DVec3::ZERO
            || view.solids().sweep(view.in_air(parent), *offset, 0.0, &[]).is_none()
    });
    body.position = reachable
        .filter_map(|offset| {
            view.footing(spawn.kind, view.world().wrap(parent + offset), body.radius)
        })
        .find(|position| room.claim(view, *position, body.radius, &[]))?;
    Some(body)
}

/// Maps in parallel. The error is that of the first item to fail.
fn each<T: Sync, R: Send>(
    pool: &Pool,
    items: &[T],
    work: impl Fn(usize, &T) -> Result<R, Diagnostic> + Sync,
) -> Result<Vec<R>, Diagnostic> {
    let chunks = pool.map(items.chunks(CHUNK).enumerate(), |(chunk, items)| {
        (chunk * CHUNK..)
            .zip(items)
            .map(|(index, item)| work(index, item))
            .collect::<Result<Vec<_>, _>>()
    });
    Ok(chunks.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}
