//! `sillage equiv`.

use super::subject::{Specification, Subject, extension};
use super::{Limit, words};
use crate::base::diagnostic::Error;
use crate::cli::output::{Output, Status};
use crate::lang::control::Order;
use crate::verify::act::{Likeness, compare_processes};
use crate::verify::equivalence::{Difference, Equivalence, compare};
use crate::verify::{Exceeded, Reliance, StateSpace};
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Equiv {
    /// A .act, .ccs or .aut file
    file: PathBuf,
    /// A process of FILE, a state of it, or another .aut file
    #[arg(value_name = "P")]
    first: String,
    /// The same; leave it out to compare FILE itself with the .aut file P
    #[arg(value_name = "Q")]
    second: Option<String>,
    /// The equivalence
    #[arg(long, value_enum)]
    by: Equivalence,
    #[command(flatten)]
    limit: Limit,
}

impl Equiv {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        let subjects = self.subjects(output)?;
        let [first, second] = subjects.each_ref().map(|subject| subject.name.as_str());
        let mut data = json!({ "processes": [first, second], "by": self.by, "equivalent": null });
        let Likeness { difference, leans_on: reliance, order } = match self.compare(&subjects)? {
            Ok(likeness) => likeness,
            Err(exceeded) => return Ok(self.limit.give_up(exceeded, data, output)),
        };
        data["equivalent"] = json!(reliance.is_empty().then_some(difference.is_none()));
        let relation = match self.by {
            Equivalence::Strong => "strongly bisimilar",
            Equivalence::Branching => "branching bisimilar",
            Equivalence::Weak => "weakly bisimilar",
            Equivalence::Trace => "trace equivalent",
            Equivalence::WeakTrace => "weak trace equivalent",
        };
        if !reliance.is_empty() {
            data["leans_on"] = json!(reliance);
        }
        if difference.is_none() && !reliance.is_empty() {
            let reason = format!("that depends on {}", words::reliance(&reliance));
            data["unknown"] = json!(reason);
            let words =
                format!("No difference is found between {first} and {second}, but {reason}.");
            output.result(&data, &words);
            return Ok(Status::Unknown);
        }
        let Some(Difference { formula, trace }) = difference else {
            output.result(&data, &format!("{first} and {second} are {relation}"));
            return Ok(Status::Done);
        };
        let are = if reliance.is_empty() { "are not" } else { "may not be" };
        let when = if order == Order::AsRun { ", in the order that a run takes" } else { "" };
        let mut words = format!("{first} and {second} {are} {relation}{when}\n");
        if let Some(trace) = trace {
            let owner = if trace.of_first { first } else { second };
            words += &format!("Only {owner} has the trace:\n  {}\n", trace.actions.join(" . "));
            data["trace"] = json!(trace.actions);
            data["trace_of"] = json!(owner);
        }
        data["formula"] = json!(formula.as_ref().ok());
        words += &match formula {
            Ok(formula) => format!("This is true of {first} and false of {second}:\n  {formula}"),
            Err(exceeded) => format!("No formula is shown: {exceeded}. Raise --max-states."),
        };
        if !reliance.is_empty() {
            data["unknown"] = json!(format!("that depends on {}", words::reliance(&reliance)));
        }
        output.result(&data, &format!("{words}\n{}", words::doubt(&reliance.untracked)));
        Ok(if reliance.is_empty() { Status::Failed } else { Status::Unknown })
    }

    fn subjects(&self, output: &Output) -> Result<[Subject; 2], Error> {
        let specification = Specification::open(&self.file)?;
        // No process has a dot in its name.
        let is_file = |name: &str| extension(Path::new(name)) == "aut";
        let subject = |name: &str| match is_file(name) {
            true => Specification::Aut(name.into()).subject(None, output),
            false => specification.subject(Some(name), output),
        };
        match &self.second {
            Some(second) => Ok([subject(&self.first)?, subject(second)?]),
            None if is_file(&self.first) => {
                Ok([specification.subject(None, output)?, subject(&self.first)?])
            }
            None => Err(Error::input("there is one process, and two to compare", "name another")),
        }
    }

    fn compare(&self, subjects: &[Subject; 2]) -> Result<Result<Likeness, Exceeded>, Error> {
        let budget = self.limit.budget();
        if let [Some((behaviour, first)), Some((_, second))] =
            subjects.each_ref().map(Subject::process)
        {
            return compare_processes(behaviour, [first, second], self.by, budget)
                .map_err(|fault| behaviour.sources.error(vec![fault.into()]));
        }
        let mut leans_on = Reliance::default();
        let mut lts = |space: StateSpace| {
            leans_on.untracked.extend(space.reliance.untracked.clone());
            space.into_lts()
        };
        let first = match subjects[0].explore(budget)?.and_then(&mut lts) {
            Ok(first) => first,
            Err(exceeded) => return Ok(Err(exceeded)),
        };
        let second = subjects[1].explore(budget)?.and_then(lts);
        let difference = second.and_then(|second| compare(first, second, self.by, budget));
        Ok(difference.map(|difference| Likeness { difference, leans_on, order: Order::Any }))
    }
}
