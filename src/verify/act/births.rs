//! The vars with which actors are born, followed from parent to child.

use super::answers::Kept;
use super::behaviour::{Behaviour, Birth};
use super::explorer::{Explorer, Mode};
use super::interval::Known;
use super::tracking::Tracking;
use super::transition::Deed;
use crate::base::diagnostic::Span;
use crate::lang::control::Order;
use crate::lang::{Action, Actuator, Expr, Field, Form, Program};
use crate::verify::budget::Budget;
use crate::verify::explore::Key;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::{rc::Rc, sync::Arc};

/// Its place, its kind, and each field with its value.
type Spawn<'a> = (Span, &'a Expr, &'a [[Arc<Expr>; 2]]);

impl Behaviour {
    fn spawns<'a>(&self, parent: &'a Program) -> Vec<Spawn<'a>> {
        let spawn = |(action, span): (&'a Action, Span)| {
            let Action::Act { actuator: Actuator::Port(port), arguments } = action else {
                return None;
            };
            let vars = arguments.get(self.place_of(*port, "vars")?..)?;
            Some((span, &*arguments[0], vars.as_chunks().0))
        };
        parent.actions().filter_map(spawn).collect()
    }

    /// The births that a parent's text allows, with only its constants known.
    pub fn births_in_text(&self, parent: &Program) -> Vec<Birth> {
        let has_var = |field: u32| self.program.vars.iter().any(|var| var.field == Some(field));
        let given = |[field, value]: &[Arc<Expr>; 2]| {
            let field = Some(field.constant()?.number() as u32).filter(|it| has_var(*it))?;
            Some((field, value.constant().and_then(|it| Known::Exactly(it).held())))
        };
        let may_be_mine = |kind: &Expr| match (kind.constant(), self.kind) {
            (Some(target), Some(own)) => self.vocabulary.kinds_of(target.index()).contains(&own),
            _ => true,
        };
        let spawns = self.spawns(parent).into_iter().filter(|it| may_be_mine(it.1));
        let birth = |(spawn, _, vars): (_, _, &[_])| Birth {
            spawn,
            is_sure: false,
            vars: vars.iter().filter_map(given).collect(),
        };
        spawns.map(birth).filter(|birth| !birth.vars.is_empty() || !self.is_placed).collect()
    }
}

/// A scene's kinds, each with the births that runs of them all can come to. If those are too many to
/// follow, they stay as the text allows.
pub fn with_births(mut kinds: Vec<Behaviour>, budget: Budget) -> Vec<Rc<Behaviour>> {
    let starts: Vec<_> = kinds.iter().map(|kind| kind.program.start).collect();
    let gives_vars =
        kinds.iter().any(|it| it.spawns(&it.program).iter().any(|it| !it.2.is_empty()));
    let known = kinds.iter().map(|kind| Behaviour { births: Vec::new(), ..kind.clone() });
    if let Some(births) =
        gives_vars.then(|| follow(known.collect(), &starts, |_| true, budget)).flatten()
    {
        kinds.iter_mut().zip(births).for_each(|(kind, births)| kind.births = births);
    }
    kinds.into_iter().map(Rc::new).collect()
}

/// The same for a spec with no scene, whose actors start as this process. Only where they spawn their
/// own `kind` is the parent known.
pub fn with_own_births(alone: &Rc<Behaviour>, start: usize, budget: Budget) -> Rc<Behaviour> {
    let program = &alone.program;
    let reached: Vec<_> = program.reachable_actions(start).map(|it| it.2).collect();
    let is_own =
        |kind: &Expr| kind.form == Form::Field(Field::Kind) && kind.operands[0].form == Form::Me;
    let own = alone.spawns(program).into_iter().filter(|it| is_own(it.1));
    let own: Vec<_> = own.map(|it| it.0).collect();
    let mut known = (**alone).clone();
    known.births.retain(|birth| !own.contains(&birth.spawn));
    if !alone.births.iter().any(|it| own.contains(&it.spawn) && reached.contains(&it.spawn)) {
        return Rc::new(known);
    }
    match follow(vec![known.clone()], &[start], |spawn| own.contains(&spawn), budget) {
        Some(mut births) => Rc::new(Behaviour { births: births.remove(0), ..known }),
        None => alone.clone(),
    }
}

/// A state to look at, and whether a run comes to it without leaning on untracked data.
type Visit = (usize, Key, bool);

fn follow(
    kinds: Vec<Behaviour>,
    starts: &[usize],
    is_followed: impl Fn(Span) -> bool,
    budget: Budget,
) -> Option<Vec<Vec<Birth>>> {
    let budget = budget.for_a_first_try();
    let mut births: Vec<_> = kinds.iter().map(|kind| kind.births.clone()).collect();
    let mode = Mode { kept: Kept { spawns: true, ..Kept::default() }, ..Mode::closed(Order::Any) };
    let mut explorers = Vec::new();
    let mut controls = Vec::new();
    let mut pending = VecDeque::<Visit>::new();
    for (kind, (behaviour, start)) in kinds.into_iter().zip(starts).enumerate() {
        let tracking = Tracking::of(&behaviour.program, None);
        let is_placed = behaviour.is_placed;
        let mut explorer = Explorer::new(&Rc::new(behaviour), mode.clone(), tracking, budget);
        controls.push(explorer.first_control(*start).ok()?);
        for edge in explorer.births(controls[kind]).ok()?.into_iter().filter(|_| is_placed) {
            pending.push_back((kind, edge.target, explorer.transitions[edge.label].is_sure()));
        }
        explorers.push(explorer);
    }
    let mut seen: FxHashSet<Visit> = pending.iter().copied().collect();
    let mut known = FxHashSet::default();
    while let Some((kind, key, is_sure)) = pending.pop_front() {
        (seen.len() <= budget.states).then_some(())?;
        let mut edges = Vec::new();
        if !explorers[kind].behaviour.spawns(&explorers[kind].behaviour.program).is_empty() {
            explorers[kind].expand(key, None, &mut edges).ok()?;
        }
        let mut next = Vec::new();
        for edge in edges {
            let transition = explorers[kind].transitions[edge.label].clone();
            let is_sure = is_sure && transition.is_sure();
            next.push((kind, edge.target, is_sure));
            let Some(Deed::Spawn { kind: child, vars, span }) = transition.deeds.last() else {
                continue;
            };
            let is_sure = is_sure && (child.is_some() || explorers.len() == 1);
            let birth = Birth { spawn: *span, is_sure, vars: vars.clone() };
            for other in
                (0..explorers.len()).filter(|it| child.is_none_or(|child| child as usize == *it))
            {
                if is_followed(*span) && known.insert((other, birth.clone())) {
                    let explorer = &mut explorers[other];
                    let mut born = Vec::new();
                    explorer.add_birth(controls[other], Some(&birth), &mut born).ok()?;
                    next.extend(
                        born.iter()
                            .map(|it| (other, it.target, explorer.transitions[it.label].is_sure())),
                    );
                    births[other].push(birth.clone());
                }
            }
        }
        pending.extend(
            next.into_iter()
                .filter(|it| !seen.contains(&(it.0, it.1, true)) && seen.insert(*it))
                .collect::<Vec<_>>(),
        );
    }
    for (kind, births) in births.iter_mut().enumerate() {
        births.retain(|it| {
            it.is_sure || !known.contains(&(kind, Birth { is_sure: true, ..it.clone() }))
        });
    }
    Some(births)
}
