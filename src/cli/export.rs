//! The command `export`.

use super::output::{Output, Status};
use crate::diagnostic::Error;
use crate::record::export_csv;
use serde_json::json;
use std::path::PathBuf;

/// Write a recorded table as one CSV file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sillage export runs/flocking-1 -o birds.csv
  sillage export runs/wolf-sheep-1 --table metrics -o numbers.csv")]
pub struct Command {
    /// The folder of a run
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE.csv")]
    output: PathBuf,
    /// trajectories, events, metrics, probes, ledgers or scents [default: the first that the run has]
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
}

impl Command {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        let file = self.output.display().to_string();
        if !self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
            return Err(Error::input(
                format!("cannot tell what to write to {file}"),
                "end its name with .csv",
            ));
        }
        let (table, rows) = export_csv(&self.folder, self.table.as_deref(), &self.output)?;
        let data = json!({ "table": table, "rows": rows, "file": file });
        output.result(&data, &format!("Wrote {rows} rows of {table} to {file}."));
        Ok(Status::Done)
    }
}
