//! What metrics remember, as a checkpoint holds it.

use super::evaluation::Values;
use super::measures::Measures;
use super::observer::{Notes, Observer, Valued};
use crate::base::archive::CorruptState;
use crate::lang::eval::Fault;
use crate::lang::operation::Failure;
use crate::lang::{Datum, Expr, Value};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub const METRICS: &str = "metrics";

/// A place in a text means nothing to a later process, so a fault is saved as its words alone.
#[derive(Default, Serialize, Deserialize)]
pub struct SavedMetrics {
    pub last: BTreeMap<u64, Result<Value, String>>,
    pub current: BTreeMap<u64, Result<Value, String>>,
    pub held: BTreeSet<(u64, Option<u32>)>,
    pub broken: Vec<(usize, u64, Option<String>)>,
    pub gaps: BTreeMap<Valued, (u64, String)>,
}

/// Those of an array's elements. Any other metric is saved under its index.
fn element_keys(index: usize) -> impl Iterator<Item = u64> {
    (1..).map(move |element| element << 32 | index as u64)
}

impl Observer {
    /// Each `ever` that has held for one of these actors, as its site and the id.
    pub fn held_for(&self, ids: &[u32], measures: &Measures) -> Vec<(u64, Option<u32>)> {
        let notes = self.notes();
        let all = measures.evers.keys().flat_map(|site| ids.iter().map(|id| (*site, Some(*id))));
        all.filter(|entry| notes.held.contains(entry)).collect()
    }

    pub fn add_held(&mut self, entries: Vec<(u64, Option<u32>)>) {
        self.notes().held.extend(entries);
    }

    pub fn forget(&mut self, ids: &[u32], measures: &Measures) {
        self.held_for(ids, measures).iter().for_each(|entry| _ = self.notes().held.remove(entry));
    }

    /// All but what [`Self::held_for`] gives.
    pub fn saved(&self) -> SavedMetrics {
        let Notes { known: _, held, gaps } = &*self.notes();
        let words = |fault: &Fault| fault.failure.what.clone();
        let in_words = |values: &Values| {
            let mut saved = BTreeMap::new();
            for (index, value) in values {
                match value {
                    Ok(Datum::One(value)) => _ = saved.insert(*index as u64, Ok(*value)),
                    Ok(Datum::Array(all)) => {
                        saved.extend(element_keys(*index).zip(all.iter().copied().map(Ok)))
                    }
                    Err(fault) => _ = saved.insert(*index as u64, Err(words(fault))),
                }
            }
            saved
        };
        let broken = self
            .broken
            .iter()
            .map(|(index, tick, fault)| (*index, *tick, fault.as_ref().map(words)));
        SavedMetrics {
            last: in_words(&self.last),
            current: in_words(&self.current),
            held: held.iter().copied().filter(|(_, id)| id.is_none()).collect(),
            broken: broken.collect(),
            gaps: gaps.iter().map(|(what, (tick, fault))| (*what, (*tick, words(fault)))).collect(),
        }
    }

    /// [`Self::judge_end`] must follow.
    pub fn restore(saved: SavedMetrics, measures: &Measures) -> Result<Self, CorruptState> {
        let fault = |expr: Option<&Arc<Expr>>, what| {
            Ok(Fault { span: expr.ok_or(CorruptState)?.span, failure: Failure::new(what, "") })
        };
        let values = |saved: BTreeMap<u64, Result<Value, String>>| {
            let mut values = Values::default();
            for (key, value) in &saved {
                let index = *key as u32 as usize;
                let value = match (key >> 32, value) {
                    (0, Ok(value)) => Ok(Datum::One(*value)),
                    (0, Err(what)) => Err(fault(measures.metrics.get(index), what.clone())?),
                    (1, _) => {
                        let len = measures.metrics.get(index).ok_or(CorruptState)?.ty.elements().1;
                        let elements =
                            element_keys(index).take(len).map(|key| saved.get(&key)?.clone().ok());
                        Ok(Datum::Array(elements.collect::<Option<_>>().ok_or(CorruptState)?))
                    }
                    _ => continue,
                };
                values.insert(index, value);
            }
            Ok::<_, CorruptState>(values)
        };
        let mut observer = Self::default();
        observer.last = values(saved.last)?;
        observer.current = values(saved.current)?;
        for (index, tick, what) in saved.broken {
            let expr = Some(measures.always.get(index).ok_or(CorruptState)?);
            observer.broken.push((index, tick, what.map(|what| fault(expr, what)).transpose()?));
        }
        let mut notes = observer.notes();
        for (what, (tick, words)) in saved.gaps {
            let expr = match what {
                Valued::Metric(index) => measures.metrics.get(index),
                Valued::When(event) => measures.conditions.get(event).and_then(Option::as_ref),
                Valued::Until => measures.until.as_ref(),
            };
            // A fork may have taken `run.until` away.
            notes.gaps.extend(fault(expr, words).ok().map(|fault| (what, (tick, fault))));
        }
        notes.known = observer.current.clone();
        notes.held = saved.held.into_iter().collect();
        drop(notes);
        Ok(observer)
    }
}
