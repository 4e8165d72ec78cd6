//! The viewer's state, and its answer to each question of the page.

use super::charts::Charts;
use super::description::describe;
use super::inspection::inspect;
use super::packet::{Packet, Wanted, frame_packet, solids_packet};
use super::sliders::{Slider, sliders};
use super::watcher::Watcher;
use crate::diagnostic::Error;
use crate::runtime::Options;
use crate::show::Playhead;
use crate::show::cast::Stage;
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A far tick is reached over several answers, so that the page shows progress and can turn back.
const ANSWER_WITHIN: Duration = Duration::from_millis(250);

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "lowercase")]
pub enum Question {
    Scene,
    Status,
    Solids,
    Frame {
        tick: u64,
        /// The id of one to look into.
        actor: Option<u32>,
        #[serde(default)]
        wanted: Wanted,
    },
    /// Moves a slider.
    Set {
        tick: u64,
        key: String,
        value: f64,
    },
    /// Starts again, with the sliders as they are or as the scene has them.
    Restart {
        keep: bool,
    },
}

pub struct Theatre {
    playhead: Playhead,
    stage: Stage,
    charts: Charts,
    live: Option<Live>,
    /// Goes up at each restart.
    edition: u64,
    /// The last error, as the terminal would show it.
    problem: String,
}

struct Live {
    scene: PathBuf,
    options: Options,
    watcher: Watcher,
    /// What sliders have set from the start, each as `KEY=VALUE`.
    presets: Vec<String>,
}

impl Theatre {
    pub fn replay(mut playhead: Playhead) -> Result<Self, Error> {
        playhead.seek(0)?;
        let (stage, charts) =
            (Stage::of(&playhead.simulation), Charts::new(&playhead.simulation, playhead.last()));
        Ok(Self { playhead, stage, charts, live: None, edition: 0, problem: String::new() })
    }

    /// `playhead` is of this scene with these options.
    pub fn live(playhead: Playhead, scene: &Path, options: Options) -> Result<Self, Error> {
        let watcher = Watcher::of(&playhead.simulation.model.scene);
        let live = Live { scene: scene.into(), options, watcher, presets: Vec::new() };
        Ok(Self { live: Some(live), ..Self::replay(playhead)? })
    }

    pub(super) fn answer(&mut self, question: Question) -> Vec<u8> {
        let outcome = match question {
            Question::Frame { tick, actor, wanted } => return self.frame(tick, actor, &wanted),
            Question::Scene => {
                return Packet::of(describe(&self.playhead.simulation, &self.stage)).bytes();
            }
            Question::Solids => match solids_packet(&self.playhead.simulation, &self.stage) {
                Ok(bytes) => return bytes,
                Err(error) => Err(error),
            },
            Question::Status if self.live.as_mut().is_some_and(|live| live.watcher.has_news()) => {
                self.restart(Vec::new())
            }
            Question::Status => Ok(()),
            Question::Set { tick, key, value } => self.set(tick, &key, value),
            Question::Restart { keep: true } => self.restart(self.settings()),
            Question::Restart { keep: false } => self.restart(Vec::new()),
        };
        outcome.unwrap_or_else(|error| self.problem = error.to_string());
        Packet::of(self.status()).bytes()
    }

    fn frame(&mut self, tick: u64, actor: Option<u32>, wanted: &Wanted) -> Vec<u8> {
        let (start, charts) = (Instant::now(), &mut self.charts);
        let sought = self.playhead.seek_while(tick, |simulation| {
            charts.watch(simulation);
            start.elapsed() < ANSWER_WITHIN
        });
        if let Err(error) = sought {
            self.problem = error.to_string();
            if self.playhead.seek(tick).is_err() {
                return Packet::of(Value::Null).bytes();
            }
        }
        let simulation = &self.playhead.simulation;
        let mut packet = frame_packet(simulation, &self.stage, wanted);
        packet.head["actor"] = actor.and_then(|id| inspect(simulation, id)).into();
        packet.head["last"] = self.playhead.last().into();
        packet.head["edition"] = self.edition.into();
        if simulation.now() == self.playhead.last() {
            packet.head["hash"] = simulation.state_hash().into();
        }
        packet.bytes()
    }

    fn status(&self) -> Value {
        let presets = self.live.iter().flat_map(|live| &live.presets);
        let presets = presets.map(|change| format!("{change} from the start"));
        let detours = self.playhead.detours().iter().flat_map(|detour| {
            let seed = detour.seed.map(|seed| format!("run.seed={seed}"));
            let changes = seed.into_iter().chain(detour.changes.iter().cloned());
            changes.map(|change| format!("{change} from tick {}", detour.tick))
        });
        let sliders = self.live.iter().flat_map(|_| sliders(&self.playhead.simulation.model));
        json!({
            "mode": if self.live.is_some() { "live" } else { "replay" },
            "edition": self.edition,
            "first": 0,
            "every": 1,
            "last": self.playhead.last(),
            "problem": self.problem,
            "changes": presets.chain(detours).collect::<Vec<_>>(),
            "sliders": sliders.map(|slider| slider.describe()).collect::<Vec<_>>(),
            "charts": self.charts.series(),
        })
    }

    /// All that sliders have set, in order.
    fn settings(&self) -> Vec<String> {
        let presets = self.live.iter().flat_map(|live| &live.presets);
        presets.chain(self.playhead.detours().iter().flat_map(|it| &it.changes)).cloned().collect()
    }

    /// What cannot change during a run, such as the size of the world, starts it again.
    fn set(&mut self, tick: u64, key: &str, value: f64) -> Result<(), Error> {
        let is_it = |slider: &Slider| self.live.is_some() && slider.key == key;
        let Some(slider) = sliders(&self.playhead.simulation.model).into_iter().find(is_it) else {
            let hint = "sliders are for `sillage view SCENE`; to change a run, use `sillage fork`";
            return Err(Error::input(format!("there is no slider `{key}`"), hint));
        };
        let change = slider.change(value);
        self.playhead.seek(tick)?;
        if self.playhead.divert(change.clone()).is_err() {
            return self.restart([self.settings(), vec![change]].concat());
        }
        self.charts.forget_after(self.playhead.now());
        self.problem.clear();
        Ok(())
    }

    /// If the scene does not load, the run that was showing stays.
    fn restart(&mut self, mut presets: Vec<String>) -> Result<(), Error> {
        let Some(live) = &mut self.live else { return Ok(()) };
        let key = |change: &String| change.split('=').next().map(str::to_owned);
        let is_last =
            |at: &usize| presets[at + 1..].iter().all(|later| key(later) != key(&presets[*at]));
        presets = (0..presets.len()).filter(is_last).map(|at| presets[at].clone()).collect();
        let options = presets.iter().fold(live.options.clone(), Options::set);
        let playhead = Playhead::of_scene(&live.scene, &options)
            .inspect_err(|error| live.watcher.widen(error))?;
        live.watcher.follow(&playhead.simulation.model.scene);
        live.presets = presets;
        let fresh = Self::replay(playhead)?;
        *self = Self { live: self.live.take(), edition: self.edition + 1, ..fresh };
        Ok(())
    }
}
