//! The command `lsp`.

use super::output::Status;
use crate::base::diagnostic::Error;

/// Serve an editor with errors, help, completion and definitions for specs and scenes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sillage lsp --stdio

An editor starts this command, and speaks the Language Server Protocol to it on standard input and
output. docs/editor.md has the lines for VS Code, Neovim and Helix.")]
pub struct Command {
    /// Changes nothing; many editors pass it to every server
    #[arg(long)]
    stdio: bool,
}

impl Command {
    pub fn execute(self) -> Result<Status, Error> {
        crate::editor::serve().map(|()| Status::Done)
    }
}
