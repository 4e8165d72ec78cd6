//! Which values each run of a sweep gets.

use crate::base::diagnostic::{Diagnostic, Error, Sources, Span};
use crate::base::limits;
use crate::base::math::{Key, Stream};
use crate::scene::Change;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The points of a sweep: every combination of the varied values, with every sample.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Design {
    /// The first changes slowest.
    varied: Vec<Axis>,
    /// All have as many values, and the nth of each go together.
    sampled: Vec<Axis>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    pub key: String,
    /// Whether the key was given with a `+`.
    #[serde(default)]
    adds: bool,
    /// As `--set` would take them.
    pub values: Vec<String>,
}

/// `FROM..TO` or `FROM..TO:STEP`.
struct Interval {
    from: f64,
    to: f64,
    step: Option<f64>,
    is_whole: bool,
}

/// One `KEY=…` of the command line.
struct Argument<'a> {
    option: &'a str,
    text: &'a str,
    /// Where what follows `=` starts.
    start: usize,
}

impl Design {
    /// From the texts of `--vary` and `--sample`. The Latin hypercube depends on `seed` alone.
    pub fn new(vary: &[String], sample: &[String], samples: u64, seed: u64) -> Result<Self, Error> {
        let mut design = Self::default();
        for text in vary {
            let (axis, argument) = design.argument("--vary", text)?;
            design.varied.push(Axis { values: argument.listed()?, ..axis });
        }
        for (index, text) in (0..).zip(sample) {
            let (axis, argument) = design.argument("--sample", text)?;
            let draws = Key::new(seed, Stream::Scene).with(index);
            design.sampled.push(Axis { values: argument.sampled(samples, draws)?, ..axis });
        }
        Ok(design)
    }

    /// The axis has no values yet.
    fn argument<'a>(&self, option: &'a str, text: &'a str) -> Result<(Axis, Argument<'a>), Error> {
        let Some((key, _)) = text.split_once('=').filter(|(key, _)| !key.trim().is_empty()) else {
            let argument = Argument { option, text, start: 0 };
            let hint = "for example, `params.noise=1..4`";
            return Err(argument.error(0..text.len(), "expected `KEY=VALUES`", hint));
        };
        let argument = Argument { option, text, start: key.len() + 1 };
        let axis = self.axis(key, &[]);
        Ok((
            axis.map_err(|(message, hint)| argument.error(0..key.len(), &message, &hint))?,
            argument,
        ))
    }

    /// One with no values yet, unless the key is wrong or taken. The error is a message and a hint.
    pub fn axis(&self, key: &str, others: &[Axis]) -> Result<Axis, (String, String)> {
        let refuse = |message: &str, hint: &str| Err((message.into(), hint.into()));
        if key.contains('=') {
            return refuse("this is not a dotted key", "for example, `params.noise`");
        }
        let change = Change::parse(&mut Sources::default(), "", &format!("{key}=0"));
        let change = change.map_err(|problem| (problem.message, problem.hint))?;
        let key = change.keys().join(".");
        if key == "run.seed" {
            return refuse(
                "each replicate has a seed of its own",
                "use --replicates, and --seed for the first",
            );
        }
        if self.axes().chain(others).any(|axis| axis.key == key) {
            return refuse("this key is varied already", "give all its values at once");
        }
        Ok(Axis { key, adds: change.adds, values: Vec::new() })
    }

    /// The columns of a table of points, in place of a Latin hypercube.
    pub fn set_samples(&mut self, columns: Vec<Axis>) {
        self.sampled = columns;
    }

    pub fn axes(&self) -> impl Iterator<Item = &Axis> {
        self.varied.iter().chain(&self.sampled)
    }

    fn samples(&self) -> u64 {
        self.sampled.first().map_or(1, |axis| axis.values.len() as u64)
    }

    pub fn points(&self) -> u64 {
        self.varied
            .iter()
            .fold(self.samples(), |count, axis| count.saturating_mul(axis.values.len() as u64))
    }

    /// The value of each axis at a point.
    pub fn values(&self, point: u64) -> Vec<&str> {
        let mut rest = point / self.samples();
        let sample = (point % self.samples()) as usize;
        let mut values = Vec::new();
        for axis in self.varied.iter().rev() {
            values.push(&*axis.values[(rest % axis.values.len() as u64) as usize]);
            rest /= axis.values.len() as u64;
        }
        values.reverse();
        values.extend(self.sampled.iter().map(|axis| &*axis.values[sample]));
        values
    }

    /// The same as `KEY=VALUE`.
    pub fn changes(&self, point: u64) -> Vec<String> {
        self.axes().zip(self.values(point)).map(|(axis, value)| axis.change(value)).collect()
    }
}

impl Axis {
    /// As `--set` would take it.
    pub fn change(&self, value: &str) -> String {
        format!("{}{}={value}", if self.adds { "+" } else { "" }, self.key)
    }
}

impl Argument<'_> {
    fn error(&self, bytes: Range<usize>, message: &str, hint: &str) -> Error {
        let mut sources = Sources::default();
        let span = Span::new(sources.add(self.option, self.text), bytes);
        sources.error(vec![Diagnostic::new(span, message, hint)])
    }

    /// The items between the commas that are outside any bracket or quote.
    fn items(&self) -> Vec<Range<usize>> {
        let mut items = Vec::new();
        let mut start = self.start;
        let mut depth = 0;
        let mut quote = None;
        for (at, letter) in self.text.char_indices().skip_while(|(at, _)| *at < self.start) {
            match (quote, letter) {
                (Some(open), _) => quote = (letter != open).then_some(open),
                (_, '"' | '\'') => quote = Some(letter),
                (_, '(' | '[' | '{') => depth += 1,
                (_, ')' | ']' | '}') => depth -= 1,
                (_, ',') if depth == 0 => items.push(std::mem::replace(&mut start, at + 1)..at),
                _ => {}
            }
        }
        items.push(start..self.text.len());
        items
    }

    /// `None` if the item does not start as a range does.
    fn interval(&self, item: Range<usize>) -> Result<Option<Interval>, Error> {
        let number =
            |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
        let parts = self.text[item.clone()].split_once("..");
        let Some((first, rest)) = parts.filter(|parts| number(parts.0).is_some()) else {
            return Ok(None);
        };
        let (last, step) =
            rest.split_once(':').map_or((rest, None), |(last, step)| (last, Some(step)));
        let is_whole = [first, last, step.unwrap_or("1")]
            .iter()
            .all(|text| text.trim().parse::<i32>().is_ok());
        match (number(first), number(last), step.map(number)) {
            (Some(from), Some(to), step)
                if from <= to
                    && step.is_none_or(|step| step > Some(0.0))
                    && !last.starts_with('.') =>
            {
                Ok(Some(Interval { from, to, step: step.flatten(), is_whole }))
            }
            _ => Err(self.error(
                item,
                "this is not a range",
                "write `FROM..TO` or `FROM..TO:STEP`, going up",
            )),
        }
    }

    fn listed(&self) -> Result<Vec<String>, Error> {
        let mut values = Vec::new();
        for item in self.items() {
            let text = self.text[item.clone()].trim();
            match self.interval(item.clone())? {
                None if text.is_empty() => {
                    return Err(self.error(
                        item,
                        "a value is missing",
                        "remove a comma, or add a value",
                    ));
                }
                None => values.push(text.into()),
                Some(Interval { step: None, is_whole: false, .. }) => {
                    return Err(self.error(
                        item,
                        "this range needs a step",
                        "as in `0..0.5:0.1`; or use --sample",
                    ));
                }
                Some(range)
                    if range.count() + values.len() as f64 > limits::SWEEP_VALUES as f64 =>
                {
                    let message = format!("this is more than {} values", limits::SWEEP_VALUES);
                    return Err(self.error(item, &message, "use a larger step"));
                }
                Some(range) => {
                    values.extend((0..range.count() as u64).map(|place| range.nth(place as f64)))
                }
            }
        }
        Ok(values)
    }

    /// One value from each of `samples` equal parts of the range, in a random order.
    fn sampled(&self, samples: u64, draws: Key) -> Result<Vec<String>, Error> {
        let all = self.start..self.text.len();
        let Some(range) = self.interval(all.clone())? else {
            return Err(self.error(
                all,
                "this is not a range",
                "write `FROM..TO` or `FROM..TO:STEP`",
            ));
        };
        let mut parts: Vec<_> = (0..samples).collect();
        parts.sort_by_cached_key(|part| draws.with(0).with(*part).bits());
        let value = |part: u64| {
            let share = (part as f64 + draws.with(1).with(part).fine_unit()) / samples as f64;
            match range.step {
                Some(_) => range.nth((share * range.count()).floor().min(range.count() - 1.0)),
                None => format!("{:?}", range.from * (1.0 - share) + range.to * share),
            }
        };
        Ok(parts.into_iter().map(value).collect())
    }
}

impl Interval {
    /// Both ends count, the upper one even if rounding has left it a hair out of reach.
    fn count(&self) -> f64 {
        ((self.to - self.from) / self.step.unwrap_or(1.0) + 1e-9).floor() + 1.0
    }

    /// It is rounded to the digits that the range has, so that 3 × 0.1 is 0.3.
    fn nth(&self, place: f64) -> String {
        let step = self.step.unwrap_or(1.0);
        let decimals =
            |number: f64| number.to_string().split_once('.').map_or(0, |parts| parts.1.len());
        let text =
            format!("{:.*}", decimals(self.from).max(decimals(step)), self.from + place * step);
        if self.is_whole {
            text
        } else {
            format!("{:?}", text.parse::<f64>().unwrap_or(self.from) + 0.0)
        }
    }
}
