//! A kind's `from` or `replay`: its file, and how to read a table of tracks.

use super::document::Data;
use super::physique;
use super::quantity::Rule;
use super::reader::{Entry, Reader, Table};
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::lang::syntax::Name;
use glam::DVec3;

const KEYS: [&str; 7] = ["file", "columns", "frame", "time", "scale", "offset", "frame_rate"];
/// A kind's keys that would say where its actors are, or how they move.
const NOT_FOR_REPLAY: [&str; 10] = [
    "from",
    "count",
    "region",
    "at",
    "layout",
    "lattice",
    "speed",
    "max_speed",
    "max_turn",
    "drift",
];

pub struct Tracking {
    /// What the kind reads, and from which column. With none, the headings tell.
    pub columns: Vec<(Name, Heading, Span)>,
    /// The key `frame` or `time`, with its value: the moment of the table that is tick 0.
    pub start: Option<(&'static str, f64, Span)>,
    pub scale: DVec3,
    pub offset: DVec3,
    pub frame_rate: Option<(f64, Span)>,
    /// Whether an actor starts with the velocity of its track.
    pub is_moving: bool,
    /// Whether the actors follow their tracks, or only start from them.
    pub is_replayed: bool,
    pub span: Span,
}

pub enum Heading {
    Text(String),
    /// From 0.
    Number(usize),
}

impl Tracking {
    /// A position of the file's, in the world.
    pub fn place(&self, point: DVec3) -> DVec3 {
        point * self.scale + self.offset
    }

    /// All of it that a param could change.
    pub fn numbers(&self) -> impl PartialEq + use<> {
        (self.start, self.scale, self.offset, self.frame_rate)
    }
}

impl Reader<'_> {
    /// The file that a kind's actors come from, and how to read it unless each row is an actor.
    pub fn roster(&mut self, kind: &Table<'_>) -> Option<(Name, Option<Tracking>)> {
        let is_replayed = kind.get("replay").is_some();
        let entry = kind.get("replay").or(kind.get("from"))?;
        let keys = NOT_FOR_REPLAY.into_iter().chain(physique::KEYS).filter(|_| is_replayed);
        for (key, entry) in keys.filter_map(|key| Some((key, kind.get(key)?))) {
            let message = format!("a kind that replays tracks has no `{key}`");
            self.error::<()>(
                entry.span(),
                message,
                "remove it: the tracks say where each actor is",
            );
        }
        let is_table = matches!(entry.item.data, Data::Table(_));
        let own_keys = if is_replayed { &[][..] } else { &["moving"] };
        let table = self.table(is_table.then_some(entry), &[&KEYS, own_keys].concat());
        let file = if is_table { self.required(&table, "file")? } else { entry };
        let file = self.text(Some(file))?;
        if !is_table && !is_replayed {
            return Some((file, None));
        }
        self.exclusive(&table, "frame", "time");
        if let Some(skipped) = kind.get("skip_columns").filter(|_| table.get("columns").is_some()) {
            let message = "`skip_columns` and `columns` do not go together";
            self.error::<()>(
                skipped.span(),
                message,
                "remove it: only those in `columns` are read",
            );
        }
        let mut number = |key: &'static str, rule| {
            Some((key, self.number(table.get(key), rule)?, table.get(key)?.span()))
        };
        let tracking = Tracking {
            start: number("frame", Rule::Number).or(number("time", Rule::Number)),
            frame_rate: number("frame_rate", Rule::Positive).map(|(_, rate, span)| (rate, span)),
            columns: self.headings(table.get("columns")),
            scale: self.factors(table.get("scale")).unwrap_or(DVec3::ONE),
            offset: self.vector(table.get("offset"), Rule::Vector).unwrap_or_default(),
            is_moving: self.flag(table.get("moving")).unwrap_or(false),
            is_replayed,
            span: entry.span(),
        };
        Some((file, Some(tracking)))
    }

    fn headings(&mut self, columns: Option<Entry<'_>>) -> Vec<(Name, Heading, Span)> {
        let named = self.named(columns).into_iter();
        let heading = |(name, entry): (&Name, Entry<'_>)| {
            let heading = match entry.item.text() {
                Some(text) => Heading::Text(text.into()),
                None => {
                    Heading::Number(self.count(Some(entry), limits::LINE_BYTES as u64)? as usize)
                }
            };
            Some((name.clone(), heading, entry.span()))
        };
        named.filter_map(heading).collect()
    }

    /// One for all axes, or one for each. A negative one mirrors its axis.
    fn factors(&mut self, entry: Option<Entry<'_>>) -> Option<DVec3> {
        if !matches!(entry?.item.data, Data::List(_)) {
            return self.number(entry, Rule::Positive).map(DVec3::splat);
        }
        let factors = self.vector(entry, Rule::Vector)?;
        if factors.to_array()[..self.world.axes()].contains(&0.0) {
            let hint = "give the metres in one unit of the file, along each axis";
            return self.error(entry?.span(), "a part of this scale is zero", hint);
        }
        Some(if self.world.planar { factors.with_z(1.0) } else { factors })
    }
}
