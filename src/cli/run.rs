//! The command `run`.

use super::output::{Output, Status};
use crate::diagnostic::Error;
use crate::record::{Folder, write_final_state};
use crate::runtime::{Options, Simulation, Summary, Value};
use crate::show::Portrait;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use std::fmt::Write;
use std::path::PathBuf;

/// Run a scene, and write its last state and a picture to a folder
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sillage run scenes/digiflies.toml
  sillage run scenes/flocking.toml --ticks 500 --set actors.bird.count=2000 --json")]
pub struct Command {
    /// The scene, a TOML file
    scene: PathBuf,
    #[command(flatten)]
    settings: Settings,
    /// The folder to write to [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write over the run that the folder holds
    #[arg(long, requires = "out")]
    force: bool,
    /// Draw no picture
    #[arg(long)]
    no_picture: bool,
}

/// The options of every command that runs a scene.
#[derive(clap::Args)]
pub struct Settings {
    /// Ticks to run, in place of the scene's run.ticks
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// The seed, in place of the scene's run.seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Worker threads; results are the same for any number [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Change a value of the scene: KEY is a dotted path, and VALUE is TOML
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub changes: Vec<String>,
}

impl Settings {
    pub fn options(&self) -> Options {
        let options = self.changes.iter().fold(Options::new(), Options::set);
        let options = self.ticks.into_iter().fold(options, Options::ticks);
        let options = self.seed.into_iter().fold(options, Options::seed);
        self.threads.into_iter().fold(options, Options::threads)
    }
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    summary: Summary,
    expectations_met: bool,
    folder: String,
}

impl Command {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        let mut simulation = Simulation::load(&self.scene, &self.settings.options())?;
        let folder = self
            .out
            .map_or_else(|| Folder::fresh(&self.scene), |path| Folder::at(&path, self.force))?;
        let mut portrait = (!self.no_picture).then(|| Portrait::begin(&simulation));

        // The bar draws itself only on a terminal.
        let style = ProgressStyle::with_template("{wide_bar} tick {pos} of {len}, {eta} to go")
            .expect("the template is valid");
        let bar = ProgressBar::new(simulation.ticks_left()).with_style(style);
        let ran = simulation.run_watched(|simulation| {
            portrait.iter_mut().for_each(|portrait| portrait.watch(simulation));
            bar.inc(1);
            Ok(true)
        });
        bar.finish_and_clear();
        ran?;

        write_final_state(&simulation, &folder.final_state())?;
        portrait.map(|portrait| portrait.draw(&simulation, &folder.picture())).transpose()?;
        let (summary, unmet) = (simulation.summary(), simulation.unmet_expectations());
        let valueless =
            summary.metrics.iter().filter_map(|(name, _)| simulation.metric(name).err());
        valueless
            .for_each(|error| error.problems().iter().for_each(|problem| output.warning(problem)));
        unmet.iter().for_each(|problem| output.warning(problem));
        let report = Report {
            summary,
            expectations_met: unmet.is_empty(),
            folder: folder.path().display().to_string(),
        };
        output.result(&report, &report.in_words());
        Ok(Status::Done)
    }
}

impl Report {
    fn in_words(&self) -> String {
        let Summary { ticks, seed, step_seconds, actor_steps, .. } = &self.summary;
        let summary = &self.summary;
        let kinds: Vec<_> =
            summary.kinds.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
        let mut rows = vec![(
            "actors".to_owned(),
            if kinds.is_empty() { "none".into() } else { kinds.join(", ") },
        )];
        rows.extend(
            (summary.unborn > 0)
                .then(|| ("unborn".into(), format!("{} found no room", summary.unborn))),
        );
        let shown = |(name, value): &(String, Option<Value>)| {
            (name.clone(), value.as_ref().map_or("no value".into(), Value::to_string))
        };
        rows.extend(summary.metrics.iter().map(shown));
        rows.extend(
            summary.probes.iter().map(shown).map(|(name, value)| (name, format!("{value} mol/m³"))),
        );
        for (name, ledger) in &summary.scents {
            let [emitted, present, decayed, escaped, pruned] =
                [ledger.emitted, ledger.present, ledger.decayed, ledger.escaped, ledger.pruned]
                    .map(Value::Number);
            rows.push((name.clone(), format!("{emitted} mol emitted: {present} present, {decayed} decayed, {escaped} escaped, {pruned} pruned")));
        }
        rows.extend([
            ("state hash".into(), summary.state_hash.clone()),
            ("written to".into(), self.folder.clone()),
        ]);

        let mut words = format!(
            "Ran {ticks} ticks with seed {seed} in {step_seconds:.2} s ({actor_steps} actor-steps).\n\n"
        );
        let width = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
        for (label, text) in rows {
            let _ = writeln!(words, "  {label:width$}  {text}");
        }
        words
    }
}
