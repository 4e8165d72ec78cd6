//! Traces, and what an answer leans on, in words.

use crate::verify::act::together::Scenario;
use crate::verify::{Reliance, Step};
use std::collections::BTreeSet;

/// A line for each step: its number, its action, the prefixes that fired, and what it was given.
pub fn table(trace: &[Step], length: usize) -> String {
    const WIDEST_ALIGNED: usize = 40;
    let action = |step: &Step| match &step.channel {
        Some(channel) => format!("{} ({channel})", step.action),
        None => step.action.clone(),
    };
    let widest = trace.iter().map(|step| action(step).chars().count()).max().unwrap_or(0);
    let width = widest.min(WIDEST_ALIGNED);
    let digits = trace.len().to_string().len();
    let mut text = String::new();
    for (number, step) in (1..).zip(trace) {
        let sites: Vec<_> = (step.sites.iter())
            .map(|site| format!("{} in {}, line {}", site.action, site.process, site.line))
            .collect();
        let line = format!("  {number:digits$}. {:width$}  {}", action(step), sites.join("; "));
        text += line.trim_end();
        if !step.given.is_empty() {
            text += &format!("  [{}]", step.given.join(", "));
        }
        text.push('\n');
    }
    match length - trace.len() {
        0 => text,
        unshown => format!("{text}  and {unshown} more\n"),
    }
}

/// "the sensor `touch(flower)` and untracked data: …".
pub fn reliance(reliance: &Reliance) -> String {
    let sensors = reliance.sensors.iter().map(|sensor| format!("`{sensor}`")).collect();
    let noun = if reliance.sensors.len() == 1 { "the sensor" } else { "the sensors" };
    let parts = [(noun, &sensors), ("untracked data:", &reliance.untracked)];
    let parts = parts.into_iter().filter(|(_, names)| !names.is_empty());
    parts
        .map(|(noun, names)| format!("{noun} {}", some_of(names)))
        .collect::<Vec<_>>()
        .join(", and on ")
}

/// A line for a counterexample that might not happen in any run, or else nothing.
pub fn doubt(untracked: &BTreeSet<String>) -> String {
    match untracked.is_empty() {
        true => String::new(),
        false => format!("This leans on untracked data: {}.\n", some_of(untracked)),
    }
}

fn some_of(names: &BTreeSet<String>) -> String {
    const NAMED: usize = 8;
    let named = names.iter().take(NAMED).map(String::as_str).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(NAMED) {
        0 => named,
        others => format!("{named} and {others} more"),
    }
}

/// What several actors do, tick by tick.
pub fn scenario(scenario: &Scenario) -> String {
    let mut text = String::new();
    for moment in &scenario.trace {
        text.extend(moment.events.iter().map(|event| format!("  tick {}: {event}\n", moment.tick)));
    }
    if scenario.trace.is_empty() {
        text += &format!(
            "  after {}, in which no actor says or sets anything\n",
            super::counted(scenario.ticks, "tick")
        );
    }
    text + &doubt(&scenario.untracked)
}
