//! One term of a wind, as it blows among the solids: solved near them, and a background elsewhere.

use super::background::{Background, Blocks, Coarse};
use super::faces::Faces;
use super::openings::is_blown_at;
use super::projection::{Failure, Pressures, Problem};
use super::region::{ROOMY_VOXELS, Region, Spot, obstacles};
use super::settings::{Term, signs};
use super::{Openings, Wind};
use crate::base::limits;
use crate::base::pool::Pool;
use crate::space::chunk::{self, EDGE};
use crate::space::{Solids, World};
use dashmap::DashMap;
use glam::{DVec3, IVec3};
use rustc_hash::FxBuildHasher;

/// A world of up to this many voxels is solved whole, however few its solids.
const SMALL_WORLD: usize = 1 << 21;
/// A field that must be changed by more than this share does not fit its world.
const ILL_FITTING: f64 = 0.35;
/// The faces of a background are kept for at most this many voxels.
const SAMPLED_VOXELS: usize = 1 << 23;

pub(super) struct Part {
    region: Region,
    faces: Vec<Faces>,
    background: Background,
    /// The background in chunks that scent has reached.
    sampled: DashMap<IVec3, Faces, FxBuildHasher>,
    /// The most that leaves any voxel through all its faces, in m/s.
    pub greatest_outflow: f64,
    background_speed: f64,
    pub remark: Option<Remark>,
    /// Of the solver.
    #[cfg_attr(not(test), expect(dead_code, reason = "tests watch the solver's pace"))]
    pub iterations: usize,
}

/// What a user should know of a wind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remark {
    /// An inlet or an outlet was slowed, since its air had no way to go.
    Stalled,
    /// A field was changed by this share.
    Changed(f64),
    /// It carries no scent, and was too large to solve, so it blows through solids.
    AsGiven,
}

/// Why a wind cannot be made to conserve air.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsolved {
    #[error("the wind would have to be solved in over {} voxels", limits::WIND_VOXELS)]
    TooLarge,
    #[error(
        "an inlet, an outlet or a solid changes the wind all over the world, which has no bounds \
         or over {} voxels",
        limits::WIND_VOXELS
    )]
    Unbalanced,
    #[error("the solver found no wind that conserves the air")]
    NoConvergence,
}

impl Unsolved {
    /// What to change.
    pub fn hint(self) -> &'static str {
        match self {
            Self::TooLarge => "use larger voxels, or fewer solids",
            Self::Unbalanced => "give the world a smaller `size`, or use larger voxels",
            Self::NoConvergence => {
                "use a wind of ordinary speeds; if it is one, please report this"
            }
        }
    }
}

/// What solving a term takes.
pub(super) struct Solver<'a> {
    wind: &'a Wind,
    solids: &'a Solids,
    pool: &'a Pool,
    /// Without the parts of its velocity that have no face to come in by.
    term: Term,
    /// With the faces that this term passes.
    openings: Openings,
}

impl<'a> Solver<'a> {
    pub fn new(wind: &'a Wind, mut term: Term, solids: &'a Solids, pool: &'a Pool) -> Self {
        let mut openings = Openings { sides: [false; 6], ..wind.openings.clone() };
        if solids.world().walls().is_some() {
            let field = term.frame.zip(wind.field.as_ref()).map(|(at, series)| &series.frames[at]);
            if let Some(field) = field.filter(|_| wind.openings.vents.is_empty()) {
                term.towards = signs(term.velocity + field.prevailing());
            }
            openings.sides = wind.openings.passed_by(solids.world(), term.towards);
            for side in (0..6).filter(|it| is_blown_at(*it, term.towards) && !openings.sides[*it]) {
                term.velocity[side / 2] = 0.0;
            }
        }
        Self { wind, solids, pool, term, openings }
    }

    /// `start` holds the pressures of an earlier solve, if there was one, and is given the new.
    pub fn solve(&self, start: &mut Pressures) -> Result<Part, Unsolved> {
        let is_undisturbed = self.solids.is_empty() && self.openings.vents.is_empty();
        if self.term.frame.is_some() && is_undisturbed && !self.wind.carries_scent {
            return Ok(Part::of(self.as_given()));
        }
        match self.conserving(start) {
            Err(Unsolved::TooLarge | Unsolved::Unbalanced) if !self.wind.carries_scent => {
                Ok(Part { remark: Some(Remark::AsGiven), ..Part::of(self.as_given()) })
            }
            outcome => outcome,
        }
    }

    fn as_given(&self) -> Background {
        Background::Given(Box::new((self.term, self.wind.field.clone())))
    }

    fn without_field(&self) -> Background {
        self.term.wave.map_or(Background::Even(self.term.velocity), Background::Wave)
    }

    fn conserving(&self, start: &mut Pressures) -> Result<Part, Unsolved> {
        let world = self.solids.world();
        let background = self.background();
        let axes =
            background.as_ref().map_or([true; 3], |it| it.fastest().cmpgt(DVec3::ZERO).into());
        let mut seeds = obstacles(self.solids, axes);
        let vents = self.openings.vents.iter();
        let is_inside = |coordinate: &IVec3| !world.voxels_of_chunk(*coordinate).is_empty();
        seeds.extend(vents.flat_map(|vent| vent.patch.chunks(self.solids)).filter(is_inside));
        let most_voxels =
            if background.is_some() && !self.term.has_fans { SMALL_WORLD } else { ROOMY_VOXELS };
        let background = match background {
            Some(background) if seeds.is_empty() => return Ok(Part::of(background)),
            background => background,
        };
        let near_solids = match Region::whole(world, most_voxels) {
            Some(whole) => return self.in_whole(whole, start),
            None => Region::round(world, &seeds).ok_or(Unsolved::TooLarge)?,
        };
        let background = background.map_or_else(|| self.coarse(), Ok)?;
        let guess = self.pool.map(near_solids.chunks(), |it| background.faces(self.solids, *it));
        match self.in_region(near_solids, guess, background, start) {
            Err(Unsolved::Unbalanced) => {
                let whole = Region::whole(world, limits::WIND_VOXELS);
                self.in_whole(whole.ok_or(Unsolved::Unbalanced)?, start)
            }
            outcome => outcome,
        }
    }

    /// The term itself, if it would conserve air in this world with no solids and no vents.
    fn background(&self) -> Option<Background> {
        let background = self.without_field();
        let is_stopped =
            |side: usize| background.fastest()[side / 2] > 0.0 && !self.openings.sides[side];
        let meets_a_wall = self.solids.world().walls().is_some() && (0..6).any(is_stopped);
        (self.term.frame.is_none() && !meets_a_wall).then_some(background)
    }

    fn in_whole(&self, region: Region, start: &mut Pressures) -> Result<Part, Unsolved> {
        let world = self.solids.world();
        let guess = match self.term.frame {
            None => {
                let given = self.without_field();
                self.pool.map(region.chunks(), |it| given.faces(self.solids, *it))
            }
            Some(_) => between_centres(self.solids, &region, self.pool, |voxel| {
                self.at(self.solids, (voxel.as_dvec3() + 0.5) * world.voxel)
            }),
        };
        self.in_region(region, guess, Background::Even(DVec3::ZERO), start)
    }

    fn at(&self, solids: &Solids, point: DVec3) -> DVec3 {
        let point = if solids.world().planar { point.with_z(0.0) } else { point };
        self.term.at(self.wind.field.as_ref(), solids, point)
    }

    fn in_region(
        &self,
        region: Region,
        mut faces: Vec<Faces>,
        background: Background,
        start: &mut Pressures,
    ) -> Result<Part, Unsolved> {
        let problem = self.problem(self.solids, &region, &self.openings);
        let solution = problem.solve(&mut faces, start, self.pool)?;
        *start = solution.pressures;
        let changed =
            Some(solution.change).filter(|it| self.term.frame.is_some() && *it > ILL_FITTING);
        let stalled = (solution.has_stalled && self.term.has_fans).then_some(Remark::Stalled);
        let part = Part::of(background);
        let outflows = self.pool.map(&faces, Faces::greatest_outflow);
        Ok(Part {
            greatest_outflow: outflows.into_iter().fold(part.greatest_outflow, f64::max),
            remark: stalled.or(changed.map(Remark::Changed)),
            iterations: solution.iterations,
            region,
            faces,
            ..part
        })
    }

    fn problem<'b>(
        &self,
        solids: &'b Solids,
        region: &'b Region,
        openings: &'b Openings,
    ) -> Problem<'b> {
        let Term { towards, has_fans, wave, .. } = self.term;
        let stirs_sealed_air = wave.is_none();
        let makes_up_inflow = !has_fans && !Region::fits(solids.world(), limits::WIND_VOXELS);
        Problem { solids, region, openings, towards, has_fans, stirs_sealed_air, makes_up_inflow }
    }

    /// The term in a world too large to solve whole, with no solids, on blocks about as fine as its field.
    fn coarse(&self) -> Result<Background, Unsolved> {
        let fine = self.solids.world();
        let voxels = fine.voxels().expect("only a world with a size has walls or a field");
        let samples = self.wind.field.as_ref().map_or(0, |series| series.frames[0].samples());
        let most = samples.saturating_mul(8).clamp(SMALL_WORLD / 8, ROOMY_VOXELS);
        let on_blocks = |edge: i32| {
            let blocks = Blocks { edge, voxels };
            let world = World { size: Some(blocks.count().as_dvec3()), voxel: 1.0, ..*fine };
            Some((blocks, world, Region::whole(&world, most)?))
        };
        let (blocks, world, region) =
            (1..31).find_map(|shift| on_blocks(1 << shift)).ok_or(Unsolved::TooLarge)?;
        let empty = Solids::none(world);
        let open_air = Solids::none(*fine);
        let mut faces = between_centres(&empty, &region, self.pool, |block| {
            let centre = (block * blocks.edge).as_dvec3() + 0.5 * blocks.size_of(block);
            self.at(&open_air, centre * fine.voxel) * blocks.area_shares(block)
        });
        let openings = Openings::of_sides(self.openings.sides);
        self.problem(&empty, &region, &openings).solve(
            &mut faces,
            &Pressures::default(),
            self.pool,
        )?;
        Ok(Background::Coarse(Box::new(Coarse { blocks, region, faces })))
    }
}

/// On each face, the mean of the velocities at the centres of the voxels of air on its two sides.
fn between_centres(
    solids: &Solids,
    region: &Region,
    pool: &Pool,
    velocity_of: impl Fn(IVec3) -> DVec3 + Sync,
) -> Vec<Faces> {
    let world = solids.world();
    let centres = pool.map(region.chunks(), |coordinate| {
        let mut centres = vec![None; world.chunk_volume()];
        solids.air_in(*coordinate).for_each(|index| {
            centres[index] =
                Some(velocity_of(coordinate * EDGE + chunk::offset_of(index)).as_vec3());
        });
        centres
    });
    pool.map(0..centres.len(), |place| {
        Faces::new(world, |index, side| {
            let Some(own) = centres[place][index] else { return 0.0 };
            let other = region.across(Spot { place, index }, side);
            let other = other.and_then(|other| centres[other.place][other.index]).unwrap_or(own);
            0.5 * (f64::from(own[side / 2]) + f64::from(other[side / 2]))
        })
    })
}

impl From<Failure> for Unsolved {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Unbalanced => Self::Unbalanced,
            Failure::NoConvergence => Self::NoConvergence,
        }
    }
}

impl Part {
    fn of(background: Background) -> Self {
        let fastest = background.fastest();
        Self {
            region: Region::default(),
            faces: Vec::new(),
            greatest_outflow: fastest.element_sum(),
            background_speed: fastest.max_element(),
            background,
            sampled: DashMap::with_hasher_and_shard_amount(FxBuildHasher, 16),
            remark: None,
            iterations: 0,
        }
    }

    /// Its velocity, if that is the same in all the air.
    pub fn even(&self) -> Option<DVec3> {
        match self.background {
            Background::Even(velocity) if self.faces.is_empty() => Some(velocity),
            _ => None,
        }
    }

    /// Whether it has a value for each face near the solids.
    pub fn is_solved(&self) -> bool {
        !self.faces.is_empty()
    }

    pub fn chunks(&self) -> usize {
        self.faces.len()
    }

    /// The velocity at a point of a voxel, and the greatest speed along an axis near by.
    #[inline]
    pub fn within(&self, solids: &Solids, voxel: IVec3, point: DVec3) -> (DVec3, f64) {
        match self.region.place_of(chunk::holding(voxel)) {
            Some(place) => {
                let within = point / solids.world().voxel - voxel.as_dvec3();
                self.faces[place].within(chunk::index_of(voxel), within)
            }
            None => (self.background.at(solids, point), self.background_speed),
        }
    }

    /// Adds its velocities on one side of each voxel of a chunk, times a weight. Where the chunk is
    /// not solved, those of voxels that are not air mean nothing.
    #[inline(always)]
    pub fn add_to(
        &self,
        sums: &mut [f32],
        weight: f32,
        solids: &Solids,
        chunk: IVec3,
        side: usize,
    ) {
        let mut add = |faces: &Faces| {
            sums.iter_mut().zip(faces.side(side)).for_each(|(sum, own)| *sum += weight * own);
        };
        if let Some(place) = self.region.place_of(chunk) {
            return add(&self.faces[place]);
        }
        if let Background::Even(velocity) = self.background {
            return sums.iter_mut().for_each(|sum| *sum += weight * velocity[side / 2] as f32);
        }
        if let Some(known) = self.sampled.get(&chunk) {
            return add(&known);
        }
        let faces = self.background.faces(solids, chunk);
        add(&faces);
        if self.sampled.len() * sums.len() > SAMPLED_VOXELS {
            self.sampled.clear();
        }
        self.sampled.insert(chunk, faces);
    }
}
