//! Running searches through their sources.

use super::pack::Search;
use super::{BLOCK, Candidates, Found, Grid, MOST_CARGO, Points};
use crate::space::World;
use fearless_simd::{Level, dispatch, prelude::*};
use glam::DVec3;

/// Points to search among. A point's name is its row plus `first_name`.
pub struct Source<'a> {
    pub world: &'a World,
    pub grid: &'a Grid,
    pub points: &'a Points,
    pub first_name: u32,
    /// Columns with a value for each point.
    pub cargo: &'a [&'a [u32]],
}

/// Some searches, a column for each thing that they differ in.
#[derive(Clone, Copy)]
pub struct Searches<'a> {
    /// In a plane the z column is empty.
    pub centres: [&'a [f64]; 3],
    /// The bits of each `f32`.
    pub radii: &'a [u32],
    /// A name to leave out.
    pub except: &'a [u32],
}

/// A source, and the candidates from it.
struct Sieve<'a, const AXES: usize, const CARGO: usize> {
    source: &'a Source<'a>,
    candidates: &'a mut Candidates,
}

impl Source<'_> {
    /// Adds every point within the radius to `found`, in row order. Its offset is the exact one,
    /// rounded to `f32`, so it does not depend on the cells or on the distance from the origin.
    pub fn search(
        &self,
        level: Level,
        (centre, radius, except): (DVec3, f32, u32),
        candidates: &mut Candidates,
        found: &mut Found,
    ) {
        let centres = [&[centre.x][..], &[centre.y], &[centre.z]];
        let one = Searches { centres, radii: &[radius.to_bits()], except: &[except] };
        if self.world.planar {
            one.sift(level, &mut [Sieve::<2, 0>::new(self, candidates)], &mut [0], found, 0);
        } else {
            one.sift(level, &mut [Sieve::<3, 0>::new(self, candidates)], &mut [0], found, 0);
        }
    }
}

impl Searches<'_> {
    /// Runs each through all the sources, and picks out their cargo too. Each one's finds begin on a
    /// whole block: `groups` gets where, and how many they are. It gives up once there are over `most`.
    pub fn run(
        &self,
        level: Level,
        (sources, candidates): (&[Source<'_>], &mut [Candidates]),
        found: &mut Found,
        [starts, lengths]: [&mut [u32]; 2],
        most: usize,
    ) {
        candidates.iter_mut().for_each(Candidates::forget);
        let (mut start, ends) = (found.len as u32, &mut *lengths);
        // The loop is built for whole vectors of cargo, which is what rules mostly read.
        const { assert!(MOST_CARGO == 6) }
        let run = match sources.first().map(|source| (source.world.planar, source.cargo.len())) {
            None => return ends.fill(0),
            Some((true, 0)) => Self::run_with::<2, 0>,
            Some((true, 1..=2)) => Self::run_with::<2, 2>,
            Some((true, 3..=4)) => Self::run_with::<2, 4>,
            Some((true, _)) => Self::run_with::<2, 6>,
            Some((false, 0)) => Self::run_with::<3, 0>,
            Some((false, 1..=3)) => Self::run_with::<3, 3>,
            Some((false, _)) => Self::run_with::<3, 6>,
        };
        run(self, level, (sources, candidates), found, ends, most);
        for (first, length) in starts.iter_mut().zip(lengths) {
            *first = start.next_multiple_of(BLOCK as u32);
            (start, *length) = (*length, length.saturating_sub(*first));
        }
    }

    fn run_with<const AXES: usize, const CARGO: usize>(
        &self,
        level: Level,
        (sources, candidates): (&[Source<'_>], &mut [Candidates]),
        found: &mut Found,
        ends: &mut [u32],
        most: usize,
    ) {
        let sieve = |(source, candidates)| Sieve::<AXES, CARGO>::new(source, candidates);
        let mut sieves: Vec<_> = sources.iter().zip(candidates).map(sieve).collect();
        if found.len <= most {
            found.len = found.len.next_multiple_of(BLOCK);
            self.sift(level, &mut sieves, ends, found, most);
        }
    }

    /// Notes in `ends` where each one's finds end. All but the first begin on a whole block.
    #[inline(never)]
    fn sift<const AXES: usize, const CARGO: usize>(
        &self,
        level: Level,
        sieves: &mut [Sieve<'_, AXES, CARGO>],
        ends: &mut [u32],
        found: &mut Found,
        most: usize,
    ) {
        // With several sources, a search goes through all before the next begins.
        let at_once = if sieves.len() == 1 { ends.len() } else { 1 };
        dispatch!(level, simd => for (first, ends) in (0..).step_by(at_once).zip(ends.chunks_mut(at_once)) {
            if first > 0 {
                if found.len > most {
                    return;
                }
                found.len = found.len.next_multiple_of(BLOCK);
            }
            for sieve in &mut *sieves {
                sieve.sift(simd, self, first, ends, found, most);
            }
        });
    }
}

impl<'a, const AXES: usize, const CARGO: usize> Sieve<'a, AXES, CARGO> {
    fn new(source: &'a Source<'a>, candidates: &'a mut Candidates) -> Self {
        Self { source, candidates }
    }

    /// Runs a search for each of `ends`, from the `first` on, and notes there where its finds end.
    #[inline(always)]
    fn sift<S: Simd>(
        &mut self,
        simd: S,
        searches: &Searches<'_>,
        first: usize,
        ends: &mut [u32],
        found: &mut Found,
        most: usize,
    ) {
        let count = ends.len();
        let centres: [_; AXES] = std::array::from_fn(|it| &searches.centres[it][first..][..count]);
        let (radii, except) =
            (&searches.radii[first..][..count], &searches.except[first..][..count]);
        let nth = |index: usize| Search::<AXES> {
            centre: std::array::from_fn(|axis| centres[axis][index]),
            radius: f32::from_bits(radii[index]),
            except: except[index],
        };
        let mut index = 0;
        while index < count && (index == 0 || found.len <= most) {
            let mut search = nth(index);
            if !self.candidates.serves(search.centre, search.radius) {
                self.candidates.prepare::<AXES, CARGO>(self.source, search.centre, search.radius);
            }
            let candidates = &*self.candidates;
            let (points, mut len) = (candidates.reading::<AXES, CARGO>(S::u32s::LEN), found.len);
            let more = points.names.len() + 2 * BLOCK;
            let mut columns = found.columns_mut::<AXES, CARGO>(more);
            // Those of one cell take turns here, with all of the above in registers.
            loop {
                len = if index == 0 { len } else { (len + BLOCK - 1) & !(BLOCK - 1) };
                len = match candidates.period {
                    Some(period) => points.pack::<S, true>(simd, search, period, &mut columns, len),
                    None => points.pack::<S, false>(simd, search, DVec3::ZERO, &mut columns, len),
                };
                (ends[index], index) = (len as u32, index + 1);
                if index >= count || len + more > columns.names.len() {
                    break;
                }
                search = nth(index);
                if !candidates.serves(search.centre, search.radius) {
                    break;
                }
            }
            found.len = len;
        }
    }
}
