//! A step of every layer. A tile is left alone until something that its rule reads has changed.

use super::inputs::{in_order, kept_tiles};
use super::rule::{Rule, Worker, work_out};
use crate::actor::Engine;
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::limits;
use crate::base::pool::Pool;
use crate::environment::layers::{Layer, TILE};
use crate::environment::{Column, Environment, View};
use crate::lang::VoxelField;
use glam::IVec3;

/// What a rule made of some tiles.
#[derive(Default)]
pub struct Stepped {
    changed: Vec<(IVec3, Column)>,
    restless: Vec<IVec3>,
}

/// A layer's next state, before it is written.
pub struct Next<'a> {
    layer: usize,
    rule: &'a Rule,
    stepped: Vec<Stepped>,
    /// The tiles that read a scent.
    scented: Vec<IVec3>,
}

pub fn work_out_next<'a>(
    rules: &'a [Option<Rule>],
    environment: &mut Environment,
    engine: Engine,
    pool: &Pool,
    fail: impl Fn(Diagnostic) -> Error,
) -> Result<Vec<Next<'a>>, Error> {
    let mut all = Vec::new();
    for (at, rule) in rules.iter().enumerate().filter_map(|(at, rule)| Some((at, rule.as_ref()?))) {
        all.push(work_out(environment, &fail, |view| {
            let layer = &view.layers()[at];
            // A scent does not say where it has changed, nor where it has just gone from.
            let scented = rule.readers(view, |field| match field {
                VoxelField::Scent(_) => kept_tiles(view, field),
                VoxelField::Layer(_) => Vec::new(),
            });
            let tiles = in_order([awake(rule, layer, view, engine)?, scented.clone()].concat());
            let stepped = rule.each_tile(&tiles, (view, engine, pool), |worker, tile, found| {
                step_tile(worker, layer, tile, found)
            })?;
            Ok(Next { layer: at, rule, stepped, scented })
        })?);
    }
    Ok(all)
}

pub fn take_on(all: Vec<Next<'_>>, layers: &mut [Layer]) -> Result<(), Diagnostic> {
    layers.iter_mut().for_each(|layer| layer.changed.clear());
    for Next { layer, rule, stepped, scented: mut restless } in all {
        restless.extend(stepped.iter().flat_map(|it| &it.restless));
        layers[layer].restless = Some(restless);
        write(&mut layers[layer], rule, stepped)?;
    }
    Ok(())
}

fn awake(
    rule: &Rule,
    layer: &Layer,
    view: View<'_>,
    engine: Engine,
) -> Result<Vec<IVec3>, Diagnostic> {
    if let Some(tiles) = Rule::plain_tiles(view, engine) {
        return Ok(tiles);
    }
    // When much has changed, finding what has not takes longer than it spares.
    if let Some(tiles) = layer.tiling.all((2 * layer.changed.len()).min(limits::LAYER_TILES)) {
        return Ok(tiles);
    }
    if let Some(restless) = layer.restless.as_ref().filter(|_| !view.has_moving_solids()) {
        let readers = rule.readers(view, |field| match field {
            VoxelField::Layer(at) => view.layers()[at as usize].changed.iter().copied().collect(),
            VoxelField::Scent(_) => Vec::new(),
        });
        return Ok(readers
            .into_iter()
            .chain(restless.iter().chain(&layer.changed).copied())
            .collect());
    }
    let mut worker = rule.worker(view, engine);
    if worker.run_on_the_background() && worker.outputs[0] == [layer.background; TILE] {
        return Ok(rule
            .readers(view, |field| kept_tiles(view, field))
            .into_iter()
            .chain(layer.tiles())
            .collect());
    }
    rule.every_tile(view)
}

pub fn step_tile(
    worker: &mut Worker<'_>,
    layer: &Layer,
    tile: IVec3,
    found: &mut Stepped,
) -> Result<(), Diagnostic> {
    worker.load(tile)?;
    worker.run(tile)?;
    found.restless.extend(worker.has_reached_out().then_some(tile));
    let Worker { outputs, scratch, rule, .. } = worker;
    let (old, common) = layer.lanes_of(tile);
    let old = if old.is_empty() { &[common; TILE][..] } else { old };
    let air = scratch.input_mut(rule.inputs.len(), 0);
    let mut differences = 0;
    for ((new, old), is_air) in outputs[0].iter_mut().zip(old).zip(&*air) {
        let difference = (old ^ *new) & is_air;
        *new = old ^ difference;
        differences |= difference;
    }
    found.changed.extend((differences != 0).then(|| (tile, Column::of(&outputs[0]))));
    Ok(())
}

pub fn write(layer: &mut Layer, rule: &Rule, stepped: Vec<Stepped>) -> Result<(), Diagnostic> {
    stepped
        .into_iter()
        .flat_map(|it| it.changed)
        .for_each(|(tile, lanes)| layer.write(tile, lanes));
    layer.fits_memory().map_err(|(what, hint)| {
        Diagnostic::new(rule.span, format!("this layer is too large: {what}"), hint)
    })
}
