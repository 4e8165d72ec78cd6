//! `sillage check SCENE --together`.

use super::review::{Heading, Review};
use super::{counted, words};
use crate::base::diagnostic::{Error, suggest_or_list};
use crate::base::limits;
use crate::cli::output::{Output, Status};
use crate::lang::monitor::Monitor;
use crate::model::Model;
use crate::verify::act::together::{Exploring, Group, Scenario, Trouble};
use crate::verify::act::{self, Finding, Sort, Verdict};
use serde_json::json;
use std::rc::Rc;

impl Review<'_> {
    pub fn together(
        mut self,
        model: &Model,
        counts: &str,
        is_apart: bool,
        output: &Output,
    ) -> Result<Status, Error> {
        let sources = &model.scene.sources;
        let counts = headcounts(model, counts)?;
        let kind = |(index, count): (usize, &usize)| {
            (model.scene.kinds[index].name.text.clone(), Rc::new(model.behaviour(index)), *count)
        };
        let metrics = model.measures.metrics.clone().into();
        let kinds = counts.iter().enumerate().map(kind).collect();
        let mut group = Group { kinds, is_apart, metrics, conditions: Vec::new() };
        let (conditions, others): (Vec<_>, _) =
            model.measures.always.iter().cloned().partition(|it| group.can_judge(it));
        group.conditions = conditions;
        let group = Rc::new(group);
        let mut all = group.explore(None, self.budget());
        self.survey(&group, &mut all);

        let is_the_scene =
            model.scene.kinds.iter().zip(&counts).all(|(kind, count)| kind.count == *count);
        for (index, condition) in group.conditions.iter().enumerate() {
            let heading = Heading { span: condition.span, title: None, process: None };
            match all.breach_of(index) {
                Some(breach) if breach.ticks == 0 && breach.is_sure && !is_the_scene => {
                    self.skip(
                        condition.span,
                        "it is false of these actors from the start",
                        sources,
                    );
                }
                breach => self.conclude(heading, breach, &all, model),
            }
        }
        self.has_judged_no_condition = group.conditions.is_empty() && !others.is_empty();
        for condition in others {
            self.skip(condition.span, "it reads more than the actors' vars and ids", sources);
        }
        for kind in (0..counts.len()).filter(|kind| counts[*kind] > 0) {
            self.claims_of(kind, &group, model)?;
        }
        Ok(self.finish(sources, output))
    }

    fn survey(&mut self, group: &Group, all: &mut Exploring) {
        let present = group.kinds.iter().filter(|kind| kind.2 > 0);
        let who: Vec<_> = present.map(|(name, _, count)| format!("{count} {name}")).collect();
        let size = all.exceeded().is_none().then(|| all.size());
        let stuck = all.deadlock();
        let deadlock = match &stuck {
            Some(trouble) => trouble.scenario.is_sure.then_some(true),
            None => size.map(|_| false),
        };
        self.words += &format!("{}, together", who.join(" and "));
        if let Some((states, ticks)) = size {
            let alike =
                if all.is_symmetric() { ", counting actors of a kind as alike" } else { "" };
            self.words += &format!(
                " ({}, {}{alike})",
                counted(states, "state"),
                counted(ticks, "transition")
            );
        }
        self.words += match (deadlock, &stuck) {
            (Some(true), _) => ": deadlock\n",
            (Some(false), _) => ": no deadlock\n",
            (None, Some(_)) => ": whether they deadlock depends on untracked data\n",
            (None, None) => ": not explored to the end\n",
        };
        self.words += match group.is_apart {
            true => "There is no other actor, and any two may be out of each other's range.\n",
            false => {
                "There is no other actor, and all are in range of each other. To drop that, give --apart.\n"
            }
        };
        self.processes.push(json!({
            "together": who, "apart": group.is_apart, "symmetric": all.is_symmetric(), "deadlock": deadlock,
            "states": size.map(|size| size.0), "transitions": size.map(|size| size.1),
        }));
        self.exceeded = all.exceeded();
        for (trouble, sorts) in [
            (stuck, [Sort::Deadlock, Sort::MayDeadlock]),
            (all.fault(), [Sort::Fault, Sort::MayFault]),
        ] {
            let Some(Trouble { diagnostic, scenario }) = trouble else { continue };
            let sort = sorts[usize::from(!scenario.is_sure)];
            self.scenarios.push((diagnostic.span, scenario));
            self.findings.push(Finding { sort, diagnostic, story: None });
        }
    }

    /// What is proved of one alone holds among any others.
    fn claims_of(&mut self, kind: usize, group: &Rc<Group>, model: &Model) -> Result<(), Error> {
        let sources = &model.scene.sources;
        let behaviour = &group.kinds[kind].1;
        let program = &behaviour.program;
        let mistake = |mistake| sources.error(vec![mistake]);
        for assertion in program.assertions.iter().filter(|it| it.processes[0] == program.start) {
            let process = Some(&*program.definitions[program.start].name);
            let heading =
                Heading { span: assertion.span, title: assertion.title.as_deref(), process };
            if !assertion.claim.is_of_every_run() {
                self.skip(assertion.span, "it is judged without --together", sources);
            } else if let Verdict::Proved =
                act::judge(behaviour, assertion, self.budget()).map_err(mistake)?
            {
                self.verdict(heading, ("proved", Some(true)), json!({}), "", sources);
            } else {
                let monitor = Monitor::new(assertion, program, sources).map_err(mistake)?;
                let mut watched = group.explore(Some((kind, Rc::new(monitor))), self.budget());
                self.conclude(heading, watched.breach_of_claim(), &watched, model);
            }
        }
        self.skip_the_rest(
            program,
            &[program.start],
            "this kind does not start as its process",
            sources,
        );
        Ok(())
    }

    fn conclude(
        &mut self,
        heading: Heading<'_>,
        breach: Option<Scenario>,
        all: &Exploring,
        model: &Model,
    ) {
        let sources = &model.scene.sources;
        let added =
            model.scene.events.iter().find(|event| !event.adds.is_empty()).map(|it| it.span);
        let births = all.spawn().or(added).map(|span| sources.line(span));
        let (verdict, details) = match (&breach, all.exceeded(), births) {
            (Some(breach), ..) if breach.is_sure => {
                (("fails", Some(false)), words::scenario(breach))
            }
            (_, Some(exceeded), _) => {
                self.exceeded = Some(exceeded);
                (("unknown", None), String::new())
            }
            (Some(breach), ..) => (("depends", None), words::scenario(breach)),
            (None, _, Some(line)) => (
                ("depends", None),
                format!("It holds of these actors, but those born at line {line} are left out."),
            ),
            (None, _, None) => (("proved", Some(true)), String::new()),
        };
        self.verdict(heading, verdict, json!(breach), &details, sources);
    }
}

/// For each kind of the scene, from `KIND=N,…`.
fn headcounts(model: &Model, text: &str) -> Result<Vec<usize>, Error> {
    let names = || model.scene.kinds.iter().map(|kind| kind.name.text.as_str());
    let mut counts = vec![0; names().count()];
    for part in text.split(',') {
        let pair = part
            .split_once('=')
            .and_then(|(name, it)| Some((name.trim(), it.trim().parse::<u8>().ok()?)));
        let (name, count) = pair.ok_or_else(|| {
            Error::input(
                format!("--together cannot read `{}`", part.escape_debug()),
                "write it as `client=2,server=1`",
            )
        })?;
        let kind = names().position(|known| known == name).ok_or_else(|| {
            Error::input(
                format!("the scene has no kind `{}`", name.escape_debug()),
                suggest_or_list(name, names()),
            )
        })?;
        counts[kind] += usize::from(count);
    }
    match counts.iter().sum() {
        1..=limits::ACTORS_TOGETHER => Ok(counts),
        all => Err(Error::input(
            format!(
                "--together takes from 1 to {} actors, and these are {all}",
                limits::ACTORS_TOGETHER
            ),
            "two or three of a kind show most races",
        )),
    }
}
