//! Saving what events have done, and forking from there.

use super::events::AppliedChange;
use super::{Model, Script};
use crate::base::archive::{CorruptState, Restorer, Saver};
use crate::base::diagnostic::Error;
use crate::environment::Environment;
use crate::scene::Change;

pub const EVENTS: &str = "events";

impl Model {
    pub fn save(&self, script: &Script, saver: &mut Saver) {
        let Self {
            scene: _,
            vocabulary: _,
            specs: _,
            start_tables: _,
            tracks: _,
            link_tables: _,
            voxel_rules: _,
            programs: _,
            measures: _,
            forks,
        } = self;
        let Script { fired, settings } = script;
        saver.put(&(forks, fired, settings));
    }

    /// The model as its scene began it, to the one that was saved.
    pub fn restore(mut self, restorer: &mut Restorer<'_>) -> Result<(Self, Script), CorruptState> {
        let mut script = Script::default();
        (self.forks, script.fired, script.settings) = restorer.take()?;
        let change = |setting: &AppliedChange| match setting {
            AppliedChange::Event { event, change, value } => {
                let (change, _) = self.scene.events.get(*event)?.changes.get(*change)?;
                Some(value.map_or_else(|| change.clone(), |value| change.to(value)))
            }
            AppliedChange::Fork(text) => Change::parse(&mut self.scene.sources, "--set", text).ok(),
        };
        let changes: Vec<_> =
            script.settings.iter().map(change).collect::<Option<_>>().ok_or(CorruptState)?;
        let model =
            if changes.is_empty() { self } else { self.changed(&changes).or(Err(CorruptState))? };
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
        script.settings.push(AppliedChange::Fork(text.into()));
        Ok(changed)
    }
}
