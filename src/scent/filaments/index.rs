//! Finding the filaments that reach a point. Those of about one width share a grid of cells, each
//! twice their reach across, so a point looks into two cells along each axis of each grid.

use super::Filament;
use super::profile::{REACH, Surroundings};
use crate::space::{Bounds, Period, Solids, World};
use glam::{DVec3, IVec3, Vec3};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

const NO_SURROUNDINGS: u32 = u32::MAX;
/// Filaments are first sifted by their rough distance, so many at a time and with no branch.
const SIFTED: usize = 32;

pub(super) struct Index {
    grids: Vec<Grid>,
    surroundings: Vec<Surroundings>,
}

struct Grid {
    /// Of all that its filaments and their copies reach.
    bounds: Bounds,
    cells_per_metre: DVec3,
    /// In cells, if any axis wraps.
    period: Option<Period>,
    /// Where each cell's entries start and end.
    cells: FxHashMap<IVec3, (u32, u32)>,
    entries: Vec<Entry>,
    /// Each entry's place within its cell, in metres, and the square of a little more than its reach.
    rough: [Vec<f32>; 4],
    /// A cell's size, but 0 along an axis that has only one cell.
    metres_per_cell: DVec3,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    position: DVec3,
    /// One over twice its variance.
    falloff: f64,
    peak: f64,
    number: u32,
    surroundings: u32,
}

impl Index {
    pub fn new(filaments: &[Filament], solids: &Solids) -> Self {
        let mut surroundings = Vec::new();
        let mut by_width = BTreeMap::<u64, Vec<Entry>>::new();
        for (number, filament) in (0..).zip(filaments) {
            let own = filament.surroundings(solids);
            // Two bits of the exponent apart, variances differ by four and widths by two.
            by_width.entry(filament.variance.to_bits() >> 53).or_default().push(Entry {
                position: filament.position,
                falloff: 0.5 / filament.variance,
                peak: filament.peak(solids.world()),
                number,
                surroundings: own.map_or(NO_SURROUNDINGS, |_| surroundings.len() as u32),
            });
            surroundings.extend(own);
        }
        let grids = by_width.into_values().map(|entries| Grid::new(entries, solids.world()));
        Self { grids: grids.collect(), surroundings }
    }

    /// Visits each filament that is smelt at a point, with its place among all and its concentration.
    #[inline]
    pub fn each_at(&self, solids: &Solids, point: DVec3, mut visit: impl FnMut(usize, f64)) {
        let world = solids.world();
        let point = world.wrap(point);
        for grid in &self.grids {
            grid.each_near(world, point, |entry| {
                let offset = world.offset(entry.position, point);
                let fall = offset.length_squared() * entry.falloff;
                if fall >= 0.5 * REACH * REACH {
                    return;
                }
                let share = match self.surroundings.get(entry.surroundings as usize) {
                    None => libm::expf(-fall as f32).into(),
                    Some(near) => near.share(solids, entry.position, 0.5 / entry.falloff, offset),
                };
                if share > 0.0 {
                    visit(entry.number as usize, entry.peak * share);
                }
            });
        }
    }
}

impl Grid {
    fn new(unsorted: Vec<Entry>, world: &World) -> Self {
        let least_falloff = unsorted.iter().map(|entry| entry.falloff).fold(f64::MAX, f64::min);
        let reach = REACH * (0.5 / least_falloff).sqrt();
        let bounds = Bounds::of(unsorted.iter().map(|it| it.position)).grown(DVec3::splat(reach));
        // The number of a cell must fit 32 bits.
        let farthest = bounds.low.abs().max(bounds.high.abs()).max_element();
        let edge =
            (2.0 * reach).max(farthest.max(world.period().map_or(0.0, DVec3::max_element)) * 1e-9);
        let wrapping = world.wrapping();
        let size = world.size.unwrap_or_default();
        let counts = DVec3::select(wrapping, (size / edge).floor().max(DVec3::ONE), DVec3::MAX);
        let mut cells_per_metre = DVec3::select(wrapping, counts / size, DVec3::splat(1.0 / edge));
        if world.planar {
            cells_per_metre.z = 0.0;
        }
        let period = wrapping.any().then(|| Period::new(wrapping, counts.as_ivec3()));
        let has_cells = cells_per_metre.cmpgt(DVec3::ZERO) & counts.cmpgt(DVec3::ONE);
        let mut grid = Self {
            rough: Default::default(),
            metres_per_cell: DVec3::select(has_cells, cells_per_metre.recip(), DVec3::ZERO),
            bounds: world.with_copies(bounds),
            cells_per_metre,
            period,
            cells: FxHashMap::default(),
            entries: Vec::new(),
        };
        let homes: Vec<_> =
            unsorted.iter().map(|it| grid.cell(it.position * cells_per_metre)).collect();
        homes.iter().for_each(|home| grid.cells.entry(*home).or_default().1 += 1);
        let mut start = 0;
        for (first, end) in grid.cells.values_mut() {
            *first = start;
            start += std::mem::replace(end, start);
        }
        grid.entries = vec![Entry::default(); unsorted.len()];
        for (entry, home) in unsorted.into_iter().zip(homes) {
            let (_, end) = grid.cells.entry(home).or_default();
            grid.entries[*end as usize] = entry;
            *end += 1;
        }
        // Far more than rounding to 32 bits can take away.
        let slack = 1e-4 * grid.metres_per_cell.length_squared();
        for entry in &grid.entries {
            let place = entry.position * cells_per_metre;
            let within = (place - crate::space::floor(place).as_dvec3()) * grid.metres_per_cell;
            let lanes = within.extend(0.5 * REACH * REACH / entry.falloff + slack).as_vec4();
            grid.rough.iter_mut().zip(lanes.to_array()).for_each(|(all, lane)| all.push(lane));
        }
        grid.rough.iter_mut().for_each(|all| all.extend([0.0; SIFTED]));
        grid
    }

    /// The place is in cells.
    #[inline]
    fn cell(&self, place: DVec3) -> IVec3 {
        self.wrap(crate::space::floor(place))
    }

    #[inline]
    fn wrap(&self, cell: IVec3) -> IVec3 {
        self.period.map_or(cell, |period| period.wrap(cell))
    }

    /// Visits the entries that reach a point, and a few that nearly do.
    #[inline]
    fn each_near(&self, world: &World, point: DVec3, mut visit: impl FnMut(&Entry)) {
        if self.bounds.nearest(point) != point {
            return;
        }
        let place = point * self.cells_per_metre;
        let mut first = crate::space::floor(place - 0.5);
        let mut counts = self.period.map_or(IVec3::MAX, Period::ends).min(IVec3::splat(2));
        if world.planar {
            first.z = 0;
            counts.z = 1;
        }
        let (mut sifted, mut count) = ([(0, 0); 16], 0);
        for z in 0..counts.z {
            for y in 0..counts.y {
                for x in 0..counts.x {
                    let cell = first + IVec3::new(x, y, z);
                    let Some(&(start, end)) = self.cells.get(&self.wrap(cell)) else { continue };
                    let within = ((place - cell.as_dvec3()) * self.metres_per_cell).as_vec3();
                    for start in (start as usize..end as usize).step_by(SIFTED) {
                        let past = SIFTED.saturating_sub(end as usize - start);
                        let near = self.sift(start, within) & (u32::MAX >> past);
                        sifted[count] = (start, near);
                        count += usize::from(near != 0);
                        if count == sifted.len() {
                            self.each_of(&mut sifted[..std::mem::take(&mut count)], &mut visit);
                        }
                    }
                }
            }
        }
        self.each_of(&mut sifted[..count], &mut visit);
    }

    /// One loop for all the bits, whose end the processor guesses wrongly only once.
    #[inline]
    fn each_of(&self, sifted: &mut [(usize, u32)], visit: &mut impl FnMut(&Entry)) {
        let mut at = 0;
        while let Some((start, near)) = sifted.get_mut(at) {
            visit(&self.entries[*start + near.trailing_zeros() as usize]);
            *near &= *near - 1;
            at += usize::from(*near == 0);
        }
    }

    /// A bit for each of some entries, which is set if it may reach a place in its cell.
    #[inline]
    fn sift(&self, start: usize, within: Vec3) -> u32 {
        let [x, y, z, reach] = self.rough.each_ref().map(|all| &all[start..start + SIFTED]);
        let mut near = 0;
        for at in 0..SIFTED {
            let apart = Vec3::new(x[at], y[at], z[at]) - within;
            near |= if apart.length_squared() < reach[at] { 1 << at } else { 0 };
        }
        near
    }
}
