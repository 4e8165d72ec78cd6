//! A run that is made again. It goes back by way of a bounded number of saved states.

use crate::base::archive::Saver;
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::model::Model;
use crate::record::{EditLog, Ending, HashTrail, Intervention, Replay};
use crate::runtime::{Options, Simulation};
use crate::scene::Change;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// The work between two saved states, until they outgrow their room.
const FIRST_SPACING: Duration = Duration::from_millis(100);
/// Saving takes at most one part in this many of the time.
const SAVING_SHARE: u32 = 10;

pub struct Rerun {
    pub simulation: Simulation,
    /// The model before tick 0.
    origin: Model,
    options: Options,
    interventions: Vec<Intervention>,
    /// Each is made as the tick after its own begins.
    edits: EditLog,
    /// By tick, each with that tick's interventions made.
    saved: BTreeMap<u64, Vec<u8>>,
    /// Only a folder has one.
    record: Option<Record>,
    last: u64,
    /// A tick that failed is half done.
    is_broken: bool,
    spacing: Duration,
    unsaved_work: Duration,
    tick_cost: Duration,
    restoring_cost: Duration,
}

/// The hashes that a folder's run had.
struct Record {
    trail: HashTrail,
    /// The tick and the hash of its last checkpoint.
    checkpoint: Option<(u64, String)>,
    /// The last tick that [`Rerun::confirm`] has answered for.
    confirmed: Option<u64>,
}

impl Rerun {
    pub(super) fn of_scene(origin: Model, options: &Options) -> Result<Self, Error> {
        Self::new(origin, options, Vec::new(), EditLog::default(), None)
    }

    /// It goes as far as the stored run is known to have got.
    pub(super) fn of_folder(replay: Replay, options: &Options) -> Result<Self, Error> {
        let Replay { model, interventions, edits, saved, trail, ending, .. } = replay;
        let has_checkpoint = saved.is_some();
        let mut rerun = Self::new(model, options, interventions, edits, saved)?;
        rerun.edits.expect_past_of(&rerun.simulation)?;
        let before_fault = if let Ending::Fault { tick, .. } = ending { tick } else { 0 };
        rerun.last = rerun.now().max(trail.last_tick().unwrap_or(0)).max(before_fault);
        let is_comparable = has_checkpoint && !rerun.simulation.is_edited_in_this_tick();
        let checkpoint = is_comparable.then(|| (rerun.now(), rerun.simulation.state_hash()));
        rerun.record = Some(Record { trail, checkpoint, confirmed: None });
        rerun.compare_with_record().map(|()| rerun)
    }

    fn new(
        origin: Model,
        options: &Options,
        interventions: Vec<Intervention>,
        edits: EditLog,
        state: Option<Vec<u8>>,
    ) -> Result<Self, Error> {
        let start = Instant::now();
        let simulation = load(&origin, options, &interventions, &edits, state.as_deref())?;
        let now = simulation.now();
        Ok(Self {
            record: None,
            last: simulation.ticks_left(),
            saved: state.map(|state| (now, state)).into_iter().collect(),
            simulation,
            origin,
            options: options.clone(),
            interventions,
            edits,
            is_broken: false,
            spacing: FIRST_SPACING,
            unsaved_work: Duration::MAX,
            tick_cost: Duration::MAX,
            restoring_cost: start.elapsed(),
        })
    }

    pub fn now(&self) -> u64 {
        self.simulation.now()
    }

    /// The run's last tick. It comes nearer if `run.until` holds or a tick fails.
    pub fn last(&self) -> u64 {
        self.last
    }

    pub fn interventions(&self) -> &[Intervention] {
        &self.interventions
    }

    pub fn may_end_early(&self) -> bool {
        self.record.is_none() && self.simulation.scene().until.is_some()
    }

    /// Goes to a tick, or to the last one if that comes first.
    pub fn seek(&mut self, tick: u64) -> Result<(), Error> {
        self.seek_while(tick, |_| true)
    }

    /// Shows `watch` each state on the way, and stops short if it says so.
    pub fn seek_while(
        &mut self,
        tick: u64,
        mut watch: impl FnMut(&Simulation) -> bool,
    ) -> Result<(), Error> {
        let tick = tick.min(self.last);
        let nearest = self.saved.range(..=tick).next_back();
        let gain = nearest.map_or(0, |(saved, _)| saved.saturating_sub(self.now()));
        let is_shortcut =
            gain > 1 && self.tick_cost.saturating_mul(gain as u32) > self.restoring_cost;
        if self.is_broken || tick < self.now() || is_shortcut {
            let start = Instant::now();
            let state = nearest.map(|(_, state)| &state[..]);
            self.simulation =
                load(&self.origin, &self.options, &self.interventions, &self.edits, state)?;
            self.is_broken = false;
            self.restoring_cost = start.elapsed();
            self.unsaved_work = if state.is_some() { Duration::ZERO } else { Duration::MAX };
            if state.is_none() {
                self.compare_with_record()?;
            }
        }
        while watch(&self.simulation) && self.now() < tick.min(self.last) {
            self.step()?;
        }
        Ok(())
    }

    /// Runs one tick. If that fails, the run ends at the one before, and a seek must follow.
    pub fn step(&mut self) -> Result<(), Error> {
        self.save_if_due();
        let before = self.now();
        let start = Instant::now();
        let Self { simulation, interventions, edits, .. } = self;
        let stepped = edits.make_due(simulation, u64::MAX).and_then(|()| simulation.step());
        let stepped = stepped.and_then(|()| take_detours(simulation, interventions, edits));
        self.tick_cost = start.elapsed();
        self.unsaved_work = self.unsaved_work.saturating_add(self.tick_cost);
        if let Err(error) = stepped {
            self.last = before;
            self.is_broken = true;
            return Err(error);
        }
        self.compare_with_record()?;
        if self.record.is_none() && self.simulation.ticks_left() == 0 {
            self.last = self.now();
        }
        Ok(())
    }

    /// Sets a value from this tick on, as an event would. Any later intervention is forgotten.
    pub fn divert(&mut self, change: String) -> Result<(), Error> {
        let tick = self.now();
        let changes = vec![change];
        self.simulation.fork(None, &changes).inspect_err(|_| self.is_broken = true)?;
        let is_replaced = |old: &Intervention| {
            old.tick == tick && old.changes.iter().all(|it| Change::have_one_key(it, &changes[0]))
        };
        self.interventions.retain(|old| old.tick <= tick && !is_replaced(old));
        self.interventions.push(Intervention { tick, edits: 0, seed: None, changes });
        self.saved.retain(|saved, _| *saved < tick);
        self.last = tick + self.simulation.ticks_left();
        self.unsaved_work = Duration::MAX;
        Ok(())
    }

    /// Puts other interventions in the place of a scene's, and goes to the first tick that this
    /// changes, which it gives.
    pub fn rewrite(&mut self, interventions: Vec<Intervention>) -> Result<u64, Error> {
        let pairs = self.interventions.iter().zip(&interventions);
        let shared = pairs
            .take_while(|(old, new)| (old.tick, &old.changes) == (new.tick, &new.changes))
            .count();
        let differing = self.interventions.get(shared).into_iter().chain(interventions.get(shared));
        let Some(tick) = differing.map(|it| it.tick).min() else { return Ok(self.now()) };
        self.interventions = interventions;
        self.saved.retain(|saved, _| *saved < tick);
        self.last = tick;
        self.is_broken = true;
        self.seek(tick)?;
        self.last = self.now() + self.simulation.ticks_left();
        Ok(tick)
    }

    /// Runs on to the next tick whose hash the folder has, and comes back.
    pub fn confirm(&mut self) -> Result<(), Error> {
        let tick = self.now();
        let Some(record) = self.record.as_ref().filter(|it| it.confirmed != Some(tick)) else {
            return Ok(());
        };
        let next = (tick..self.last).find(|later| record.hashes_at(*later).next().is_some());
        self.unsaved_work = Duration::MAX;
        (tick..next.unwrap_or(self.last)).try_for_each(|_| self.step())?;
        self.record.iter_mut().for_each(|record| record.confirmed = Some(tick));
        self.seek(tick)
    }

    /// If they differ, the run ends at the last tick that the folder has a hash of before this one.
    fn compare_with_record(&mut self) -> Result<(), Error> {
        let Some(record) = &self.record else { return Ok(()) };
        let now = self.now();
        let is_edited = self.simulation.is_edited_in_this_tick();
        if is_edited || record.hashes_at(now).all(|hash| hash == self.simulation.state_hash()) {
            return Ok(());
        }
        let agreed = (0..now).rfind(|earlier| record.hashes_at(*earlier).next().is_some());
        self.last = agreed.unwrap_or(0);
        self.is_broken = true;
        Err(Error::fault(
            format!("by tick {now}, the replay is not the run that the folder recorded"),
            "use the version of Sillage that manifest.json names",
        ))
    }

    fn save_if_due(&mut self) {
        if self.saved.contains_key(&self.now()) {
            self.unsaved_work = Duration::ZERO;
        }
        if self.unsaved_work < self.spacing {
            return;
        }
        let start = Instant::now();
        let mut saver = Saver::default();
        self.simulation.save(&mut saver);
        saver.0.shrink_to_fit();
        self.saved.insert(self.now(), saver.0);
        self.unsaved_work = Duration::ZERO;
        self.spacing = self.spacing.max(start.elapsed() * SAVING_SHARE);
        while self.saved.len() > 1
            && self.saved.values().map(Vec::len).sum::<usize>() > limits::REPLAY_BYTES
        {
            self.saved = std::mem::take(&mut self.saved).into_iter().step_by(2).collect();
            self.spacing = self.spacing.saturating_mul(2);
        }
    }
}

impl Record {
    fn hashes_at(&self, tick: u64) -> impl Iterator<Item = &str> {
        let saved = self.checkpoint.as_ref().filter(|(at, _)| *at == tick);
        let saved = saved.map(|(_, hash)| hash.as_str());
        let trailed = self.trail.at(tick).filter(|hash| Some(*hash) != saved);
        saved.into_iter().chain(trailed)
    }
}

/// From a saved state, or else at tick 0.
fn load(
    origin: &Model,
    options: &Options,
    interventions: &[Intervention],
    edits: &EditLog,
    state: Option<&[u8]>,
) -> Result<Simulation, Error> {
    let model = origin.changed(&[])?;
    if let Some(state) = state {
        return Simulation::restore(model, options, state);
    }
    let mut simulation = Simulation::start(model, options)?;
    take_detours(&mut simulation, interventions, edits).map(|()| simulation)
}

fn take_detours(
    simulation: &mut Simulation,
    interventions: &[Intervention],
    edits: &EditLog,
) -> Result<(), Error> {
    let now = simulation.now();
    let mut due = interventions.iter().filter(|intervention| intervention.tick == now);
    due.try_for_each(|intervention| {
        edits.make_due(simulation, intervention.edits)?;
        simulation.fork(intervention.seed, &intervention.changes)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::show::playhead::{Playhead, Source};

    #[test]
    fn saved_states_are_thinned_only_past_their_room_and_still_lead_back() {
        let folder = tempfile::TempDir::new().unwrap();
        let scene = folder.path().join("a.toml");
        std::fs::write(&scene, "world.size = [999, 999]\nactors.ant.count = 200000").unwrap();
        let opened = Playhead::of_scene(&scene, &Options::new().threads(1)).unwrap();
        let Source::Rerun(mut playhead) = opened.source else { panic!("a scene is run") };
        let save_and_step = |playhead: &mut Rerun| {
            playhead.unsaved_work = Duration::MAX;
            playhead.step().unwrap();
            playhead.saved.len()
        };
        save_and_step(&mut playhead);
        let hash = playhead.simulation.state_hash();
        let room = limits::REPLAY_BYTES / playhead.saved[&0].len();
        for count in 2..=room {
            assert_eq!(save_and_step(&mut playhead), count);
        }
        assert_eq!(save_and_step(&mut playhead), room / 2 + 1);
        playhead.seek(1).unwrap();
        assert_eq!(playhead.simulation.state_hash(), hash);
    }
}
