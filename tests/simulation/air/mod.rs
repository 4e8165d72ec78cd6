//! Wind, the world's faces, puffs, filaments, and the ports that give and take scent.

mod exchange;
mod fields;
mod filaments;
mod scenes;
mod solids;
mod wind;

use sillage::{Ledger, ParcelKind, Simulation};

const FEEL: &str = "var felt = [0, 0, 0]\nFeel = wind?breeze.set(felt: breeze).tick.Feel";

/// Of the scene's first scent.
fn ledger(simulation: &Simulation) -> Ledger {
    simulation.summary().scents[0].1
}

/// Of the scent `musk`.
fn concentration(simulation: &Simulation, point: [f64; 3]) -> f64 {
    let mut parcels = simulation.parcels(point).into_iter();
    parcels.find(|it| it.kind == ParcelKind::Scent("musk".into())).map_or(0.0, |it| it.intensity)
}
