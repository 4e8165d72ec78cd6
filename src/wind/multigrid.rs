//! Solving for the pressure: conjugate gradients, led by a W-cycle of aggregation multigrid.
//!
//! Work is cut into the same pieces on any number of threads, and sums are added up in their order.

use super::graph::{Graph, NONE};
use crate::base::pool::Pool;
use glam::IVec3;
use std::ops::Range;

const NODES_PER_TASK: usize = 1 << 15;
const MOST_ITERATIONS: usize = 1000;
/// A coarse graph is twice as stiff as it should be, so its answer is stretched (Braess 1995). The
/// cycle is sure to converge while this is under 2.
const STRETCH: f32 = 1.8;
/// A level is visited twice, and stretched, once the nodes have become this many times fewer.
const THINNING: f64 = 2.5;

/// Improves `pressures` until they drive each node's `surplus` out of it, to within `tolerance`.
/// It gives the number of iterations, which is zero for what it has solved before.
pub(super) fn solve(
    graph: &Graph,
    cells: Vec<IVec3>,
    surplus: Vec<f64>,
    pressures: &mut [f64],
    tolerance: f64,
    pool: &Pool,
) -> Option<usize> {
    let mut residual = surplus;
    let worst = each(pool, &mut residual, f64::max, |node, left| {
        *left -= graph.outflow(node, pressures);
        left.abs()
    });
    if worst <= tolerance {
        return Some(0);
    }
    let coarser = coarsen(graph, cells);
    let mut levels = Level::all(graph, &coarser);
    let mut direction = vec![0.0; graph.len()];
    let mut effect = vec![0.0; graph.len()];
    let mut curvature = 1.0;
    let add = |sum, term| sum + term;
    for iteration in 1..=MOST_ITERATIONS {
        each(pool, &mut levels[0].wanted, add, |node, wanted| {
            *wanted = residual[node] as f32;
            0.0
        });
        cycle(&mut levels, pool);
        let hint = &levels[0].answer;
        // The cycle rounds, so each direction is made conjugate to the last outright.
        let overlap = each(pool, &mut effect, add, |node, last| *last * f64::from(hint[node]));
        let gain = each(pool, &mut direction, add, |node, way| {
            *way = f64::from(hint[node]) - overlap / curvature * *way;
            *way * residual[node]
        });
        curvature = each(pool, &mut effect, add, |node, effect| {
            *effect = graph.outflow(node, &direction);
            *effect * direction[node]
        });
        let step = Some(gain / curvature).filter(|step| step.is_finite())?;
        each(pool, pressures, add, |node, pressure| {
            *pressure += step * direction[node];
            0.0
        });
        let worst = each(pool, &mut residual, f64::max, |node, left| {
            *left -= step * effect[node];
            left.abs()
        });
        // The margin covers the drift of this residual from the true one.
        if worst <= 0.5 * tolerance {
            return Some(iteration);
        }
    }
    None
}

/// Visits each item with its number, and folds what the visits give.
#[inline]
fn each<T: Send>(
    pool: &Pool,
    items: &mut [T],
    fold: impl Fn(f64, f64) -> f64 + Sync,
    visit: impl Fn(usize, &mut T) -> f64 + Sync,
) -> f64 {
    let parts = pool.map(items.chunks_mut(NODES_PER_TASK).enumerate(), |(task, items)| {
        let numbered = (task * NODES_PER_TASK..).zip(items);
        numbered.fold(0.0, |all, (number, item)| fold(all, visit(number, item)))
    });
    parts.into_iter().fold(0.0, fold)
}

/// Each coarser graph, with the parents in it of the nodes of the one before.
fn coarsen(finest: &Graph, mut cells: Vec<IVec3>) -> Vec<(Graph, Vec<u32>)> {
    // Halving would never bring cells on the two sides of zero together.
    let corner = cells.iter().fold(IVec3::MAX, |low, cell| low.min(*cell)) & !7;
    cells.iter_mut().for_each(|cell| *cell = cell.saturating_sub(corner));
    let mut coarser: Vec<(Graph, Vec<u32>)> = Vec::new();
    loop {
        let last = coarser.last().map_or(finest, |(graph, _)| graph);
        if !last.has_edges() {
            return coarser;
        }
        let (graph, coarse_cells, parents) = last.coarsened(&cells);
        cells = coarse_cells;
        coarser.push((graph, parents));
    }
}

struct Level<'a> {
    graph: &'a Graph,
    /// In the next level. The last has none.
    parents: &'a [u32],
    is_visited_twice: bool,
    alternates: bool,
    diagonals: Vec<f32>,
    wanted: Vec<f32>,
    answer: Vec<f32>,
    scratch: Vec<f32>,
}

impl<'a> Level<'a> {
    fn all(finest: &'a Graph, coarser: &'a [(Graph, Vec<u32>)]) -> Vec<Self> {
        let graphs = [finest].into_iter().chain(coarser.iter().map(|(graph, _)| graph));
        let parents = coarser.iter().map(|(_, parents)| &parents[..]).chain([&[][..]]);
        let mut last_doubled = finest.len();
        let level = |(graph, parents): (&'a Graph, &'a [u32])| {
            let is_visited_twice = THINNING * graph.len() as f64 <= last_doubled as f64;
            if is_visited_twice {
                last_doubled = graph.len();
            }
            Self {
                graph,
                parents,
                is_visited_twice,
                alternates: graph.alternates(),
                diagonals: (0..graph.len()).map(|node| graph.diagonal(node)).collect(),
                wanted: vec![0.0; graph.len()],
                answer: vec![0.0; graph.len()],
                scratch: vec![0.0; graph.len()],
            }
        };
        graphs.zip(parents).map(level).collect()
    }

    fn whites(&self) -> Range<usize> {
        0..self.graph.whites
    }

    fn blacks(&self) -> Range<usize> {
        self.graph.whites..self.graph.len()
    }

    /// Gives each of these nodes the value that would balance it.
    fn relax(&mut self, nodes: Range<usize>, pool: &Pool) {
        let Self { graph, diagonals, wanted, answer, scratch, .. } = self;
        fill(pool, scratch, nodes.clone(), |node| {
            balanced(wanted[node] + graph.pull(node, answer), diagonals[node])
        });
        answer[nodes.clone()].copy_from_slice(&scratch[nodes]);
    }

    /// Passes what is left to solve on to the next level.
    fn restrict(&mut self, coarse: &mut [f32], pool: &Pool) {
        // The black nodes have just been balanced.
        let nodes = if self.alternates { self.whites() } else { 0..self.graph.len() };
        let Self { graph, parents, diagonals, wanted, answer, scratch, .. } = self;
        fill(pool, scratch, nodes.clone(), |node| {
            wanted[node] + graph.pull(node, answer) - diagonals[node] * answer[node]
        });
        coarse.fill(0.0);
        for (parent, left) in parents.iter().zip(&scratch[nodes]).filter(|it| *it.0 != NONE) {
            coarse[*parent as usize] += left;
        }
    }
}

/// Air that is sealed into one node can have any pressure.
#[inline(always)]
fn balanced(drive: f32, diagonal: f32) -> f32 {
    if diagonal > 0.0 { drive / diagonal } else { 0.0 }
}

#[inline]
fn fill(pool: &Pool, out: &mut [f32], nodes: Range<usize>, value: impl Fn(usize) -> f32 + Sync) {
    pool.map(out[nodes.clone()].chunks_mut(NODES_PER_TASK).enumerate(), |(task, out)| {
        let first = nodes.start + task * NODES_PER_TASK;
        (first..).zip(out).for_each(|(node, out)| *out = value(node));
    });
}

/// Makes a first answer for the first level.
fn cycle(levels: &mut [Level<'_>], pool: &Pool) {
    let level = &mut levels[0];
    let whites = level.whites();
    let blacks = level.blacks();
    let Level { diagonals, wanted, answer, .. } = level;
    fill(pool, answer, whites, |node| balanced(wanted[node], diagonals[node]));
    answer[blacks].fill(0.0);
    improve(levels, pool);
}

/// Goes on from an answer whose white nodes are balanced, and leaves them so.
fn improve(levels: &mut [Level<'_>], pool: &Pool) {
    let (level, coarser) = levels.split_first_mut().expect("there is a level");
    level.relax(level.blacks(), pool);
    if coarser.is_empty() {
        return;
    }
    level.restrict(&mut coarser[0].wanted, pool);
    cycle(coarser, pool);
    let mut stretch = 1.0;
    if coarser[0].is_visited_twice {
        if !coarser[0].alternates {
            coarser[0].relax(coarser[0].whites(), pool);
        }
        improve(coarser, pool);
        stretch = STRETCH;
    }
    let coarse = &coarser[0].answer;
    // Relaxing the black nodes overwrites them.
    let nodes = if level.alternates { level.whites() } else { 0..level.graph.len() };
    for (answer, parent) in level.answer[nodes].iter_mut().zip(level.parents) {
        *answer += coarse.get(*parent as usize).map_or(0.0, |more| stretch * more);
    }
    level.relax(level.blacks(), pool);
    level.relax(level.whites(), pool);
}
