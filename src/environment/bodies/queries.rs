//! The environment's own neighbour searches, gathered so that they run in bulk.

use super::population::Handle;
use crate::environment::View;
use crate::space::neighbours::{Candidates, Found, PointSet, Points, Searches};
use glam::DVec3;
use std::ops::ControlFlow;

/// About so many finds are held at once, so that they stay in the cache.
const FINDS: usize = 4096;

/// The fast twin of [`View::search`]. Those that follow each other should be near each other.
#[derive(Default)]
pub struct Queries {
    centres: Points,
    /// The bits of each `f32`.
    radii: Vec<u32>,
    except: Vec<u32>,
    candidates: Candidates,
    found: Found,
}

impl Queries {
    pub fn clear(&mut self) {
        self.centres.0.iter_mut().for_each(Vec::clear);
        self.radii.clear();
        self.except.clear();
    }

    #[inline]
    pub fn add(&mut self, view: View<'_>, centre: DVec3, radius: f32, except: Handle) {
        self.centres.push(centre, view.world().axes());
        self.radii.push(radius.to_bits());
        self.except.push(except.0);
    }

    /// Visits the place of each query in turn, with the handles of those whom it finds.
    #[inline]
    pub fn run(
        &mut self,
        view: View<'_>,
        sources: &[PointSet<'_>],
        mut visit: impl FnMut(usize, &[u32]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Self { centres, radii, except, candidates, found } = self;
        let mut starts = vec![0; radii.len()];
        let mut lengths = vec![0; radii.len()];
        let mut next = 0;
        while next < radii.len() {
            let searches = Searches {
                centres: centres.0.each_ref().map(|column| column.get(next..).unwrap_or_default()),
                radii: &radii[next..],
                except: &except[next..],
                keeps_handles: true,
            };
            found.len = 0;

            let groups = [&mut starts[next..], &mut lengths[next..]];
            let done = searches.run(view.level(), sources, candidates, found, groups, FINDS);
            let handles = found.handles();
            for query in next..next + done {
                visit(query, &handles[starts[query] as usize..][..lengths[query] as usize])?;
            }
            next += done;
        }
        ControlFlow::Continue(())
    }
}

impl<'a> View<'a> {
    /// The living of one kind on this rank.
    pub(in crate::environment) fn own_source(self, kind: usize) -> [PointSet<'a>; 1] {
        [self.source(kind, &[])]
    }
}

impl Queries {
    /// All the living of one kind that these queries can find, whichever rank has them.
    pub fn sources<'a>(&self, view: View<'a>, kind: usize) -> Vec<PointSet<'a>> {
        if !view.ranks().is_alone() && !self.radii.is_empty() {
            let radius = self.radii.iter().map(|bits| f32::from_bits(*bits)).fold(0.0, f32::max);
            view.covers(kind, self.centres.bounds(0..self.radii.len()), radius);
        }
        view.own_source(kind).into_iter().chain(view.ghost_source(kind, &[])).collect()
    }
}
