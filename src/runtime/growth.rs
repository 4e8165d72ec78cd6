//! Stopping a run that grows without bound, while there is still memory to save it.

use super::Simulation;
use crate::diagnostic::Error;

#[derive(Clone, Copy)]
pub(super) struct Size {
    actors: u64,
    scent_voxels: u64,
}

impl Simulation {
    pub(super) fn size(&self) -> Size {
        Size {
            actors: self.environment.living() as u64,
            scent_voxels: self.environment.scent_voxels(),
        }
    }

    /// Only growth counts, so a scene may start as large as it likes, and may end so.
    pub(super) fn excess(&self, before: Size) -> Option<Error> {
        let (run, now) = (&self.model.scene.run, self.now());
        if self.fault.is_some() || now == run.ticks || self.observer.has_ended {
            return None;
        }
        let Size { actors, scent_voxels } = self.size();
        let (what, key, bound, cure) = if actors > run.max_actors.max(before.actors) {
            let what = format!("the population has grown to {actors}");
            (what, "max_actors", run.max_actors, "let births depend on food or room")
        } else if scent_voxels > run.max_scent_voxels.max(before.scent_voxels) {
            let what = format!("scent has spread over {scent_voxels} voxels");
            (
                what,
                "max_scent_voxels",
                run.max_scent_voxels,
                "give it a `decay` or a higher `floor`, use larger voxels",
            )
        } else {
            return None;
        };
        Some(Error::fault(
            format!("at tick {now}, {what}, and `run.{key}` is {bound}"),
            format!("{cure}, or raise `run.{key}`"),
        ))
    }
}
