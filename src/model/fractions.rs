//! Integers that stand for numbers. A param or a var that starts as `1` is a number from the start if
//! an event sets it to `0.5`, and one that is `0.5` stays a number when it is set to `1`.

use super::Model;
use super::metrics::type_of;
use crate::base::diagnostic::Error;
use crate::lang::{Type, Value, Vocabulary};
use crate::scene::{Change, Scene};

type Key = Vec<String>;

fn key_of(change: &Change) -> Key {
    change.keys().into_iter().map(String::from).collect()
}

/// That of the scene's own param that a change names.
fn type_of_param(change: &Change, vocabulary: &Vocabulary) -> Option<Type> {
    let ["params", name] = change.keys()[..] else { return None };
    vocabulary.settings.iter().find(|it| it.0 == name).map(|it| it.1)
}

/// Those of the scene's own params that are integers, and that an event gives a number.
pub(super) fn fractional_params(scene: &Scene, vocabulary: &Vocabulary) -> Vec<Key> {
    let changes = scene.events.iter().flat_map(|event| &event.changes);
    let widening = changes.filter(|(change, formula)| {
        type_of_param(change, vocabulary) == Some(Type::Integer)
            && formula.as_ref().and_then(|it| type_of(it, scene, vocabulary)) == Some(Type::Number)
    });
    widening.map(|(change, _)| key_of(change)).collect()
}

impl Model {
    /// The same model, with numbers for each kind's integers that an event gives a number.
    pub(super) fn with_fractions_of_kinds(self) -> Result<Self, Error> {
        let changes = self.scene.events.iter().flat_map(|event| &event.changes).map(|it| &it.0);
        let mut keys = Vec::new();
        let mut lean = None;
        for change in changes.filter(|change| self.type_set_by(change) == Some(Type::Integer)) {
            if change.path[0].text != "actors" || keys.contains(&key_of(change)) {
                continue;
            }
            let scene = lean.take().map_or_else(|| self.scene.without_fixed_events(), Ok)?;
            let changed = scene.changed(std::slice::from_ref(change));
            // Whatever else is wrong with the change is told when the events are rehearsed.
            let changed = changed.and_then(|scene| Self::typed(scene, self.specs.clone()));
            if changed.is_ok_and(|model| model.type_set_by(change) == Some(Type::Number)) {
                keys.push(key_of(change));
            }
            lean = Some(scene);
        }
        if keys.is_empty() {
            Ok(self)
        } else {
            Self::check(
                self.scene.changed_with_numbers(self.scene.sources.clone(), &[], keys)?,
                self.specs,
            )
        }
    }

    pub(super) fn numbers_set_by(&self, changes: &[Change]) -> Vec<Key> {
        changes.iter().filter(|it| self.type_set_by(it) == Some(Type::Number)).map(key_of).collect()
    }

    /// That of the param or the var that a change names, if it is an integer or a number.
    fn type_set_by(&self, change: &Change) -> Option<Type> {
        let ["actors", kind, _, name] = change.keys()[..] else {
            return type_of_param(change, &self.vocabulary);
        };
        let program =
            &self.programs[self.scene.kinds.iter().position(|it| it.name.text == kind)?];
        match program.params.iter().find(|(known, _)| known == name) {
            Some((_, Value::Integer(_))) => Some(Type::Integer),
            Some((_, Value::Number(_))) => Some(Type::Number),
            _ => program.vars.iter().find(|var| var.name == name).map(|var| var.ty),
        }
    }
}
