//! `[record]`: which tables a run writes, how often, and of whom.

use super::document::Data;
use super::reader::{Entry, Reader, Table};
use crate::base::limits;
use crate::lang::syntax::Name;

const ROWS_PER_FILE: u64 = 1 << 17;

/// What a recorded table is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Trajectories,
    Events,
    Metrics,
    Probes,
    Ledgers,
    Scents,
    Layers,
}

pub struct Recording {
    pub tables: Vec<Wanted>,
    pub rows_per_file: usize,
}

/// One table. What the scene leaves open is `None`.
pub struct Wanted {
    pub topic: Topic,
    pub every: Option<u64>,
    /// Only actors whose id is a multiple of this.
    pub one_in: Option<u64>,
    pub kinds: Option<Vec<u32>>,
    /// Of vars, metrics, probes, scents or layers.
    pub names: Option<Vec<Name>>,
}

impl Topic {
    pub const ALL: [Self; 7] = [
        Self::Trajectories,
        Self::Events,
        Self::Metrics,
        Self::Probes,
        Self::Ledgers,
        Self::Scents,
        Self::Layers,
    ];

    pub fn name(self) -> &'static str {
        ["trajectories", "events", "metrics", "probes", "ledgers", "scents", "layers"]
            [self as usize]
    }

    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Trajectories => &["every", "kinds", "one_in", "vars"],
            Self::Events => &["kinds", "one_in"],
            _ => &["every", "names"],
        }
    }
}

impl Reader<'_> {
    pub fn recording(&mut self, top: &Table<'_>) -> Recording {
        let keys = [&["every", "rows_per_file"][..], &Topic::ALL.map(Topic::name)].concat();
        let (is_on, table) = self.switch(top.get("record"), true, &keys);
        let every = self.interval(table.get("every"), limits::TICKS);
        let rows = self.interval(table.get("rows_per_file"), limits::ROWS_IN_A_FILE);
        let tables = Topic::ALL.into_iter().filter_map(|topic| {
            let by_default = is_on && !matches!(topic, Topic::Scents | Topic::Layers);
            let (is_on, own) = self.switch(table.get(topic.name()), by_default, topic.keys());
            is_on.then(|| self.wanted(topic, &own, every))
        });
        Recording {
            tables: tables.collect(),
            rows_per_file: rows.unwrap_or(ROWS_PER_FILE) as usize,
        }
    }

    fn wanted(&mut self, topic: Topic, table: &Table<'_>, every: Option<u64>) -> Wanted {
        let kinds = table.get("kinds").map(|list| {
            let entries = self.one_or_more(Some(list)).into_iter();
            let targets: Vec<_> = entries.filter_map(|each| self.kind_or_tag(Some(each))).collect();
            targets.iter().flat_map(|target| self.vocabulary.kinds_of(*target)).copied().collect()
        });
        let names = table.get("names").or(table.get("vars")).map(|list| {
            self.one_or_more(Some(list))
                .into_iter()
                .filter_map(|each| self.text(Some(each)))
                .collect()
        });
        Wanted {
            topic,
            every: self.interval(table.get("every"), limits::TICKS).or(every),
            one_in: self.interval(table.get("one_in"), limits::IDS.into()),
            kinds,
            names,
        }
    }

    /// `true`, `false`, or a table, which also means `true`.
    fn switch<'e>(
        &mut self,
        entry: Option<Entry<'e>>,
        by_default: bool,
        keys: &[&str],
    ) -> (bool, Table<'e>) {
        let (is_on, table) = match entry.map(|entry| &entry.item.data) {
            None => (by_default, None),
            Some(Data::Boolean(is_on)) => (*is_on, None),
            Some(_) => (true, entry),
        };
        (is_on, self.table(table, keys))
    }

    /// A whole number from 1.
    pub(super) fn interval(&mut self, entry: Option<Entry<'_>>, most: u64) -> Option<u64> {
        match self.count(entry, most)? {
            0 => self.error(entry?.span(), "this must be at least 1", "raise it, or leave it out"),
            count => Some(count),
        }
    }
}
