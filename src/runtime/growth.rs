//! Stopping a run that grows without bound, while there is still memory to save it.

use super::Simulation;
use crate::base::diagnostic::Error;
use crate::environment::Population;
use crate::scene::Run;

#[derive(Clone, Copy)]
pub(super) struct Size {
    actors: u64,
    values: u64,
    scent_voxels: u64,
}

impl Simulation {
    /// On all ranks.
    pub(super) fn size(&self) -> Size {
        let populations = &self.environment.populations;
        let own = (self.environment.scent_voxels(), self.values(Population::census));
        // Each rank reckons all actors' values by the names that its own have kept.
        let (scent_voxels, values) =
            self.ranks().reduce(own, |all, more| (all.0 + more.0, all.1.max(more.1)));
        Size { actors: populations.iter().map(|it| it.census() as u64).sum(), values, scent_voxels }
    }

    /// The values of the vars and the kept names, for so many `rows` of each population.
    pub(super) fn values(&self, rows: impl Fn(&Population) -> usize) -> u64 {
        let of_kind = |population: &Population| {
            let kept = self.controls[population.kind].values(&self.automata[population.kind]);
            population.values_of(rows(population)) + rows(population) as u64 * kept as u64
        };
        self.environment.populations.iter().map(of_kind).sum()
    }

    pub(super) fn admit_values(&self, values: u64) -> Result<(), Error> {
        let overload = self.model.scene.run.overload(values, self.now());
        overload.map_or(Ok(()), |message| Err(Error::fault(message, Run::FEWER_VALUES)))
    }

    /// Only growth counts, so a scene may start as large as it likes, and may end so.
    pub(super) fn excess(&self, before: Size) -> Option<Error> {
        let run = &self.model.scene.run;
        let now = self.now();
        if self.fault.is_some() || now == run.ticks || self.observer.has_ended {
            return None;
        }
        let Size { actors, values, scent_voxels } = self.size();
        let (what, key, bound, cure) = if actors > run.max_actors.max(before.actors) {
            let what = format!("the population has grown to {actors}");
            (what, "max_actors", run.max_actors, "let births depend on food or room")
        } else if values > run.max_values.max(before.values) {
            let what = format!("the actors hold {values} values");
            (what, "max_values", run.max_values, "use fewer actors or vars")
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
