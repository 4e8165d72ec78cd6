//! The option `--profile` of `run`.

use crate::runtime::Profile;
use std::fmt::Write;

const LINES_SHOWN: usize = 15;

pub fn in_words(Profile { phases, lines }: &Profile) -> String {
    let whole: f64 = phases.iter().map(|phase| phase.seconds).sum();
    let share = |seconds: f64, of: f64| if of > 0.0 { 100.0 * seconds / of } else { 0.0 };
    let mut words = format!("\n  {:22}  seconds   share  on one thread\n", "phase");
    for phase in phases {
        let (all, serial) = (share(phase.seconds, whole), share(phase.serial_seconds, whole));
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
