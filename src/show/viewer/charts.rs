//! The metrics and the probes at a bounded number of ticks.

use crate::lang::Type;
use crate::runtime::Simulation;
use crate::show::plottable::plotted;
use serde_json::json;
use std::collections::BTreeMap;

const POINTS: u64 = 500;

pub struct Charts {
    every: u64,
    /// Each that is one number, by its place among the measures and its name.
    measures: Vec<(usize, String)>,
    rows: BTreeMap<u64, Vec<Option<f64>>>,
}

impl Charts {
    pub fn new(simulation: &Simulation, ticks: u64) -> Self {
        let measures = simulation.model.vocabulary.measures.iter().enumerate();
        let plain = measures
            .filter(|(_, (_, ty))| matches!(ty, Type::Number | Type::Integer | Type::Boolean));
        Self {
            every: ticks.div_ceil(POINTS).max(1),
            measures: plain.map(|(index, (name, _))| (index, name.clone())).collect(),
            rows: BTreeMap::new(),
        }
    }

    pub fn watch(&mut self, simulation: &Simulation) {
        let number = |(index, _): &(usize, String)| simulation.measure(*index).map(plotted);
        if simulation.now().is_multiple_of(self.every) {
            let row = || self.measures.iter().map(number).collect();
            self.rows.entry(simulation.now()).or_insert_with(row);
        }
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
}
