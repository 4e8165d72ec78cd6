//! Finding places for actors: at the start, and by an event.

use super::admission::each;
use super::{Model, arrangement};
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::limits;
use crate::base::math::{Key, Stream};
use crate::base::pool::Pool;
use crate::base::ranks::Audience;
use crate::environment::{Body, Environment, FreeSpace, Occupancy, View};
use crate::scene::{Place, Region};
use glam::DVec3;
use std::f64::consts::PI;

/// Actors made at a time, so that millions need little memory beyond their own.
const LOT: usize = 1 << 16;

/// Bodies of one kind that need places.
struct Unplaced<'a> {
    kind: usize,
    /// On all ranks.
    count: usize,
    /// These two are of this rank's share, in the order of the ids.
    ids: &'a [u32],
    radii: &'a [f32],
    /// The kinds that are not in their way.
    lifted: &'a [u32],
}

impl Unplaced<'_> {
    /// Shows `place` the bodies of all ranks in the order of their ids, a lot at a time and with the number
    /// that came before. It keeps the places of this rank's.
    fn in_turn<E>(
        &self,
        view: View<'_>,
        mut place: impl FnMut(usize, &[(u32, f32)]) -> Result<Vec<DVec3>, E>,
    ) -> Result<Vec<DVec3>, E> {
        let mut own = Vec::with_capacity(self.ids.len());
        let mut done = 0;
        let bodies = self.ids.iter().copied().zip(self.radii.iter().copied());
        view.ranks().in_order(
            bodies,
            |(id, _)| *id,
            Audience::Everyone,
            |lot| {
                for ((id, _), position) in lot.iter().zip(place(done, &lot)?) {
                    own.extend((self.ids.get(own.len()) == Some(id)).then_some(position));
                }
                done += lot.len();
                Ok(())
            },
        )?;
        Ok(own)
    }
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
        let fail = |error| self.failure(now, error);
        let ranks = environment.ranks.clone();
        let ids: Vec<_> =
            (first..first + count as u32).skip(ranks.rank()).step_by(ranks.count()).collect();
        let radii = match self.scene.kinds[kind].radius {
            Some(_) => each(&ranks, pool, &ids, |id| *id, |_, id| Ok(self.body(kind, *id)?.radius))
                .map_err(fail)?,
            None => vec![0.0; ids.len()],
        };
        let bodies = Unplaced { kind, count, ids: &ids, radii: &radii, lifted: &[] };
        let positions = self.find_places(environment, bodies, place, pool).map_err(fail)?;
        drop(radii);
        let (ids, positions) = environment.deal_out((ids, positions), count);
        let lots = ranks.reduce(ids.len().div_ceil(LOT), usize::max);
        for first in (0..lots).map(|lot| ids.len().min(lot * LOT)) {
            let ids = &ids[first..ids.len().min(first + LOT)];
            let arrivals = each(
                &ranks,
                pool,
                ids,
                |id| *id,
                |index, id| {
                    Ok((
                        kind,
                        Body { position: positions[first + index], ..self.body(kind, *id)? },
                        &[][..],
                    ))
                },
            );
            self.admit(environment, arrivals.map_err(fail)?, pool, fail)?;
        }
        Ok(())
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
            Unplaced { kind, count: population.census(), ids: &ids, radii: &radii, lifted },
            place,
            pool,
        );
        let positions = positions.map_err(|error| self.failure(environment.now, error))?;
        for (row, position) in rows.into_iter().zip(positions) {
            environment.populations[kind].place(row, position);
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
        let Unplaced { kind, count, ids, radii, lifted } = bodies;
        let view = environment.view();
        let widest = radii.iter().copied().fold(0.0, f32::max);
        let needed = radii.iter().map(|radius| self.ball((*radius).into())).sum::<f64>();
        let (widest, needed) =
            view.ranks().reduce((widest, needed), |all, more| (all.0.max(more.0), all.1 + more.1));
        let own = &self.scene.kinds[kind];
        let spacing = if own.is_on_lattice { 0.5 * view.world().voxel as f32 } else { widest };
        let region = self.bounded(&place.region, count, spacing);
        let no_room = |detail: String| {
            let message = format!(
                "{count} of `{}` do not fit in {}: {detail}",
                self.scene.kinds[kind].name.text,
                self.describe(&region)
            );
            Diagnostic::new(
                place.span,
                message,
                "use fewer or smaller bodies, or a larger region with more air in it",
            )
        };
        let offered = self.capacity(&region, widest.into());
        if needed > offered {
            return Err(no_room(format!("they would fill it {:.1} times", needed / offered)));
        }
        let key =
            |id: u32| Key::new(view.seed(), Stream::Placement).with(view.now()).with(id.into());
        if own.is_in_rows && !matches!(region, Region::At(_)) {
            let places = self.places_in_rows(environment, &bodies, &region);
            return places.map_err(|most| no_room(format!("in rows there was room for {most}")));
        }
        if own.is_on_lattice {
            let mut occupancy = Occupancy::new(view, lifted);
            let mut voxel = |index: usize, id: u32| {
                let mut found = arrangement::draw_a_voxel(view, &region, &mut occupancy, key(id));
                for attempt in
                    (0..limits::PLACEMENT_TRIES).filter(|_| matches!(region, Region::At(_)))
                {
                    let point = self.sample(&region, key(id).with(attempt))?;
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
            return bodies.in_turn(view, |done, lot| {
                (done..).zip(lot).map(|(index, (id, _))| voxel(index, *id)).collect()
            });
        }
        let find =
            |index: usize, (id, radius): (u32, f32), is_free: &mut dyn FnMut(DVec3) -> bool| {
                let key = key(id);
                for attempt in 0..limits::PLACEMENT_TRIES {
                    let position = view.world().wrap(self.sample(&region, key.with(attempt))?);
                    // A swimmer may be under the sea's surface, and a region may be under the ground on purpose.
                    let keeps_above = 2 * attempt < limits::PLACEMENT_TRIES
                        && !own.swims()
                        && own.gait.step_height.is_none();
                    if keeps_above && view.solids().above_terrain(position).is_some() {
                        continue;
                    }
                    let position = view.footing(kind, position, radius);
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
            let places = each(
                view.ranks(),
                pool,
                ids,
                |id| *id,
                |index, id| find(index, (*id, 0.0), &mut |_| true),
            );
            // Ranks learn how many there was room for by going through them in turn.
            if view.ranks().is_alone() || !view.ranks().any(places.is_err()) {
                return places;
            }
        }
        let mut room = FreeSpace::new(environment, lifted);
        bodies.in_turn(view, |done, lot| {
            let (places, outcome) = room.in_turn(view, lot.len(), &mut (), |room, (), at| {
                find(done + at, lot[at], &mut |position| room.claim(view, position, lot[at].1))
            });
            outcome.map(|()| places)
        })
    }

    /// The rows close up until those of their places that are free are enough. If they never are,
    /// it gives the most that were.
    fn places_in_rows(
        &self,
        environment: &Environment,
        bodies: &Unplaced<'_>,
        region: &Region,
    ) -> Result<Vec<DVec3>, usize> {
        let Unplaced { kind, count, lifted, .. } = *bodies;
        let view = environment.view();
        let counts = std::iter::successors(Some(count), |count| Some(count + 1 + count / 16));
        let mut most = 0;
        for offered in counts.take_while(|offered| *offered <= 16 * count + 1024) {
            let mut room = FreeSpace::new(environment, lifted);
            let mut occupancy =
                self.scene.kinds[kind].is_on_lattice.then(|| Occupancy::new(view, lifted));
            let mut points = arrangement::rows(region, view.world().planar, offered);
            let places = bodies.in_turn(view, |done, lot| {
                let places: Vec<_> = match &mut occupancy {
                    Some(occupancy) => points
                        .by_ref()
                        .filter_map(|it| occupancy.claim(view.solids(), it))
                        .take(lot.len())
                        .collect(),
                    None => {
                        room.in_turn(view, lot.len(), &mut points, |room, points, at| {
                            let footing =
                                |point| view.footing(kind, view.world().wrap(point), lot[at].1);
                            points
                                .filter_map(footing)
                                .find(|it| room.claim(view, *it, lot[at].1))
                                .ok_or(())
                        })
                        .0
                    }
                };
                if places.len() == lot.len() { Ok(places) } else { Err(done + places.len()) }
            });
            match places {
                Ok(places) => return Ok(places),
                Err(placed) => most = most.max(placed),
            }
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
