//! The commands `check`, `equiv` and `lts`.

use super::output::{Output, Status};
use crate::diagnostic::Error;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn execute(self, _output: &Output) -> Result<Status, Error> {
        match self {}
    }
}
