//! The atlas as a device.

mod read;
mod write;

use super::arguments::{Between, Positive, arguments};
use super::device::{Budget, Device, Owner};
use super::port::Port;
use crate::atlas::{Atlas, Capacity, Note};
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::scene::Scene;
use std::sync::Arc;

pub static PORTS: &[Port] = &[
    Port::device::<AtlasSettings>(),
    Port::sensor::<read::Recognise>(),
    Port::sensor::<read::Directions>(),
    Port::actuator::<write::AddCrossing>(),
    Port::actuator::<write::AddView>(),
    Port::actuator::<write::SameCrossing>(),
    Port::actuator::<write::AddTurn>(),
    Port::actuator::<write::EndRoute>(),
    Port::actuator::<write::Wipe>(),
];

/// About as many as take the memory of any other request.
const PIXELS_IN_A_REQUEST: usize = 16;

arguments! {
    pub struct AtlasSettings {
        crossings: Between<1, { limits::ATLAS_CROSSINGS }> = 64,
        views: Between<1, { limits::CROSSING_VIEWS }> = 10,
        routes: Between<1, { limits::ATLAS_ROUTES }> = 16,
        lasts: Positive = f32::MAX as f64,
    }
}

impl Device for AtlasSettings {
    const NAME: &str = "atlas";
    const BUDGET: Option<Budget<Atlas>> = Some(Budget {
        most: limits::ATLAS_PIXELS,
        unit: "pixels",
        size: Atlas::pixels,
        hint: "lower an atlas's `crossings` or `views`, or use a smaller camera",
    });

    type State = Atlas;
    type Request = (Note, Capacity);
    type Cache = ();

    fn settle(atlas: &mut Option<Atlas>, notes: &[Self::Request], owner: &mut Owner<'_>) {
        for (note, capacity) in notes {
            atlas.get_or_insert_default().learn(note, *capacity, owner.view.time());
        }
    }

    /// Other notes are small, and have a limit of their own.
    fn weight(request: &Self::Request) -> usize {
        match &request.0 {
            Note::View { landmarks, .. } => landmarks.pixels() / PIXELS_IN_A_REQUEST,
            _ => 0,
        }
    }

    fn first_state(scene: &Scene, kind: usize) -> Option<(Span, Arc<Atlas>)> {
        scene.atlases[kind].as_ref().map(|(file, atlas)| (file.span, atlas.clone()))
    }
}

impl AtlasSettings {
    pub fn capacity(&self) -> Capacity {
        Capacity {
            crossings: self.crossings as usize,
            views: self.views as usize,
            routes: self.routes as usize,
            lasts: self.lasts.into(),
        }
    }
}
