//! Printing: words for people or JSON for programs, and the exit status.

use crate::base::diagnostic::{Error, Problem};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::json;
use std::io::{IsTerminal, Write, stderr, stdout};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Done, or it holds.
    Done = 0,
    /// It does not hold, or the run hit a fault.
    Failed = 1,
    BadInput = 2,
    /// The checker cannot tell.
    Unknown = 3,
    /// As a shell reports SIGHUP, Ctrl-C and SIGTERM.
    HungUp = 129,
    Interrupted = 130,
    Terminated = 143,
}

#[derive(Clone)]
pub struct Output {
    json: bool,
    colour: bool,
}

impl Output {
    pub fn new(json: bool) -> Self {
        let plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        Self { json, colour: stderr().is_terminal() && !plain }
    }

    /// Prints a command's result: `data` with `--json`, and otherwise `words`.
    pub fn result(&self, data: &impl Serialize, words: &str) {
        let text = if self.json { json!(data).to_string() } else { printable(words.trim_end()) };
        // A reader that has closed the pipe wants no more.
        let _ = writeln!(stdout(), "{text}");
    }

    /// Prints words while a command runs. With `--json`, standard output is kept for its one object.
    pub fn aside(&self, words: &str) {
        let text = printable(words);
        let _ = if self.json { writeln!(stderr(), "{text}") } else { writeln!(stdout(), "{text}") };
    }

    /// Says what the command is doing, apart from its results.
    pub fn note(&self, words: &str) {
        let _ = writeln!(stderr(), "{words}");
    }

    pub fn warning(&self, problem: &Problem) {
        let _ = writeln!(stderr(), "{}\n", problem.render_warning(self.colour));
    }

    /// Shows an error that does not end the command.
    pub fn complain(&self, error: &Error) {
        let _ = writeln!(stderr(), "{}", error.render(self.colour));
    }

    pub fn error(&self, error: &Error) {
        self.complain(error);
        if self.json {
            let errors: Vec<_> = error.problems().iter().map(problem_json).collect();
            self.result(&json!({ "errors": errors }), "");
        }
    }
}

pub fn problem_json(problem: &Problem) -> serde_json::Value {
    let place = problem.location.as_ref();
    json!({
        "message": problem.message,
        "hint": problem.hint,
        "file": place.map(|place| &place.file),
        "line": place.map(|place| place.line),
        "column": place.map(|place| place.column),
    })
}

/// Keeps a name from a user's file from acting as a terminal command.
fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}")
}

/// A word as this system's shell needs it.
pub fn quoted(word: &str) -> String {
    let marks = if cfg!(windows) { r"./_-=:+\" } else { "./_-=:,+" };
    if !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || marks.contains(it)) {
        word.into()
    } else if cfg!(windows) {
        format!(r#""{}""#, word.replace('"', r#""""#))
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// It draws itself only on a terminal.
pub fn progress_bar(unit: &str, done: u64, total: u64) -> ProgressBar {
    let template = format!("{{wide_bar}} {unit} {{pos}} of {{len}}, {{eta}} to go");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    let bar = ProgressBar::new(total).with_style(style).with_position(done);
    bar.reset_eta();
    bar
}
