//! One instant of a simulation, as a picture takes it.

use super::cast::Stage;
use super::picture::{Dot, Guise, Paint, Picture, Trail};
use crate::runtime::Simulation;

/// Spreads the actors' ids evenly over a beat, so that they do not all flap together.
const STAGGER: f64 = 0.618_034;

/// `beats` is how many wing beats have gone by.
pub fn tableau<'a>(
    simulation: &'a Simulation,
    stage: &Stage,
    trails: Vec<Trail>,
    beats: f64,
) -> Picture<'a> {
    let (scene, environment) = (&simulation.model.scene, &simulation.environment);
    let dots = scene.kinds.iter().zip(&environment.herds).flat_map(|(kind, herd)| {
        (0..herd.living()).map(move |row| {
            let pose = stage.pose(herd, row);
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
                radius: herd.radius(row),
                colour: kind.colour,
                guise,
            }
        })
    });
    let paints = scene.materials.iter();
    let colours = scene.scents.iter().map(|scent| scent.colour);
    Picture {
        world: scene.world,
        solids: &environment.solids,
        paints: paints.map(|it| Paint { colour: it.colour, glass: it.glass }).collect(),
        scents: environment.air.fields.iter().zip(colours).collect(),
        bodies: dots.collect(),
        trails,
    }
}
