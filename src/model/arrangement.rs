//! Places that follow a pattern: on the lattice, or in rows.

use crate::base::math::Key;
use crate::environment::{Occupancy, View};
use crate::scene::Region;
use glam::DVec3;

/// The corners of a box or a ball. A single place has none.
fn corners(region: &Region, planar: bool) -> Option<[DVec3; 2]> {
    let (centre, half) = match *region {
        Region::Box { centre, size } => (centre, size / 2.0),
        Region::Ball { centre, radius } => {
            (centre, DVec3::new(radius, radius, if planar { 0.0 } else { radius }))
        }
        Region::Anywhere | Region::At(_) => return None,
    };
    Some([centre - half, centre + half])
}

fn holds(region: &Region, point: DVec3) -> bool {
    !matches!(*region, Region::Ball { centre, radius } if point.distance(centre) > radius)
}

/// Takes any free voxel whose centre is in a box or a ball, and gives that centre. Along an axis
/// where the region has no centre, the voxel that holds its middle will do.
pub fn draw_a_voxel(
    view: View<'_>,
    region: &Region,
    occupancy: &mut Occupancy,
    key: Key,
) -> Option<DVec3> {
    let world = view.world();
    let [low, high] = corners(region, world.planar)?.map(|corner| corner / world.voxel - 0.5);
    let middle = (0.5 * (low + high) + 0.5).floor();
    let is_thin = low.ceil().cmpgt(high.floor());
    let ends = [low.ceil(), high.floor()].map(|end| DVec3::select(is_thin, middle, end).as_ivec3());
    let passes = |voxel| holds(region, world.centre_of(voxel));
    let voxel = occupancy.draw(view.solids(), ends, passes, key)?;
    occupancy.take(voxel);
    Some(world.centre_of(voxel))
}

/// At least so many points over a region's box, about evenly spaced, in rows along x. Those
/// outside a ball are left out.
pub fn rows(region: &Region, planar: bool, count: usize) -> impl Iterator<Item = DVec3> + Clone {
    let [low, high] = corners(region, planar).unwrap_or_default();
    let size = high - low;
    let mut axes: Vec<_> = (0..3).filter(|axis| size[*axis] > 0.0).collect();
    // The shortest is rounded first, and the longest makes up for it.
    axes.sort_by(|one, other| size[*one].total_cmp(&size[*other]).then(other.cmp(one)));
    let mut counts = [1; 3];
    let mut left = count as f64;
    for (done, axis) in axes.iter().enumerate() {
        let room: f64 = axes[done..].iter().map(|axis| size[*axis]).product();
        let even = size[*axis] * libm::pow(left / room, 1.0 / (axes.len() - done) as f64);
        counts[*axis] = if done + 1 == axes.len() { (left - 1e-9).ceil() } else { even.round() }
            .max(1.0) as usize;
        left /= counts[*axis] as f64;
    }
    let [across, along, up] = counts;
    let spacing = size / DVec3::from_array(counts.map(|count| count as f64));
    let place = move |at: usize| {
        [at % across, at / across % along, at / (across * along)].map(|it| it as f64 + 0.5)
    };
    let points =
        (0..across * along * up).map(move |at| low + DVec3::from_array(place(at)) * spacing);
    points.filter(|point| holds(region, *point))
}
