//! Winds that conserve air where no solid is near, and are known without a value for each voxel.

use super::faces::Faces;
use super::region::Region;
use super::{Series, settings::Term};
use crate::space::chunk::{self, EDGE};
use crate::space::{Solids, World, step_across};
use glam::{DVec2, DVec3, IVec3};
use serde::{Deserialize, Serialize};
use std::f64::consts::{FRAC_PI_2, TAU};

pub(super) enum Background {
    Even(DVec3),
    Wave(Wave),
    Coarse(Box<Coarse>),
    /// A term as it was given, which need not conserve air. No scent is carried by one.
    Given(Box<(Term, Option<Series>)>),
}

/// A level wind of 1 m/s at most, which swings from side to side along a line. It blows across that
/// line, so it gathers no air.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Wave {
    /// In radians a metre.
    number: DVec2,
    phase: f64,
}

/// A wind that was solved on blocks of voxels. Within a block, each part is linear along its own axis.
pub(super) struct Coarse {
    pub blocks: Blocks,
    pub region: Region,
    /// What crosses each face, over the area of a whole block's.
    pub faces: Vec<Faces>,
}

/// A world cut into cubes of voxels. The last on each axis may be cut short.
#[derive(Clone, Copy)]
pub(super) struct Blocks {
    pub edge: i32,
    pub voxels: IVec3,
}

impl Background {
    /// In m/s.
    pub fn at(&self, solids: &Solids, position: DVec3) -> DVec3 {
        match self {
            Self::Even(velocity) => *velocity,
            Self::Wave(wave) => wave.at(position),
            Self::Coarse(coarse) => coarse.at(position / solids.world().voxel),
            Self::Given(given) => given.0.at(given.1.as_ref(), solids, position),
        }
    }

    /// Its mean over each face of a chunk's voxels.
    pub fn faces(&self, solids: &Solids, coordinate: IVec3) -> Faces {
        let world = solids.world();
        let shares = match self {
            Self::Wave(wave) => wave.face_shares(world.voxel),
            _ => DVec3::ONE,
        };
        Faces::new(world, |index, side| {
            let middle = (coordinate * EDGE + chunk::offset_of(index)).as_dvec3()
                + 0.5 * (step_across(side) + 1).as_dvec3();
            let velocity = match self {
                Self::Even(velocity) => *velocity,
                Self::Coarse(coarse) => coarse.at(middle),
                _ => self.at(solids, world.wrap(middle * world.voxel)),
            };
            velocity[side / 2] * shares[side / 2]
        })
    }

    /// For each axis, a speed that it never passes. That of a field as given is not known.
    pub fn fastest(&self) -> DVec3 {
        match self {
            Self::Even(velocity) => velocity.abs(),
            Self::Wave(wave) => wave.direction().abs(),
            Self::Coarse(coarse) => coarse.fastest(),
            Self::Given(_) => DVec3::ONE,
        }
    }
}

impl Term {
    pub(super) fn at(&self, series: Option<&Series>, solids: &Solids, position: DVec3) -> DVec3 {
        let field = self.frame.zip(series).map(|(frame, series)| &series.frames[frame]);
        self.velocity
            + field.map_or(DVec3::ZERO, |field| field.at(solids, position))
            + self.wave.map_or(DVec3::ZERO, |wave| wave.at(position))
    }
}

impl Wave {
    /// One that `lags` is a quarter of its length behind. A whole number fit along an axis that wraps.
    pub fn new(world: &World, along: DVec3, length: f64, lags: bool) -> Self {
        let mut number = along.truncate() * (TAU / length);
        if let Some(period) = world.period() {
            let least = TAU / period.truncate();
            let most = number.abs().max_position();
            for axis in (0..2).filter(|axis| world.wraps(*axis)) {
                number[axis] = (number[axis] / least[axis]).round() * least[axis];
            }
            if number == DVec2::ZERO {
                number[most] = least[most];
            }
        }
        Self { number, phase: if lags { FRAC_PI_2 } else { 0.0 } }
    }

    fn direction(self) -> DVec3 {
        self.number.perp().normalize().extend(0.0)
    }

    fn at(self, position: DVec3) -> DVec3 {
        self.direction() * libm::cos(self.number.dot(position.truncate()) + self.phase)
    }

    /// For each axis, the mean over a face as a share of the value at its middle.
    fn face_shares(self, voxel: f64) -> DVec3 {
        let share = |half: f64| if half == 0.0 { 1.0 } else { libm::sin(half) / half };
        DVec3::new(share(0.5 * voxel * self.number.y), share(0.5 * voxel * self.number.x), 1.0)
    }
}

impl Blocks {
    pub fn count(self) -> IVec3 {
        (self.voxels - 1) / self.edge + 1
    }

    /// In voxels.
    pub fn size_of(self, block: IVec3) -> DVec3 {
        (self.voxels - block * self.edge).clamp(IVec3::ONE, IVec3::splat(self.edge)).as_dvec3()
    }

    /// For each axis, the area of a block's face as a share of a whole block's.
    pub fn area_shares(self, block: IVec3) -> DVec3 {
        let sides = self.size_of(block) / f64::from(self.edge);
        sides.element_product() / sides
    }
}

impl Coarse {
    /// The point is in voxels.
    fn at(&self, point: DVec3) -> DVec3 {
        let Self { blocks, region, faces } = self;
        let block =
            (point / f64::from(blocks.edge)).as_ivec3().clamp(IVec3::ZERO, blocks.count() - 1);
        let within = (point - (block * blocks.edge).as_dvec3()) / blocks.size_of(block);
        let place = region.place_of(chunk::holding(block)).expect("it has every block");
        faces[place].within(chunk::index_of(block), within).0 / blocks.area_shares(block)
    }

    fn fastest(&self) -> DVec3 {
        let mut fastest = DVec3::ZERO;
        for (coordinate, faces) in self.region.chunks().iter().zip(&self.faces) {
            for index in 0..faces.side(0).len() {
                let shares = self.blocks.area_shares(coordinate * EDGE + chunk::offset_of(index));
                let ends = [DVec3::ZERO, DVec3::ONE].map(|end| faces.within(index, end).0.abs());
                fastest = fastest.max(ends[0].max(ends[1]) / shares);
            }
        }
        fastest
    }
}
