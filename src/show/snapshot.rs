//! One instant of a run, as a picture takes it.

use super::layer_cells::LayerCells;
use super::links::link_lines;
use super::moment::Moment;
use super::picture::{Dot, Guise, Paint, PaintedLayer, Picture, Trail};
use super::poses::Stage;

/// Spreads the actors' ids evenly over a beat, so that they do not all flap together.
const STAGGER: f64 = 0.618_034;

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
            let phase =
                if is_moving { (beats + STAGGER * f64::from(pose.id)).fract() } else { 0.0 };
            let guise = Guise {
                shape: kind.look.shape,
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
    Picture {
        world: scene.world,
        solids: moment.solids,
        paints: paints.map(|it| Paint { colour: it.colour, glass: it.glass }).collect(),
        scents: scents.filter_map(|(at, scent)| Some((moment.scent(at)?, scent.colour))).collect(),
        layers: (moment.layers().zip(&scene.layers))
            .map(|(layer, named)| {
                PaintedLayer::new(LayerCells::of(layer, scene.world), named.colour)
            })
            .collect(),
        links: link_lines(moment),
        bodies: dots.collect(),
        trails,
        wind: moment.simulation.map(|simulation| simulation.view().wind()),
    }
}
