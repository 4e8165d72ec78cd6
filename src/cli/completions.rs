//! The command `completions`.

use super::Arguments;
use super::output::{Output, Status};
use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

/// Print a script with which a shell completes Sillage's commands and options
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sillage completions bash > ~/.local/share/bash-completion/completions/sillage
  sillage completions fish > ~/.config/fish/completions/sillage.fish")]
pub struct Command {
    /// The shell
    shell: Shell,
}

impl Command {
    pub fn execute(self, output: &Output) -> Status {
        let mut bytes = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "sillage", &mut bytes);
        let script = String::from_utf8_lossy(&bytes).replace('\t', "    ");
        output.result(&json!({ "script": script }), &script);
        Status::Done
    }
}
