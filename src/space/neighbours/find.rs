//! Running searches through their sources.

use super::candidates::lowered;
use super::pack::Search;
use super::{BLOCK, Candidates, Found, Grid, MOST_FIELDS, Points, SLACK};
use crate::space::World;
use fearless_simd::{Level, dispatch, prelude::*};
use glam::DVec3;

/// Points to search among.
pub struct PointSet<'a> {
    pub world: &'a World,
    pub grid: &'a Grid,
    pub points: &'a Points,
    pub first_handle: u32,
    /// Each point's, and a block to spare. Without them, a handle is the row plus `first_handle`.
    pub handles: &'a [u32],
    /// Columns with a value for each point.
    pub fields: &'a [&'a [u32]],
}

/// One or more searches, a column for each thing that they differ in.
#[derive(Clone, Copy)]
pub struct Searches<'a> {
    /// In a plane the z column is empty.
    pub centres: [&'a [f64]; 3],
    /// The bits of each `f32`.
    pub radii: &'a [u32],
    /// A handle to leave out.
    pub except: &'a [u32],
    /// If not, the finds' column of handles may hold anything.
    pub keeps_handles: bool,
}

impl PointSet<'_> {
    /// Adds every point within the radius to `found`, in row order. Its offset is the exact one,
    /// rounded to `f32`, so it does not depend on the cells or on the distance from the origin.
    pub fn search(
        &self,
        level: Level,
        centre: DVec3,
        radius: f32,
        except: u32,
        candidates: &mut Candidates,
        found: &mut Found,
    ) {
        let centres = [&[centre.x][..], &[centre.y], &[centre.z]];
        let one = Searches {
            centres,
            radii: &[radius.to_bits()],
            except: &[except],
            keeps_handles: true,
        };
        let sift = if self.world.planar { Searches::sift::<2, 0> } else { Searches::sift::<3, 0> };
        sift(&one, level, std::slice::from_ref(self), candidates, found, &mut [0], usize::MAX);
    }
}

impl Searches<'_> {
    /// Runs each through all the sources, and picks out their fields too. Each one's finds begin on a
    /// whole block: `groups` gets where, and how many they are. It stops once there are over `most`,
    /// and gives the number of searches that it has done.
    pub fn run(
        &self,
        level: Level,
        sources: &[PointSet<'_>],
        candidates: &mut Candidates,
        found: &mut Found,
        groups: [&mut [u32]; 2],
        most: usize,
    ) -> usize {
        let [starts, lengths] = groups;
        candidates.forget();
        let mut start = found.len as u32;
        let ends = &mut *lengths;
        // The loop is built for whole vectors of fields, which is what rules mostly read.
        const { assert!(MOST_FIELDS == 6) }
        let sift = match sources.first().map(|source| (source.world.planar, source.fields.len())) {
            None => {
                ends.fill(0);
                return ends.len();
            }
            Some((true, 0)) => Self::sift::<2, 0>,
            Some((true, 1..=2)) => Self::sift::<2, 2>,
            Some((true, 3..=4)) => Self::sift::<2, 4>,
            Some((true, _)) => Self::sift::<2, 6>,
            Some((false, 0)) => Self::sift::<3, 0>,
            Some((false, 1..=3)) => Self::sift::<3, 3>,
            Some((false, _)) => Self::sift::<3, 6>,
        };
        found.len = found.len.next_multiple_of(BLOCK);
        let done = sift(self, level, sources, candidates, found, ends, most);
        for (first, length) in starts.iter_mut().zip(lengths) {
            *first = start.next_multiple_of(BLOCK as u32);
            start = *length;
            *length = length.saturating_sub(*first);
        }
        done
    }

    #[inline(always)]
    pub(super) fn centre<const AXES: usize>(&self, index: usize) -> [f64; AXES] {
        let mut centre = [0.0; AXES];
        for (part, column) in centre.iter_mut().zip(self.centres) {
            *part = column[index];
        }
        centre
    }

    #[inline(always)]
    pub(super) fn radius(&self, index: usize) -> f32 {
        f32::from_bits(self.radii[index])
    }

    /// Notes in `ends` where each one's finds end. All but the first begin on a whole block.
    #[inline(never)]
    fn sift<const AXES: usize, const FIELDS: usize>(
        &self,
        level: Level,
        sources: &[PointSet<'_>],
        candidates: &mut Candidates,
        found: &mut Found,
        ends: &mut [u32],
        most: usize,
    ) -> usize {
        debug_assert!(ends.len() <= self.radii.len() && self.except.len() == self.radii.len());
        for source in sources {
            debug_assert!(source.grid.rows() <= source.points.0[0].len());
            debug_assert_eq!(source.fields.len(), sources[0].fields.len());
            debug_assert!(source.fields.iter().all(|it| it.len() == source.points.0[0].len()));
        }
        let period = sources[0].world.period().unwrap_or_default();
        dispatch!(level, simd => {
            candidates.begin::<AXES>(sources, self);
            let mut next = 0;
            while next < ends.len() && found.len <= most {
                candidates.prepare::<_, AXES, FIELDS>(simd, sources, next);
                #[cfg(target_arch = "x86_64")]
                if let Some(narrow) = crate::base::math::narrower_for_packing(simd) {
                    next = self.pack::<_, AXES, FIELDS>(narrow, candidates, period, found, ends, next);
                    continue;
                }
                next = self.pack::<_, AXES, FIELDS>(simd, candidates, period, found, ends, next);
            }
            next
        })
    }

    /// Runs the searches from `index` on, for as long as there are candidates and room. Gives the next.
    #[inline(always)]
    fn pack<S: Simd, const AXES: usize, const FIELDS: usize>(
        &self,
        simd: S,
        candidates: &Candidates,
        period: DVec3,
        found: &mut Found,
        ends: &mut [u32],
        mut index: usize,
    ) -> usize {
        let (all, mut len) = (candidates.reading::<AXES, FIELDS>(), found.len);
        let more = candidates.room() + BLOCK;
        let mut columns = found.columns_mut::<AXES, FIELDS>(more);
        let last_start = columns.handles.len() - more - SLACK;
        // With one length for all, an index is checked once.
        let mut searches = *self;
        for column in &mut searches.centres[..AXES] {
            *column = &column[..ends.len()];
        }
        searches.radii = &self.radii[..ends.len()];
        searches.except = &self.except[..ends.len()];
        for query_group in candidates.query_groups() {
            let points = all.part::<S>(query_group.places(S::u32s::LEN));
            while index < query_group.end.min(ends.len()) && len <= last_start {
                let mut centre = searches.centre(index);
                let radius = searches.radius(index);
                for axis in (0..AXES).filter(|axis| query_group.is_lowered[*axis]) {
                    centre[axis] = lowered(centre[axis], period[axis]);
                }
                let limit = if radius < 0.0 { -1.0 } else { radius * radius };
                let search = Search {
                    centre,
                    limit,
                    except: searches.except[index],
                    keeps_handles: self.keeps_handles,
                };
                len = if index == 0 { len } else { (len + BLOCK - 1) & !(BLOCK - 1) };
                len = match query_group.wraps {
                    true => points.pack::<S, true>(simd, search, period, &mut columns, len),
                    false => points.pack::<S, false>(simd, search, period, &mut columns, len),
                };
                ends[index] = len as u32;
                index += 1;
            }
        }
        found.len = len;
        index
    }
}
