//! `[expect]`: what must hold in every run, what is likely, and over which settings.

use super::document::Data;
use super::quantity::Rule;
use super::reader::{Entry, Reader, Table};
use super::script::Formula;
use crate::base::diagnostic::Span;

const USUAL_MARGIN: f64 = 0.05;
const USUAL_ERROR: f64 = 0.01;

pub struct Expectations {
    pub always: Vec<Formula>,
    pub finally: Vec<Formula>,
    pub likely: Vec<(Formula, Likelihood)>,
    pub ranges: Vec<Range>,
}

/// A condition is to hold at the end of at least this share of all runs.
#[derive(Clone, Copy, Debug)]
pub struct Likelihood {
    pub chance: f64,
    /// A true chance within this of `chance` may get either verdict.
    pub margin: f64,
    /// The chance of a wrong verdict otherwise.
    pub error: f64,
}

/// The values of one key that a test draws from, or that a slider spans. Both ends count.
#[derive(Clone, Debug)]
pub struct Range {
    pub key: String,
    pub low: f64,
    pub high: f64,
    pub is_whole: bool,
    pub span: Span,
}

impl Reader<'_> {
    pub fn expectations(&mut self, top: &Table<'_>) -> Expectations {
        let table = self.table(top.get("expect"), &["always", "finally", "likely", "ranges"]);
        let [always, finally] = ["always", "finally"].map(|key| {
            let entries = self.one_or_more(table.get(key)).into_iter();
            entries.filter_map(|entry| self.formula(entry)).collect()
        });
        let likely = self.one_or_more(table.get("likely")).into_iter();
        let likely = likely.filter_map(|entry| self.likely(entry)).collect();
        Expectations { always, finally, likely, ranges: self.ranges(table.get("ranges"), "") }
    }

    fn likely(&mut self, entry: Entry<'_>) -> Option<(Formula, Likelihood)> {
        let table = self.table(Some(entry), &["that", "chance", "margin", "error"]);
        let [that, chance] = ["that", "chance"].map(|key| self.required(&table, key));
        let formula = self.formula(that?);
        let mut under = |entry: Option<Entry<'_>>, most: f64, hint: &str| {
            let number = self.number(entry, Rule::Positive)?;
            if number < most {
                Some(number)
            } else {
                self.error(entry?.span(), format!("{number} is too much"), hint)
            }
        };
        let chance = under(
            chance,
            1.0,
            "give a chance under 1; what must hold in every run goes under `finally`",
        )?;
        let room = chance.min(1.0 - chance);
        let margin =
            under(table.get("margin"), room, "the margin must leave the chance between 0 and 1");
        let error = under(table.get("error"), 0.5, "give a rate under 0.5, such as 0.01");
        let margin = margin.unwrap_or(USUAL_MARGIN.min(0.5 * room));
        Some((formula?, Likelihood { chance, margin, error: error.unwrap_or(USUAL_ERROR) }))
    }

    /// A key may be dotted in quotes or without, and TOML makes nested tables of the second.
    pub(super) fn ranges(&mut self, table: Option<Entry<'_>>, above: &str) -> Vec<Range> {
        let mut ranges = Vec::new();
        for (name, entry) in self.named(table) {
            let key = format!("{above}{}", name.text);
            if let Data::Table(_) = entry.item.data {
                ranges.extend(self.ranges(Some(entry), &(key + ".")));
                continue;
            }
            let ends = entry.item.items();
            let number = |at: usize| match ends.get(at)?.data {
                Data::Integer(integer) => Some(integer as f64),
                Data::Number(number) => Some(number),
                _ => None,
            };
            let is_whole = ends.iter().all(|end| matches!(end.data, Data::Integer(_)));
            ranges.extend(match number(0).zip(number(1)) {
                Some((low, high)) if ends.len() == 2 && low < high && (high - low).is_finite() => {
                    Some(Range { key, low, high, is_whole, span: name.span })
                }
                _ => self.error(
                    entry.span(),
                    "this is not a range",
                    "give two numbers, the lower first: `[0.5, 2.0]`",
                ),
            });
        }
        ranges
    }
}
