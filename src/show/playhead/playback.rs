//! A run of other semantics, played from its tables and its last checkpoint.

use crate::base::archive::SEMANTICS;
use crate::base::diagnostic::{Error, Problem};
use crate::base::pool::Pool;
use crate::model::Model;
use crate::record::{Ending, Intervention, Replay, StoredKind, Tables};
use crate::runtime::{Options, Simulation};
use crate::scene::Track;
use crate::scent::{Airborne, ScentField};
use crate::show::moment::{Group, Moment};
use crate::show::plottable::{charted, plotted};
use crate::space::Solids;
use crate::wind::Openings;
use std::path::Path;

pub struct Playback {
    pub interventions: Vec<Intervention>,
    model: Model,
    pool: Pool,
    tables: Tables,
    checkpoint: Option<Simulation>,
    /// Those at which actors can be shown, in order. There is at least one.
    ticks: Vec<u64>,
    /// The solids that stay put.
    fixed: Solids,
    /// No table has the solids that move. Their tracks place them, unless a body ever held one up.
    are_movers_on_time: bool,
    loaded: Loaded,
}

/// What the tables have of one tick. At the checkpoint's tick, only the measures are read.
#[derive(Default)]
struct Loaded {
    tick: u64,
    kinds: Vec<StoredKind>,
    /// With those that move, if they can be placed.
    solids: Option<Solids>,
    scents: Vec<Option<Airborne>>,
    measures: Vec<Option<f64>>,
}

impl Playback {
    pub(super) fn open(
        folder: &Path,
        replay: Replay,
        means: &Options,
        warnings: &mut Vec<Problem>,
    ) -> Result<Self, Error> {
        let cause = why_not_run_again(folder, &replay);
        let Replay { model, interventions, saved, ending, .. } = replay;
        let restore = |state: Vec<u8>| Simulation::restore(model.changed(&[])?, means, &state);
        let checkpoint = saved.map(restore).transpose()?;
        let saved_at = checkpoint.as_ref().map(Simulation::now);
        let is_closed = matches!(ending, Ending::Finished | Ending::Stopped { .. });
        let tables = Tables::open(folder, &model, saved_at.filter(|_| is_closed), warnings)?;
        let mut ticks: Vec<_> = tables.actor_ticks().iter().copied().chain(saved_at).collect();
        ticks.sort_unstable();
        ticks.dedup();
        let Some(&last) = ticks.last() else {
            return Err(Error::input(
                format!("{cause}, and it has neither trajectories nor a checkpoint"),
                "use the version of Sillage that manifest.json names, or give the scene",
            ));
        };
        let pool = means.pool()?;
        let is_on_time = |end: &Simulation| end.now() == last && end.summary().held_up == 0;
        let mut playback = Self {
            interventions,
            fixed: model.scene.scan_solids(&pool)?,
            are_movers_on_time: model.scene.tracks.is_empty()
                || checkpoint.as_ref().is_some_and(is_on_time),
            model,
            pool,
            tables,
            checkpoint,
            ticks,
            loaded: Loaded::default(),
        };
        warnings.push(Problem {
            message: format!("{cause}, so it is played from what it recorded"),
            hint: playback.shortcomings().join("; "),
            location: None,
        });
        playback.load(last).map(|()| playback)
    }

    pub fn now(&self) -> u64 {
        self.loaded.tick
    }

    pub(super) fn spacing(&self) -> u64 {
        self.tables.every.unwrap_or(1)
    }

    pub(super) fn at_or_after(&self, tick: u64) -> Option<u64> {
        self.ticks.get(self.ticks.partition_point(|known| *known < tick)).copied()
    }

    pub(super) fn at_or_before(&self, tick: u64) -> Option<u64> {
        self.ticks[..self.ticks.partition_point(|known| *known <= tick)].last().copied()
    }

    /// Those at which all of these scents are known, in order.
    pub fn ticks_with(&self, scents: &[usize]) -> Vec<u64> {
        let Some(first) = scents.first() else { return self.ticks.clone() };
        let has = |tick: &u64, scent| self.tables.scent_ticks(scent).binary_search(tick).is_ok();
        let mut ticks = self.tables.scent_ticks(*first).to_vec();
        ticks.retain(|tick| scents.iter().all(|scent| has(tick, *scent)));
        ticks.extend(self.saved_at());
        ticks.sort_unstable();
        ticks.dedup();
        ticks
    }

    /// Those at which the measures are known, in order.
    pub fn measured_ticks(&self) -> Vec<u64> {
        let mut ticks: Vec<_> = self.tables.measure_ticks().chain(self.saved_at()).collect();
        ticks.sort_unstable();
        ticks.dedup();
        ticks
    }

    /// A table's value stands before the checkpoint's, which is worked out anew.
    pub fn measures_at(&mut self, tick: u64) -> Result<Vec<Option<f64>>, Error> {
        let mut measures = vec![None; self.model.vocabulary.measures.len()];
        if let Some(state) = self.state_at(tick) {
            for (index, _) in charted(&self.model) {
                measures[index] = state.measure(index).map(|it| plotted(it.one()));
            }
        }
        self.tables.measure(tick, &mut measures).map(|()| measures)
    }

    /// Goes to a tick, with whatever is known of it.
    pub fn load(&mut self, tick: u64) -> Result<(), Error> {
        let mut loaded = Loaded { tick, measures: self.measures_at(tick)?, ..Loaded::default() };
        if self.state_at(tick).is_none() {
            loaded.kinds = self.tables.actors(&self.model, tick)?;
            loaded.solids = self.solids_at(tick)?;
            loaded.scents = self.scents_at(tick)?;
        }
        self.loaded = loaded;
        Ok(())
    }

    pub(super) fn moment(&self) -> Moment<'_> {
        let Loaded { tick, kinds, solids, scents, measures } = &self.loaded;
        if let Some(state) = self.state_at(*tick) {
            return Moment { readings: Some(measures), ..Moment::of(state) };
        }
        let mut taken =
            self.interventions.iter().rev().filter(|intervention| intervention.tick <= *tick);
        Moment {
            tick: *tick,
            seed: taken
                .find_map(|intervention| intervention.seed)
                .unwrap_or(self.model.scene.run.seed),
            model: &self.model,
            pool: &self.pool,
            solids: solids.as_ref().unwrap_or(&self.fixed),
            scents: scents.iter().map(Option::as_ref).collect(),
            groups: kinds.iter().enumerate().map(|(kind, it)| Group::stored(kind, it)).collect(),
            simulation: None,
            readings: Some(measures),
        }
    }

    fn saved_at(&self) -> Option<u64> {
        self.checkpoint.as_ref().map(Simulation::now)
    }

    fn state_at(&self, tick: u64) -> Option<&Simulation> {
        self.checkpoint.as_ref().filter(|state| state.now() == tick)
    }

    fn solids_at(&self, tick: u64) -> Result<Option<Solids>, Error> {
        let scene = &self.model.scene;
        if scene.tracks.is_empty() || !self.are_movers_on_time {
            return Ok(None);
        }
        let scan = |it: &Track| scene.scan_mover(it, tick * u64::from(it.stages), &self.pool);
        let movers = scene.tracks.iter().map(scan).collect::<Result<Vec<_>, _>>()?;
        Ok(Some(self.fixed.overlaid(&movers)))
    }

    fn scents_at(&mut self, tick: u64) -> Result<Vec<Option<Airborne>>, Error> {
        let scene = &self.model.scene;
        let fields = (0..scene.scents.len()).map(|index| {
            let is_known = self.tables.scent_ticks(index).binary_search(&tick).is_ok();
            is_known.then(|| ScentField::new(scene.world, Openings::default(), false))
        });
        let mut fields: Vec<_> = fields.collect();
        let volume = scene.world.voxel * scene.world.voxel * scene.world.voxel;
        self.tables.voxels(&self.model, tick, |scent, centre, concentration| {
            let voxel = scene.world.voxel_at(centre);
            fields[scent].as_mut().is_some_and(|field| {
                field.deposit(&self.fixed, voxel, concentration * volume, None).is_ok()
            })
        })?;
        Ok(fields.into_iter().map(|field| field.map(Airborne::Voxels)).collect())
    }

    /// What cannot be shown, each in words.
    fn shortcomings(&self) -> Vec<String> {
        let but_saved = match self.saved_at() {
            Some(tick) => format!(" except at tick {tick}"),
            None => String::new(),
        };
        if let [only] = self.ticks[..] {
            return vec![format!("it has no tick to show but {only}")];
        }
        let mut lacks = Vec::new();
        if self.ticks[0] > 0 {
            lacks.push(format!("it has no tick before {}", self.ticks[0]));
        }
        let thinning = self.tables.thinning.as_ref();
        lacks.extend(thinning.map(|how| format!("its trajectories are thinned ({how})")));
        let mut missing = vec!["senses".to_owned(), "decisions".to_owned()];
        missing.extend(self.tables.omissions(&self.model));
        let scene = &self.model.scene;
        missing.extend(scene.layers.iter().map(|it| format!("the layer `{}`", it.name.text)));
        missing.extend(scene.links.iter().map(|it| format!("the links `{}`", it.name.text)));
        if !self.are_movers_on_time {
            missing.push("the solids that move".into());
        }
        let mut sparse = Vec::new();
        for (index, scent) in self.model.vocabulary.scents.iter().enumerate() {
            let known = self.tables.scent_ticks(index);
            if known.is_empty() {
                missing.push(format!("the scent `{scent}`"));
            } else if self.ticks.iter().any(|tick| known.binary_search(tick).is_err()) {
                sparse.push(format!("`{scent}` shows only at the ticks of the table `scents`"));
            }
        }
        lacks.push(format!("these are not shown{but_saved}: {}", missing.join(", ")));
        [lacks, sparse].concat()
    }
}

fn why_not_run_again(folder: &Path, replay: &Replay) -> String {
    let cause = match replay.seams.first() {
        Some(seam) => {
            format!("has a seam at tick {}, from semantics {} to {}", seam.tick, seam.from, seam.to)
        }
        None => format!("has semantics {}, and this Sillage has {SEMANTICS}", replay.semantics),
    };
    format!("the run in {} {cause}", folder.display())
}
