//! The colours that a camera sees.

use super::View;
use crate::scene::{Material, Scene, Track};
use glam::DAffine3;

pub struct Colours {
    pub materials: Vec<Material>,
    pub kinds: Vec<[u8; 3]>,
    /// Each with the transform that the scene gives its solid, at which its patterns were laid out.
    tracks: Vec<(Track, DAffine3)>,
}

impl Colours {
    pub fn of(scene: &Scene) -> Self {
        let with_home = |track: &Track| (track.clone(), scene.solids[track.solid].transform);
        Self {
            materials: scene.materials.clone(),
            kinds: scene.kinds.iter().map(|kind| kind.colour).collect(),
            tracks: scene.tracks.iter().map(with_home).collect(),
        }
    }
}

impl<'a> View<'a> {
    /// For each solid that moves, the stages of its track that it has gone through.
    pub fn stages(self) -> &'a [u64] {
        &self.0.moving_solids.stages
    }

    /// For each solid that moves, in order: from where it is now to where its patterns are.
    pub fn ways_home(self) -> Vec<(u32, DAffine3)> {
        (self.colours().tracks.iter().zip(&self.0.moving_solids.stages))
            .map(|((track, home), stage)| {
                (track.solid as u32, *home * track.transform(*stage).inverse())
            })
            .collect()
    }
}
