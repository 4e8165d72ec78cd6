//! `sillage check`.

use super::review::Review;
use super::subject::{Specification, extension, find_start};
use super::{Limit, counted, size, spec, words};
use crate::base::diagnostic::{Error, Sources};
use crate::base::limits;
use crate::cli::output::{Output, Status};
use crate::verify::act;
use crate::verify::formula::{Ending, Formula};
use crate::verify::{Edge, Exceeded, StateSpace};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Check {
    /// A .act, .ccs or .aut file, or a scene
    file: PathBuf,
    /// The process, or a state of a .aut file [default: the first of a .act file; in a .ccs file, the last that no other uses]
    #[arg(long, value_name = "P")]
    process: Option<String>,
    // The help is plain text, in which `<a>` is a modality.
    #[allow(rustdoc::invalid_html_tags)]
    /// Check a formula of Hennessy-Milner logic, such as 'X max= <a>tt and [-]X'; @FILE reads one
    #[arg(long, value_name = "TEXT")]
    formula: Option<String>,
    /// Change a value of the scene: KEY is a dotted path, and VALUE is TOML
    #[arg(long = "set", value_name = "KEY=VALUE")]
    changes: Vec<String>,
    #[command(flatten)]
    limit: Limit,
}

/// What came of the question, and the words for it.
type Answer = Result<(Status, String), Exceeded>;

impl Check {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        if extension(&self.file) == "toml" {
            if self.process.is_some() || self.formula.is_some() {
                let message = "--process and --formula are about one spec, and this is a scene";
                return Err(Error::input(
                    message,
                    "name the `.act` file, or write an `assert` in it",
                ));
            }
            return Review::new(&self.limit)
                .scene(&spec::read_scene(&self.file, &self.changes)?, output);
        }
        if !self.changes.is_empty() {
            return Err(Error::input(
                "--set changes a scene, and this is none",
                "name a `.toml` file",
            ));
        }
        let specification = Specification::open(&self.file)?;
        if let (Specification::Act(behaviour), None) = (&specification, &self.formula) {
            let only = self.process.as_ref().map(|name| find_start(behaviour, name)).transpose()?;
            return Review::new(&self.limit).spec(behaviour, only, output);
        }
        let subject = specification.subject(self.process.as_deref(), output)?;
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
            let (status, words) = match &formula {
                Some(formula) => {
                    data["deadlock"] = json!(match &specification {
                        Specification::Act(behaviour) => {
                            let start = find_start(behaviour, &subject.name).ok();
                            start.and_then(|start| {
                                act::survey(behaviour, start, false, self.limit.budget()).deadlock()
                            })
                        }
                        _ => space.deadlock().ok().map(|path| path.is_some()),
                    });
                    for warning in formula.unknown_actions(&space.lts()?.labels) {
                        output.warning(&sources.problem(warning));
                    }
                    self.check_formula(formula, &sources, &mut space, &mut data)?
                }
                None => check_deadlock(&mut space, &mut data)?,
            };
            Ok((status, format!("{heading}: {words}")))
        });
        Ok(match answer {
            Ok((status, words)) => {
                output.result(&data, &words);
                status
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
        let lts = space.lts()?;
        let verdict = formula.check(lts, self.limit.budget())?;
        let reliance = space.reliance.clone();
        // The system may have runs that no world has. They cannot help a claim about every run.
        let is_sure = formula.is_universal() && !formula.names_untracked_value(&lts.labels);
        let (status, mut words) = match verdict.holds {
            false => (Status::Failed, "the formula does not hold\n".into()),
            true if reliance.is_empty() || is_sure => (Status::Done, "the formula holds\n".into()),
            true => {
                let reason = format!("the formula depends on {}", words::reliance(&reliance));
                data["unknown"] = json!(reason);
                (Status::Unknown, reason + "\n")
            }
        };
        data["holds"] = json!((status != Status::Unknown).then_some(verdict.holds));
        if status != Status::Done && !reliance.is_empty() {
            data["leans_on"] = json!(reliance);
        }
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
        if status == Status::Failed {
            words = format!("{}\n{}", words.trim_end(), words::doubt(&reliance.untracked));
        }
        Ok((status, words))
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
    let Some(path) = path else { return Ok((Status::Done, "no deadlock".into())) };
    let table = show_trace(space, &path, data);
    let words = match path.len() {
        0 => "deadlock at the start".into(),
        steps => format!("deadlock after {}\n{table}", counted(steps, "step")),
    };
    Ok((Status::Failed, words))
}

/// Adds the trace to `data`, and returns it in words.
fn show_trace(space: &mut StateSpace, path: &[Edge], data: &mut Value) -> String {
    let trace = space.trace(&path[..path.len().min(limits::TRACE_STEPS_SHOWN)]);
    data["trace_length"] = json!(path.len());
    data["trace"] = json!(trace);
    words::table(&trace, path.len())
}
