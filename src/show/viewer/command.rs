//! How the viewer was started, and the commands that come to what its page has made of the run.

use crate::record::Intervention;
use crate::runtime::Options;
use crate::show::Playhead;
use serde_json::{Value, json};
use std::path::PathBuf;

pub struct Invocation {
    /// Of a scene or of a folder.
    pub path: PathBuf,
    pub seed: Option<u64>,
    pub ticks: Option<u64>,
    /// Each `--set`.
    pub changes: Vec<String>,
    /// Those three, and the means of running.
    pub options: Options,
    /// The tick that the page opens at.
    pub at: Option<u64>,
    /// The page's controls, which only the page reads.
    pub show: String,
    /// Makes a text one word for the shell.
    pub quote: fn(&str) -> String,
}

impl Invocation {
    /// With no option.
    pub fn of(path: PathBuf, quote: fn(&str) -> String) -> Self {
        let (changes, options, show) = Default::default();
        Self { path, seed: None, ticks: None, changes, options, at: None, show, quote }
    }

    /// `view` shows it again, and for a scene `run` records it. `presets` are the page's changes
    /// from the start, and `None` for a folder.
    pub(super) fn commands(
        &self,
        playhead: &Playhead,
        presets: Option<&[String]>,
        tick: u64,
        show: &str,
    ) -> Value {
        let run = self.arguments(playhead, presets);
        let mut view = format!("sillage view {run} --at {tick}");
        if !show.is_empty() {
            view += &format!(" --show {}", (self.quote)(show));
        }
        json!({ "view": view, "run": presets.map(|_| format!("sillage run {run}")) })
    }

    fn arguments(&self, playhead: &Playhead, presets: Option<&[String]>) -> String {
        let mut seed = self.seed.map(|seed| seed.to_string());
        let mut changes = self.changes.clone();
        for preset in presets.unwrap_or_default() {
            match preset.strip_prefix("run.seed=") {
                Some(chosen) => seed = Some(chosen.into()),
                None => changes.push(preset.clone()),
            }
        }
        if presets.is_some() {
            let events = &playhead.model().scene.events;
            let is_free = |name: &String| events.iter().all(|it| it.name.as_ref() != Some(name));
            let names = (1..).map(|number| format!("slider{number}")).filter(is_free);
            changes.extend(playhead.interventions().iter().zip(names).map(as_event));
        }
        let mut line = (self.quote)(&self.path.to_string_lossy());
        line.extend(seed.map(|seed| format!(" --seed {seed}")));
        line.extend(self.ticks.map(|ticks| format!(" --ticks {ticks}")));
        line.extend(changes.iter().map(|change| format!(" --set {}", (self.quote)(change))));
        line
    }
}

/// The `--set` that adds an event which does what a slider did.
fn as_event((moved, name): (&Intervention, String)) -> String {
    let pairs = moved.changes.iter().filter_map(|change| change.split_once('='));
    // TOML takes letters beyond ASCII only in a key that is quoted.
    let entry = |(key, value): (&str, &str)| match key.is_ascii() {
        true => format!("{key}={value}"),
        false => format!("\"{key}\"={value}"),
    };
    let set = pairs.map(entry).collect::<Vec<_>>().join(", ");
    format!("+events.{name}={{at={}, set={{{set}}}}}", moved.tick)
}
