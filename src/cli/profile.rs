//! The option `--profile` of `run`.

use crate::record::Session;
use crate::runtime::{Phase, Profile};
use std::fmt::Write;

const LINES_SHOWN: usize = 15;

/// A run's clocks at one moment.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub seconds: f64,
    /// The part in which there was work for several threads.
    shared_seconds: f64,
}

impl Reading {
    pub fn of(session: &Session) -> Self {
        let shared_seconds = session.simulation.pool().time_shared().as_secs_f64();
        Self { seconds: session.seconds(), shared_seconds }
    }

    fn since(self, earlier: Self, name: &'static str) -> Phase {
        let seconds = self.seconds - earlier.seconds;
        let shared = self.shared_seconds - earlier.shared_seconds;
        Phase { name, seconds, serial_seconds: (seconds - shared).max(0.0) }
    }
}

/// Adds the work outside the ticks, so that the phases add up to the run's time.
pub fn complete(profile: &mut Profile, set_up: Reading, recorded: Reading, drawn: Reading) {
    let mut recording = recorded.since(set_up, "recording");
    for phase in &profile.phases {
        recording.seconds = (recording.seconds - phase.seconds).max(0.0);
        recording.serial_seconds = (recording.serial_seconds - phase.serial_seconds).max(0.0);
    }
    let set_up = set_up.since(Reading::default(), "set-up");
    profile.phases.extend([set_up, recording, drawn.since(recorded, "picture")]);
}

pub fn in_words(Profile { phases, lines }: &Profile) -> String {
    let whole: f64 = phases.iter().map(|phase| phase.seconds).sum();
    let share = |seconds: f64, of: f64| if of > 0.0 { 100.0 * seconds / of } else { 0.0 };
    let mut words = format!("\n  {:22}  seconds   share  on one thread\n", "phase");
    for phase in phases {
        let all = share(phase.seconds, whole);
        let serial = share(phase.serial_seconds, whole);
        let _ = writeln!(words, "  {:22}{:9.3}{all:7.1}%{serial:14.1}%", phase.name, phase.seconds);
    }
    let acting = lines.iter().map(|line| line.seconds).sum();
    if !lines.is_empty() {
        words += "\n  The actors' time, by the line on which a step starts:\n";
    }
    for line in lines.iter().take(LINES_SHOWN) {
        let part = share(line.seconds, acting);
        let _ = writeln!(words, "  {part:5.1}%  {}:{}  {}", line.file, line.line, line.text);
    }
    words
}
