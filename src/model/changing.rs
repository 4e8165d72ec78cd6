//! The model as the checker needs it: with every value that events, the seed or a test's ranges can
//! give a param.

use super::Model;
use crate::base::diagnostic::Error;
use crate::lang::syntax::Name;
use crate::lang::{Changing, Value};
use crate::scene::Item;

impl Model {
    /// No run can be made of it.
    pub fn with_all_its_changes(&self) -> Result<Self, Error> {
        let mut scene = self.scene.changed(&[])?;
        let varying = self.varying_params();
        scene.vocabulary.changing = self.changing_params(&varying);
        scene.vocabulary.changing.extend(self.varying_words(&varying));
        for range in &self.scene.expect.ranges {
            let keys: Vec<_> = range.key.split('.').collect();
            let ["actors", kind, "params" | "vars", name, ..] = keys[..] else { continue };
            for own in scene.kinds.iter_mut().filter(|own| own.name.text == kind) {
                own.instance.ranged.push((name.to_owned(), range.is_whole));
            }
        }
        for (change, _) in self.scene.events.iter().flat_map(|event| &event.changes) {
            let ["actors", kind, "params", param] = change.keys()[..] else { continue };
            let changed = self.scene.changed(std::slice::from_ref(change))?;
            for (own, later) in
                scene.kinds.iter_mut().zip(changed.kinds).filter(|it| it.0.name.text == kind)
            {
                let later =
                    later.instance.params.into_iter().filter(|(name, _)| name.text == param);
                own.instance.later_params.extend(later);
            }
        }
        Ok(Self {
            start_tables: self.start_tables.clone(),
            ..Self::typed(scene, self.specs.clone())?
        })
    }

    /// Whether a key, or any part of it, is drawn from the seed or from a test's range.
    fn is_drawn(&self, key: &str) -> bool {
        let ranged = self.scene.expect.ranges.iter().map(|range| &range.key);
        let is_it = |rest: &str| rest.is_empty() || rest.starts_with('.');
        ranged.chain(&self.scene.drawn).any(|drawn| drawn.strip_prefix(key).is_some_and(is_it))
    }

    /// The scene's params that differ from run to run.
    fn varying_params(&self) -> Vec<&str> {
        let names = self.scene.document.names_in("params");
        self.with_derived(names.filter(|name| self.is_drawn(&format!("params.{name}"))).collect())
    }

    /// Some of the scene's params, and those that are worked out from them.
    fn with_derived<'a>(&'a self, mut names: Vec<&'a str>) -> Vec<&'a str> {
        let params = self.scene.document.entries_in("params");
        while let Some((name, _)) =
            params.iter().find(|(name, item)| !names.contains(&&*name.text) && reads(item, &names))
        {
            names.push(&name.text);
        }
        names
    }

    /// The words for the world's values, where those differ from run to run.
    fn varying_words(&self, params: &[&str]) -> Vec<Changing> {
        let world = self.scene.document.entries_in("world");
        let varies = |key: &str| {
            let mut items = world.iter().filter(|(name, _)| name.text == key);
            self.is_drawn(&format!("world.{key}"))
                || items.any(|(_, item)| {
                    let may_draw =
                        item.text().is_some() || item.items().iter().any(|it| it.text().is_some());
                    reads(item, params)
                        || may_draw && self.scene.drawn.iter().any(|it| it == "world")
                })
        };
        // The size may be rounded to whole voxels.
        let size_varies = varies("size") || varies("voxel");
        let words = [("dt", varies("dt")), ("extent", size_varies), ("period", size_varies)];
        let varying = words.into_iter().filter(|(_, varies)| *varies);
        varying.map(|(word, _)| Changing { name: format!("world.{word}"), values: None }).collect()
    }

    /// Those of the scene's params that vary or that events set, and those that are worked out from them.
    fn changing_params(&self, varying: &[&str]) -> Vec<Changing> {
        let mut settings: Vec<(&str, &Item, Option<Value>)> = Vec::new();
        for (event, values) in self.scene.events.iter().zip(&self.measures.values) {
            for ((change, _), value) in event.changes.iter().zip(values) {
                if let ["params", name] = change.keys()[..] {
                    settings.push((
                        name,
                        &change.value,
                        value.as_ref().and_then(|it| it.constant()),
                    ));
                }
            }
        }
        let params = self.scene.document.entries_in("params");
        let names = settings.iter().map(|setting| setting.0).chain(varying.iter().copied());
        let names = self.with_derived(names.collect());
        let changing = params.iter().filter(|(name, _)| names.contains(&&*name.text));
        let with_values = |(name, item): &(Name, Item)| {
            let own = settings.iter().filter(|setting| setting.0 == name.text);
            let values: Option<_> =
                own.map(|(_, item, value)| value.filter(|_| !reads(item, &names))).collect();
            let is_known = !reads(item, &names) && !varying.contains(&&*name.text);
            Changing { name: name.text.clone(), values: values.filter(|_| is_known) }
        };
        changing.map(with_values).collect()
    }
}

fn reads(item: &Item, params: &[&str]) -> bool {
    params.iter().any(|name| item.mentions(name))
}
