//! `[fields]` and `[regions]`: what a scene lays over its world for specs to read.

use super::quantity::Rule;
use super::reader::{Entry, Reader, Table};
use crate::lang::syntax::Name;
use crate::lang::{ScalarField, check_field};
use crate::space::Bounds;
use std::sync::Arc;

impl Reader<'_> {
    /// A field may read those above it.
    pub fn fields(&mut self, top: &Table<'_>) {
        for (name, entry) in self.named(top.get("fields")) {
            self.identifier(name);
            let formula = self.expression(entry.item).filter(|formula| {
                let errors = check_field(formula, self.prelude, &self.vocabulary);
                let is_sound = errors.is_empty();
                self.errors.extend(errors);
                is_sound
            });
            self.vocabulary.scalar_fields.push(ScalarField { name: name.text.clone(), formula });
        }
    }

    /// Each with its place among the vocabulary's targets.
    /// Each is one box or several, with its place among the vocabulary's targets.
    pub fn regions(&mut self, top: &Table<'_>) -> Vec<(u32, Arc<[Bounds]>)> {
        let mut regions = Vec::new();
        for (name, entry) in self.named(top.get("regions")) {
            let target = self.new_target(name, "region");
            self.vocabulary.regions.push(target);
            let entries = self.one_or_more(Some(entry));
            if entries.is_empty() {
                let hint = "list at least one `{ at = […], size = […] }`";
                self.error::<()>(entry.span(), "this region has no box", hint);
            }
            regions
                .push((target, entries.into_iter().filter_map(|it| self.region_box(it)).collect()));
        }
        regions
    }

    pub(super) fn new_target(&mut self, name: &Name, sort: &str) -> u32 {
        self.identifier(name);
        if !self.vocabulary.target_named(&name.text).kinds.is_empty() {
            let message = format!("`{}` is a kind or a tag already", name.text);
            self.error::<()>(name.span, message, format!("give the {sort} another name"));
        }
        self.vocabulary.target(&name.text).expect("it was just named")
    }

    fn region_box(&mut self, entry: Entry<'_>) -> Option<Bounds> {
        let table = self.table(Some(entry), &["at", "size"]);
        let [at, size] = ["at", "size"].map(|key| self.required(&table, key));
        let centre = self.vector(at, Rule::Position(self.world));
        let size = self.vector(size, Rule::Size)?;
        Some(Bounds::around(centre?, 0.5 * if self.world.planar { size.with_z(0.0) } else { size }))
    }
}
