//! What the checker is told of a scene, and the checks that are cheap enough for every run.

use super::Model;
use crate::base::diagnostic::{Diagnostic, Problem};
use crate::base::limits;
use crate::ports;
use crate::verify::Budget;
use crate::verify::act::{self, Behaviour, Finding};
use std::rc::Rc;

impl Model {
    /// Each kind, with the births that runs can come to.
    pub fn behaviours(&self, budget: Budget) -> Vec<Rc<Behaviour>> {
        act::with_births(
            (0..self.programs.len()).map(|kind| self.behaviour(kind)).collect(),
            budget,
        )
    }

    pub fn behaviour(&self, kind: usize) -> Behaviour {
        let program = self.programs[kind].clone();
        let name = &self.scene.kinds[kind].name.text;
        let changes = || self.scene.events.iter().flat_map(|event| &event.changes);
        let derived = program.derived_params();
        let is_set = |var: &usize| {
            changes().any(|(change, _)| {
                derived.contains(var) || change.sets_var(name, &program.vars[*var].name)
            })
        };
        let own = &self.scene.kinds[kind];
        let behaviour = Behaviour {
            kind: Some(kind as u32),
            is_placed: own.count > 0 || own.from.is_some() || self.is_added(kind),
            births: Vec::new(),
            disturbed: (0..program.vars.len()).filter(is_set).collect(),
            // A bad header is for `add_start_table` to report.
            listed: self
                .start_table(kind)
                .ok()
                .flatten()
                .map_or_else(Vec::new, |it| it.listed_vars()),
            program,
            vocabulary: self.vocabulary.clone(),
            sources: self.scene.sources.clone(),
            ports: ports::signatures(),
        };
        let births = self.programs.iter().flat_map(|parent| behaviour.births_in_text(parent));
        Behaviour { births: births.collect(), ..behaviour }
    }

    /// Whether a `spawn` or an event may make more of a kind, going by the text.
    pub fn may_gain_actors(&self, kind: usize) -> bool {
        let unplaced = Behaviour { is_placed: false, ..self.behaviour(kind) };
        self.is_added(kind)
            || self.programs.iter().any(|it| !unplaced.births_in_text(it).is_empty())
    }

    fn is_added(&self, kind: usize) -> bool {
        self.scene.events.iter().flat_map(|event| &event.adds).any(|add| add.0 == kind)
    }

    /// An error for each kind that is sure to pile components up in some world.
    pub(super) fn piles(&self) -> Vec<Diagnostic> {
        (self.programs.iter().enumerate())
            .filter(|(_, program)| !act::recurs_through_parallel(program, program.start).is_empty())
            .filter_map(|(kind, program)| {
                act::piles_up(&Rc::new(self.behaviour(kind)), program.start, false)
            })
            .map(|finding| finding.diagnostic)
            .collect()
    }

    /// A warning for each kind that steers, and has nothing to give it a speed.
    fn standstills(&self) -> impl Iterator<Item = Diagnostic> {
        self.scene.kinds.iter().zip(&self.programs).filter_map(|(kind, program)| {
            let request = |names: &[&str]| {
                let mut actions = program.reachable_actions(program.start);
                actions
                    .find(|it| ports::actuator_of(it.1).is_some_and(|name| names.contains(&name)))
            };
            let (.., span) = request(&["steer"])?;
            let may_move = kind.speed.is_some()
                || kind.from.is_some()
                || kind.physique.is_some()
                || kind.gait.drift > 0.0
                || request(&["move", "push", "hop"]).is_some();
            let name = &kind.name.text;
            let message =
                format!("`steer!` only turns, and `{name}` has no speed, so it will not move");
            let hint = format!(
                "set `actors.{name}.speed`, or use `move!`; to turn on the spot, set it to 0"
            );
            (!may_move).then(|| Diagnostic::new(span, message, hint))
        })
    }

    /// What the text of the specs shows, with no system built.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = act::unheard_signals(&self.programs, &self.vocabulary);
        for program in &self.programs {
            findings.extend(act::lint(program, program.start, false));
            findings.extend(act::unused(program, &self.scene.sources));
        }
        findings.sort_by_key(|finding| finding.diagnostic.span);
        findings.dedup_by(|one, other| one.diagnostic == other.diagnostic);
        findings
    }

    /// The same, fit to show before a run.
    pub fn warnings(&self) -> Vec<Problem> {
        let findings = self.findings().into_iter().map(|finding| finding.diagnostic);
        let remarks = self.check_headers().unwrap_or_default();
        let all = self
            .scene
            .rounded
            .clone()
            .into_iter()
            .chain(self.scene.blurs())
            .chain(self.standstills())
            .chain(remarks)
            .chain(findings);
        all.take(limits::PROBLEMS_SHOWN).map(|each| self.scene.sources.problem(each)).collect()
    }
}
