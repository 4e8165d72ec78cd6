//! Bodies that go where a recording says. Nothing stops one, so it shoves whoever is in its way.
//!
//! A body is shoved by the shortest of a fixed set of offsets that clears it, and shoves the next in
//! turn. If one of such a chain has nowhere to go, they all stay, and the replayed body passes through.

use super::bodies::point_grid::{CLEARANCE, PointGrid};
use super::{Environment, Handle, LifeEventKind, View};
use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// A tick is cut into stages of at most a radius, so that nobody is jumped over, up to this many.
const STAGES: f64 = 16.0;
/// The turns from straight away that a shove may take, in the order in which they are tried.
const TURNS_IN_DEGREES: [f64; 9] = [0.0, 30.0, -30.0, 60.0, -60.0, 90.0, -90.0, 120.0, -120.0];

/// A replayed body's way in one tick.
pub struct Stride {
    pub actor: Handle,
    pub from: DVec3,
    pub to: DVec3,
}

struct Body {
    handle: Handle,
    position: DVec3,
    radius: f64,
    is_replayed: bool,
}

/// All that have a radius and will be alive after the next sort.
struct Throng<'a> {
    view: View<'a>,
    /// In the order of their ids.
    bodies: Vec<Body>,
    /// It has each body at every place where it has been.
    grid: PointGrid<usize>,
}

impl Environment {
    /// Gives each the velocity and the heading of its stride, for others to meet it by.
    pub fn set_out(&mut self, strides: &[Stride]) {
        for Stride { actor, from, to } in strides {
            let velocity = self.world.offset(*from, *to) / self.vocabulary.dt;
            let population = &mut self.populations[actor.kind()];
            if let Some(way) = population.info.gait.level(velocity).try_normalize() {
                population.face(actor.row(), way.as_vec3());
            }
            population.set_velocity(actor.row(), velocity.as_vec3());
        }
    }

    /// Puts each at the end of its stride, whatever has moved it since it set out.
    pub fn keep_on_track(&mut self, strides: &[Stride]) {
        self.set_out(strides);
        for Stride { actor, to, .. } in strides {
            self.populations[actor.kind()].place(actor.row(), *to);
        }
    }

    /// The same, and shoves the others aside, also for those that have just come. A sort must follow.
    pub fn make_way_for(&mut self, strides: &[Stride]) {
        self.keep_on_track(strides);
        let has_width = |is_replayed| {
            self.populations.iter().any(|it| it.info.is_replayed == is_replayed && it.widest > 0.0)
        };
        let ways = strides.iter().map(|it| self.world.offset(it.from, it.to).length());
        self.farthest_step = ways.fold(self.farthest_step, f64::max);
        if !has_width(true) || !has_width(false) {
            return;
        }
        let mut throng = Throng::new(self.view());
        throng.advance(strides);
        let mut farthest = 0.0f64;
        for Body { handle, position, .. } in throng.bodies.into_iter().filter(|it| !it.is_replayed)
        {
            let population = &mut self.populations[handle.kind()];
            let shove = self.world.offset(population.positions.get(handle.row()), position);
            if shove != DVec3::ZERO {
                population.place(handle.row(), position);
                farthest = farthest.max(shove.length());
            }
        }
        self.farthest_step += farthest;
    }

    /// They die, unless they have in this tick already.
    pub fn remove(&mut self, actors: &[Handle]) {
        for actor in actors {
            let (dying, row) = (&mut self.populations[actor.kind()].dying, actor.row() as u32);
            if let Err(place) = dying.binary_search(&row) {
                dying.insert(place, row);
                let death = self.life_event(LifeEventKind::Death, *actor, None);
                self.life_events.push(death);
            }
        }
    }
}

impl<'a> Throng<'a> {
    fn new(view: View<'a>) -> Self {
        let mut bodies = Vec::new();
        for population in view.populations().iter().filter(|it| it.widest > 0.0) {
            let new = population.living + population.remains..population.ids.len();
            let rows = (0..population.living).filter(|row| !population.is_dying(*row)).chain(new);
            bodies.extend(rows.filter(|row| population.radius(*row) > 0.0).map(|row| Body {
                handle: Handle::new(population.kind, row),
                position: population.positions.get(row),
                radius: population.radius(row).into(),
                is_replayed: population.info.is_replayed,
            }));
        }
        bodies.sort_by_cached_key(|body| view.id(body.handle));
        let widest = view.populations().iter().map(|it| it.widest).fold(0.0, f32::max);
        let mut grid = PointGrid::new(view.world(), widest);
        bodies.iter().enumerate().for_each(|(index, body)| grid.add(body.position, index));
        Self { view, bodies, grid }
    }

    fn advance(&mut self, strides: &[Stride]) {
        let (view, world) = (self.view, self.view.world());
        let index =
            |actor| self.bodies.binary_search_by_key(&view.id(actor), |it| view.id(it.handle));
        let strides: Vec<_> =
            strides.iter().filter_map(|it| Some((index(it.actor).ok()?, it))).collect();
        let radii = |(index, stride): &(usize, &Stride)| {
            world.offset(stride.from, stride.to).length() / self.bodies[*index].radius
        };
        let stages = strides.iter().map(radii).fold(1.0, f64::max).min(STAGES).ceil();
        let pushers: Vec<_> =
            (0..self.bodies.len()).filter(|it| self.bodies[*it].is_replayed).collect();
        for left in (0..stages as u32).rev() {
            for (index, Stride { from, to, .. }) in strides.iter().filter(|_| stages > 1.0) {
                let behind = world.offset(*from, *to) * (f64::from(left) / stages);
                self.put(*index, world.wrap(*to - behind));
            }
            for pusher in &pushers {
                for index in self.overlapping(*pusher, self.bodies[*pusher].position) {
                    if !self.bodies[index].is_replayed {
                        self.shove(*pusher, index);
                    }
                }
            }
        }
    }

    fn put(&mut self, index: usize, position: DVec3) {
        self.bodies[index].position = position;
        self.grid.add(position, index);
    }

    fn overlaps(&self, index: usize, position: DVec3, other: usize) -> bool {
        let apart = self.view.world().offset(position, self.bodies[other].position).length();
        other != index && apart < self.bodies[index].radius + self.bodies[other].radius
    }

    /// Those that a body would overlap at a place, in order.
    fn overlapping(&self, index: usize, position: DVec3) -> Vec<usize> {
        let near = self.grid.around(position).map(|(_, other)| *other);
        let mut others: Vec<_> =
            near.filter(|other| self.overlaps(index, position, *other)).collect();
        others.sort_unstable();
        others.dedup();
        others
    }

    fn shove(&mut self, pusher: usize, first: usize) {
        let mut queue = VecDeque::from([(pusher, first)]);
        let mut shoved = FxHashSet::default();
        let mut old_places = Vec::new();
        while let Some((pusher, index)) = queue.pop_front() {
            if !self.overlaps(index, self.bodies[index].position, pusher) {
                continue;
            }
            let yields =
                |other: &usize| !self.bodies[*other].is_replayed && !shoved.contains(other);
            let with_others = |place| (place, self.overlapping(index, place));
            let mut places = self.ways_out(pusher, index).map(with_others);
            let found = places.find(|(_, others)| others.iter().all(yields));
            drop(places);
            let Some((place, others)) = found else {
                return old_places.into_iter().for_each(|(index, place)| self.put(index, place));
            };
            old_places.push((index, self.bodies[index].position));
            shoved.insert(index);
            self.put(index, place);
            queue.extend(others.into_iter().map(|other| (index, other)));
        }
    }

    /// Where a body gets, as far as the solids let it, if it goes just far enough to clear another.
    fn ways_out(&self, pusher: usize, index: usize) -> impl Iterator<Item = DVec3> {
        let (view, body, pusher) = (self.view, &self.bodies[index], &self.bodies[pusher]);
        let gait = view.population(body.handle).info.gait;
        let offset = view.world().offset(pusher.position, body.position);
        let away = gait.level(offset).normalize_or(DVec3::X);
        let aside = away.xy().perp().normalize_or(DVec2::X).extend(0.0);
        let apart = (body.radius + pusher.radius) * CLEARANCE;
        TURNS_IN_DEGREES.into_iter().map(move |degrees| {
            let (sin, cos) = libm::sincos(degrees.to_radians());
            let way = cos * away + sin * aside;
            let along = offset.dot(way);
            let length = (along * along + apart * apart - offset.length_squared()).sqrt() - along;
            let (step, _) =
                view.solids().advance(view.hull(body.handle), body.position, way * length);
            view.world().wrap(body.position + step)
        })
    }
}
