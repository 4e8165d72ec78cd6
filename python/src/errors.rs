//! Errors as the exceptions of `sillage._errors`.

use pyo3::prelude::*;
use sillage::{Error, ErrorKind, Problem};

/// The message, the hint, the file, the line and the column.
type Fields<'a> = (&'a str, &'a str, Option<&'a str>, Option<usize>, Option<usize>);

fn fields(problem: &Problem) -> Fields<'_> {
    let place = problem.location.as_ref();
    let (line, column) = (place.map(|it| it.line), place.map(|it| it.column));
    (&problem.message, &problem.hint, place.map(|it| &*it.file), line, column)
}

fn exception(py: Python<'_>, class: &str, text: &str, problems: Vec<Fields<'_>>) -> PyErr {
    let made = py.import("sillage._errors").and_then(|it| it.call_method1(class, (text, problems)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

pub fn raised(py: Python<'_>, error: &Error) -> PyErr {
    let class = if error.kind() == ErrorKind::Input { "InputError" } else { "Fault" };
    exception(py, class, &error.to_string(), error.problems().iter().map(fields).collect())
}

/// Bad input that the library never gets to see.
pub fn refusal(py: Python<'_>, message: &str, hint: &str) -> PyErr {
    let made =
        py.import("sillage._errors").and_then(|it| it.call_method1("refusal", (message, hint)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}
