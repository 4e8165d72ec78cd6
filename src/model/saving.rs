//! Saving what events have done, and forking from there.

use super::events::AppliedChange;
use super::{Model, Script};
use crate::base::archive::{CorruptState, Restorer, Saver};
use crate::base::diagnostic::{Error, Span};
use crate::environment::Environment;
use crate::scene::Change;

pub const EVENTS: &str = "events";

impl Model {
    pub fn save(&self, script: &Script, saver: &mut Saver) {
        let Self {
            scene: _,
            seed: _,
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
        let Script { fired, just_fired: _, settings } = script;
        saver.put(&(forks, fired, settings));
    }

    /// The model as its scene began it, to the one that was saved.
    pub fn restore(mut self, restorer: &mut Restorer<'_>) -> Result<(Self, Script), CorruptState> {
        let mut script = Script::default();
        (self.forks, script.fired, script.settings) = restorer.take()?;
        let mut sources = self.scene.sources.clone();
        let change = |setting: &AppliedChange| match setting {
            AppliedChange::Event { event, change, value } => {
                let (change, _) = self.scene.events.get(*event)?.changes.get(*change)?;
                Some(value.map_or_else(|| change.clone(), |value| change.to(value)))
            }
            AppliedChange::Fork(text) => Change::parse_again(&mut sources, text).ok(),
        };
        let changes: Vec<_> =
            script.settings.iter().map(change).collect::<Option<_>>().ok_or(CorruptState)?;
        let model = if changes.is_empty() {
            self
        } else {
            self.changed_from(sources, &changes).or(Err(CorruptState))?
        };
        Ok((model, script))
    }

    /// Later draws follow another seed. What is drawn already, such as the solids, stays.
    pub fn reseed(&mut self, seed: u64, environment: &mut Environment) {
        self.forks.push((environment.ids_used, seed));
        environment.seed = seed;
    }

    /// The model with changes that an event could make, each given as `KEY=VALUE`.
    pub fn amended(&self, texts: &[String]) -> Result<Amendment, Error> {
        let mut sources = self.scene.sources.clone();
        let mut changes = Vec::new();
        let mut span = Span::default();
        for text in texts {
            let change = Change::parse_again(&mut sources, text);
            let refuse = |problem| sources.error(vec![problem]);
            let change = change.map_err(refuse)?;
            span = change.path[0].span.to(change.value.span);
            change.check_settable(span).map_err(refuse)?;
            changes.push(change);
        }
        let model = self.changed_in_place(&sources, &changes, span)?;
        Ok(Amendment { model, changes, texts: texts.into() })
    }
}

/// Changes from outside a run that have been checked, and not made yet.
pub struct Amendment {
    model: Model,
    changes: Vec<Change>,
    texts: Vec<String>,
}

impl Amendment {
    /// Makes them as an event would, and gives the model to go on with.
    pub fn make(self, script: &mut Script, environment: &mut Environment) -> Result<Model, Error> {
        let Self { model, changes, texts } = self;
        model.update_the_living(environment, &changes, |it| model.scene.sources.error(vec![it]))?;
        for text in texts {
            script.settings.retain(
                |old| !matches!(old, AppliedChange::Fork(old) if Change::have_one_key(old, &text)),
            );
            script.settings.push(AppliedChange::Fork(text));
        }
        Ok(model)
    }
}
