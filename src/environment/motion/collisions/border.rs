//! The bodies of other ranks that this one's might meet. They follow its own in the crowd.

use super::crowd::{Crowd, Progress};
use super::pairs::Sphere;
use crate::base::limits;
use crate::base::pool::Pool;
use crate::base::ranks::Wire;
use crate::environment::{Environment, Handle, View};
use crate::space::Bounds;
use crate::space::neighbours::{BLOCK, Grid, PointSet, Points, Sorter, Unsorted};

pub struct Border {
    /// For each rank, the members that it is told of.
    shown: Vec<Vec<usize>>,
    /// No less than any radius.
    pub widest: f32,
    grid: Grid,
    points: Points,
    /// For each point, a handle of no kind whose row is its place among the visitors.
    handles: Vec<u32>,
}

impl Border {
    /// One process has none. No leash is longer than `longest`.
    pub fn new(
        crowd: &mut Crowd,
        environment: &Environment,
        longest: f64,
        pool: &Pool,
    ) -> Option<Self> {
        let partition = environment.domain.as_ref()?.partition();
        let view = environment.view();
        let (world, here) = (view.world(), view.ranks().rank());
        let widest = view.populations().iter().map(|it| it.widest).fold(0.0, f32::max);
        let reach = 2.002 * (f64::from(widest) + longest);
        let interior = partition.interior(here, reach, world);
        let neighbours = partition.neighbours(here, reach, world);
        let mut shown = view.ranks().lists();
        let spheres = crowd.spheres.iter().enumerate();
        for (member, sphere) in
            spheres.filter(|(_, it)| it.radius > 0.0 && !interior.has(it.position))
        {
            let near = neighbours
                .iter()
                .filter(|it| world.gap(it.1, Bounds::at(sphere.position)) <= reach);
            near.for_each(|(rank, _)| shown[*rank].push(member));
        }

        let visitors = tell(&shown, view, |member| {
            let Sphere { position, radius } = crowd.spheres[member];
            (
                crowd.id(view, member),
                position,
                radius,
                crowd.progress[member].to_go,
                crowd.rights_of_way[member],
            )
        });
        let mut points = Points::default();
        for (id, position, radius, to_go, right_of_way) in visitors {
            points.push(position, world.axes());
            crowd.visitors.push(id);
            crowd.spheres.push(Sphere { position, radius });
            crowd.progress.push(Progress { to_go, ..Progress::default() });
            crowd.rights_of_way.push(right_of_way);
        }

        let (mut grid, mut order) = (Grid::default(), Vec::new());
        let unsorted = Unsorted { world, points: &points, left_out: &[], radii: &[0.5 * reach] };
        Sorter::default().sort(&unsorted, &mut grid, &mut order, pool, view.level());
        let handles = order.iter().map(|place| Handle::new(limits::KINDS, *place as usize).0);
        let handles = handles.chain([0; BLOCK]).collect();
        let points = points.picked(order.iter().map(|place| *place as usize));
        Some(Self { shown, widest, grid, points, handles })
    }

    pub fn source<'a>(&'a self, view: View<'a>) -> Option<[PointSet<'a>; 1]> {
        let Self { grid, points, handles, .. } = self;
        let source =
            PointSet { world: view.world(), grid, points, first_handle: 0, handles, fields: &[] };
        (grid.rows() > 0).then_some([source])
    }

    /// Tells the other ranks something of each member that they see, and gives the same of each visitor.
    pub fn tell<T: Wire>(&self, view: View<'_>, of: impl Fn(usize) -> T) -> Vec<T> {
        tell(&self.shown, view, of)
    }
}

fn tell<T: Wire>(shown: &[Vec<usize>], view: View<'_>, of: impl Fn(usize) -> T) -> Vec<T> {
    let lists = shown.iter().map(|members| members.iter().copied().map(&of).collect());
    view.ranks().send(lists.collect()).into_iter().flatten().collect()
}
