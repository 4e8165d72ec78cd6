//! The command line: arguments and printing, nothing else.

mod clip;
mod completions;
mod devices;
mod drive;
mod export;
mod formal;
mod job;
mod lsp;
mod new;
mod output;
mod profile;
mod render;
mod report;
mod resume;
mod run;
mod run_source;
mod signals;
mod sweep;
mod test;
mod trace;
mod view;
mod voxelize;

use crate::base::diagnostic::{Error, ErrorKind};
use clap::{Parser, Subcommand};
use job::Job;
pub use output::Answer;
use output::{Output, Status};
use std::ffi::OsString;
use std::process::ExitCode;

/// A behavioural simulator: write a creature as a process, check it, and run millions.
#[derive(Parser)]
#[command(name = "sillage", version)]
#[command(after_help = "Examples:
  sillage new demo
  sillage check demo/scenes/flocking.toml
  sillage view demo/scenes/flocking.toml
  sillage run demo/scenes/flocking.toml

The status is 0 for done, 1 if a claim does not hold or a run hit a fault, 2 for bad input, and 3 if
the checker cannot tell.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on standard output
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    New(new::Command),
    View(view::Command),
    Run(run::Command),
    Resume(resume::Resume),
    Fork(resume::Fork),
    Sweep(sweep::Command),
    Render(render::Command),
    Export(export::Command),
    Photo(devices::Photo),
    Atlas(devices::Survey),
    Test(test::Command),
    Voxelize(voxelize::Command),
    #[command(flatten)]
    Formal(formal::Command),
    Lsp(lsp::Command),
    Completions(completions::Command),
}

impl Command {
    fn execute(self, job: &Job, output: &Output) -> Result<Status, Error> {
        match self {
            Self::New(command) => command.execute(output),
            Self::View(command) => command.execute(output),
            Self::Run(command) => command.execute(job, output),
            Self::Resume(command) => command.execute(job, output),
            Self::Fork(command) => command.execute(job, output),
            Self::Sweep(command) => command.execute(output),
            Self::Render(command) => command.execute(output),
            Self::Export(command) => command.execute(output),
            Self::Photo(command) => command.execute(output),
            Self::Atlas(command) => command.execute(output),
            Self::Test(command) => command.execute(output),
            Self::Voxelize(command) => command.execute(output),
            Self::Formal(command) => command.execute(output),
            Self::Lsp(command) => command.execute(),
            Self::Completions(command) => Ok(command.execute(output)),
        }
    }
}

/// Runs the `sillage` command on this process's arguments.
pub fn main() -> ExitCode {
    ExitCode::from(main_with(std::env::args_os().collect()))
}

/// The same on other arguments, of which the first is the program's name. It takes over the
/// process's signals, and may end it.
pub fn main_with(arguments: Vec<OsString>) -> u8 {
    let Arguments { command, json } = Arguments::parse_from(&arguments);
    let output = Output::new(json);
    let joined = match command {
        Command::Run(_) | Command::Resume(_) | Command::Fork(_) => {
            signals::prepare();
            Job::join(&arguments, &output)
        }
        Command::Render(_) | Command::Export(_) => {
            signals::end_tidily();
            Ok(Job::default())
        }
        _ => Ok(Job::default()),
    };
    let is_leader = joined.as_ref().map_or(true, |job| job.ranks.is_leader());
    let output = if is_leader { output } else { Output::kept() };
    let execute = |job: &Job| job.ranks.together(|| command.execute(job, &output));
    let status = joined.as_ref().map_err(Clone::clone).and_then(execute).unwrap_or_else(|error| {
        output.error(&error);
        match error.kind() {
            ErrorKind::Input => Status::BadInput,
            ErrorKind::Fault => Status::Failed,
        }
    });
    drop(joined);
    if !is_leader {
        // The job ends with the leader's status.
        return Status::Done as u8;
    }
    if status == Status::Interrupted {
        signals::exit(status);
    }
    status as u8
}

/// Does a command within another program, and gives what it would print. It must be one that leaves
/// the signals alone, which `run`, `resume` and `fork` do not.
pub fn call(arguments: Vec<OsString>) -> Result<Answer, Error> {
    let parsed = Arguments::try_parse_from(["sillage".into()].into_iter().chain(arguments));
    let parsed = parsed.map_err(|error| {
        let text = error.to_string();
        Error::input(text.lines().next().unwrap_or_default().trim_start_matches("error: "), "")
    })?;
    let output = Output::kept();
    parsed.command.execute(&Job::default(), &output)?;
    Ok(output.answer().map(|mut answer| std::mem::take(&mut *answer)).unwrap_or_default())
}
