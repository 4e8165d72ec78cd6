//! The first values of layers and scents.

use super::layers::{step_tile, write};
use super::rule::{Rule, work_out};
use crate::actor::Engine;
use crate::base::diagnostic::{Diagnostic, Error, Span};
use crate::base::pool::Pool;
use crate::environment::layers::{Lanes, TILE, Tiling};
use crate::environment::{Column, Environment};
use crate::import::raster::Raster;
use crate::lang::{Form, Precision, Query, Type, Value, VoxelField};
use crate::model::Model;
use crate::scene::Initial;
use crate::scent::Airborne;
use crate::space::chunk;
use glam::IVec3;

impl Model {
    /// Rasters come first, and then each formula after those that it reads.
    pub fn fill_voxels(
        &self,
        environment: &mut Environment,
        engine: Engine,
        pool: &Pool,
    ) -> Result<(), Error> {
        let fail = |error| self.scene.sources.error(vec![error]);
        for (field, initial) in super::initials(&self.scene) {
            if let Initial::Raster(name, raster) = initial {
                fill_from(raster, field, name.span, environment).map_err(fail)?;
            }
        }
        let mut waiting: Vec<_> = self.voxel_rules.first.iter().collect();
        while let Some((_, first)) = waiting.first() {
            let is_ready =
                |(_, rule): &&(_, Rule)| waiting.iter().all(|(other, _)| !reads(rule, *other));
            let Some(ready) = waiting.iter().position(is_ready) else {
                let message = "this needs its own first value, or one that needs it";
                return Err(fail(Diagnostic::new(
                    first.span,
                    message,
                    "work it out from `position` and other layers",
                )));
            };
            let (field, rule) = waiting.remove(ready);
            let fill =
                |environment: &mut _| fill_by(rule, *field, environment, (engine, pool), fail);
            let filled = match field {
                // A solid that moves only hides a layer.
                VoxelField::Layer(_) => environment.among_fixed_solids(fill),
                VoxelField::Scent(_) => fill(environment),
            };
            filled?;
            environment.outdate_voxels();
        }
        Ok(())
    }
}

fn reads(rule: &Rule, field: VoxelField) -> bool {
    rule.inputs.iter().any(|input| input.field() == Some(field))
        || rule.expr().has(&mut |part| matches!(part.form, Form::Query(Query::Value(of) | Query::Slope(of, _)) if of == field))
}

fn fill_by(
    rule: &Rule,
    field: VoxelField,
    environment: &mut Environment,
    (engine, pool): (Engine, &Pool),
    fail: impl Fn(Diagnostic) -> Error,
) -> Result<(), Error> {
    let VoxelField::Layer(at) = field else {
        let found = work_out(environment, &fail, |view| {
            rule.each_tile(
                &rule.every_tile(view)?,
                (view, engine, pool),
                |worker, tile, found: &mut Vec<_>| {
                    worker.load(tile).and_then(|()| worker.run(tile))?;
                    found.push((tile, worker.outputs[0]));
                    Ok(())
                },
            )
        })?;
        let mut tiles = found.iter().flatten();
        return tiles
            .try_for_each(|(tile, lanes)| give(field, *tile, lanes, rule.span, environment))
            .map_err(fail);
    };
    let background = environment.reading_voxels(|view| {
        let mut worker = rule.worker(view, engine);
        (rule.inputs.is_empty() && worker.run_on_the_background()).then(|| worker.outputs[0][0])
    })?;
    if let Some(background) = background {
        environment.layers[at as usize].background = background;
        return Ok(());
    }
    let stepped = work_out(environment, &fail, |view| {
        rule.each_tile(&rule.every_tile(view)?, (view, engine, pool), |worker, tile, found| {
            step_tile(worker, &view.layers()[at as usize], tile, found)
        })
    })?;
    write(&mut environment.layers[at as usize], rule, stepped).map_err(fail)
}

/// Where it has no data, the value is zero.
fn fill_from(
    raster: &Raster,
    field: VoxelField,
    span: Span,
    environment: &mut Environment,
) -> Result<(), Diagnostic> {
    let tiling = Tiling::of(&environment.world);
    let ty = environment.vocabulary.about(field).1;
    if let Some(value) = raster.values.iter().find(|value| (**value as f32).is_infinite()) {
        return Err(Diagnostic::new(
            span,
            format!("it holds {value:e}, which is too large"),
            "values go up to 3.4e38",
        ));
    }
    let [width, depth, _] = raster.size;
    let mut tiles = tiling.all(usize::MAX).unwrap_or_default();
    tiles.retain(|tile| environment.view().owns_voxel(tiling.voxel(*tile, 0)));
    for tile in tiles {
        let lanes = std::array::from_fn(|lane| {
            let voxel = Some(tiling.voxel(tile, lane)).filter(|it| tiling.contains(*it));
            let number = voxel.map(|it| {
                raster.values[(it.z as usize * depth + it.y as usize) * width + it.x as usize]
            });
            let number = number.filter(|it| !it.is_nan()).unwrap_or(0.0);
            let value = match ty {
                Type::Boolean => Value::Boolean(number != 0.0),
                Type::Integer => Value::Integer(number as i64),
                _ => Value::Number(number),
            };
            value.lanes(Precision::Single).sum()
        });
        give(field, tile, &lanes, span, environment)?;
    }
    Ok(())
}

fn give(
    field: VoxelField,
    tile: IVec3,
    lanes: &Lanes,
    span: Span,
    environment: &mut Environment,
) -> Result<(), Diagnostic> {
    let Environment { air, layers, solids, world, ranks, .. } = environment;
    let scent = match field {
        VoxelField::Layer(at) => {
            layers[at as usize].write(tile, Column::of(lanes));
            return Ok(());
        }
        VoxelField::Scent(at) => &mut air.scents[at as usize],
    };
    let Airborne::Voxels(scent) = scent else { unreachable!("filaments have no `initial`") };
    let tiling = Tiling::of(world);
    let air = tiling.air(tile, solids);
    for lane in (0..TILE).filter(|lane| air[*lane] != 0) {
        let (voxel, concentration) = (tiling.voxel(tile, lane), f32::from_bits(lanes[lane]));
        if concentration < 0.0 {
            ranks.order_fault(chunk::spatial_order(tile).map(i64::from));
            let centre = world.centre_of(voxel).to_array();
            let message = format!(
                "the concentration at {:?} would be {concentration}",
                &centre[..world.axes()]
            );
            return Err(Diagnostic::new(
                span,
                message,
                "give zero or more; a layer can hold any number",
            ));
        }
        (scent.hold(solids, voxel, concentration.into(), None))
            .map_err(|overflow| Diagnostic::new(span, overflow.to_string(), overflow.hint()))?;
    }
    Ok(())
}
