//! What is said when a run is over.

use super::output::{counted, problem_json};
use super::profile::{self, Reading};
use crate::base::diagnostic::{Diagnostic, Error, Problem};
use crate::record::{Session, Thinned};
use crate::runtime::{Profile, Sharing, SignalCounts, Simulation, Summary, Value};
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
    /// How many were judged, with `--monitor`.
    #[serde(skip_serializing_if = "Option::is_none")]
    claims: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    breaches: Option<Vec<Breach>>,
    pub folder: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<Profile>,
    /// On several ranks.
    #[serde(flatten)]
    sharing: Option<Sharing>,
    #[serde(skip)]
    pub warnings: Vec<Problem>,
}

/// The first of one claim.
#[derive(Serialize)]
pub struct Breach {
    #[serde(flatten)]
    problem: serde_json::Value,
    actor: u32,
    tick: u64,
    replay: String,
    #[serde(skip)]
    pub error: Error,
}

/// The options that show how an actor comes to break a claim.
pub fn tracing(actor: u32) -> String {
    format!(" --monitor --trace {actor}")
}

impl Breach {
    pub fn all(simulation: &Simulation, replay: &dyn Fn(u64, u64) -> String) -> Vec<Self> {
        let sources = &simulation.scene().sources;
        let breaches = simulation.first_breaches().iter().map(|it| {
            let replay = replay(simulation.view().seed(), it.tick + 1) + &tracing(it.actor);
            let hint = format!("replay it with: {replay}");
            let error = sources.fault(Diagnostic { hint, ..it.diagnostic.clone() });
            Self {
                problem: problem_json(&error.problems()[0]),
                actor: it.actor,
                tick: it.tick,
                replay,
                error,
            }
        });
        breaches.collect()
    }
}

impl Report {
    pub fn has_breaches(&self) -> bool {
        self.breaches.as_ref().is_some_and(|all| !all.is_empty())
    }

    pub fn new(session: &Session, resumed_from: Option<u64>, breaches: Vec<Breach>) -> Self {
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
            claims: simulation.monitored_claims(),
            breaches: simulation.monitored_claims().map(|_| breaches),
            folder: session.folder().display().to_string(),
            profile: simulation.profile(),
            sharing: simulation.sharing(),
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
        rows.extend((summary.stuck > 0).then(|| {
            ("stuck".into(), format!("{} have long asked to move, and could not", summary.stuck))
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
            if ledger.reacted != 0.0 {
                let verb = if ledger.reacted > 0.0 { "made" } else { "used up" };
                let _ =
                    write!(what, "; its reaction {verb} {}", Value::Number(ledger.reacted.abs()));
            }
            rows.push((name.clone(), what));
        }
        rows.extend(summary.layers.iter().map(|(name, total)| {
            (
                name.clone(),
                total.as_ref().map_or("no finite total".into(), |it| format!("{it} in all")),
            )
        }));
        rows.extend(
            summary.links.iter().map(|(name, count)| (name.clone(), counted(*count, "link"))),
        );
        for (name, counts) in
            summary.signals.iter().filter(|(_, it)| it.unread + it.reached_nobody > 0)
        {
            let SignalCounts { arrived, unread, reached_nobody } = counts;
            let what = format!(
                "{name}: {unread} of {arrived} that arrived, and {reached_nobody} reached nobody"
            );
            rows.push(("unread".into(), what));
        }
        if let Some((claims, breaches)) = self.claims.zip(self.breaches.as_ref()) {
            rows.push(("claims".into(), format!("{claims} judged, {} broken", breaches.len())));
        }
        let thinned = self.thinned.iter();
        rows.extend(thinned.map(|(table, how)| ("thinned".into(), format!("{table}: {how}"))));
        rows.extend(self.sharing.as_ref().map(|Sharing { most_uneven, ranks }| {
            (
                "ranks".into(),
                format!("{}, none with over {most_uneven:.2} times an even share", ranks.len()),
            )
        }));
        rows.extend(self.resumed_from.map(|tick| ("resumed from".into(), format!("tick {tick}"))));
        rows.extend([
            ("state hash".into(), summary.state_hash.clone()),
            ("written to".into(), self.folder.clone()),
        ]);

        let (ticks, steps) =
            (counted(*ticks as usize, "tick"), counted(*actor_steps as usize, "actor-step"));
        let mut words = format!("Ran {ticks} with seed {seed} in {seconds:.2} s ({steps}).\n\n");
        let width = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
        for (label, text) in rows {
            let _ = writeln!(words, "  {label:width$}  {text}");
        }
        words.extend(self.profile.as_ref().map(profile::in_words));
        words
    }
}
