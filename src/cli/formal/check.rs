//! `sillage check`.

use super::{Limit, counted, size, subject::Specification};
use crate::cli::output::{Output, Status};
use crate::diagnostic::{Error, Sources};
use crate::limits;
use crate::verify::formula::{Ending, Formula};
use crate::verify::{Edge, Exceeded, StateSpace, Step};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Check {
    /// A .ccs or .aut file
    file: PathBuf,
    /// The process, or a state of a .aut file [default: the last definition that no other uses]
    #[arg(long, value_name = "P")]
    process: Option<String>,
    /// Check a formula of Hennessy-Milner logic, such as 'X max= <a>tt and [-]X'; @FILE reads one
    #[arg(long, value_name = "TEXT")]
    formula: Option<String>,
    #[command(flatten)]
    limit: Limit,
}

/// Whether what was asked holds, and the words for it.
type Answer = Result<(bool, String), Exceeded>;

impl Check {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        let subject = Specification::open(&self.file)?.subject(self.process.as_deref(), output)?;
        let mut sources = Sources::default();
        let formula = self.formula.as_ref().map(|text| read_formula(text, &mut sources));
        let formula = formula.transpose()?;
        let mut data = json!({ "process": subject.name, "deadlock": null });
        if formula.is_some() {
            data["holds"] = Value::Null;
        }
        let answer = subject.explore(self.limit.budget())?.and_then(|mut space| {
            let mut heading = subject.name.clone();
            if let Ok(lts) = space.lts() {
                data["states"] = json!(lts.graph.state_count());
                data["transitions"] = json!(lts.graph.transition_count());
                heading = format!("{heading} ({})", size(lts));
            }
            let (holds, words) = match &formula {
                Some(formula) => {
                    data["deadlock"] = json!(space.deadlock().ok().map(|path| path.is_some()));
                    for warning in formula.unknown_actions(&space.lts()?.labels) {
                        output.warning(&sources.problem(warning));
                    }
                    self.check_formula(formula, &sources, &mut space, &mut data)?
                }
                None => check_deadlock(&mut space, &mut data)?,
            };
            Ok((holds, format!("{heading}: {words}")))
        });
        Ok(match answer {
            Ok((holds, words)) => {
                output.result(&data, &words);
                if holds { Status::Done } else { Status::Failed }
            }
            Err(exceeded) => self.limit.give_up(exceeded, data, output),
        })
    }

    fn check_formula(
        &self,
        formula: &Formula,
        sources: &Sources,
        space: &mut StateSpace,
        data: &mut Value,
    ) -> Answer {
        let verdict = formula.check(space.lts()?, self.limit.budget())?;
        data["holds"] = json!(verdict.holds);
        let mut words =
            format!("the formula {}\n", if verdict.holds { "holds" } else { "does not hold" });
        if let Some(evidence) = verdict.evidence {
            words += &show_trace(space, &evidence.path, data);
            words += &match evidence.ending {
                Ending::Settled(part) => {
                    let part = sources.excerpt(part);
                    data["settled_by"] = json!(part);
                    let when = if evidence.path.is_empty() { "At the start" } else { "Then" };
                    // "Then `ff` is false" would add nothing to the trace.
                    match part {
                        "tt" | "T" | "ff" | "F" => String::new(),
                        _ => format!("{when} `{part}` is {}.", verdict.holds),
                    }
                }
                Ending::Loop(from) => {
                    data["loop_from"] = json!(from);
                    format!("From step {} on, this repeats for ever.", from + 1)
                }
            };
        }
        Ok((verdict.holds, words))
    }
}

fn read_formula(text: &str, sources: &mut Sources) -> Result<Formula, Error> {
    let file = match text.strip_prefix('@') {
        Some(path) => sources.open(Path::new(path))?,
        None => sources.add("--formula", text),
    };
    Formula::parse(sources, file)
}

fn check_deadlock(space: &mut StateSpace, data: &mut Value) -> Answer {
    let path = space.deadlock()?;
    data["deadlock"] = json!(path.is_some());
    let Some(path) = path else { return Ok((true, "no deadlock".into())) };
    let table = show_trace(space, &path, data);
    let words = match path.len() {
        0 => "deadlock at the start".into(),
        steps => format!("deadlock after {}\n{table}", counted(steps, "step")),
    };
    Ok((false, words))
}

/// Adds the trace to `data`, and returns it in words.
fn show_trace(space: &mut StateSpace, path: &[Edge], data: &mut Value) -> String {
    let trace = space.trace(&path[..path.len().min(limits::TRACE_STEPS_SHOWN)]);
    data["trace_length"] = json!(path.len());
    data["trace"] = json!(trace);
    match path.len() - trace.len() {
        0 => table(&trace),
        unshown => format!("{}  and {unshown} more\n", table(&trace)),
    }
}

/// A line for each step: its number, its action, and the prefixes that fired.
fn table(trace: &[Step]) -> String {
    const WIDEST_ALIGNED: usize = 40;
    let action = |step: &Step| match &step.channel {
        Some(channel) => format!("{} ({channel})", step.action),
        None => step.action.clone(),
    };
    let widest = trace.iter().map(|step| action(step).chars().count()).max().unwrap_or(0);
    let (width, digits) = (widest.min(WIDEST_ALIGNED), trace.len().to_string().len());
    let mut text = String::new();
    for (number, step) in (1..).zip(trace) {
        let sites: Vec<_> = (step.sites.iter())
            .map(|site| format!("{} in {}, line {}", site.action, site.process, site.line))
            .collect();
        let line = format!("  {number:digits$}. {:width$}  {}", action(step), sites.join("; "));
        text += line.trim_end();
        text.push('\n');
    }
    text
}
