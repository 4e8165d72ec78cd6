//! `near`: the actors within a distance, whatever lies between.

use super::arguments::{Between, Kinds, Number, arguments};
use super::port::{NeighbourSearch, Port, ReadAll, Report, Sense};
use super::{Call, Calls, Reports};
use crate::environment::Searchers;
use crate::lang::{Field, Member, Type};
use glam::Vec3;

pub static PORTS: &[Port] = &[Port::sensor::<Near>()];

/// How many of the nearest to keep. The default of 0 keeps them all.
pub(super) type Closest = Between<1, { i32::MAX }>;

arguments! {
    struct Near {
        kind: Kinds,
        range: Number,
        closest: Closest = 0,
    }
}

impl Sense for Near {
    const NAME: &str = "near";
    const GROWS_WITH_RANGE: bool = true;
    const REPORTS: Type = Type::Group(Member::Actor);
    const SEARCH: Option<NeighbourSearch> = Some(NeighbourSearch { kind: "kind", reach: "range" });
    const READ_ALL: Option<ReadAll> = Some(in_bulk);

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        let Self { kind, range, closest } = self;
        let start = reports.mark();
        if closest == 0 {
            search(call, kind, range, reports);
            return Ok(reports.group_since(start));
        }
        let found = call.view.at_least(call.me, kind, range, closest as usize, &mut reports.nearby);
        Ok(report_closest(call, found, closest as usize, reports))
    }
}

/// Answers all calls at once, if they ask for the whole of the same kinds.
fn in_bulk(
    calls: &Calls<'_>,
    fields: &[(Field, Type)],
    reports: &mut Reports,
    groups: [&mut [u32]; 2],
) -> bool {
    let [targets, radii, closest] = calls.arguments[..] else { return false };
    let is_alike =
        targets.iter().zip(closest).fold(0, |odd, (it, k)| odd | (it ^ targets[0]) | k) == 0;
    if is_alike {
        let searchers = Searchers { first: calls.first, places: calls.places, radii, fields };
        calls.view.search_around(&searchers, targets[0], &mut reports.nearby, groups);
    }
    is_alike
}

#[inline(always)]
pub(super) fn search(call: Call<'_>, target: u32, radius: f32, reports: &mut Reports) {
    let centre = call.view.position(call.me);
    for kind in call.view.vocabulary().kinds_of(target) {
        call.view.search(*kind as usize, centre, radius, call.me, &mut reports.nearby);
    }
}

/// The `closest` of the actors as a group, nearest first, or all of them as they are if it is 0.
pub(super) fn report_closest(
    call: Call<'_>,
    mut actors: Vec<(u32, Vec3)>,
    closest: usize,
    reports: &mut Reports,
) -> Option<[u32; 3]> {
    call.view.keep_closest(&mut actors, closest);
    let start = reports.mark();
    actors.into_iter().for_each(|(name, offset)| reports.nearby.found.push(name, offset));
    reports.group_since(start)
}
