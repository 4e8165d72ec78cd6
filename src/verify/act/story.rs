//! A path through a system, in the spec's own words.

use super::facts::Fact;
use super::system::System;
use super::transition::{Leaning, Transition};
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::lang::control::Move;
use crate::lang::syntax::Spelling;
use crate::verify::graph::Edge;
use crate::verify::state_space::{Reliance, Site, Step};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Debug, serde::Serialize)]
pub struct Story {
    /// No more than are shown.
    #[serde(rename = "trace")]
    pub steps: Vec<Step>,
    #[serde(rename = "trace_length")]
    pub length: usize,
    /// The steps from this one on repeat for ever.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loop_from: Option<usize>,
    pub leans_on: Reliance,
}

impl System {
    /// `unshown` is a last step that only proves the point, such as the tick that a wait lets pass.
    pub fn story(&self, path: &[Edge], unshown: Option<Edge>) -> Story {
        let mut known = FxHashMap::default();
        let mut step = |edge: &Edge| {
            known.entry(edge.label).or_insert_with(|| self.step(self.transition(*edge))).clone()
        };
        let is_shown = |it: &Transition| !it.is_birth || it.spawn.is_some() || it.fault.is_some();
        let leans_on = self.reliance(path.iter().copied().chain(unshown));
        let path: Vec<_> = path.iter().filter(|edge| is_shown(self.transition(**edge))).collect();
        let steps = path.iter().copied().take(limits::TRACE_STEPS_SHOWN).map(&mut step).collect();
        Story { steps, length: path.len(), loop_from: None, leans_on }
    }

    pub fn step(&self, transition: &Transition) -> Step {
        let behaviour = &self.explorer.behaviour;
        let unfolded = self.unfolded(transition);
        let program = &behaviour.program;
        let site = |node: usize| Site {
            action: behaviour.text(unfolded.span(node)),
            process: program.definitions[program.info(unfolded.term(node)).owner].name.clone(),
            line: behaviour.sources.line(unfolded.span(node)) as u32,
        };
        let mut step =
            Step { sites: transition.nodes().into_iter().map(site).collect(), ..Step::default() };
        step.action = match transition.chosen {
            None if transition.is_birth => {
                let by = |spawn| format!("born by {}", behaviour.quote(spawn));
                transition.spawn.map_or("born".into(), by)
            }
            None => "fault".into(),
            Some(Move::Tick(_)) => "tick".into(),
            Some(Move::Alone(_)) => Spelling::of(&step.sites[0].action).name,
            Some(Move::Handshake(first, _)) => {
                let name =
                    |(channel, _): (crate::lang::Channel, _)| &program.channels[channel.0 as usize];
                step.channel = unfolded.half(first).map(name).cloned();
                "tau".into()
            }
        };
        for leaning in &transition.leanings {
            match *leaning {
                Leaning::Sensor(fact, offered) => step.given.push(self.answer(fact, offered)),
                Leaning::Untracked(span) => step.untracked.push(self.quote(span)),
                Leaning::AsItStarts(_) => {}
            }
        }
        step
    }

    pub fn reliance(&self, edges: impl Iterator<Item = Edge>) -> Reliance {
        let leanings: FxHashSet<_> = edges.flat_map(|it| &self.transition(it).leanings).collect();
        let mut reliance = Reliance::default();
        for leaning in leanings {
            match *leaning {
                Leaning::Sensor(fact, _) => reliance.sensors.insert(self.sensor(fact)),
                Leaning::Untracked(span) => reliance.untracked.insert(self.quote(span)),
                Leaning::AsItStarts(_) => false,
            };
        }
        reliance
    }

    /// What the states that are `unsure` lean on.
    pub fn reliance_of(&self, unsure: impl Fn(usize) -> bool) -> Reliance {
        let transitions = || self.found.graph.transitions().filter(|it| unsure(it.0 as usize));
        let mut reliance = self.reliance(transitions().map(|(_, edge)| edge));
        for leaning in transitions().flat_map(|(_, edge)| &self.transition(edge).leanings) {
            if let Leaning::AsItStarts(span) = leaning {
                reliance.untracked.insert(self.quote(*span));
            }
        }
        reliance
    }

    pub fn answer(&self, fact: Fact, offered: bool) -> String {
        format!("{} {}", if offered { "offered" } else { "absent" }, self.sensor(fact))
    }

    /// As it was first written. The same text with other values for its arguments gets a number.
    pub fn sensor(&self, fact: Fact) -> String {
        let offers = &self.explorer.facts.offers;
        let place = offers.partition_point(|(other, _)| *other < fact);
        let name = self.sensor_at(offers[place].1);
        let excerpt = |span| self.explorer.behaviour.sources.excerpt(span).split('?').next();
        match offers[..place].iter().filter(|it| excerpt(it.1) == excerpt(offers[place].1)).count()
        {
            0 => name,
            namesakes => format!("{name} #{}", namesakes + 1),
        }
    }

    pub fn sensor_at(&self, prefix: Span) -> String {
        let text = self.explorer.behaviour.text(prefix);
        text.split('?').next().unwrap_or_default().trim_end().to_owned()
    }

    pub fn quote(&self, span: Span) -> String {
        self.explorer.behaviour.quote(span)
    }
}
