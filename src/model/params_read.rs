//! Which of its spec's params make a difference to each kind.

use super::Model;
use crate::lang::Mentions;

impl Model {
    /// For each kind, those that its process comes to, or a var of its that anything reads.
    pub fn params_read(&self) -> Vec<Vec<&str>> {
        let kinds = 0..self.programs.len();
        let fields: Vec<_> =
            kinds.clone().flat_map(|kind| self.mentions(kind, &[]).fields).collect();
        let of_kind = |kind: usize| {
            let program = &self.programs[kind];
            let vars = program.vars.iter().filter(|var| var.field.is_some()).map(|var| &*var.name);
            let read: Vec<_> =
                vars.filter(|var| fields.contains(var) || self.scene.mentions(var)).collect();
            let names = self.mentions(kind, &read).names;
            program.params.iter().map(|(name, _)| &**name).filter(|it| names.contains(it)).collect()
        };
        kinds.map(of_kind).collect()
    }

    /// From the process that a kind starts as, and from some of its vars.
    fn mentions<'a>(&'a self, kind: usize, vars: &[&'a str]) -> Mentions<'a> {
        let (program, instance) = (&self.programs[kind], &self.scene.kinds[kind].instance);
        let start = program.definitions[program.start].name.as_str();
        let given = instance.params.iter().chain(&instance.vars);
        let replaced: Vec<_> = given.map(|(name, _)| name.text.as_str()).collect();
        self.specs[kind].mentions(&[vars, &[start]].concat(), &replaced)
    }
}
