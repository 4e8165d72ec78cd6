//! What is said when a run is over.

use super::profile::{self, Reading};
use crate::base::diagnostic::Problem;
use crate::record::{Session, Thinned};
use crate::runtime::{Profile, Summary, Value};
use serde::Serialize;
use std::fmt::Write;

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    summary: Summary,
    /// Wall time of all the work: set-up, ticks, recording and the picture.
    seconds: f64,
    thinned: Thinned,
    #[serde(skip_serializing_if = "Option::is_none")]
    resumed_from: Option<u64>,
    pub interrupted: bool,
    expectations_met: bool,
    pub folder: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<Profile>,
    #[serde(skip)]
    pub warnings: Vec<Problem>,
}

impl Report {
    pub fn new(session: &Session, resumed_from: Option<u64>) -> Self {
        let simulation = &session.simulation;
        let summary = simulation.summary();
        let unmet = simulation.unmet_expectations();
        let warnings = simulation.missing_values().into_iter().chain(unmet.clone());
        Self {
            warnings: warnings.collect(),
            summary,
            seconds: session.seconds(),
            thinned: session.thinned(),
            resumed_from,
            interrupted: simulation.ticks_left() > 0,
            expectations_met: unmet.is_empty(),
            folder: session.folder().display().to_string(),
            profile: simulation.profile(),
        }
    }

    /// The readings are from before the first tick, after the last row, and after the picture.
    pub fn add_the_rest_of_the_time(&mut self, set_up: Reading, recorded: Reading, drawn: Reading) {
        self.seconds = drawn.seconds;
        if let Some(profile) = &mut self.profile {
            profile::complete(profile, set_up, recorded, drawn);
        }
    }

    pub fn in_words(&self) -> String {
        let Self { summary, seconds, .. } = self;
        let Summary { ticks, seed, actor_steps, .. } = summary;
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
        rows.extend((summary.held_up > 0).then(|| {
            ("held up".into(), format!("a solid waited for a body {} times", summary.held_up))
        }));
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
            let mut what = format!(
                "{emitted} mol emitted: {present} present, {decayed} decayed, {escaped} escaped, \
                 {pruned} pruned"
            );
            if ledger.absorbed != 0.0 {
                let _ = write!(what, ", {} absorbed", Value::Number(ledger.absorbed));
            }
            rows.push((name.clone(), what));
        }
        let thinned = self.thinned.iter();
        rows.extend(thinned.map(|(table, how)| ("thinned".into(), format!("{table}: {how}"))));
        rows.extend(self.resumed_from.map(|tick| ("resumed from".into(), format!("tick {tick}"))));
        rows.extend([
            ("state hash".into(), summary.state_hash.clone()),
            ("written to".into(), self.folder.clone()),
        ]);

        let mut words = format!(
            "Ran {ticks} ticks with seed {seed} in {seconds:.2} s ({actor_steps} actor-steps).\n\n"
        );
        let width = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
        for (label, text) in rows {
            let _ = writeln!(words, "  {label:width$}  {text}");
        }
        words.extend(self.profile.as_ref().map(profile::in_words));
        words
    }
}
