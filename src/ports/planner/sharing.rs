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
    /// Those that hold a route, or have asked for one.
    size: usize,
    is_shared: bool,
    /// Those that need a search, or more points.
    needy: Vec<Member<'a>>,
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
        if !routes.iter().any(|(_, route)| is_needy(route)) {
            return;
        }
        let mut kept = std::mem::take(&mut self.fields);
        if std::mem::replace(&mut self.edition, view.solids().edition()) != self.edition {
            kept.clear();
        }
        let points = AtomicUsize::new(routes.iter().map(|(_, route)| route.size()).sum());
        let (groups, mut members) = grouped(routes, view);
        let tasks: Vec<_> = groups.into_iter().map(|it| (kept.remove(&it.0), it)).collect();
        drop(kept);
        let voxels = AtomicUsize::new(0);
        let served = pool.map(tasks, |(mut field, (key, mut group))| {
            if !group.needy.is_empty() && (group.size > 1 || group.is_shared) {
                let new = || DistanceField::new(view.solids(), group.hull, key.0.clone());
                group.serve(field.get_or_insert_with(new), view, &points);
            }
            let has_room = |field: &DistanceField| {
                voxels.fetch_add(field.size(), Relaxed) + field.size() <= limits::FIELD_VOXELS
            };
            (field.filter(has_room).map(|field| (key, field)), group.needy)
        });
        for (field, needy) in served {
            self.fields.extend(field);
            members.extend(needy);
        }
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

impl Group<'_> {
    /// Gives routes from the field to all that it reaches for no more than their own searches would cost.
    fn serve(&mut self, field: &mut DistanceField, view: View<'_>, points: &AtomicUsize) {
        let solids = view.solids();
        // To see that a moving solid has cut a route, an actor needs all of it.
        let at_a_time =
            if self.size < LARGE || view.has_moving_solids() { usize::MAX } else { STRETCH };
        let for_all = |each: u32| (self.size as u64 * u64::from(each)).min(u32::MAX.into()) as u32;
        let mut most = if self.is_shared { for_all(self.needy[0].route.request.budget) } else { 0 };
        let mut waiting: Vec<(IVec3, &mut Member<'_>)> = Vec::new();
        for member in &mut self.needy {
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
                    waiting.extend(field.doorstep(solids, hull, position).map(|it| (it, member)))
                }
            }
        }
        waiting.sort_by_cached_key(|(start, member)| (field.remoteness(solids, *start), member.id));
        let mut is_served = |start: IVec3, member: &mut Member<'_>, most: u32| {
            let found = field.route(solids, member.traveller.hull, start, most, at_a_time);
            let is_settled = !matches!(found, Err(NoRoute::OverBudget));
            if is_settled {
                member.route.begin(found, true);
                points.fetch_add(member.route.size(), Relaxed);
            }
            is_settled
        };
        for trial in 0..=TRIALS {
            waiting
                .retain_mut(|(start, member)| has_room(points) && !is_served(*start, member, most));
            let Some((start, farthest)) = waiting.pop().filter(|_| trial < TRIALS) else { break };
            let searches = farthest.route.searches;
            farthest.route.search(farthest.traveller);
            most = most.max(for_all(farthest.route.searched));
            // It joins the field too, so that those who come later know that there is one.
            farthest.route.searches = searches;
            if !is_served(start, farthest, most) {
                farthest.route.searches = searches.saturating_add(1);
            }
        }
    }
}
