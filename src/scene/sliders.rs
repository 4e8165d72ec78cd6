//! `[sliders]`: the ranges that an author gives to the viewer's sliders.

use super::Scene;
use super::expect::Range;
use super::reader::{Reader, Table};
use crate::base::diagnostic::{Diagnostic, suggest_or_list};
use crate::lang::Program;
use std::sync::Arc;

impl Reader<'_> {
    pub fn sliders(&mut self, top: &Table<'_>) -> Vec<Range> {
        self.ranges(top.get("sliders"), "")
    }
}

impl Scene {
    /// An error for each range whose key is no param. `programs` has one for each kind.
    pub fn stray_sliders(&self, programs: &[Arc<Program>]) -> Vec<Diagnostic> {
        let mut keys: Vec<_> =
            self.document.names_in("params").map(|name| format!("params.{name}")).collect();
        for (kind, program) in self.kinds.iter().zip(programs) {
            let fixed = program.params.iter().map(|(name, _)| name);
            let drawn = program.vars.iter().filter(|var| var.field.is_none()).map(|var| &var.name);
            let key = |name| format!("actors.{}.params.{name}", kind.name.text);
            keys.extend(fixed.chain(drawn).map(key));
        }
        let stray = |range: &Range| {
            let hint = suggest_or_list(&range.key, keys.iter().map(String::as_str));
            Diagnostic::new(range.span, format!("there is no param `{}`", range.key), hint)
        };
        self.sliders.iter().filter(|range| !keys.contains(&range.key)).map(stray).collect()
    }

    /// Whether any value outside `[params]` has this word.
    pub fn mentions(&self, word: &str) -> bool {
        let mut sections = self.document.root().entries().iter();
        sections.any(|(name, section)| name.text != "params" && section.mentions(word))
    }

    /// Those of `[params]` that the rest of the scene reads, at once or by way of others.
    pub fn params_read(&self) -> Vec<&str> {
        let params = self.document.entries_in("params");
        let mut read: Vec<_> =
            params.iter().filter(|(name, _)| self.mentions(&name.text)).collect();
        while let Some(next) = params.iter().find(|(name, _)| {
            read.iter().all(|(known, _)| known.text != name.text)
                && read.iter().any(|(_, value)| value.mentions(&name.text))
        }) {
            read.push(next);
        }
        read.into_iter().map(|(name, _)| name.text.as_str()).collect()
    }
}
