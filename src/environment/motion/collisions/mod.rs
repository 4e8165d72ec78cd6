//! Moving bodies that have a radius, so that none ever enters a solid or another body.
//!
//! In each of a fixed number of rounds, every body with some way still to go proposes a straight
//! step that is clear of solids and of where the others stand. The step is accepted unless it meets
//! the proposal of a body with right of way, which is drawn afresh each tick. So bodies are apart
//! after every round, and a round needs nothing but the neighbours' state from before it.

mod border;
mod crowd;
mod movers;
mod pairs;
mod proposals;

use crate::base::pool::Pool;
use crate::environment::{Environment, Handle, View};
use border::Border;
use crowd::Crowd;
use glam::DVec3;
use movers::{CHUNK, Movers};

const ROUNDS: usize = 6;
/// In the first rounds, a body waits for one ahead that is leaving, instead of sliding round it.
const PATIENT_ROUNDS: usize = 2;

/// Gives those that were hindered.
pub fn settle(environment: &mut Environment, pool: &Pool) -> Vec<Handle> {
    let view = environment.view();
    let mut with_radii =
        view.populations().iter().filter(|population| population.widest > 0.0).peekable();
    if with_radii.peek().is_none() || !view.ranks().any(with_radii.any(|it| it.has_moved)) {
        return Vec::new();
    }
    let mut crowd = Crowd::new(view);
    let longest = crowd.progress.iter().map(|progress| progress.leash).fold(0.0, f64::max);
    let longest = view.ranks().reduce(longest, f64::max);
    let border = Border::new(&mut crowd, environment, longest, pool);
    let border = border.as_ref();
    let firsts = (0..crowd.handles.len()).step_by(CHUNK);
    let chunks = pool.map(firsts, |first| Movers::new(&crowd, border, view, first, longest));
    match view.world().planar {
        true => take_rounds::<2>(&mut crowd, border, view, chunks, pool),
        false => take_rounds::<3>(&mut crowd, border, view, chunks, pool),
    }
    environment.farthest_step = longest;
    crowd.finish(environment)
}

fn take_rounds<const AXES: usize>(
    crowd: &mut Crowd,
    border: Option<&Border>,
    view: View<'_>,
    mut chunks: Vec<Movers>,
    pool: &Pool,
) {
    let visitors = crowd.handles.len();
    let mut steps = vec![DVec3::ZERO; crowd.spheres.len()];
    for round in 0..ROUNDS {
        if !view.ranks().any(chunks.iter().any(|chunk| !chunk.movers.is_empty())) {
            break;
        }
        pool.map(chunks.iter_mut().zip(steps.chunks_mut(CHUNK)), |(chunk, steps)| {
            crowd.propose::<AXES>(view, chunk, steps, round < PATIENT_ROUNDS)
        });
        if let Some(border) = border {
            let theirs = border.tell(view, |member| steps[member]);
            steps[visitors..].copy_from_slice(&theirs);
        }
        let verdicts = pool.map(&chunks, |chunk| crowd.yielding::<AXES>(view, chunk, &steps));
        let own_parts = (crowd.spheres.chunks_mut(CHUNK).zip(crowd.progress.chunks_mut(CHUNK)))
            .zip(steps.chunks_mut(CHUNK));
        pool.map(
            chunks.iter_mut().zip(verdicts).zip(own_parts),
            |((chunk, yields), ((spheres, progress), steps))| {
                for &(own, after) in &chunk.movers {
                    let own = own % CHUNK;
                    let step = std::mem::take(&mut steps[own]);
                    if !yields[own] {
                        spheres[own].position = view.world().wrap(spheres[own].position + step);
                        progress[own] = after;
                    }
                }
                chunk.keep_those_under_way(progress);
            },
        );
        let state = |member: usize| (crowd.spheres[member].position, crowd.progress[member].to_go);
        for (member, state) in
            (visitors..).zip(border.map(|it| it.tell(view, state)).unwrap_or_default())
        {
            (crowd.spheres[member].position, crowd.progress[member].to_go) = state;
        }
    }
}
