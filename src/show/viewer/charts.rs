//! The metrics and the probes at a bounded number of ticks.

use crate::base::diagnostic::Error;
use crate::show::Playhead;
use crate::show::moment::Moment;
use crate::show::playhead::Source;
use crate::show::plottable::charted;
use serde_json::json;
use std::collections::BTreeMap;

const POINTS: u64 = 500;

pub struct Charts {
    /// The most ticks between two points that a line joins.
    every: u64,
    /// The most that `every` grows to.
    widest: u64,
    /// Each by its place among the measures and its name.
    measures: Vec<(usize, String)>,
    rows: BTreeMap<u64, Vec<Option<f64>>>,
    /// They were filled from tables, and passing a tick adds nothing.
    are_whole: bool,
}

impl Charts {
    pub fn new(playhead: &mut Playhead, first: u64, last: u64) -> Result<Self, Error> {
        let widest = (last - first).div_ceil(POINTS).max(1);
        let measures =
            charted(playhead.model()).map(|(index, name)| (index, name.into())).collect();
        let mut charts =
            Self { every: widest, widest, measures, rows: BTreeMap::new(), are_whole: false };
        match &mut playhead.source {
            Source::Rerun(rerun) if rerun.may_end_early() => charts.every = 1,
            Source::Rerun(_) => {}
            Source::Playback(playback) => {
                let mut ticks = playback.measured_ticks();
                ticks.retain(|tick| (first..=last).contains(tick));
                let stride = ticks.len().div_ceil(POINTS as usize).max(1);
                for tick in ticks.iter().step_by(stride).chain(ticks.last()) {
                    let all = playback.measures_at(*tick)?;
                    charts.rows.insert(*tick, charts.row(|index| all[index]));
                }
                charts.every = (last - first).max(1);
                charts.are_whole = true;
            }
        }
        Ok(charts)
    }

    /// A line has a point at each of its ends, wherever that falls.
    pub fn watch(&mut self, moment: &Moment<'_>, is_an_end: bool) {
        let is_due = is_an_end || moment.tick.is_multiple_of(self.every);
        if self.are_whole || !is_due || self.rows.contains_key(&moment.tick) {
            return;
        }
        if self.rows.len() as u64 > POINTS && self.every < self.widest {
            self.every *= 2;
            let first = self.rows.keys().next().copied();
            self.rows.retain(|tick, _| tick.is_multiple_of(self.every) || Some(*tick) == first);
            return self.watch(moment, is_an_end);
        }
        self.rows.insert(moment.tick, self.row(|index| moment.measure(index)));
    }

    pub fn forget_after(&mut self, tick: u64) {
        self.rows.retain(|known, _| *known <= tick);
    }

    pub fn series(&self) -> serde_json::Value {
        let lines = self.measures.iter().enumerate().map(|(column, (_, name))| {
            json!({ "name": name, "values": self.rows.values().map(|row| row[column]).collect::<Vec<_>>() })
        });
        let ticks: Vec<_> = self.rows.keys().collect();
        json!({ "every": self.every, "ticks": ticks, "lines": lines.collect::<Vec<_>>() })
    }

    fn row(&self, measure: impl Fn(usize) -> Option<f64>) -> Vec<Option<f64>> {
        self.measures.iter().map(|(index, _)| measure(*index)).collect()
    }
}
