//! The viewer's state, and its answer to each question of the page.

use super::charts::Charts;
use super::description::{describe, status};
use super::inspection::inspect;
use super::packet::{Packet, Wanted, frame_packet, solids_packet};
use super::sliders::{Slider, sliders};
use super::watcher::Watcher;
use crate::base::diagnostic::Error;
use crate::runtime::Options;
use crate::show::Playhead;
use crate::show::playhead::Source;
use crate::show::poses::Stage;
use serde::Deserialize;
use serde_json::Value;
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

pub struct ViewerState {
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

impl ViewerState {
    pub fn replay(mut playhead: Playhead) -> Result<Self, Error> {
        playhead.seek(0)?;
        let stage = Stage::of(&playhead.moment());
        let last = playhead.last();
        let charts = Charts::new(&mut playhead, 0, last)?;
        Ok(Self { playhead, stage, charts, live: None, edition: 0, problem: String::new() })
    }

    /// `playhead` is of this scene with these options.
    pub fn live(playhead: Playhead, scene: &Path, options: Options) -> Result<Self, Error> {
        let watcher = Watcher::of(&playhead.model().scene);
        let live = Live { scene: scene.into(), options, watcher, presets: Vec::new() };
        Ok(Self { live: Some(live), ..Self::replay(playhead)? })
    }

    pub(super) fn answer(&mut self, question: Question) -> Vec<u8> {
        let outcome = match question {
            Question::Frame { tick, actor, wanted } => return self.frame(tick, actor, wanted),
            Question::Scene => {
                return Packet::of(describe(self.playhead.model(), &self.stage)).bytes();
            }
            Question::Solids => match solids_packet(&self.playhead.moment(), &self.stage) {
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

    fn frame(&mut self, tick: u64, actor: Option<u32>, mut wanted: Wanted) -> Vec<u8> {
        let start = Instant::now();
        let sought = self.playhead.seek_while(tick, |moment| {
            self.charts.watch(moment, false);
            start.elapsed() < ANSWER_WITHIN
        });
        if let Err(error) = sought {
            self.problem = error.to_string();
            self.charts.forget_after(self.playhead.last());
            if self.playhead.seek(tick).is_err() {
                return Packet::of(Value::Null).bytes();
            }
        }
        let playhead = &self.playhead;
        let moment = playhead.moment();
        let is_last = moment.tick == playhead.last();
        self.charts.watch(&moment, is_last);
        // Without a state to look into, the page says what the frame has of the actor.
        if actor.is_some() && moment.simulation.is_none() {
            wanted = Wanted { vars: None, states: true, positions: true, ..wanted };
        }
        let mut packet = frame_packet(&moment, &self.stage, &wanted);
        packet.head["actor"] = actor.and_then(|id| inspect(moment.simulation?, id)).into();
        packet.head["previous"] = playhead.at_or_before(moment.tick.saturating_sub(1)).into();
        packet.head["next"] = playhead.at_or_after(moment.tick + 1).into();
        packet.head["last"] = playhead.last().into();
        packet.head["edition"] = self.edition.into();
        if is_last && let Source::Rerun(rerun) = &playhead.source {
            packet.head["hash"] = rerun.simulation.state_hash().into();
        }
        packet.bytes()
    }

    fn status(&self) -> Value {
        let mut status = status(&self.playhead, &self.charts);
        status["problem"] = self.problem.as_str().into();
        if let Some(live) = &self.live {
            let presets = live.presets.iter().map(|change| format!("{change} from the start"));
            status["mode"] = "live".into();
            status["edition"] = self.edition.into();
            status["changes"] = presets.chain(self.playhead.changes()).collect();
            status["sliders"] =
                sliders(self.playhead.model()).iter().map(Slider::describe).collect();
        }
        status
    }

    /// All that sliders have set, in order.
    fn settings(&self) -> Vec<String> {
        let presets = self.live.iter().flat_map(|live| &live.presets);
        presets
            .chain(self.playhead.interventions().iter().flat_map(|it| &it.changes))
            .cloned()
            .collect()
    }

    /// What cannot change during a run, such as the size of the world, starts it again.
    fn set(&mut self, tick: u64, key: &str, value: f64) -> Result<(), Error> {
        let is_it = |slider: &Slider| self.live.is_some() && slider.key == key;
        let slider = sliders(self.playhead.model()).into_iter().find(is_it);
        let (Some(slider), Source::Rerun(rerun)) = (slider, &mut self.playhead.source) else {
            let hint = "sliders are for `sillage view SCENE`; to change a run, use `sillage fork`";
            return Err(Error::input(format!("there is no slider `{key}`"), hint));
        };
        let change = slider.change(value);
        rerun.seek(tick)?;
        if rerun.divert(change.clone()).is_err() {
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
        live.watcher.follow(&playhead.model().scene);
        live.presets = presets;
        let fresh = Self::replay(playhead)?;
        *self = Self { live: self.live.take(), edition: self.edition + 1, ..fresh };
        Ok(())
    }
}
