//! The Aldebaran format of CADP and mCRL2: `des (initial, transitions, states)`, and then a
//! `(from,"label",to)` on each line.

use super::budget::{Budget, Exceeded};
use super::explore::{Visit, explore};
use super::graph::{Edge, Rows};
use super::lts::{Labels, Lts};
use super::state_space::StateSpace;
use crate::base::diagnostic::{Diagnostic, Error, Sources, Span};
use crate::base::intern::Interner;
use crate::base::limits;
use std::io::{self, BufRead, Read, Write};
use std::ops::Range;

/// CADP's silent label is `i`, so a visible action of that name is written like this.
const VISIBLE_I: &str = "i()";

pub fn write(lts: &Lts, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "des (0,{},{})", lts.graph.transition_count(), lts.graph.state_count())?;
    for (state, edge) in lts.graph.transitions() {
        let name = lts.labels.name(edge.label);
        let name = if name == "i" { VISIBLE_I } else { name };
        writeln!(out, "({state},\"{name}\",{})", edge.target)?;
    }
    Ok(())
}

/// The part that is reachable from `start`, which by default is the file's initial state.
pub fn read(
    name: &str,
    input: impl BufRead,
    start: Option<u64>,
    budget: Budget,
) -> Result<Result<StateSpace, Exceeded>, Error> {
    let mut lines = Lines { name, input, text: String::new(), number: 0, flaws: Vec::new() };
    lines.advance()?;
    let header = match Header::parse(&lines.text) {
        Ok(header) => header,
        Err(flaw) => return Err(lines.note(flaw).error()),
    };
    let header_line = (lines.number, lines.text.clone());
    let start = start.unwrap_or(header.initial);
    if start >= header.states {
        let hint = format!("its states are numbered from 0 to {}", header.states - 1);
        return Err(Error::input(format!("{name} has no state {start}"), hint));
    }
    let meter = budget.meter("reading the labels");
    let mut labels = Labels::default();
    let mut label_bytes = 0;
    let mut keys = Interner::default();
    let mut transitions = Vec::new();
    let start = keys.intern(start);
    while lines.flaws.len() < limits::PROBLEMS_SHOWN && lines.advance()? {
        let (source, action, target) = match transition(&lines.text, header.states) {
            Ok(parts) => parts,
            Err(flaw) => {
                lines.note(flaw);
                continue;
            }
        };
        let action = if action == "i" {
            "tau"
        } else if action == VISIBLE_I {
            "i"
        } else {
            action
        };
        let label = labels.find(action).unwrap_or_else(|| {
            label_bytes += 2 * size_of::<String>() + action.len();
            labels.intern(action)
        });
        transitions.push((keys.intern(source), Edge { label, target: keys.intern(target) }));
        let exceeded = if transitions.len() > budget.transitions() {
            Some(Exceeded::Transitions(budget.transitions()))
        } else if keys.values().len() > budget.for_search().states {
            Some(Exceeded::States(budget.states))
        } else {
            meter.hold(label_bytes).err()
        };
        match exceeded {
            Some(exceeded) if lines.flaws.is_empty() => return Ok(Err(exceeded)),
            Some(_) => break,
            None => {}
        }
    }
    if lines.flaws.is_empty() && transitions.len() as u64 != header.transitions {
        let promised = header.transitions;
        let found = transitions.len();
        (lines.number, lines.text) = header_line;
        let message = format!("the header counts {promised} transitions, and the file has {found}");
        let hint = "correct the header, or see whether the file was cut short";
        lines.note(Flaw::new(&lines.text, lines.text.trim(), message, hint));
    }
    if !lines.flaws.is_empty() {
        return Err(lines.error());
    }
    let rows = Rows::gather(keys.values().len(), transitions.iter().copied());
    drop(transitions);
    let exploration = explore(start, budget, |key, edges| {
        edges.extend(rows.row(key));
        Ok(Visit::GoOn)
    });
    Ok(Ok(StateSpace::new(exploration, labels, None)))
}

struct Header {
    initial: u64,
    transitions: u64,
    states: u64,
}

impl Header {
    fn parse(line: &str) -> Result<Self, Flaw> {
        let keyword = line.trim_start_matches('\u{feff}').trim().strip_prefix("des");
        let Some([initial, transitions, states]) = keyword.and_then(fields) else {
            let hint = "a `.aut` file begins with `des (initial, transitions, states)`";
            return Err(Flaw::new(line, line.trim(), "expected a header".into(), hint));
        };
        let states = number(line, states)?;
        let initial = state(line, initial, states)?;
        Ok(Self { initial, transitions: number(line, transitions)?, states })
    }
}

fn transition(line: &str, states: u64) -> Result<(u64, &str, u64), Flaw> {
    let hint = "a transition is written `(from,\"label\",to)`";
    let Some([source, written, target]) = fields(line) else {
        return Err(Flaw::new(line, line.trim(), "expected a transition".into(), hint));
    };
    let label = match written.strip_prefix('"') {
        Some(opened) => opened.strip_suffix('"'),
        None => Some(written),
    };
    let Some(label) = label.filter(|text| !text.is_empty() && !text.contains(char::is_control))
    else {
        return Err(Flaw::new(line, written, "expected a label".into(), hint));
    };
    Ok((state(line, source, states)?, label, state(line, target, states)?))
}

/// The three parts of `(first, middle, last)`. The middle may hold commas.
fn fields(text: &str) -> Option<[&str; 3]> {
    let (first, rest) = text.trim().strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
    let (middle, last) = rest.rsplit_once(',')?;
    Some([first, middle, last].map(str::trim))
}

fn number(line: &str, field: &str) -> Result<u64, Flaw> {
    let hint = "write a whole number from 0";
    field.parse().map_err(|_| Flaw::new(line, field, "expected a number".into(), hint))
}

fn state(line: &str, field: &str, states: u64) -> Result<u64, Flaw> {
    let state = number(line, field)?;
    if state >= states {
        let message = format!("there is no state {state}: the header counts {states}");
        return Err(Flaw::new(line, field, message, "states are numbered from 0"));
    }
    Ok(state)
}

/// A problem within one line.
struct Flaw {
    bytes: Range<usize>,
    message: String,
    hint: &'static str,
}

impl Flaw {
    /// `part` is a slice of `line`.
    fn new(line: &str, part: &str, message: String, hint: &'static str) -> Self {
        let start = part.as_ptr().addr() - line.as_ptr().addr();
        Self { bytes: start..start + part.len(), message, hint }
    }
}

/// These files are too large to hold, so only the lines with a flaw are kept.
struct Lines<'a, Input> {
    name: &'a str,
    input: Input,
    text: String,
    number: usize,
    flaws: Vec<(usize, String, Flaw)>,
}

impl<Input: BufRead> Lines<'_, Input> {
    /// Reads the next line that is not blank. Returns whether there was one.
    fn advance(&mut self) -> Result<bool, Error> {
        loop {
            self.text.clear();
            let read =
                self.input.by_ref().take(limits::AUT_LINE_BYTES + 1).read_line(&mut self.text);
            self.number += 1;
            let cause = match read {
                Ok(0) => return Ok(false),
                Ok(_) if self.text.trim().contains('\r') => {
                    "it has a carriage return with no line feed; save it with LF or CRLF".into()
                }
                Ok(bytes) if bytes as u64 > limits::AUT_LINE_BYTES => {
                    format!("it is over {} KiB long", limits::AUT_LINE_BYTES >> 10)
                }
                Ok(_) if self.text.trim().is_empty() => continue,
                Ok(_) => return Ok(true),
                Err(cause) => cause.to_string(),
            };
            let message = format!("cannot read line {} of {}: {cause}", self.number, self.name);
            return Err(Error::input(message, "a `.aut` file is UTF-8, with a transition a line"));
        }
    }

    fn note(&mut self, flaw: Flaw) -> &Self {
        self.flaws.push((self.number, self.text.clone(), flaw));
        self
    }

    /// Shows the flaws in a copy of the file whose other lines are blank.
    fn error(&self) -> Error {
        let mut copy = String::new();
        let mut line = 1;
        let mut offsets = Vec::new();
        for (number, text, _) in &self.flaws {
            copy.extend(std::iter::repeat_n('\n', number - line));
            offsets.push(copy.len());
            copy.push_str(text.trim_end_matches('\n'));
            line = *number;
        }
        let mut sources = Sources::default();
        let file = sources.add(self.name, &copy);
        let diagnostic = |((.., flaw), offset): (&(usize, String, Flaw), usize)| {
            let span = Span::new(file, offset + flaw.bytes.start..offset + flaw.bytes.end);
            Diagnostic::new(span, flaw.message.clone(), flaw.hint)
        };
        sources.error(self.flaws.iter().zip(offsets).map(diagnostic).collect())
    }
}
