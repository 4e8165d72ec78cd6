//! `sillage equiv`.

use super::Limit;
use super::subject::{Specification, Subject, extension};
use crate::cli::output::{Output, Status};
use crate::diagnostic::Error;
use crate::verify::equivalence::{Difference, Equivalence, compare};
use crate::verify::{Exceeded, StateSpace};
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Equiv {
    /// A .ccs or .aut file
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
        let difference = match self.compare(&subjects)? {
            Ok(difference) => difference,
            Err(exceeded) => return Ok(self.limit.give_up(exceeded, data, output)),
        };
        data["equivalent"] = json!(difference.is_none());
        let relation = match self.by {
            Equivalence::Strong => "strongly bisimilar",
            Equivalence::Branching => "branching bisimilar",
            Equivalence::Weak => "weakly bisimilar",
            Equivalence::Trace => "trace equivalent",
            Equivalence::WeakTrace => "weak trace equivalent",
        };
        let Some(Difference { formula, trace }) = difference else {
            output.result(&data, &format!("{first} and {second} are {relation}"));
            return Ok(Status::Done);
        };
        let mut words = format!("{first} and {second} are not {relation}\n");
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
        output.result(&data, &words);
        Ok(Status::Failed)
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

    fn compare(
        &self,
        [first, second]: &[Subject; 2],
    ) -> Result<Result<Option<Difference>, Exceeded>, Error> {
        let budget = self.limit.budget();
        let first = match first.explore(budget)?.and_then(StateSpace::into_lts) {
            Ok(first) => first,
            Err(exceeded) => return Ok(Err(exceeded)),
        };
        let second = second.explore(budget)?.and_then(StateSpace::into_lts);
        Ok(second.and_then(|second| compare(first, second, self.by, budget)))
    }
}
