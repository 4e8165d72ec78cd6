//! Those of a crowd that are under way, a chunk at a time, with whom each might meet.

use super::border::Border;
use super::crowd::{Crowd, Progress};
use super::pairs::{Pairs, Sphere};
use crate::environment::bodies::queries::Queries;
use crate::environment::bodies::search::range_to_touch;
use crate::environment::{Handle, View};
use glam::DVec3;
use std::ops::ControlFlow;

pub const CHUNK: usize = 512;

/// The members of one chunk that still have some way to go.
pub struct Movers {
    /// Each with what it comes to if its step is accepted.
    pub movers: Vec<(usize, Progress)>,
    /// Each with every body that it might meet.
    pub neighbours: Pairs,
    /// Those pairs in which the other has right of way.
    pub rivals: Pairs,
}

impl Movers {
    /// The chunk begins at `first`, and no leash is longer than `longest`.
    pub fn new(
        crowd: &Crowd,
        border: Option<&Border>,
        view: View<'_>,
        first: usize,
        longest: f64,
    ) -> Self {
        let members = first..crowd.handles.len().min(first + CHUNK);
        let moving = members.filter(|own| crowd.progress[*own].to_go != DVec3::ZERO);
        let movers: Vec<_> = moving.map(|own| (own, Progress::default())).collect();
        let mut neighbours = Pairs::default();
        let mut rivals = Pairs::default();
        let mut others = Vec::new();
        let mut queries = Queries::default();
        let with_radii = view.populations().iter().filter(|population| population.widest > 0.0);
        let own = with_radii.map(|it| (view.own_source(it.kind), it.widest, crowd.firsts[it.kind]));
        let visitors =
            border.and_then(|it| Some((it.source(view)?, it.widest, crowd.handles.len())));
        for (source, widest, first_member) in own.chain(visitors) {
            queries.clear();
            for (own, _) in &movers {
                let Sphere { position, radius } = crowd.spheres[*own];
                let range = range_to_touch(radius + crowd.progress[*own].leash + longest, widest);
                queries.add(view, position, range, crowd.handles[*own]);
            }
            let _ = queries.run(view, &source, |query, found| {
                let own = movers[query].0;
                let member = |name: &u32| (first_member + Handle(*name).row()) as u32;
                others.clear();
                others.extend(found.iter().map(member));
                others.retain(|other| crowd.spheres[*other as usize].radius > 0.0);
                neighbours.add(own as u32, &others);
                keep(&mut others, |other| crowd.rights_of_way[other] > crowd.rights_of_way[own]);
                rivals.add(own as u32, &others);
                ControlFlow::Continue(())
            });
        }
        Self { movers, neighbours, rivals }
    }

    /// `progress` is by place in the chunk.
    pub fn keep_those_under_way(&mut self, progress: &[Progress]) {
        let mut is_under_way = [false; CHUNK];
        let before = self.movers.len();
        self.movers.retain(|(own, _)| progress[own % CHUNK].to_go != DVec3::ZERO);
        if self.movers.len() < before {
            self.movers.iter().for_each(|(own, _)| is_under_way[own % CHUNK] = true);
            self.neighbours.keep_those_of(|own| is_under_way[own as usize % CHUNK]);
            self.rivals.keep_those_of(|own| is_under_way[own as usize % CHUNK]);
        }
    }
}

/// The same as `retain`, with no branch to guess wrongly.
#[inline]
fn keep(members: &mut Vec<u32>, is_kept: impl Fn(usize) -> bool) {
    let all = &mut members[..];
    let mut kept = 0;
    for place in 0..all.len() {
        let member = all[place];
        all[kept] = member;
        kept += usize::from(is_kept(member as usize));
    }
    members.truncate(kept);
}
