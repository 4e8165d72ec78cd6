//! Printing: words for people or JSON for programs, and the exit status.

use crate::base::diagnostic::{Error, Problem};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::json;
use std::io::{IsTerminal, Write, stderr, stdout};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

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
    /// If there is one, results go there and nothing is printed.
    kept: Option<Arc<Mutex<Answer>>>,
}

/// All that a command had to say.
#[derive(Default)]
pub struct Answer {
    /// What `--json` prints.
    pub data: serde_json::Value,
    /// What it prints for people, after any errors that did not end it.
    pub words: String,
    /// Each as it is shown.
    pub warnings: Vec<String>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        let plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        Self { json, colour: stderr().is_terminal() && !plain, kept: None }
    }

    pub fn kept() -> Self {
        Self { json: false, colour: false, kept: Some(Arc::default()) }
    }

    pub fn answer(&self) -> Option<MutexGuard<'_, Answer>> {
        self.kept.as_ref().map(|kept| kept.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Prints a command's result: `data` with `--json`, and otherwise `words`.
    pub fn result(&self, data: &impl Serialize, words: &str) {
        if let Some(mut answer) = self.answer() {
            answer.data = json!(data);
            answer.words += &printable(words.trim_end());
            return;
        }
        let text = if self.json { json!(data).to_string() } else { printable(words.trim_end()) };
        // A reader that has closed the pipe wants no more.
        let _ = writeln!(stdout(), "{text}");
    }

    /// Prints words while a command runs. With `--json`, standard output is kept for its one object.
    pub fn aside(&self, words: &str) {
        if self.kept.is_some() {
            return;
        }
        let text = printable(words);
        let _ = if self.json { writeln!(stderr(), "{text}") } else { writeln!(stdout(), "{text}") };
    }

    /// Says what the command is doing, apart from its results.
    pub fn note(&self, words: &str) {
        if self.kept.is_none() {
            let _ = writeln!(stderr(), "{words}");
        }
    }

    pub fn warning(&self, problem: &Problem) {
        let text = problem.render_warning(self.colour);
        match self.answer() {
            Some(mut answer) => answer.warnings.push(text),
            None => _ = writeln!(stderr(), "{text}\n"),
        }
    }

    /// Shows an error that does not end the command.
    pub fn complain(&self, error: &Error) {
        let text = error.render(self.colour);
        match self.answer() {
            Some(mut answer) => answer.words += &(text + "\n"),
            None => _ = writeln!(stderr(), "{text}"),
        }
    }

    pub fn error(&self, error: &Error) {
        self.complain(error);
        if self.json {
            let errors: Vec<_> = error.problems().iter().map(problem_json).collect();
            self.result(&json!({ "errors": errors }), "");
        }
    }
}

/// "1 state", "2 states".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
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
