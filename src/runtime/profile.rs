//! Where the time of a run goes. Measuring it changes no result.

use super::Simulation;
use crate::base::diagnostic::Span;
use serde::Serialize;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// The time of each phase so far, in the order in which a tick has them.
pub struct Stopwatch {
    /// When the last phase ended, and how long the pool had been sharing work out by then.
    last: (Instant, Duration),
    phases: Vec<Phase>,
}

#[derive(Clone, Serialize)]
pub struct Phase {
    pub name: &'static str,
    pub seconds: f64,
    /// The part in which there was work for one thread only.
    pub serial_seconds: f64,
}

/// A line of a spec, with the time that all threads together spent on the steps that start on it.
#[derive(Serialize)]
pub struct Line {
    pub file: String,
    pub line: usize,
    pub text: String,
    pub seconds: f64,
}

#[derive(Serialize)]
pub struct Profile {
    pub phases: Vec<Phase>,
    /// The costliest first.
    pub lines: Vec<Line>,
}

impl Simulation {
    pub(crate) fn start_profile(&mut self) {
        self.stopwatch =
            Some(Stopwatch { last: (Instant::now(), Duration::ZERO), phases: Vec::new() });
        self.scratches.iter_mut().for_each(|scratch| scratch.times = Some(BTreeMap::new()));
    }

    /// Gives the time since the last lap to a phase, or with `None` to nothing. A fault in a later
    /// phase gives way to one in an earlier, on whichever rank.
    pub(super) fn lap(&mut self, phase: Option<&'static str>) {
        self.ranks().next_stage();
        let Some(Stopwatch { last, phases }) = &mut self.stopwatch else { return };
        let (since, shared_before) =
            std::mem::replace(last, (Instant::now(), self.pool.time_shared()));
        let Some(name) = phase else { return };
        let place = phases.iter().position(|known| known.name == name).unwrap_or_else(|| {
            phases.push(Phase { name, seconds: 0.0, serial_seconds: 0.0 });
            phases.len() - 1
        });
        let whole = last.0 - since;
        phases[place].seconds += whole.as_secs_f64();
        phases[place].serial_seconds += whole.saturating_sub(last.1 - shared_before).as_secs_f64();
    }

    pub(crate) fn profile(&self) -> Option<Profile> {
        let phases = self.stopwatch.as_ref()?.phases.clone();
        let sources = &self.model.scene.sources;
        let mut lines = BTreeMap::new();
        let times = self.scratches.iter().flat_map(|scratch| &scratch.times).flatten();
        times.for_each(|(span, time): (&Span, &Duration)| {
            let place = sources.locate(*span);
            *lines.entry((place.file, place.line, place.text)).or_insert(0.0) += time.as_secs_f64();
        });
        let line = |((file, line, text), seconds): ((_, _, String), _)| Line {
            file,
            line,
            text: text.trim().into(),
            seconds,
        };
        let mut lines: Vec<_> = lines.into_iter().map(line).collect();
        lines.sort_by(|first, second| second.seconds.total_cmp(&first.seconds));
        Some(Profile { phases, lines })
    }
}
