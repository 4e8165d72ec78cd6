//! Settling a tick's `spawn`s.

use super::Model;
use super::admission::each;
use crate::base::diagnostic::Error;
use crate::base::math::{Key, Stream};
use crate::base::pool::Pool;
use crate::base::ranks::Audience;
use crate::environment::{
    Birth, Body, Environment, FreeSpace, LifeEvent, LifeEventKind, Occupancy, Requests, View,
};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};
use std::convert::Infallible;

/// Places tried around the one asked for, for a newborn that does not fit there.
const BIRTH_TRIES: u64 = 16;

/// A `spawn`, as every rank hears it.
#[derive(Serialize, Deserialize)]
struct Spawn {
    rank: usize,
    parent: u32,
    parent_at: DVec3,
    parent_radius: f32,
    kind: usize,
    offset: Vec3,
}

/// One whose place this rank must know. The request is there if the parent is this rank's.
struct Newborn<'a> {
    id: u32,
    spawn: &'a Spawn,
    birth: Option<&'a Birth>,
}

impl Model {
    /// They get their ids and their places in the order of their parents' ids. It counts those with no room.
    pub fn give_birth(
        &self,
        environment: &mut Environment,
        requests: &[&Requests],
        pool: &Pool,
    ) -> Result<u64, Error> {
        let ranks = environment.ranks.clone();
        let mut births: Vec<_> = requests.iter().flat_map(|batch| &batch.spawns).collect();
        if !ranks.any(!births.is_empty()) {
            return Ok(0);
        }
        let mut counts = vec![0; environment.populations.len()];
        births.iter().for_each(|birth| counts[birth.kind] += 1);
        let counts: Vec<_> =
            ranks.sums(counts).into_iter().map(|it| it as usize).enumerate().collect();
        let mut ids = self.reserve_ids(environment, &counts)?..;
        let view = environment.view();
        births.sort_by_cached_key(|birth| view.id(birth.parent));
        let spawns: Vec<_> = births.iter().map(|birth| Spawn::of(birth, view)).collect();

        let kinds = &self.scene.kinds;
        let needs_voxels =
            counts.iter().any(|(kind, count)| *count > 0 && kinds[*kind].is_on_lattice);
        let mut occupancy =
            if needs_voxels { Occupancy::new(view, &[]) } else { Occupancy::default() };
        let mut room = FreeSpace::new(environment, &[]);
        let mut births = births.into_iter();
        let mut unborn = 0;
        ranks.in_order(
            spawns,
            |spawn| spawn.parent,
            Audience::Everyone,
            |lot| {
                let newborn = lot.iter().zip(&mut ids).filter_map(|(spawn, id)| {
                    let birth = (spawn.rank == ranks.rank()).then(|| births.next()).flatten();
                    let takes_room =
                        kinds[spawn.kind].radius.is_some() || kinds[spawn.kind].is_on_lattice;
                    (birth.is_some() || takes_room).then_some(Newborn { id, spawn, birth })
                });
                let newborn: Vec<_> = newborn.collect();
                unborn += self.bear(environment, &newborn, &mut room, &mut occupancy, pool)?;
                Ok::<_, Error>(())
            },
        )?;
        Ok(unborn)
    }

    fn bear(
        &self,
        environment: &mut Environment,
        newborn: &[Newborn<'_>],
        room: &mut FreeSpace<'_>,
        occupancy: &mut Occupancy,
        pool: &Pool,
    ) -> Result<u64, Error> {
        let (view, now) = (environment.view(), environment.now);
        let fail = |error| self.scene.sources.fault(error).during_run(now);
        let bodies =
            each(view.ranks(), pool, newborn, |it| it.id, |_, it| self.body(it.spawn.kind, it.id));
        let bodies = bodies.map_err(fail)?;

        let wide: Vec<_> = (0..bodies.len()).filter(|at| bodies[*at].radius > 0.0).collect();
        let (places, Ok(())) = room.in_turn(view, wide.len(), &mut (), |room, (), at| {
            let (spawn, body) = (newborn[wide[at]].spawn, &bodies[wide[at]]);
            Ok::<_, Infallible>(
                spawn.places(body, view).find(|it| room.claim(view, *it, body.radius)),
            )
        });
        let mut places = places.into_iter();

        let (mut arrivals, mut events, mut widths, mut unborn) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        for (&Newborn { id, spawn, birth }, body) in newborn.iter().zip(bodies) {
            let kind = spawn.kind;
            let mut place = if body.radius > 0.0 {
                places.next().flatten()
            } else {
                spawn.places(&body, view).next()
            };
            if self.scene.kinds[kind].is_on_lattice {
                let key = Key::new(view.seed(), Stream::Placement).with(id.into());
                place = place.and_then(|it| occupancy.claim_near(view.solids(), it, 1, key));
            }
            widths.extend(place.filter(|_| birth.is_none()).map(|_| (kind, body.radius)));
            let Some((birth, position)) = birth.zip(place) else {
                unborn += u64::from(birth.is_some());
                continue;
            };
            let heading = view.populations()[kind].info.gait.level(flat(birth.heading, view));
            let heading = heading.try_normalize().map_or(body.heading, |heading| heading.as_vec3());
            let other = Some((spawn.parent, birth.parent.kind()));
            events.push(LifeEvent {
                what: LifeEventKind::Birth,
                turn: id.into(),
                id,
                kind,
                position,
                other,
            });
            arrivals.push((kind, Body { position, heading, ..body }, &birth.vars[..]));
        }
        environment.life_events.extend(events);
        // Routes are planned for the widest of a kind before the ranks next take a census.
        for (kind, radius) in widths {
            environment.populations[kind].widest = environment.populations[kind].widest.max(radius);
        }
        self.admit(environment, arrivals, pool, fail).map(|()| unborn)
    }
}

impl Spawn {
    fn of(&Birth { parent, kind, offset, .. }: &Birth, view: View<'_>) -> Self {
        Self {
            rank: view.ranks().rank(),
            parent: view.id(parent),
            parent_at: view.position(parent),
            parent_radius: view.population(parent).radius(parent.row()),
            kind,
            offset,
        }
    }

    /// Where it was asked for, and then just beside that, with no solid between it and its parent.
    fn places(&self, body: &Body, view: View<'_>) -> impl Iterator<Item = DVec3> {
        let key = Key::new(view.seed(), Stream::Placement).with(body.id.into());
        let apart = 1.01 * (f64::from(self.parent_radius) + f64::from(body.radius));
        let beside = (0..if body.radius > 0.0 { BIRTH_TRIES } else { 0 })
            .map(move |attempt| key.with(attempt).direction(view.world().planar) * apart);
        let offsets =
            [DVec3::ZERO].into_iter().chain(beside).map(move |it| flat(self.offset, view) + it);
        let reachable = offsets.filter(move |offset| {
            *offset == DVec3::ZERO
                || view.solids().sweep(view.in_air(self.parent_at), *offset, 0.0, &[]).is_none()
        });
        reachable.filter_map(move |it| {
            view.footing(self.kind, view.world().wrap(self.parent_at + it), body.radius)
        })
    }
}

fn flat(vector: Vec3, view: View<'_>) -> DVec3 {
    if view.world().planar { vector.with_z(0.0) } else { vector }.as_dvec3()
}
