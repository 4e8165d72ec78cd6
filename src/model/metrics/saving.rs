//! What metrics remember, as a checkpoint holds it.

use super::evaluation::Values;
use super::measures::Measures;
use super::observer::{Notes, Observer, Valued};
use crate::base::archive::CorruptState;
use crate::lang::eval::Fault;
use crate::lang::operation::Failure;
use crate::lang::{Expr, Value};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub const METRICS: &str = "metrics";

/// A place in a text means nothing to a later process, so a fault is saved as its words alone.
#[derive(Default, Serialize, Deserialize)]
pub struct SavedMetrics {
    pub last: BTreeMap<usize, Result<Value, String>>,
    pub current: BTreeMap<usize, Result<Value, String>>,
    pub held: BTreeSet<(u64, Option<u32>)>,
    pub broken: Vec<(usize, u64, Option<String>)>,
    pub gaps: BTreeMap<Valued, (u64, String)>,
}

impl Observer {
    pub fn saved(&self) -> SavedMetrics {
        let Notes { known: _, held, gaps } = &*self.notes();
        let words = |fault: &Fault| fault.failure.what.clone();
        let in_words = |values: &Values| {
            values
                .iter()
                .map(|(index, value)| (*index, value.as_ref().copied().map_err(words)))
                .collect()
        };
        let broken = self
            .broken
            .iter()
            .map(|(index, tick, fault)| (*index, *tick, fault.as_ref().map(words)));
        SavedMetrics {
            last: in_words(&self.last),
            current: in_words(&self.current),
            held: held.iter().copied().collect(),
            broken: broken.collect(),
            gaps: gaps.iter().map(|(what, (tick, fault))| (*what, (*tick, words(fault)))).collect(),
        }
    }

    /// [`Self::judge_end`] must follow.
    pub fn restore(saved: SavedMetrics, measures: &Measures) -> Result<Self, CorruptState> {
        let fault = |expr: Option<&Arc<Expr>>, what| {
            Ok(Fault { span: expr.ok_or(CorruptState)?.span, failure: Failure::new(what, "") })
        };
        let values = |saved: BTreeMap<usize, Result<Value, String>>| {
            let restore = |(index, value)| match value {
                Ok(value) => Ok((index, Ok(value))),
                Err(what) => Ok((index, Err(fault(measures.metrics.get(index), what)?))),
            };
            saved.into_iter().map(restore).collect::<Result<Values, CorruptState>>()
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
