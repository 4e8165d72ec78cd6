//! The viewer's state, and its answer to each question of the page.

use super::command::Invocation;
use super::description::{describe, status};
use super::live::{Changes, Live};
use super::packet::Packet;
use super::run::{FrameQuestion, Run};
use super::solids::add_fixed_meshes;
use crate::base::diagnostic::{Error, Problem};
use crate::show::Playhead;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "lowercase")]
pub enum Question {
    Scene,
    Meshes,
    Status,
    Frame(FrameQuestion),
    /// Moves a slider.
    Set {
        tick: u64,
        key: String,
        value: f64,
    },
    /// Starts again with the sliders as they are, and perhaps another seed.
    Restart {
        seed: Option<String>,
    },
    /// Takes the last change back.
    Undo,
    /// Takes them all back.
    Reset,
    Command {
        tick: u64,
        show: String,
    },
}

pub struct ViewerState {
    invocation: Invocation,
    run: Run,
    /// A folder has none.
    live: Option<Live>,
    /// Goes up at each restart.
    edition: u64,
    /// Goes up at each change.
    revision: u64,
}

impl ViewerState {
    /// `playhead` is of what `invocation` names.
    pub fn new(playhead: Playhead, invocation: Invocation) -> Result<Self, Error> {
        let mut run = Run::new(playhead)?;
        let Invocation { path, options, .. } = &invocation;
        let live = (!path.is_dir()).then(|| Live::new(&run.playhead, path, options));
        if live.is_none()
            && let Err(error) = run.charts.read_tables(path, &run.playhead)
        {
            let warning = |problem: &Problem| Problem {
                hint: "the charts fill in as ticks are passed".into(),
                ..problem.clone()
            };
            run.playhead.warnings.extend(error.problems().iter().map(warning));
        }
        Ok(Self { invocation, run, live, edition: 0, revision: 0 })
    }

    pub(super) fn answer(&mut self, question: Question) -> Vec<u8> {
        let outcome = match question {
            Question::Frame(question) => return self.frame(question).bytes(),
            Question::Scene => {
                return Packet::of(describe(self.run.playhead.model(), &self.run.stage)).bytes();
            }
            Question::Meshes => {
                let mut packet = Packet::default();
                add_fixed_meshes(&mut packet, &self.run.playhead.moment(), &self.run.stage);
                return packet.bytes();
            }
            Question::Command { tick, show } => {
                let presets = self.live.as_ref().map(|live| &live.presets[..]);
                let commands = self.invocation.commands(&self.run.playhead, presets, tick, &show);
                return Packet::of(commands).bytes();
            }
            Question::Status => self.follow_files(),
            Question::Set { tick, key, value } => self.change(|it| it.set(tick, &key, value)),
            Question::Restart { seed } => self.change(|it| it.restart(seed.as_deref())),
            Question::Reset => self.change(|it| it.adopt(Changes::default())),
            Question::Undo => self.undo(),
        };
        outcome.unwrap_or_else(|error| self.run.problem = error.to_string());
        Packet::of(self.status()).bytes()
    }

    fn frame(&mut self, question: FrameQuestion) -> Packet {
        let mut packet = self.run.frame(question);
        if !packet.head.is_null() {
            let values = |live: &Live| live.sliders.values(self.run.playhead.model());
            packet.head["params"] = self.live.as_ref().map_or(json!([]), values);
            packet.head["edition"] = self.edition.into();
        }
        packet
    }

    fn status(&self) -> Value {
        let Run { playhead, charts, problem, .. } = &self.run;
        let mut status = status(playhead, charts);
        let broken = self.live.as_ref().and_then(|live| live.broken.as_ref());
        status["problem"] = broken.unwrap_or(problem).as_str().into();
        status["opening"] = json!({ "tick": self.invocation.at, "show": self.invocation.show });
        if let Some(live) = &self.live {
            status["mode"] = "live".into();
            status["edition"] = self.edition.into();
            status["revision"] = self.revision.into();
            status["changes"] = self.changes_in_words().into();
            status["sliders"] = live.sliders.describe();
            status["canUndo"] = (!live.history.is_empty()).into();
            status["canRestart"] = live.broken.is_none().into();
        }
        status
    }

    fn changes(&self) -> Changes {
        let presets = self.live.iter().flat_map(|live| live.presets.clone()).collect();
        Changes { presets, interventions: self.run.playhead.interventions().into() }
    }

    fn changes_in_words(&self) -> Vec<String> {
        let presets = self.changes().presets.into_iter().map(|it| format!("{it} from the start"));
        presets.chain(self.run.playhead.changes()).collect()
    }

    /// If a save leaves the scene broken, the run that was showing stays.
    fn follow_files(&mut self) -> Result<(), Error> {
        let Some(live) = &mut self.live else { return Ok(()) };
        let saved = live.watcher.has_news().then(|| live.start_afresh());
        saved.flatten().map_or(Ok(()), |playhead| self.replace_run(playhead))
    }

    fn replace_run(&mut self, playhead: Playhead) -> Result<(), Error> {
        self.run = Run::new(playhead)?;
        self.edition += 1;
        Ok(())
    }

    /// Makes a change that can be taken back.
    fn change(&mut self, make: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        let (before, words) = (self.changes(), self.changes_in_words());
        let made = make(self);
        self.revision += 1;
        if words != self.changes_in_words() {
            self.live()?.history.push(before);
        }
        made
    }

    fn undo(&mut self) -> Result<(), Error> {
        let Some(before) = self.live()?.history.last().cloned() else { return Ok(()) };
        self.revision += 1;
        self.adopt(before)?;
        self.live()?.history.pop();
        Ok(())
    }

    fn live(&mut self) -> Result<&mut Live, Error> {
        let hint = "sliders are for `sillage view SCENE`; to change a run, use `sillage fork`";
        self.live.as_mut().ok_or_else(|| Error::input("a finished run has no sliders", hint))
    }

    /// It starts again at either end of the run, where a change could not show otherwise, and for
    /// what cannot change during a run, such as the size of the world.
    fn set(&mut self, tick: u64, key: &str, value: f64) -> Result<(), Error> {
        let live = self.live()?;
        let can_restart = live.broken.is_none();
        let Some(change) = live.sliders.change(key, value) else {
            return Err(Error::input(format!("there is no slider `{key}`"), "reload the page"));
        };
        let from_the_start = self.changes().flattened(Some(change.clone()));
        let is_made = (tick > 0 || !can_restart) && self.run.divert(tick, change)?;
        let has_ended = self.run.playhead.now() == self.run.playhead.last();
        if !is_made || has_ended && can_restart {
            self.start(from_the_start.presets)
        } else {
            Ok(())
        }
    }

    fn restart(&mut self, seed: Option<&str>) -> Result<(), Error> {
        let change = |text: &str| match text.trim().parse::<u64>() {
            Ok(seed) => Ok(format!("run.seed={seed}")),
            Err(_) => {
                Err(Error::input(format!("`{text}` is not a seed"), "give a whole number, from 0"))
            }
        };
        self.start(self.changes().flattened(seed.map(change).transpose()?).presets)
    }

    /// If the scene does not load with these, the run that was showing stays.
    fn start(&mut self, presets: Vec<String>) -> Result<(), Error> {
        let playhead = self.live()?.start(presets)?;
        self.replace_run(playhead)
    }

    fn adopt(&mut self, Changes { presets, interventions }: Changes) -> Result<(), Error> {
        if self.live()?.presets != presets {
            self.start(presets)?;
        }
        self.run.rewrite(interventions)
    }
}
