//! The model as the checker needs it: with every value that events can give a param.

use super::Model;
use crate::base::diagnostic::Error;
use crate::lang::syntax::Name;
use crate::lang::{Changing, Value};
use crate::scene::Item;

impl Model {
    /// No run can be made of it.
    pub fn with_all_its_changes(&self) -> Result<Self, Error> {
        let mut scene = self.scene.changed(&[])?;
        scene.vocabulary.changing = self.changing_params();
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

    /// Those of the scene's params that events set, and those that are worked out from them.
    fn changing_params(&self) -> Vec<Changing> {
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
        let mut names: Vec<_> = settings.iter().map(|setting| setting.0).collect();
        let reads = |item: &Item, names: &[&str]| names.iter().any(|name| item.mentions(name));
        while let Some((name, _)) =
            params.iter().find(|(name, item)| !names.contains(&&*name.text) && reads(item, &names))
        {
            names.push(&name.text);
        }
        let changing = params.iter().filter(|(name, _)| names.contains(&&*name.text));
        let with_values = |(name, item): &(Name, Item)| {
            let own = settings.iter().filter(|setting| setting.0 == name.text);
            let values: Option<_> =
                own.map(|(_, item, value)| value.filter(|_| !reads(item, &names))).collect();
            Changing { name: name.text.clone(), values: values.filter(|_| !reads(item, &names)) }
        };
        changing.map(with_values).collect()
    }
}
