//! The searches of one tick. Actors with one goal share a field of distances, if that costs less than
//! a search for each.
//!
//! Whether they do is decided from the routes alone, and the fields only remember what could be worked
//! out again. So a resumed run, which starts with no field, gives the same bits.

use super::route::{Route, STRETCH, Traveller};
use crate::base::limits;
use crate::base::pool::Pool;
use crate::environment::{Handle, View};
use crate::space::{DistanceField, Goal, Hull, NoRoute};
use glam::IVec3;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Actors of a group that search alone, to learn what a search costs.
const TRIALS: usize = 3;
/// The actors from which a group is large. Each then holds only a stretch of its route at a time.
const LARGE: usize = 256;
const ROUTES_IN_A_TASK: usize = 8;

/// The fields of the solids as they are now.
#[derive(Default)]
pub struct Fields {
    edition: u64,
    fields: FxHashMap<Key, DistanceField>,
}

/// What the actors of a group have in common: a goal, the bits of a field's hull, and a budget.
type Key = (Goal, [u64; 3], u32);

struct Member<'a> {
    id: u32,
    traveller: Traveller<'a>,
    route: &'a mut Route,
}

struct Group<'a> {
    hull: Hull,
    /// Those on all ranks that hold a route, or have asked for one.
    size: usize,
    is_shared: bool,
    /// Those of this rank's that need a search, or more points.
    needy: Vec<Member<'a>>,
}

/// A group that is being given routes from its field.
struct Service<'a> {
    key: Key,
    group: Group<'a>,
    field: DistanceField,
    /// The voxels that the field may settle for one route.
    most: u32,
    /// Those with no route yet, the nearest first: how far each is and its id, its first voxel, and its place among the needy.
    waiting: Vec<((u64, u32), IVec3, usize)>,
}

pub fn traveller(view: View<'_>, actor: Handle) -> Traveller<'_> {
    let population = view.population(actor);
    // Walkers of one kind get the routes of the tallest, so that they can share them.
    let legs = population.info.gait.hull(population.widest.into()).legs;
    let hull = Hull { radius: view.radius(actor), legs };
    Traveller { solids: view.solids(), hull, position: view.position(actor) }
}

fn is_needy(route: &Route) -> bool {
    route.needs_a_search() || route.needs_more().is_some()
}

impl Fields {
    pub fn settle(&mut self, routes: Vec<(Handle, &mut Route)>, view: View<'_>, pool: &Pool) {
        let ranks = view.ranks();
        if !ranks.any(routes.iter().any(|(_, route)| is_needy(route))) {
            return;
        }
        let mut kept = std::mem::take(&mut self.fields);
        if std::mem::replace(&mut self.edition, view.solids().edition()) != self.edition {
            kept.clear();
        }
        let points = AtomicUsize::new(routes.iter().map(|(_, route)| route.size()).sum());
        let (groups, mut members) = grouped(routes, view);
        let own = groups.iter().map(|(key, group)| (key.clone(), (group.size, group.is_shared)));
        let totals = ranks.combine(own.collect(), |all, more| (all.0 + more.0, all.1 || more.1));
        let (mut tasks, mut idle) = (Vec::new(), Vec::new());
        for ((key, group), (size, is_shared)) in groups.into_iter().zip(totals) {
            let field = kept.remove(&key);
            if group.needy.is_empty() || size == 1 && !is_shared {
                idle.extend(field.map(|field| (key, field)));
                members.extend(group.needy);
            } else {
                tasks.push((key, Group { size, is_shared, ..group }, field));
            }
        }
        drop(kept);
        let mut services =
            pool.map(tasks, |(key, group, field)| Service::new(key, group, field, view));
        serve(&mut services, view, &points, pool);
        let mut voxels = 0;
        let served = services.into_iter().map(|Service { key, group, field, .. }| {
            members.extend(group.needy);
            (key, field)
        });
        self.fields.extend(served.chain(idle).filter(|(_, field)| {
            voxels += field.size();
            voxels <= limits::FIELD_VOXELS
        }));
        let in_a_task = (members.len() / (4 * pool.size())).clamp(1, ROUTES_IN_A_TASK);
        pool.map(members.chunks_mut(in_a_task), |members| {
            // Past the limit the tick is lost, and more routes would only fill the memory.
            for member in members.iter_mut().take_while(|_| has_room(&points)) {
                if member.route.needs_a_search() {
                    member.route.search(member.traveller);
                    points.fetch_add(member.route.size(), Relaxed);
                }
                member.route.look_ahead(member.traveller);
            }
        });
    }
}

fn has_room(points: &AtomicUsize) -> bool {
    points.load(Relaxed) <= limits::ROUTE_POINTS
}

/// The groups, and those in need that belong to none because they go by midpoints.
fn grouped<'a>(
    routes: Vec<(Handle, &'a mut Route)>,
    view: View<'a>,
) -> (FxHashMap<Key, Group<'a>>, Vec<Member<'a>>) {
    let mut groups = FxHashMap::default();
    let mut alone = Vec::new();
    let mut last_hulls = None;
    for (actor, route) in routes.into_iter().filter(|(_, route)| route.failure.is_none()) {
        let member = Member { id: view.id(actor), traveller: traveller(view, actor), route };
        let request = &member.route.request;
        if request.leg.is_some() {
            alone.extend(is_needy(member.route).then_some(member));
            continue;
        }
        let own = Hull { radius: request.clearance, ..member.traveller.hull };
        last_hulls.take_if(|(last, _)| *last != own);
        let (_, hull) =
            *last_hulls.get_or_insert_with(|| (own, DistanceField::hull_for(view.solids(), own)));
        let legs = hull.legs.map_or([-1.0; 2], |legs| [legs.step_height, legs.height]);
        let bits = [hull.radius, legs[0], legs[1]].map(f64::to_bits);
        let new = Group { hull, size: 0, is_shared: false, needy: Vec::new() };
        let group = groups.entry((request.goal.clone(), bits, request.budget)).or_insert(new);
        group.size += 1;
        group.is_shared |= member.route.is_shared;
        group.needy.extend(is_needy(member.route).then_some(member));
    }
    (groups, alone)
}

/// Gives routes from each field to all that it reaches for no more than their own searches would cost.
/// What those cost is learnt from the farthest of a group, on whichever rank that is.
fn serve(services: &mut [Service<'_>], view: View<'_>, points: &AtomicUsize, pool: &Pool) {
    let ranks = view.ranks();
    for trial in 0..=TRIALS {
        pool.map(services.iter_mut(), |service| service.serve_the_waiting(view, points));
        let mut open: Vec<_> = services.iter_mut().filter(|it| !it.waiting.is_empty()).collect();
        if trial == TRIALS || !ranks.any(!open.is_empty()) {
            return;
        }
        let own = open.iter().map(|it| (it.key.clone(), it.waiting[it.waiting.len() - 1].0));
        let farthest = ranks.combine(own.collect(), Ord::max);
        let searched = pool.map(open.iter_mut().zip(farthest), |(service, farthest)| {
            (service.key.clone(), service.try_alone(farthest, view, points))
        });
        for (service, searched) in open.into_iter().zip(ranks.combine(searched, Ord::max)) {
            service.allow(searched);
        }
    }
}

impl<'a> Service<'a> {
    fn new(key: Key, mut group: Group<'a>, field: Option<DistanceField>, view: View<'_>) -> Self {
        let solids = view.solids();
        let mut field =
            field.unwrap_or_else(|| DistanceField::new(solids, group.hull, key.0.clone()));
        let mut waiting = Vec::new();
        for (place, member) in group.needy.iter_mut().enumerate() {
            let Traveller { hull, position, .. } = member.traveller;
            match member
                .route
                .needs_more()
                .map(|it| field.route(solids, hull, it, u32::MAX, STRETCH))
            {
                Some(Ok(more)) => member.route.extend(more),
                // Its body has changed since it planned, so it searches again.
                Some(Err(_)) => member.route.points.clear(),
                None => {
                    let start = field.doorstep(solids, hull, position);
                    waiting.extend(
                        start.map(|it| ((field.remoteness(solids, it), member.id), it, place)),
                    );
                }
            }
        }
        waiting.sort_unstable_by_key(|(turn, ..)| *turn);
        let budget = if group.is_shared { key.2 } else { 0 };
        let mut service = Self { key, group, field, most: 0, waiting };
        service.allow(budget);
        service
    }

    /// Lets the field settle so many voxels for each of the group.
    fn allow(&mut self, each: u32) {
        let for_all = (self.group.size as u64 * u64::from(each)).min(u32::MAX.into());
        self.most = self.most.max(for_all as u32);
    }

    fn serve_the_waiting(&mut self, view: View<'_>, points: &AtomicUsize) {
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.retain(|(_, start, place)| {
            has_room(points) && !self.is_served(*start, *place, view, points)
        });
        self.waiting = waiting;
    }

    /// The farthest searches by itself, if it is this rank's. It gives the voxels that took.
    fn try_alone(&mut self, farthest: (u64, u32), view: View<'_>, points: &AtomicUsize) -> u32 {
        let Some((_, start, place)) = self.waiting.pop_if(|it| it.0 == farthest) else { return 0 };
        let Member { route, traveller, .. } = &mut self.group.needy[place];
        let searches = route.searches;
        route.search(*traveller);
        let searched = route.searched;
        // It joins the field too, so that those who come later know that there is one.
        route.searches = searches;
        self.allow(searched);
        if !self.is_served(start, place, view, points) {
            self.group.needy[place].route.searches = searches.saturating_add(1);
        }
        searched
    }

    fn is_served(
        &mut self,
        start: IVec3,
        place: usize,
        view: View<'_>,
        points: &AtomicUsize,
    ) -> bool {
        // To see that a moving solid has cut a route, an actor needs all of it.
        let at_a_time =
            if self.group.size < LARGE || view.has_moving_solids() { usize::MAX } else { STRETCH };
        let member = &mut self.group.needy[place];
        let found =
            self.field.route(view.solids(), member.traveller.hull, start, self.most, at_a_time);
        let is_settled = !matches!(found, Err(NoRoute::OverBudget));
        if is_settled {
            member.route.begin(found, true);
            points.fetch_add(member.route.size(), Relaxed);
        }
        is_settled
    }
}
