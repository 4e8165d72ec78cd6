//! The error that leaves the library, and how it is shown.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::{fmt, ops::Range, path::Path};

/// Why something could not be done. `Display` shows each problem with its line and a caret.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.render(false))]
pub struct Error {
    pub(super) kind: ErrorKind,
    pub(super) problems: Vec<Problem>,
    pub(super) unshown: usize,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file or an option is wrong. Nothing has run.
    Input,
    /// A run could not go on, or could not be written.
    Fault,
}

/// One thing that is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// What is wrong.
    pub message: String,
    /// What to change.
    pub hint: String,
    /// Where, if a text is to blame.
    pub location: Option<Location>,
}

/// A place in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file's path, or the option that gave the text.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    pub(crate) text: String,
    pub(crate) marked: Range<usize>,
}

/// An [`Error`] on its way to another rank: whether it is a fault, each problem, and those not shown.
#[derive(Serialize, Deserialize)]
pub(crate) struct SentError(bool, Vec<(String, String, Option<SentLocation>)>, usize);

type SentLocation = (String, usize, usize, String, Range<usize>);

impl From<Error> for SentError {
    fn from(Error { kind, problems, unshown }: Error) -> Self {
        let place = |it: Location| (it.file, it.line, it.column, it.text, it.marked);
        let problems = problems.into_iter().map(|it| (it.message, it.hint, it.location.map(place)));
        Self(kind == ErrorKind::Fault, problems.collect(), unshown)
    }
}

impl From<SentError> for Error {
    fn from(SentError(is_fault, problems, unshown): SentError) -> Self {
        let place =
            |(file, line, column, text, marked)| Location { file, line, column, text, marked };
        let problem = |(message, hint, location): (_, _, Option<_>)| Problem {
            message,
            hint,
            location: location.map(place),
        };
        let kind = if is_fault { ErrorKind::Fault } else { ErrorKind::Input };
        Self { kind, problems: problems.into_iter().map(problem).collect(), unshown }
    }
}

impl Error {
    pub(crate) fn input(message: impl Into<String>, hint: impl Into<String>) -> Self {
        let problem = Problem { message: message.into(), hint: hint.into(), location: None };
        Self { kind: ErrorKind::Input, problems: vec![problem], unshown: 0 }
    }

    pub(crate) fn fault(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Fault, ..Self::input(message, hint) }
    }

    pub(crate) fn bug(message: impl Into<String>) -> Self {
        Self::fault(
            message,
            "this is a bug in Sillage; please report it with the scene and the seed",
        )
    }

    pub(crate) fn of_panic(panic: &(dyn Any + Send)) -> Self {
        let cause = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| panic.downcast_ref::<&str>().copied());
        Self::bug(format!("a worker failed: {}", cause.unwrap_or("no cause is known")))
    }

    pub(crate) fn unwritable(path: &Path, cause: impl fmt::Display) -> Self {
        Self::fault(
            format!("cannot write {}: {cause}", path.display()),
            "check the path, its permissions and the free space",
        )
    }

    /// Bad input that came to light only at this tick.
    pub(crate) fn during_run(self, tick: u64) -> Self {
        Self { kind: ErrorKind::Fault, ..self.within(&format!("at tick {tick}")) }
    }

    /// With words before each message that say where or when.
    pub(crate) fn within(mut self, context: &str) -> Self {
        self.problems.iter_mut().for_each(|it| it.message = format!("{context}, {}", it.message));
        self
    }

    /// A fault that has been undone, so that only what was asked for is wrong.
    pub(crate) fn refused(self) -> Self {
        Self { kind: ErrorKind::Input, ..self }
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Each problem, in the order of the text.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    pub(crate) fn render(&self, colour: bool) -> String {
        let mut parts: Vec<_> =
            self.problems.iter().map(|each| each.render(Level::ERROR, colour)).collect();
        if self.unshown > 0 {
            parts.push(format!("and {} more", self.unshown));
        }
        parts.join("\n\n")
    }
}

/// The same as `Display`, so that `?` in `main` and `unwrap` in a test show the caret.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// As the command shows a warning.
impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render_warning(false))
    }
}

impl Problem {
    pub(crate) fn render_warning(&self, colour: bool) -> String {
        self.render(Level::WARNING, colour)
    }

    pub(crate) fn render(&self, level: Level<'_>, colour: bool) -> String {
        let mut group = Group::with_title(level.primary_title(self.message.as_str()));
        if let Some(place) = &self.location {
            let snippet = Snippet::source(place.text.as_str())
                .line_start(place.line)
                .path(place.file.as_str());
            group = group
                .element(snippet.annotation(AnnotationKind::Primary.span(place.marked.clone())));
        }
        if !self.hint.is_empty() {
            // A message is passed through as it is, and a hint can quote the user's text.
            let hint =
                self.hint.replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}");
            group = group.element(Level::HELP.with_name("hint").message(hint));
        }
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}
