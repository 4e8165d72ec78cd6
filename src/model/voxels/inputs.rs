//! Giving a rule its inputs, and finding the tiles for which it must be worked out.

use super::rule::{Rule, Worker};
use crate::actor::Engine;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::environment::View;
use crate::environment::layers::{TILE, Tiling, sum_of_neighbours};
use crate::lang::eval::Fault;
use crate::lang::operation::Failure;
use crate::lang::precision::halves;
use crate::lang::{Precision, VoxelField, VoxelInput};
use crate::scent::Airborne;
use crate::space::chunk;
use glam::IVec3;

/// The reference engine skips no tile of a world that has at most so many.
const PLAIN_TILES: usize = 1 << 10;

impl Worker<'_> {
    /// Fills every input for a tile, and counts its air.
    pub fn load(&mut self, tile: IVec3) -> Result<(), Diagnostic> {
        let air = self.tiling.air(tile, self.view.solids());
        self.counted().copy_from_slice(&air);
        for (place, input) in self.rule.inputs.iter().copied().enumerate() {
            if self.engine == Engine::Compiled && self.load_at_once(tile, place, input) {
                continue;
            }
            for lane in (0..TILE).filter(|lane| air[*lane] != 0) {
                self.load_one(tile, lane, place, input)?;
            }
        }
        Ok(())
    }

    /// It says whether it could.
    fn load_at_once(&mut self, tile: IVec3, place: usize, input: VoxelInput) -> bool {
        let Self { view, tiling, ref mut scratch, .. } = *self;
        let out = scratch.input_mut(place, 0);
        match input {
            VoxelInput::Own(VoxelField::Layer(at)) => view.layers()[at as usize].read(tile, out),
            VoxelInput::Sum { of: VoxelField::Layer(at), by_faces } => {
                return view.layers()[at as usize].sum_around(tile, by_faces, view, out);
            }
            VoxelInput::Own(VoxelField::Scent(at)) => {
                let Airborne::Voxels(field) = &view.scents()[at as usize] else { return false };
                let squares = tiling.squares(tile);
                let places = squares.each_ref().map(|square| field.place_of(square.chunk));
                for (square, place) in squares.iter().zip(places) {
                    let values =
                        place.map_or(&[0.0; 64][..], |place| field.square(place, square.z));
                    for (first, row) in square.rows.into_iter().zip(values.as_chunks::<8>().0) {
                        out[first..first + 8].copy_from_slice(&row.map(f32::to_bits));
                    }
                }
            }
            VoxelInput::Coordinate(axis) => out
                .iter_mut()
                .enumerate()
                .for_each(|(lane, out)| *out = coordinate(tiling.voxel(tile, lane), axis)),
            VoxelInput::Position | VoxelInput::Sum { .. } => return false,
        }
        true
    }

    fn load_one(
        &mut self,
        tile: IVec3,
        lane: usize,
        place: usize,
        input: VoxelInput,
    ) -> Result<(), Diagnostic> {
        let view = self.view;
        let voxel = self.tiling.voxel(tile, lane);
        let centre = |voxel| view.world().centre_of(voxel);
        let read = |of, voxel| match of {
            VoxelField::Layer(at) => view.layers()[at as usize].lane(view.solids(), voxel),
            VoxelField::Scent(_) => view.value_at(of, centre(voxel)).lanes(Precision::Single).sum(),
        };
        self.scratch.input_mut(place, 0)[lane] = match input {
            VoxelInput::Position => {
                let lanes = centre(voxel).to_array().into_iter().flat_map(halves).enumerate();
                lanes.for_each(|(at, bits)| self.scratch.input_mut(place, at)[lane] = bits);
                return Ok(());
            }
            VoxelInput::Coordinate(axis) => coordinate(voxel, axis),
            VoxelInput::Own(of) => read(of, voxel),
            VoxelInput::Sum { of, by_faces } => {
                let ty = view.vocabulary().about(of).1;
                let sum =
                    sum_of_neighbours(self.tiling, ty, by_faces, |step| read(of, voxel + step));
                let fault = || Fault { span: self.rule.span, failure: Failure::integer_overflow() };
                sum.ok_or_else(|| self.blame(tile, lane, fault()))?
            }
        };
        Ok(())
    }

    /// Works the rule out where each layer has its background and there is no scent, with any number
    /// of neighbours. It says whether that is all that the rule depends on there.
    pub fn run_on_the_background(&mut self) -> bool {
        let Self { view, tiling, rule, .. } = *self;
        self.counted().fill(u32::MAX);
        for (place, input) in rule.inputs.iter().copied().enumerate() {
            let (background, ty) = match input.field() {
                _ if input == VoxelInput::Position => return false,
                Some(VoxelField::Layer(at)) => {
                    (view.layers()[at as usize].background, view.layers()[at as usize].ty)
                }
                _ => (0, input.ty(view.vocabulary())),
            };
            let out = self.scratch.input_mut(place, 0);
            out.fill(background);
            let (VoxelInput::Sum { by_faces, .. }, true) = (input, background != 0) else {
                continue;
            };
            for (lane, out) in out.iter_mut().enumerate() {
                let mut in_the_air = 0..if by_faces { lane / 27 % 7 } else { lane % 27 };
                let lanes = |_| in_the_air.next().map_or(0, |_| background);
                let Some(sum) = sum_of_neighbours(tiling, ty, by_faces, lanes) else {
                    return false;
                };
                *out = sum;
            }
        }
        self.run(IVec3::ZERO).is_ok() && !self.has_reached_out()
    }
}

/// Draws take integers that are not negative.
fn coordinate(voxel: IVec3, axis: usize) -> u32 {
    voxel[axis].cast_unsigned() & (u32::MAX >> 1)
}

impl Rule {
    /// Every tile, if the engine is one that spares no work and they are few.
    pub fn plain_tiles(view: View<'_>, engine: Engine) -> Option<Vec<IVec3>> {
        Tiling::of(view.world()).all(if engine == Engine::Reference { PLAIN_TILES } else { 0 })
    }

    pub fn every_tile(&self, view: View<'_>) -> Result<Vec<IVec3>, Diagnostic> {
        Tiling::of(view.world()).all(limits::LAYER_TILES).ok_or_else(|| match view.world().size {
            None => Diagnostic::new(
                self.span,
                "this must be worked out for every voxel, and the world has no bounds",
                "give the world a `size`, or let empty voxels stay as they are",
            ),
            Some(_) => Diagnostic::new(
                self.span,
                format!(
                    "this must be worked out for every voxel, and they fill over {} tiles of 512",
                    limits::LAYER_TILES
                ),
                "use larger voxels or a smaller world, or let empty voxels stay as they are",
            ),
        })
    }

    /// The tiles whose voxels read some tile of a layer or a scent that `of` names.
    pub fn readers(&self, view: View<'_>, of: impl Fn(VoxelField) -> Vec<IVec3>) -> Vec<IVec3> {
        let tiling = Tiling::of(view.world());
        let mut tiles = Vec::new();
        for input in &self.inputs {
            match *input {
                VoxelInput::Own(field) => tiles.extend(of(field)),
                VoxelInput::Sum { of: field, .. } => tiles
                    .extend(of(field).into_iter().flat_map(|it| tiling.around(it, view.solids()))),
                VoxelInput::Position | VoxelInput::Coordinate(_) => {}
            }
        }
        tiles
    }
}

/// Those that may differ from a layer's background, or that may hold some of a scent.
pub fn kept_tiles(view: View<'_>, field: VoxelField) -> Vec<IVec3> {
    let tiling = Tiling::of(view.world());
    match field {
        VoxelField::Layer(at) => view.layers()[at as usize].tiles().collect(),
        VoxelField::Scent(at) => {
            let scent = &view.scents()[at as usize];
            if matches!(scent, Airborne::Filaments(_)) && !view.ranks().is_alone() {
                // No rank knows where all of them are.
                return tiling.all(limits::LAYER_TILES).unwrap_or_default();
            }
            let tiles =
                scent.voxels(view.solids()).chunks().map(|it| tiling.holding(it * chunk::EDGE));
            let tiles = in_order(tiles.collect());
            match scent {
                Airborne::Voxels(_) => tiles,
                // A filament is smelt a little past the voxels that it is drawn in.
                Airborne::Filaments(_) => {
                    tiles.into_iter().flat_map(|it| tiling.around(it, view.solids())).collect()
                }
            }
        }
    }
}

/// Each once.
pub fn in_order(mut tiles: Vec<IVec3>) -> Vec<IVec3> {
    tiles.sort_unstable_by_key(|tile| chunk::spatial_order(*tile));
    tiles.dedup();
    tiles
}
