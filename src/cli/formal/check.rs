//! `sillage check`.

use super::review::Review;
use super::subject::{Specification, extension, find_start};
use super::{Limit, counted, size, spec, words};
use crate::base::diagnostic::{Error, Sources};
use crate::base::limits;
use crate::cli::output::{Output, Status};
use crate::lang::control::Order;
use crate::verify::act;
use crate::verify::formula::{Ending, Formula};
use crate::verify::{Edge, Exceeded, Lts, StateSpace};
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
    /// Check so many actors of a scene at once, with their signals, contests and vars
    #[arg(long, value_name = "KIND=N,…")]
    together: Option<String>,
    /// With --together, let any two be out of each other's range in any tick
    #[arg(long, requires = "together")]
    apart: bool,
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
            let model = spec::read_scene(&self.file, &self.changes)?;
            let review = Review::new(&self.limit);
            return match &self.together {
                Some(counts) => review.together(&model, counts, self.apart, output),
                None => review.scene(&model, output),
            };
        }
        if !self.changes.is_empty() || self.together.is_some() {
            let what = if self.together.is_some() { "--together takes" } else { "--set changes" };
            return Err(Error::input(
                format!("{what} a scene, and this is none"),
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
        let shows_vars = formula.as_ref().is_some_and(Formula::names_vars);
        let in_order = |order| subject.explore_as(order, shows_vars, self.limit.budget());
        let as_run = match &formula {
            Some(formula) if !formula.is_universal() && subject.has_components() => {
                Some(in_order(Order::AsRun)?)
            }
            _ => None,
        };
        let answer = in_order(Order::Any)?.and_then(|mut space| {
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
                                let budget = self.limit.budget();
                                let behaviour = act::with_own_births(behaviour, start, budget);
                                act::survey(&behaviour, start, false, budget).deadlock()
                            })
                        }
                        _ => space.deadlock().ok().map(|path| path.is_some()),
                    });
                    for warning in
                        space.lts().iter().flat_map(|it| formula.unknown_actions(&it.labels))
                    {
                        output.warning(&sources.problem(warning));
                    }
                    self.check_formula(
                        formula,
                        &sources,
                        &mut space,
                        as_run.transpose()?,
                        &mut data,
                    )?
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
        as_run: Option<StateSpace>,
        data: &mut Value,
    ) -> Answer {
        let budget = self.limit.budget();
        let lts = space.lts_to_depth(formula.depth())?;
        let verdict = formula.check(lts, budget)?;
        let reliance = space.reliance.clone();
        let holds_in = |lts: &Lts| formula.check(lts, budget).map(|verdict| verdict.holds);
        // The system may have runs that no world has. They cannot help a claim about every run, nor
        // harm one about some run.
        let is_sure = !formula.names_untracked_value(&lts.labels)
            && match (verdict.holds, &space.sure_part) {
                (true, _) => formula.is_universal() || reliance.is_empty(),
                (false, None) => true,
                (false, Some(graph)) => {
                    let sure = Lts { labels: lts.labels.clone(), graph: graph.clone() };
                    formula.is_existential() || formula.is_universal() && !holds_in(&sure)?
                }
            };
        let doubt = match as_run.filter(|_| verdict.holds) {
            Some(as_run) if !holds_in(as_run.lts()?)? => {
                Some("an order of the components that a run does not take".into())
            }
            _ => (!is_sure).then(|| words::reliance(&reliance)),
        };
        let (status, mut words) = match (doubt, verdict.holds) {
            (None, false) => (Status::Failed, "the formula does not hold\n".into()),
            (None, true) => (Status::Done, "the formula holds\n".into()),
            (Some(doubt), _) => {
                let reason = format!("the formula depends on {doubt}");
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
