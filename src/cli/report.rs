//! What is said when a run is over.

use crate::diagnostic::Problem;
use crate::runtime::{Profile, Simulation, Summary, Value};
use serde::Serialize;
use std::fmt::Write;

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    summary: Summary,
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
    pub fn new(simulation: &Simulation, folder: String, resumed_from: Option<u64>) -> Self {
        let (summary, unmet) = (simulation.summary(), simulation.unmet_expectations());
        let valueless = summary.metrics.iter().filter(|(_, value)| value.is_none());
        let faults = valueless.filter_map(|(name, _)| simulation.metric(name).err());
        let warnings = faults.flat_map(|error| error.problems().to_vec()).chain(unmet.clone());
        Self {
            warnings: warnings.collect(),
            summary,
            resumed_from,
            interrupted: simulation.ticks_left() > 0,
            expectations_met: unmet.is_empty(),
            folder,
            profile: simulation.profile(),
        }
    }

    pub fn in_words(&self) -> String {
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
            let mut fate = format!(
                "{emitted} mol emitted: {present} present, {decayed} decayed, {escaped} escaped, \
                 {pruned} pruned"
            );
            if ledger.absorbed != 0.0 {
                let _ = write!(fate, ", {} absorbed", Value::Number(ledger.absorbed));
            }
            rows.push((name.clone(), fate));
        }
        rows.extend(self.resumed_from.map(|tick| ("resumed from".into(), format!("tick {tick}"))));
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
        words.extend(self.profile.as_ref().map(super::profile::in_words));
        words
    }
}
