//! `sillage lts`.

use super::subject::{Specification, extension};
use super::{Limit, size};
use crate::base::diagnostic::Error;
use crate::cli::output::{Output, Status};
use crate::record::{Guard, replace_file};
use crate::verify::reduce::{Reduction, minimize};
use crate::verify::{StateSpace, aut, dot};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::time::Instant;

#[derive(clap::Args)]
pub struct Build {
    /// A .act, .ccs or .aut file
    file: PathBuf,
    /// The process, or a state of a .aut file [default: the first of a .act file; in a .ccs file, the last that no other uses]
    #[arg(long, value_name = "P")]
    process: Option<String>,
    /// Merge bisimilar states
    #[arg(long, value_enum, value_name = "BY")]
    minimize: Option<Reduction>,
    /// Write the system as .aut, or draw it as .dot
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    limit: Limit,
}

enum Format {
    Aut,
    Dot,
}

impl Build {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        let format = self.out.as_deref().map(format_of).transpose()?;
        self.out.iter().try_for_each(|out| Guard::of_file(&self.file).admit(out))?;
        let subject = Specification::open(&self.file)?.subject(self.process.as_deref(), output)?;
        let budget = self.limit.budget();
        let mut data = json!({ "process": subject.name, "states": null, "transitions": null });
        let mut words = String::new();

        let started = Instant::now();
        let built = subject.explore(budget)?.and_then(StateSpace::into_lts).and_then(|lts| {
            data["generate_seconds"] = json!(started.elapsed().as_secs_f64());
            data["minimize_seconds"] = json!(0.0);
            words = format!("{}: {}\n", subject.name, size(&lts));
            let Some(by) = self.minimize else { return Ok(lts) };
            data["generated_states"] = json!(lts.graph.state_count());
            data["generated_transitions"] = json!(lts.graph.transition_count());
            let started = Instant::now();
            let minimal = minimize(lts, by, budget)?;
            data["minimize_seconds"] = json!(started.elapsed().as_secs_f64());
            words += &format!("minimised: {}\n", size(&minimal));
            Ok(minimal)
        });
        let lts = match built {
            Ok(lts) => lts,
            Err(exceeded) => return Ok(self.limit.give_up(exceeded, data, output)),
        };
        data["states"] = json!(lts.graph.state_count());
        data["transitions"] = json!(lts.graph.transition_count());
        if let Some((path, format)) = self.out.zip(format) {
            replace_file(&path, |out| match format {
                Format::Aut => aut::write(&lts, out),
                Format::Dot => dot::write(&lts, out),
            })?;
            words += &format!("wrote {}", path.display());
        }
        output.result(&data, &words);
        Ok(Status::Done)
    }
}

fn format_of(path: &Path) -> Result<Format, Error> {
    match extension(path).as_str() {
        "aut" => Ok(Format::Aut),
        "dot" => Ok(Format::Dot),
        _ => Err(Error::input(
            format!("cannot tell what to write to {}", path.display()),
            "its name must end in `.aut` or `.dot`",
        )),
    }
}
