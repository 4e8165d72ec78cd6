//! The nose as a device: a ball of cells, each of which follows the air where it is.

pub mod smell;

use super::arguments::{Amount, Boolean, Positive, Scent, arguments};
use super::device::{Budget, Device, Owner, Settles};
use super::port::Port;
use crate::base::limits;
use crate::environment::{Handle, View};
use crate::lang::operation::Failure;
use crate::scent::{Airborne, ScentField};
use crate::space::World;
use glam::{DVec3, IVec3};

pub static PORTS: &[Port] = &[Port::device::<Olfaction>(), Port::sensor::<smell::Smell>()];

/// Cells from the middle of a nose to its edge, at most. A larger nose spaces them out.
const CELLS_OUT: f64 = 4.0;

arguments! {
    #[derive(Clone, Copy)]
    pub struct Olfaction {
        scent: Scent,
        reach: Positive = 0.0,
        interpolate: Boolean = false,
        threshold: Amount = 0.0,
        noise: Amount = 0.0,
        /// In seconds.
        lag: Amount = 0.0,
    }
}

impl Device for Olfaction {
    const NAME: &str = "olfaction";
    const SETTLES: Settles<Self> =
        Settles::EveryTick { unless_zero: Some("lag"), step: Self::follow_the_air };
    const BUDGET: Option<Budget<Vec<f32>>> = Some(Budget {
        most: limits::LAGGING_CELLS,
        unit: "cells",
        size: Vec::len,
        hint: "shorten the `reach` of noses with a `lag`, or use fewer actors",
    });

    /// What each cell of a lagging nose held in the last tick.
    type State = Vec<f32>;
    type Request = ();
    type Cache = ();

    fn reach(&self) -> f32 {
        self.reach
    }
}

impl Olfaction {
    /// Keeps what it held in the instant that its actor has just sensed.
    fn follow_the_air(&self, held: &mut Option<Vec<f32>>, owner: &mut Owner<'_>) {
        // Reading a nose that reaches too far is a fault, which names the line.
        let nose = Nose::new(*self, owner.view).ok();
        let cells = nose.map(|nose| nose.cells(owner.view, owner.me, held.as_ref()));
        *held = cells
            .filter(|cells| cells.iter().any(|cell| cell.intensity > 0.0))
            .map(|cells| cells.iter().map(|cell| cell.intensity).collect());
    }
}

struct Nose {
    settings: Olfaction,
    reach_voxels: f64,
}

struct NoseCell {
    offset: DVec3,
    intensity: f32,
    /// A cell beyond a wall would draw the actor into the wall.
    is_walled_off: bool,
}

impl Nose {
    fn new(settings: Olfaction, view: View<'_>) -> Result<Self, Failure> {
        let reach_voxels = (settings.walkable_reach(view)? / view.world().voxel).max(1.0);
        Ok(Self { settings, reach_voxels: reach_voxels * (1.0 + 1e-6) })
    }

    /// From the actor's voxel to each cell's.
    fn steps(&self, world: &World) -> impl Iterator<Item = IVec3> {
        let spacing = (self.reach_voxels / CELLS_OUT - 1e-3).ceil().max(1.0) as i32;
        let out = self.reach_voxels as i32 / spacing;
        let up = if world.planar { 0 } else { out };
        let cube = (-up..=up).flat_map(move |z| {
            (-out..=out).flat_map(move |y| (-out..=out).map(move |x| IVec3::new(x, y, z) * spacing))
        });
        cube.filter(|step| step.as_dvec3().length() <= self.reach_voxels)
    }

    /// Its cells at this instant, before noise and threshold, or none if all would be empty.
    fn cells(&self, view: View<'_>, me: Handle, held: Option<&Vec<f32>>) -> Vec<NoseCell> {
        let world = view.world();
        let position = view.in_air(view.position(me));
        let read = |step: IVec3| NoseCell {
            offset: step.as_dvec3() * world.voxel,
            intensity: self.in_the_air(view, position, step),
            is_walled_off: false,
        };
        let mut cells: Vec<_> = self.steps(world).map(read).collect();
        let held = held.filter(|held| held.len() == cells.len());
        if held.is_none() && cells.iter().all(|cell| cell.intensity == 0.0) {
            return Vec::new();
        }
        if view.solids().nearest_surface(position, self.reach_voxels * world.voxel, None).is_some()
        {
            for cell in cells.iter_mut().filter(|cell| cell.offset != DVec3::ZERO) {
                let direction = cell.offset.normalize();
                let length = cell.offset.length();
                if view.solids().cast(position, direction, length, &[]).is_some() {
                    cell.intensity = 0.0;
                    cell.is_walled_off = true;
                }
            }
        }
        if self.settings.lag > 0.0 {
            let share = -libm::expm1(-view.vocabulary().dt / f64::from(self.settings.lag));
            for (index, cell) in cells.iter_mut().enumerate() {
                let before = f64::from(held.map_or(0.0, |held| held[index]));
                let after = (before + share * (f64::from(cell.intensity) - before)) as f32;
                // Among the smallest numbers, rounding would keep it from ever reaching zero.
                cell.intensity = if after.is_normal() { after } else { 0.0 };
            }
        }
        cells
    }

    /// What its middle cell reads, if any cell has scent. For a nose with no lag and no noise.
    fn middle_if_offered(&self, view: View<'_>, me: Handle) -> Option<f32> {
        let world = view.world();
        let position = view.in_air(view.position(me));
        let smelt = |step| {
            Some(self.in_the_air(view, position, step))
                .filter(|it| *it > 0.0 && *it >= self.settings.threshold)
        };
        let is_in_the_open = |step: IVec3| {
            let offset = step.as_dvec3() * world.voxel;
            let solids = view.solids();
            solids.nearest_surface(position, self.reach_voxels * world.voxel, None).is_none()
                || solids.cast(position, offset.normalize(), offset.length(), &[]).is_none()
        };
        smelt(IVec3::ZERO).or_else(|| {
            let mut others = self.steps(world).filter(|step| *step != IVec3::ZERO);
            others.any(|step| smelt(step).is_some() && is_in_the_open(step)).then_some(0.0)
        })
    }

    /// What a cell would hold with no lag, were no solid between it and its actor.
    fn in_the_air(&self, view: View<'_>, position: DVec3, step: IVec3) -> f32 {
        let world = view.world();
        let home = world.voxel_at(position);
        match &view.scents()[self.settings.scent as usize] {
            Airborne::Voxels(field) if self.settings.interpolate => {
                let within = position / world.voxel - home.as_dvec3();
                Self::interpolated(view, field, home.saturating_add(step), within)
            }
            Airborne::Voxels(field) => field.concentration(home.saturating_add(step)),
            Airborne::Filaments(filaments) => {
                filaments.concentration(view.solids(), position + step.as_dvec3() * world.voxel)
            }
        }
    }

    /// Linear between the centres of the voxels round a point, which is `within` its own from 0 to 1.
    /// Only air that is joined to its own by faces counts, so a wall neither dims it nor leaks.
    fn interpolated(view: View<'_>, field: &ScentField, own: IVec3, within: DVec3) -> f32 {
        let axes = view.world().axes();
        let lean = within - 0.5;
        let mut is_joined = [false; 8];
        let mut sum = 0.0;
        let mut weights = 0.0;
        for corner in 0..1 << axes {
            let mut voxel = own;
            let mut weight = 1.0;
            let mut has_way_in = false;
            for axis in 0..axes {
                let share = lean[axis].abs().min(0.5);
                if corner >> axis & 1 == 0 {
                    weight *= 1.0 - share;
                } else {
                    weight *= share;
                    voxel[axis] = voxel[axis].saturating_add(lean[axis].signum() as i32);
                    has_way_in |= is_joined[corner ^ 1 << axis];
                }
            }
            is_joined[corner] = corner == 0 || has_way_in && view.solids().is_air(voxel);
            if is_joined[corner] {
                sum += weight * f64::from(field.concentration(voxel));
                weights += weight;
            }
        }
        (sum / weights) as f32
    }
}
