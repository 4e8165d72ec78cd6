//! The commands `check`, `equiv` and `lts`.

mod check;
mod equiv;
mod lts;
mod review;
mod spec;
mod subject;
mod together;
mod words;

use super::output::counted;
use super::output::{Output, Status};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::verify::{Budget, Exceeded};
use serde_json::{Value, json};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check a spec or a scene before running it, or check a formula
    #[command(after_help = "Examples:
  sillage check specs/digifly.act
  sillage check scenes/digiflies.toml --json
  sillage check scenes/leader.toml --together fish=3
  sillage check protocol.ccs --formula 'X max= <->tt and [-]X'")]
    Check(check::Check),
    /// Compare two processes
    #[command(after_help = "Examples:
  sillage equiv protocol.ccs Protocol Spec --by weak
  sillage equiv ours.aut theirs.aut --by strong")]
    Equiv(equiv::Equiv),
    /// Build a transition system, and minimise or write it
    #[command(after_help = "Examples:
  sillage lts specs/digifly.act -o digifly.dot
  sillage lts protocol.ccs --minimize branching -o least.aut")]
    Lts(lts::Build),
}

impl Command {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        match self {
            Self::Check(command) => command.execute(output),
            Self::Equiv(command) => command.execute(output),
            Self::Lts(command) => command.execute(output),
        }
    }
}

#[derive(clap::Args)]
struct Limit {
    /// Say "unknown" past this many states; the bounds on memory and work grow with it
    #[arg(long, value_name = "N", default_value_t = Budget::default().states as u64)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=limits::MOST_STATES as u64))]
    max_states: u64,
}

impl Limit {
    fn budget(&self) -> Budget {
        Budget { states: self.max_states as usize }
    }

    /// Says "unknown". `data` has `null` for each answer.
    fn give_up(&self, exceeded: Exceeded, mut data: Value, output: &Output) -> Status {
        data["unknown"] = json!(exceeded.to_string());
        output.result(&data, &self.excuse(exceeded));
        Status::Unknown
    }

    fn excuse(&self, exceeded: Exceeded) -> String {
        format!(
            "unknown: {exceeded}\nThe system is infinite, or needs a --max-states above {}.",
            self.max_states
        )
    }
}

fn size(lts: &crate::verify::Lts) -> String {
    let states = lts.graph.state_count();
    let transitions = lts.graph.transition_count();
    format!("{}, {}", counted(states, "state"), counted(transitions, "transition"))
}
