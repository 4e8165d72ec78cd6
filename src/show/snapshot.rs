//! One instant of a run, as a picture takes it.

use super::figures::{figure_of, first_phase};
use super::layer_cells::{LayerCells, thin_out};
use super::links::link_lines;
use super::moment::Moment;
use super::picture::{Dot, Guise, Paint, PaintedLayer, Picture, Plume, Trail};
use super::poses::Stage;

/// `beats` is how many wing beats have gone by.
pub fn snapshot<'a>(
    moment: &Moment<'a>,
    stage: &Stage,
    trails: Vec<Trail>,
    beats: f64,
) -> Picture<'a> {
    let scene = &moment.model.scene;
    let dots = scene.kinds.iter().zip(&moment.groups).flat_map(|(kind, group)| {
        (0..group.ids().len()).map(move |row| {
            let pose = stage.visible_pose(moment, *group, row);
            let is_moving = pose.velocity != glam::Vec3::ZERO;
            let phase = if is_moving { (beats + first_phase(pose.id)).fract() } else { 0.0 };
            let guise = Guise {
                shape: kind.look.shape,
                figure: kind.look.mesh.is_some().then_some(pose.kind),
                length: pose.length,
                rotation: pose.rotation(),
                phase: pose.tail.unwrap_or(phase as f32),
            };
            Dot {
                position: pose.middle(),
                heading: pose.heading,
                radius: group.radius(row),
                colour: kind.colour,
                guise,
            }
        })
    });
    let paints = scene.materials.iter();
    let scents = scene.scents.iter().enumerate();
    let plumes = scents.filter_map(|(at, scent)| {
        Some(Plume { name: &scent.name.text, field: moment.scent(at)?, colour: scent.colour })
    });
    let mut cells: Vec<_> = moment.layers().map(|it| LayerCells::of(it, scene.world)).collect();
    thin_out(&mut cells);
    let layers = cells.into_iter().zip(&scene.layers);
    Picture {
        world: scene.world,
        solids: moment.solids,
        set: stage.set.at(moment),
        paints: paints.map(|it| Paint { colour: it.colour, glass: it.glass }).collect(),
        scents: plumes.collect(),
        layers: layers.map(|(cells, named)| PaintedLayer::new(cells, named.colour)).collect(),
        links: link_lines(moment),
        bodies: dots.collect(),
        figures: scene.kinds.iter().map(|kind| figure_of(&kind.look, 0.0)).collect(),
        trails,
        water: scene.water,
        time: moment.tick as f64 * scene.dt,
        wind: moment.simulation.map(|simulation| simulation.view().wind()),
    }
}
