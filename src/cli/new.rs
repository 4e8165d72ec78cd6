//! The command `new`.

use super::output::{Output, Status, quoted};
use crate::base::diagnostic::Error;
use crate::record::Guard;
use crate::scene::Example;
use serde_json::json;
use std::path::PathBuf;

/// Start a project from one of the scenes that come with Sillage
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sillage new garden --from digiflies
  sillage new --list")]
pub struct Command {
    /// The folder to make
    #[arg(required_unless_present = "list")]
    name: Option<PathBuf>,
    /// The scene to start from
    #[arg(long, value_name = "EXAMPLE", default_value = "flocking")]
    from: String,
    /// List the examples
    #[arg(long, conflicts_with_all = ["name", "from"])]
    list: bool,
}

impl Command {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        let Some(folder) = self.name else {
            list(output);
            return Ok(Status::Done);
        };
        Guard::default().admit(&folder)?;
        let files = Example::named(&self.from)?.copy_to(&folder)?;
        let files: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
        let scene = quoted(&files[0]);
        let words = format!(
            "Wrote\n  {}\n\nWatch it, and edit as it runs:  sillage view {scene}\n\
             Run it and keep the results:    sillage run {scene}",
            files.join("\n  ")
        );
        output.result(&json!({ "scene": files[0], "files": files }), &words);
        Ok(Status::Done)
    }
}

fn list(output: &Output) {
    let width = Example::all().map(|example| example.name.len()).max().unwrap_or(0);
    let lines = Example::all().map(|it| format!("{:width$}  {}\n", it.name, it.summary()));
    let data = Example::all().map(|it| json!({ "name": it.name, "summary": it.summary() }));
    output.result(&json!({ "examples": data.collect::<Vec<_>>() }), &lines.collect::<String>());
}
