//! How a run ended.

use crate::base::diagnostic::Problem;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::path::Path;

/// Each `tick` is the last whole one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Ending {
    Finished,
    /// By Ctrl-C or another signal.
    Stopped {
        tick: u64,
    },
    Fault {
        tick: u64,
        message: String,
    },
    /// What a manifest says until its run ends. The folder's lock tells the next two apart.
    Unfinished,
    Running,
    Killed,
}

impl Ending {
    /// What whoever shows or reads the folder must be told.
    pub fn warning(&self, folder: &Path) -> Option<Problem> {
        let hint = match self {
            Self::Finished => return None,
            Self::Running => "this has only what it has saved so far",
            Self::Fault { .. } => "this has only what came before the fault",
            _ => "this has only what it had saved; `sillage resume` goes on with it",
        };
        let message = format!("the run in {} {self}", folder.display());
        Some(Problem { message, hint: hint.into(), location: None })
    }
}

/// To follow "the run".
impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finished => write!(formatter, "has finished"),
            Self::Stopped { tick } => write!(formatter, "was stopped at tick {tick}"),
            Self::Fault { message, .. } => write!(formatter, "hit a fault: {message}"),
            Self::Unfinished => write!(formatter, "has not reached its end"),
            Self::Running => write!(formatter, "is still going on"),
            Self::Killed => write!(formatter, "was killed before its end"),
        }
    }
}
