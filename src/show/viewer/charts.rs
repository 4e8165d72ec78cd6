//! The metrics and the probes at a bounded number of ticks, and the marks of events and forks.

use super::firings::{Firings, Stretch};
use crate::base::diagnostic::Error;
use crate::record::Tables;
use crate::scene::Trigger;
use crate::show::Playhead;
use crate::show::moment::Moment;
use crate::show::playhead::{Source, described};
use crate::show::plottable::charted;
use serde_json::json;
use std::collections::BTreeMap;
use std::path::Path;

const POINTS: u64 = 500;

pub struct Charts {
    /// The most ticks between two points that a line joins.
    every: u64,
    /// The most that `every` grows to.
    widest: u64,
    /// Each by its place among the measures and its name.
    measures: Vec<(usize, String)>,
    rows: BTreeMap<u64, Vec<Option<f64>>>,
    /// Those of a replay's tables. They stand in for ticks that have not been passed.
    recorded: BTreeMap<u64, Vec<Option<f64>>>,
    /// They were filled from tables, and passing a tick adds nothing.
    are_whole: bool,
    /// By the place of each event that has been seen to fire.
    firings: BTreeMap<usize, Firings>,
}

impl Charts {
    pub fn new(playhead: &mut Playhead, first: u64, last: u64) -> Result<Self, Error> {
        let widest = (last - first).div_ceil(POINTS).max(1);
        let measures =
            charted(playhead.model()).map(|(index, name)| (index, name.into())).collect();
        let mut charts = Self {
            every: widest,
            widest,
            measures,
            rows: BTreeMap::new(),
            recorded: BTreeMap::new(),
            are_whole: false,
            firings: BTreeMap::new(),
        };
        match &mut playhead.source {
            Source::Rerun(rerun) if rerun.may_end_early() => charts.every = 1,
            Source::Rerun(_) => {}
            Source::Playback(playback) => {
                for tick in sample(playback.measured_ticks(), first, last) {
                    let all = playback.measures_at(tick)?;
                    charts.rows.insert(tick, charts.row(|index| all[index]));
                }
                charts.every = (last - first).max(1);
                charts.are_whole = true;
            }
        }
        Ok(charts)
    }

    /// Takes what a folder's tables have, so that those ticks need not be passed first.
    pub fn read_tables(&mut self, folder: &Path, playhead: &Playhead) -> Result<(), Error> {
        if self.are_whole || self.measures.is_empty() {
            return Ok(());
        }
        let model = playhead.model();
        // A gap in a table does no harm here, as the replay fills it.
        let mut tables = Tables::open(folder, model, None, &mut Vec::new())?;
        let ticks = sample(tables.measure_ticks().collect(), 0, playhead.last());
        for tick in &ticks {
            let mut all = vec![None; model.vocabulary.measures.len()];
            tables.measure(*tick, &mut all)?;
            self.recorded.insert(*tick, self.row(|index| all[index]));
        }
        Ok(())
    }

    /// A line has a point at each of its ends, wherever that falls.
    pub fn watch(&mut self, moment: &Moment<'_>, is_an_end: bool) {
        for event in moment.simulation.iter().flat_map(|it| it.events_just_fired()) {
            self.firings.entry(*event).or_default().note(moment.tick);
        }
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
        self.recorded.retain(|known, _| *known <= tick);
        self.firings.values_mut().for_each(|firings| firings.forget_after(tick));
    }

    /// The same for a change at this tick, which a metric may read.
    pub fn forget_from(&mut self, tick: u64) {
        self.forget_after(tick);
        self.rows.remove(&tick);
    }

    pub fn series(&self) -> serde_json::Value {
        let rows: BTreeMap<_, _> = self.recorded.iter().chain(&self.rows).collect();
        let lines = self.measures.iter().enumerate().map(|(column, (_, name))| {
            json!({ "name": name, "values": rows.values().map(|row| row[column]).collect::<Vec<_>>() })
        });
        let recorded = || self.recorded.keys();
        let gaps = recorded().zip(recorded().skip(1)).map(|(earlier, later)| later - earlier);
        let ticks: Vec<_> = rows.keys().collect();
        let every = gaps.fold(self.every, u64::max);
        json!({ "every": every, "ticks": ticks, "lines": lines.collect::<Vec<_>>() })
    }

    /// An event with a condition is marked wherever it has fired in the ticks that have been passed.
    pub fn marks(&self, playhead: &Playhead) -> serde_json::Value {
        let events = playhead.model().scene.events.iter().enumerate();
        let events = events.flat_map(|(index, event)| {
            let stretches = match event.trigger {
                Trigger::At(tick) => vec![Stretch::at(tick)],
                Trigger::When { .. } => {
                    self.firings.get(&index).map_or_else(Vec::new, |it| it.stretches.clone())
                }
            };
            let label = event.name.clone().unwrap_or_else(|| format!("event {index}"));
            stretches.into_iter().map(move |Stretch { first, last, is_unbroken }| {
                let mut mark = json!({ "tick": first, "sort": "event", "label": label });
                if last > first {
                    mark["stretch"] = json!({ "last": last, "isUnbroken": is_unbroken });
                }
                mark
            })
        });
        let forks = playhead.interventions().iter().map(|fork| {
            let label = described(fork).join(", ");
            json!({ "tick": fork.tick, "sort": "fork", "label": label })
        });
        events.chain(forks).collect()
    }

    fn row(&self, measure: impl Fn(usize) -> Option<f64>) -> Vec<Option<f64>> {
        self.measures.iter().map(|(index, _)| measure(*index)).collect()
    }
}

/// Evenly many of those from `first` to `last`, and the last of them.
fn sample(mut ticks: Vec<u64>, first: u64, last: u64) -> Vec<u64> {
    ticks.retain(|tick| (first..=last).contains(tick));
    let stride = ticks.len().div_ceil(POINTS as usize).max(1);
    ticks.iter().step_by(stride).chain(ticks.last()).copied().collect()
}
