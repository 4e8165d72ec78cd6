//! Saving what events have done and what metrics remember, and forking from there.

use super::events::Setting;
use super::{Model, Observer, Script};
use crate::archive::{Misfit, Restorer, Saver};
use crate::diagnostic::Error;
use crate::environment::Environment;
use crate::lang::eval::Fault;
use crate::lang::operation::Failure;
use crate::lang::{Expr, Value};
use crate::scene::Change;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

impl Model {
    pub fn save(&self, script: &Script, saver: &mut Saver) {
        let Self {
            scene: _,
            vocabulary: _,
            specs: _,
            rosters: _,
            programs: _,
            lagging_noses: _,
            measures: _,
            forks,
        } = self;
        let Script { fired, settings } = script;
        saver.put(&(forks, fired, settings));
    }

    /// The model as its scene began it, to the one that was saved.
    pub fn restore(mut self, restorer: &mut Restorer<'_>) -> Result<(Self, Script), Misfit> {
        let mut script = Script::default();
        (self.forks, script.fired, script.settings) = restorer.take()?;
        let change = |setting: &Setting| match setting {
            Setting::Event { event, change, value } => {
                let (change, _) = self.scene.events.get(*event)?.changes.get(*change)?;
                Some(value.map_or_else(|| change.clone(), |value| change.to(value)))
            }
            Setting::Fork(text) => Change::parse(&mut self.scene.sources, "--set", text).ok(),
        };
        let changes: Vec<_> =
            script.settings.iter().map(change).collect::<Option<_>>().ok_or(Misfit)?;
        let model =
            if changes.is_empty() { self } else { self.changed(&changes).or(Err(Misfit))? };
        Ok((model, script))
    }

    /// Later draws follow another seed. What is drawn already, such as the solids, stays.
    pub fn reseed(&mut self, seed: u64, environment: &mut Environment) {
        self.forks.push((environment.ids_used, seed));
        environment.seed = seed;
    }

    /// Makes a change, given as `KEY=VALUE`, as an event would, and gives the changed model.
    pub fn amended(
        &mut self,
        text: &str,
        script: &mut Script,
        environment: &mut Environment,
    ) -> Result<Self, Error> {
        let change = Change::parse(&mut self.scene.sources, "--set", text);
        let refuse = |problem| self.scene.sources.error(vec![problem]);
        let changes = [change.map_err(refuse)?];
        let span = changes[0].path[0].span.to(changes[0].value.span);
        changes[0].check_settable(span).map_err(refuse)?;
        let changed = self.changed_in_place(&changes, span)?;
        changed.update_the_living(environment, &changes).map_err(refuse)?;
        script.settings.push(Setting::Fork(text.into()));
        Ok(changed)
    }
}

/// A place in a text means nothing to a later process, so a fault is saved as its words alone.
type SavedObserver = (
    BTreeMap<usize, Value>,
    BTreeMap<usize, Result<Value, String>>,
    BTreeSet<(u64, i64)>,
    Vec<(usize, u64, Option<String>)>,
);

impl Observer {
    pub fn save(&self, saver: &mut Saver) {
        let Self { has_ended: _, last, current, ever, broken } = self;
        let words = |fault: Fault| fault.failure.what;
        saver.put::<SavedObserver>(&(
            last.iter().map(|(index, value)| (*index, *value)).collect(),
            current.iter().map(|(index, value)| (*index, value.clone().map_err(words))).collect(),
            ever.iter().copied().collect(),
            broken
                .iter()
                .cloned()
                .map(|(index, tick, fault)| (index, tick, fault.map(words)))
                .collect(),
        ));
    }

    /// [`Self::judge_end`] must follow.
    pub fn restore(model: &Model, restorer: &mut Restorer<'_>) -> Result<Self, Misfit> {
        let (last, current, ever, broken): SavedObserver = restorer.take()?;
        let fault =
            |expr: &Arc<Expr>, what| Fault { span: expr.span, failure: Failure::new(what, "") };
        let current = current.into_iter().map(|(index, value)| match value {
            Ok(value) => Some((index, Ok(value))),
            Err(what) => Some((index, Err(fault(model.measures.metrics.get(index)?, what)))),
        });
        let broken = broken.into_iter().map(|(index, tick, what)| {
            let expr = model.measures.always.get(index)?;
            Some((index, tick, what.map(|what| fault(expr, what))))
        });
        Ok(Self {
            has_ended: false,
            last: last.into_iter().collect(),
            current: current.collect::<Option<_>>().ok_or(Misfit)?,
            ever: ever.into_iter().collect(),
            broken: broken.collect::<Option<_>>().ok_or(Misfit)?,
        })
    }
}
