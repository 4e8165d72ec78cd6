//! The command `view`.

use super::output::{Output, Status, quoted};
use super::run_source::RunSource;
use crate::base::diagnostic::Error;
use crate::show::viewer::{Invocation, Server, ViewerState};
use serde_json::json;
use std::io::{IsTerminal, stdout};
use std::process::Stdio;

/// Watch a scene as it runs, or a run again, in a browser
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sillage view scenes/digiflies.toml
  sillage view runs/flocking-1 --port 8000")]
pub struct Command {
    #[command(flatten)]
    source: RunSource,
    /// Open at this tick, and paused
    #[arg(long, value_name = "TICK")]
    at: Option<u64>,
    /// The page's controls, as its "Copy as a command" writes them: 'colour=state&pick=3'
    #[arg(long, value_name = "CONTROLS")]
    show: Option<String>,
    /// The port on 127.0.0.1; 0 is any free one [default: 7455, or the next that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the address, and open no browser
    #[arg(long)]
    no_open: bool,
}

impl Command {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        let playhead = self.source.open(output)?;
        let RunSource { path, settings } = &self.source;
        if !path.is_dir() {
            playhead.model().warnings().iter().for_each(|problem| output.warning(problem));
        }
        if let Some(tick) = self.at.filter(|tick| *tick > playhead.last()) {
            let hint = format!("the run ends at tick {}", playhead.last());
            return Err(Error::input(format!("there is no tick {tick}"), hint));
        }
        let invocation = Invocation {
            seed: settings.seed,
            ticks: settings.ticks,
            changes: settings.changes.clone(),
            options: settings.options(),
            at: self.at,
            show: self.show.unwrap_or_default(),
            ..Invocation::of(path.clone(), quoted)
        };
        let viewer = ViewerState::new(playhead, invocation)?;
        let server = Server::bind(self.port)?;
        let address = server.address();
        let words = format!("Showing {} at {address}\nPress Ctrl-C to stop.", path.display());
        output.result(&json!({ "address": address }), &words);
        if !self.no_open && stdout().is_terminal() {
            open_browser(server.ticket());
        }
        server.serve(viewer);
        Ok(Status::Done)
    }
}

/// If it fails, the address is on the screen.
fn open_browser(address: String) {
    let has_display =
        ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some());
    let mut opener = std::process::Command::new(match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ if has_display => "xdg-open",
        _ => return,
    });
    opener.arg(address).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    std::thread::spawn(move || opener.status());
}
