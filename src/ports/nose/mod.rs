//! The nose as a device: a ball of cells, each of which follows the air where it is.

pub mod smell;

use super::{Call, Port, Work};
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::limits;
use crate::base::pool::Pool;
use crate::environment::{DeviceKey, Environment, Handle, View};
use crate::lang::operation::Failure;
use crate::lang::{
    Action, Parameter, Precision, Program, Role, Sensor, Signature, Takes, Type, Value,
};
use crate::space::World;
use glam::{DVec3, IVec3};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Cells from the middle of a nose to its edge, at most. A larger nose spaces them out.
const CELLS_OUT: f64 = 4.0;
/// The place of `lag` among the settings.
const LAG: usize = 5;
/// Actors in one task.
const CHUNK: usize = 256;

pub(super) static OLFACTION: Port = Port {
    signature: Signature {
        name: "olfaction",
        role: Role::Device,
        parameters: &[
            Parameter::required("scent", Takes::Value(Type::Scent)),
            Parameter::optional("reach", Takes::Positive, Value::Number(0.0)),
            Parameter::optional("interpolate", Takes::Value(Type::Boolean), Value::Boolean(false)),
            Parameter::optional("threshold", Takes::Amount, Value::Number(0.0)),
            Parameter::optional("noise", Takes::Amount, Value::Number(0.0)),
            Parameter::optional("lag", Takes::Amount, Value::Number(0.0)),
        ],
    },
    work: Work::None,
};

pub(super) struct Nose {
    scent: usize,
    reach_voxels: f64,
    interpolates: bool,
    pub threshold: f32,
    pub noise: f32,
    lag_seconds: f32,
    pub serial: u32,
}

pub(super) struct Cell {
    pub offset: DVec3,
    pub intensity: f32,
    /// A cell beyond a wall would draw the actor into the wall.
    pub is_walled_off: bool,
}

impl Nose {
    pub fn of(call: Call<'_>) -> Result<Self, Failure> {
        Ok(Self {
            scent: call.arguments[0] as usize,
            reach_voxels: (call.reach(1)? / call.view.world.voxel).max(1.0) * (1.0 + 1e-6),
            interpolates: call.arguments[2] != 0,
            threshold: call.amount(3, "threshold")?,
            noise: call.amount(4, "noise")?,
            lag_seconds: call.amount(LAG, "lag")?,
            serial: call.arguments[LAG + 1],
        })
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
    pub fn cells(&self, view: View<'_>, me: Handle) -> Vec<Cell> {
        let world = &view.world;
        let position = view.position(me);
        let home = world.voxel_at(position);
        let read = |step: IVec3| {
            let voxel = home.saturating_add(step);
            let intensity = if self.interpolates {
                self.interpolated(view, voxel, position / world.voxel - home.as_dvec3())
            } else {
                view.air.fields[self.scent].concentration(voxel)
            };
            Cell { offset: step.as_dvec3() * world.voxel, intensity, is_walled_off: false }
        };
        let mut cells: Vec<_> = self.steps(world).map(read).collect();
        let held =
            (view.impressions.noses.get(&DeviceKey { actor: view.id(me), serial: self.serial }))
                .filter(|held| self.lag_seconds > 0.0 && held.len() == cells.len());
        if held.is_none() && cells.iter().all(|cell| cell.intensity == 0.0) {
            return Vec::new();
        }
        if view.solids.nearest_surface(position, self.reach_voxels * world.voxel, None).is_some() {
            for cell in cells.iter_mut().filter(|cell| cell.offset != DVec3::ZERO) {
                let direction = cell.offset.normalize();
                let length = cell.offset.length();
                if view.solids.cast(position, direction, length, &[]).is_some() {
                    cell.intensity = 0.0;
                    cell.is_walled_off = true;
                }
            }
        }
        if self.lag_seconds > 0.0 {
            let share = -libm::expm1(-view.vocabulary.dt / f64::from(self.lag_seconds));
            for (index, cell) in cells.iter_mut().enumerate() {
                let before = f64::from(held.map_or(0.0, |held| held[index]));
                let after = (before + share * (f64::from(cell.intensity) - before)) as f32;
                // Among the smallest numbers, rounding would keep it from ever reaching zero.
                cell.intensity = if after.is_normal() { after } else { 0.0 };
            }
        }
        cells
    }

    /// Linear between the centres of the voxels round a point, which is `within` its own from 0 to 1.
    /// Only air that is joined to its own by faces counts, so a wall neither dims it nor leaks.
    fn interpolated(&self, view: View<'_>, own: IVec3, within: DVec3) -> f32 {
        let field = &view.air.fields[self.scent];
        let axes = view.world.axes();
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
            is_joined[corner] = corner == 0 || has_way_in && view.is_air(voxel);
            if is_joined[corner] {
                sum += weight * f64::from(field.concentration(voxel));
                weights += weight;
            }
        }
        (sum / weights) as f32
    }
}

/// The noses that follow the air at every tick, read or not: each as its kind and its settings.
pub struct LaggingNoses(BTreeSet<(usize, Vec<u32>)>);

impl LaggingNoses {
    pub fn of(programs: &[Arc<Program>]) -> Result<Self, Diagnostic> {
        let mut noses = BTreeSet::new();
        for (kind, program) in programs.iter().enumerate() {
            for (action, _) in program.actions() {
                let Action::Sense { sensor: Sensor::Port(port), arguments, .. } = action else {
                    continue;
                };
                if !std::ptr::eq(super::PORTS[*port], &smell::SMELL)
                    || arguments[LAG].constant().is_some_and(|lag| lag.number() as f32 == 0.0)
                {
                    continue;
                }
                if let Some(varying) = arguments.iter().find(|each| each.constant().is_none()) {
                    return Err(Diagnostic::new(
                        varying.span,
                        "a nose with a `lag` needs settings that are the same for every actor",
                        "give a number, or a `param` that is not drawn for each actor",
                    ));
                }
                let settings = arguments.iter().filter_map(|each| each.constant());
                noses.insert((kind, settings.flat_map(|it| it.lanes(Precision::Single)).collect()));
            }
        }
        Ok(Self(noses))
    }

    /// Keeps what each nose held in the instant that the actors have just sensed.
    pub fn settle(&self, environment: &mut Environment, pool: &Pool) -> Result<(), Error> {
        let view = environment.view();
        let mut held = Vec::new();
        let mut cells = 0;
        for (kind, arguments) in &self.0 {
            let call = Call { view, me: Handle::NOBODY, arguments };
            // Reading a nose with bad settings is a fault, which names the line.
            let Ok(nose) = Nose::of(call) else { continue };
            let living = view.populations[*kind].living();
            cells += living * nose.steps(&view.world).count();
            if cells > limits::LAGGING_CELLS {
                let now = view.now;
                let most = limits::LAGGING_CELLS;
                let message = format!("at tick {now}, noses with a `lag` have over {most} cells");
                return Err(Error::fault(message, "shorten their `reach`, or use fewer actors"));
            }
            let hold = |row: usize| {
                let me = Handle::new(*kind, row);
                let held: Vec<_> = nose.cells(view, me).iter().map(|cell| cell.intensity).collect();
                let organ = DeviceKey { actor: view.id(me), serial: nose.serial };
                held.iter().any(|intensity| *intensity > 0.0).then_some((organ, held))
            };
            held.extend(pool.map((0..living).step_by(CHUNK), |first| {
                (first..living.min(first + CHUNK)).filter_map(hold).collect::<Vec<_>>()
            }));
        }
        environment.impressions.noses = held.into_iter().flatten().collect();
        Ok(())
    }
}
