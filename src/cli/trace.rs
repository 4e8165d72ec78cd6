//! The option `--trace` of `run`.

use crate::base::diagnostic::Problem;
use crate::base::limits::TRACED_STEPS;
use crate::runtime::{Quote, Remark, Simulation, Trace};

/// Follows one actor through a run.
pub struct Tracer {
    id: u32,
    has_lived: bool,
    is_alive: bool,
}

impl Tracer {
    pub fn new(id: u32) -> Self {
        Self { id, has_lived: false, is_alive: false }
    }

    /// The lines for the tick that is about to run, if there is anything to say.
    pub fn before_tick(&mut self, simulation: &Simulation) -> Option<String> {
        if simulation.ticks_left() == 0 {
            return None;
        }
        let now = simulation.now();
        let trace = simulation.trace(self.id);
        let was_alive = std::mem::replace(&mut self.is_alive, trace.is_some());
        self.has_lived |= self.is_alive;
        let obituary = || was_alive.then(|| format!("tick {now}: actor {} is dead", self.id));
        trace.map(|trace| in_words(now, &trace)).or_else(obituary)
    }

    /// A warning for after the run, if there was never anything to show.
    pub fn complaint(&self) -> Option<Problem> {
        (!self.has_lived).then(|| Problem {
            message: format!("--trace: no actor {} was alive at any tick", self.id),
            hint: "ids count from 0, in the order of birth; final.csv lists the living".into(),
            location: None,
        })
    }
}

fn in_words(now: u64, trace: &Trace) -> String {
    let mut lines = vec![format!("tick {now}: {} in {}", trace.actor, trace.state)];
    lines.extend(trace.remarks().map(|Remark { verb, quotes, note }| {
        let cited = quotes.iter().map(cite).collect::<Vec<_>>().join(" with ");
        let colon = if note.is_empty() { "" } else { ": " };
        format!("  {verb} {cited}{colon}{note}")
    }));
    if trace.steps.len() > TRACED_STEPS {
        lines.push(format!("  and {} more steps", trace.steps.len() - TRACED_STEPS));
    }
    lines.extend(trace.fault.iter().map(|fault| format!("  fault: {fault}")));
    lines.join("\n")
}

fn cite(quote: &Quote) -> String {
    format!("{} (line {})", quote.text, quote.line)
}
