//! The command line: arguments and printing, nothing else.

mod clip;
mod completions;
mod devices;
mod drive;
mod export;
mod formal;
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

use crate::base::diagnostic::ErrorKind;
use clap::{Parser, Subcommand};
use output::{Output, Status};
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
    Completions(completions::Command),
}

/// Runs the `sillage` command on this process's arguments.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let output = Output::new(arguments.json);
    match arguments.command {
        Command::Run(_) | Command::Resume(_) | Command::Fork(_) => signals::prepare(),
        Command::Render(_) | Command::Export(_) => signals::end_tidily(),
        _ => {}
    }
    let outcome = match arguments.command {
        Command::New(command) => command.execute(&output),
        Command::View(command) => command.execute(&output),
        Command::Run(command) => command.execute(&output),
        Command::Resume(command) => command.execute(&output),
        Command::Fork(command) => command.execute(&output),
        Command::Sweep(command) => command.execute(&output),
        Command::Render(command) => command.execute(&output),
        Command::Export(command) => command.execute(&output),
        Command::Photo(command) => command.execute(&output),
        Command::Atlas(command) => command.execute(&output),
        Command::Test(command) => command.execute(&output),
        Command::Voxelize(command) => command.execute(&output),
        Command::Formal(command) => command.execute(&output),
        Command::Completions(command) => Ok(command.execute(&output)),
    };
    let status = outcome.unwrap_or_else(|error| {
        output.error(&error);
        match error.kind() {
            ErrorKind::Input => Status::BadInput,
            ErrorKind::Fault => Status::Failed,
        }
    });
    if status == Status::Interrupted {
        signals::exit(status);
    }
    ExitCode::from(status as u8)
}
