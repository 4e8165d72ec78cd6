//! A path of several actors in words: who said what to whom.

use super::product::{Outcome, Product};
use super::state::Actor;
use crate::base::limits;
use crate::lang::{NOBODY, Type};
use crate::verify::act::interval::{Interval, Known};
use crate::verify::act::transition::Deed;
use crate::verify::explore::Key;
use crate::verify::graph::{Edge, Label};
use std::collections::BTreeSet;

#[derive(Debug, serde::Serialize)]
pub struct Scenario {
    /// Each tick in which something happens, and a sentence for each thing.
    pub trace: Vec<Moment>,
    pub ticks: usize,
    /// The untracked data that it leans on.
    pub untracked: BTreeSet<String>,
    #[serde(skip)]
    pub is_sure: bool,
}

#[derive(Debug, serde::Serialize)]
pub struct Moment {
    pub tick: usize,
    pub events: Vec<String>,
}

/// An outcome, kept until it is put into words.
struct Found {
    deeds: Vec<Vec<Deed>>,
    reads: Vec<BTreeSet<u32>>,
    culprit: Option<usize>,
    meals: Vec<(u32, u32)>,
    after: Vec<Actor>,
    order: Vec<usize>,
}

impl Product {
    /// The path starts before the births.
    pub fn narrate(&mut self, path: &[(Label, Key)]) -> Scenario {
        let kinds = self.group.kinds.iter().flat_map(|kind| std::iter::repeat_n(&kind.0, kind.2));
        let mut names: Vec<_> = kinds.zip(0..).map(|(kind, id)| format!("{kind} {id}")).collect();
        let quote = |span| self.explorers[0].behaviour.quote(span);
        let untracked: BTreeSet<_> =
            path.iter().filter_map(|it| self.ticks[it.0].doubt).map(quote).collect();
        let ticks = path[1..].iter().filter(|it| self.ticks[it.0].broken.is_none()).count();
        let mut trace = Vec::new();
        let mut key = self.unborn();
        self.renew_budget();
        for (step, &(label, target)) in path.iter().enumerate().take(limits::TRACE_STEPS_SHOWN) {
            let mut found = None;
            // With no work left to spend, the trace ends early.
            let _ = self.each_outcome(key, &mut |outcome| {
                if found.is_none() && outcome.edge == (Edge { label, target }) {
                    found = Some(Found::of(outcome));
                }
            });
            let Some(found) = found else { break };
            let events = self.events(&self.actors_in(key), &found, &names);
            trace.extend((!events.is_empty()).then(|| Moment { tick: step - 1, events }));
            names = found.order.iter().map(|old| names[*old].clone()).collect();
            key = target;
        }
        Scenario { trace, ticks, is_sure: untracked.is_empty(), untracked }
    }

    fn events(&self, before: &[Actor], found: &Found, names: &[String]) -> Vec<String> {
        let words = &self.explorers[0].behaviour.vocabulary;
        let name = |actor: u32| if actor == NOBODY { "nobody" } else { &names[actor as usize] };
        let spell = |held: Option<Interval>, ty: Type| match Known::of(held, ty).exact() {
            Some(actor) if ty == Type::Actor => Some(name(actor.index()).to_owned()),
            value => value.map(|value| words.spell(value, ty)),
        };
        let said = |signal: u32, value| {
            let (signal, ty) = &words.signals[signal as usize];
            ty.and_then(|ty| spell(value, ty))
                .map_or(signal.clone(), |it| format!("{signal}({it})"))
        };
        let mut events = Vec::new();
        for (me, (actor, deeds)) in before.iter().zip(&found.deeds).enumerate() {
            let mut own = Vec::new();
            for heard in actor.inbox.iter().filter(|it| found.reads[me].contains(&it.signal)) {
                own.push(format!(
                    "hears {} from {}",
                    said(heard.signal, heard.value),
                    name(heard.sender)
                ));
            }
            let explorer = &self.explorers[actor.kind];
            let old = actor.as_peer(explorer).vars;
            let new = found.after.get(me).map_or(Vec::new(), |it| it.as_peer(explorer).vars);
            for (field, value) in new.into_iter().filter(|var| !old.contains(var)) {
                let var =
                    explorer.behaviour.program.vars.iter().find(|var| var.field == Some(field));
                own.extend(var.and_then(|var| {
                    Some(format!("sets {} to {}", var.name, spell(value, var.ty)?))
                }));
            }
            for deed in deeds {
                if let Deed::Send { signal, to, value } = *deed {
                    own.push(format!("says {} to {}", said(signal, value), name(to)));
                }
            }
            let meals = found.meals.iter().filter(|meal| meal.0 as usize == me);
            own.extend(meals.map(|meal| format!("takes {}", name(meal.1))));
            let has_died = actor.is_alive && found.after.get(me).is_some_and(|it| !it.is_alive);
            own.extend(has_died.then(|| "dies".into()));
            own.extend((found.culprit == Some(me)).then(|| "goes wrong here".into()));
            events.extend(own.into_iter().map(|event| format!("{} {event}", names[me])));
        }
        events
    }
}

impl Found {
    fn of(outcome: Outcome<'_>) -> Self {
        let turns = || outcome.turns.iter();
        Self {
            deeds: turns().map(|it| it.map_or(Vec::new(), |it| it.deeds.clone())).collect(),
            reads: turns().map(|it| it.map_or(BTreeSet::new(), |it| it.reads.clone())).collect(),
            culprit: turns().position(|it| it.is_some_and(|it| it.is_breach || it.fault.is_some())),
            meals: outcome.meals.into(),
            after: outcome.after.into(),
            order: outcome.order,
        }
    }
}
