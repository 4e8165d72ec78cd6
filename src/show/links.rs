//! The links that are drawn.

use super::moment::Moment;
use crate::base::limits::LINKS_DRAWN;
use crate::space::World;
use glam::DVec3;

pub const COLOUR: [u8; 3] = [190, 200, 225];

/// The ids at their ends. A tick that is played from tables has none.
pub fn drawn_links(moment: &Moment<'_>) -> Vec<(u32, u32)> {
    let all = moment.simulation.map_or(&[][..], |simulation| simulation.view().links());
    let count: usize = all.iter().map(|links| links.count()).sum();
    all.iter().flat_map(|links| links.pairs()).step_by(count.div_ceil(LINKS_DRAWN).max(1)).collect()
}

/// Their lines, in metres.
pub fn link_lines(moment: &Moment<'_>) -> Vec<[DVec3; 2]> {
    let Some(view) = moment.simulation.map(|simulation| simulation.view()) else {
        return Vec::new();
    };
    let place = |id| view.handle_of(id).map(|actor| view.position(actor));
    let ends = drawn_links(moment).into_iter().filter_map(|(from, to)| place(from).zip(place(to)));
    ends.flat_map(|(from, to)| lines(view.world(), from, to)).collect()
}

/// The short way between two points. Across a wrapped edge it is a line from each to that edge.
fn lines(world: &World, from: DVec3, to: DVec3) -> Vec<[DVec3; 2]> {
    let way = world.offset(from, to);
    let is_across = |size: &DVec3| (way - (to - from)).abs().cmpgt(0.5 * size).any();
    let Some(size) = world.size.filter(is_across) else { return vec![[from, to]] };
    let to_the_edge = |start: DVec3, way: DVec3| {
        let edge = DVec3::select(way.cmpgt(DVec3::ZERO), size, DVec3::ZERO);
        let shares = (0..3).filter(|axis| world.wraps(*axis) && way[*axis] != 0.0);
        let share = shares.map(|axis| (edge[axis] - start[axis]) / way[axis]).fold(1.0, f64::min);
        [start, start + way * share]
    };
    vec![to_the_edge(from, way), to_the_edge(to, -way)]
}
