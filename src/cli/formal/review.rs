//! `sillage check` on a spec or a scene: its findings, and its assertions.

use super::{Limit, counted, words};
use crate::base::diagnostic::{Error, Sources, Span};
use crate::base::limits;
use crate::cli::output::{Output, Status, problem_json};
use crate::lang::Program;
use crate::lang::assertion::{Assertion, Claim};
use crate::lang::syntax::on_one_line;
use crate::model::Model;
use crate::verify::act::together::Scenario;
use crate::verify::act::{self, Behaviour, Finding, Severity, Story, Survey, Verdict};
use crate::verify::{Budget, Exceeded};
use serde_json::{Value, json};
use std::rc::Rc;

pub struct Review<'a> {
    pub(super) limit: &'a Limit,
    pub(super) words: String,
    pub(super) processes: Vec<Value>,
    pub(super) assertions: Vec<Value>,
    /// The claims that are not judged.
    skipped: Vec<Value>,
    pub(super) findings: Vec<Finding>,
    /// How several actors come to the finding at a place.
    pub(super) scenarios: Vec<(Span, Scenario)>,
    /// Of the processes that no kind starts as.
    unused: Vec<String>,
    pub(super) exceeded: Option<Exceeded>,
    /// The scene has conditions on several actors, and all are beyond the checker.
    pub(super) has_judged_no_condition: bool,
}

impl<'a> Review<'a> {
    pub fn new(limit: &'a Limit) -> Self {
        let (words, processes, assertions, skipped, findings, scenarios, unused) =
            Default::default();
        Self {
            limit,
            words,
            processes,
            assertions,
            skipped,
            findings,
            scenarios,
            unused,
            exceeded: None,
            has_judged_no_condition: false,
        }
    }

    /// One process, or else each that an actor could start as.
    pub fn spec(
        mut self,
        behaviour: &Rc<Behaviour>,
        only: Option<usize>,
        output: &Output,
    ) -> Result<Status, Error> {
        let program = &behaviour.program;
        let mut starts = vec![only.unwrap_or(program.start)];
        if only.is_none() {
            let mut subjects: Vec<_> =
                program.assertions.iter().map(|it| it.processes[0]).collect();
            subjects.retain(|subject| *subject != program.start);
            subjects.sort_unstable();
            subjects.dedup();
            starts.extend(subjects);
        }
        let others = if only.is_none() { act::other_starts(program, &starts) } else { Vec::new() };
        for start in starts.iter().chain(&others).copied() {
            let name = &program.definitions[start].name;
            let is_open = act::is_compared(program, start);
            let own = act::with_own_births(behaviour, start, self.budget());
            self.process(&own, start, None, is_open)?;
            if others.contains(&start) && !is_open {
                self.words +=
                    &format!("  note: `{name}` is unused, unless a scene starts a kind as it\n");
                self.unused.push(name.clone());
            }
            self.findings.extend(act::lint(program, start, is_open));
        }
        self.findings.extend(act::unused(program, &behaviour.sources));
        self.skip_the_rest(program, &starts, "it is about another process", &behaviour.sources);
        Ok(self.finish(&behaviour.sources, output))
    }

    pub fn scene(mut self, model: &Model, output: &Output) -> Result<Status, Error> {
        let kinds = || model.scene.kinds.iter().zip(&model.programs).enumerate();
        let behaviours = model.behaviours(self.budget());
        for (index, (kind, program)) in kinds().filter(|(_, (kind, _))| kind.spec.is_some()) {
            self.process(&behaviours[index], program.start, Some(&kind.name.text), false)?;
            let file = program.definitions[0].span.file;
            let siblings = model.programs.iter().filter(|it| it.definitions[0].span.file == file);
            let starts = siblings.map(|it| it.start).filter(|it| *it < program.definitions.len());
            let starts: Vec<_> = starts.collect();
            self.skip_the_rest(
                program,
                &starts,
                "no kind starts as its process",
                &model.scene.sources,
            );
            for other in act::other_starts(program, &starts) {
                let name = &program.definitions[other].name;
                if !self.unused.contains(name) && !act::is_compared(program, other) {
                    self.words += &format!("  note: `{name}` is unused in this scene\n");
                    self.unused.push(name.clone());
                }
            }
        }
        if self.processes.is_empty() {
            self.words += "No kind has a spec.\n";
        } else {
            self.words +=
                "Each kind was checked alone. To check a few actors at once, give --together.\n";
        }
        self.findings.extend(model.findings());
        Ok(self.finish(&model.scene.sources, output))
    }

    /// Lists the claims that are about none of these processes.
    pub(super) fn skip_the_rest(
        &mut self,
        program: &Program,
        judged: &[usize],
        why: &str,
        sources: &Sources,
    ) {
        for assertion in program.assertions.iter().filter(|it| !judged.contains(&it.processes[0])) {
            let name = &program.definitions[assertion.processes[0]].name;
            self.skip(assertion.span, &format!("{why}, `{name}`"), sources);
        }
        for span in &program.claims_elsewhere {
            self.skip(*span, &format!("check {} itself", sources.name(span.file)), sources);
        }
    }

    pub(super) fn skip(&mut self, span: Span, reason: &str, sources: &Sources) {
        let (claim, line) = (on_one_line(sources.excerpt(span)), sources.line(span));
        let data = json!({ "claim": claim, "file": sources.name(span.file), "line": line, "reason": reason });
        if !self.skipped.contains(&data) {
            self.words += &format!("  not judged: {claim} (line {line}); {reason}\n");
            self.skipped.push(data);
        }
    }

    fn process(
        &mut self,
        behaviour: &Rc<Behaviour>,
        start: usize,
        kind: Option<&str>,
        is_open: bool,
    ) -> Result<(), Error> {
        let program = &behaviour.program;
        let mut budget = self.budget();
        let survey = act::survey(behaviour, start, is_open, budget);
        let deadlock = survey.deadlock();
        let Survey { size, exceeded, findings, waits_on } = survey;
        let name = &program.definitions[start].name;
        self.words += &match kind {
            Some(kind) => format!("{kind}, as {name}"),
            None if is_called(program, start) => format!("{name}, as a start"),
            None => name.clone(),
        };
        self.words += if is_open { ", with partners outside" } else { "" };
        if let Some((states, transitions)) = size {
            self.words +=
                &format!(" ({}, {})", counted(states, "state"), counted(transitions, "transition"));
        }
        self.words += &match deadlock {
            Some(true) => ": deadlock\n".into(),
            Some(false) if waits_on.is_empty() => ": no deadlock\n".into(),
            Some(false) => {
                format!(": no deadlock, but a wait depends on {}\n", words::reliance(&waits_on))
            }
            None if size.is_some() => ": whether it deadlocks depends on untracked data\n".into(),
            None => ": not explored to the end\n".into(),
        };
        self.processes.push(json!({
            "kind": kind, "process": name, "deadlock": deadlock, "waits_on": waits_on,
            "states": size.map(|size| size.0), "transitions": size.map(|size| size.1),
        }));
        self.exceeded = self.exceeded.or(exceeded);
        self.findings.extend(findings);

        let own: Vec<_> = program.assertions.iter().filter(|it| it.processes[0] == start).collect();
        if size.is_none() {
            // They can only fail or run out too, so they share one budget.
            budget.states = (budget.states / own.len().max(1)).max(1);
        }
        for assertion in own {
            let verdict = act::judge(behaviour, assertion, budget);
            let verdict = verdict.map_err(|mistake| behaviour.sources.error(vec![mistake]))?;
            self.assertion(assertion, verdict, name, &behaviour.sources);
        }
        Ok(())
    }

    /// Once one system has used up the limit, the others get a little, so that the check soon ends.
    pub(super) fn budget(&self) -> Budget {
        let states = self.limit.budget().states;
        Budget { states: self.exceeded.map_or(states, |_| states.min(limits::LEAST_BUDGET_STATES)) }
    }

    fn assertion(
        &mut self,
        assertion: &Assertion,
        verdict: Verdict,
        process: &str,
        sources: &Sources,
    ) {
        let mut data = json!({});
        let (word, holds, details) = match verdict {
            Verdict::Proved => ("proved", Some(true), String::new()),
            Verdict::Depends(reliance) => {
                data["leans_on"] = json!(reliance);
                let what = if matches!(assertion.claim, Claim::Equivalent(_)) {
                    "No difference is found"
                } else {
                    "It can happen"
                };
                (
                    "depends",
                    None,
                    format!("{what}, but that depends on {}.\n", words::reliance(&reliance)),
                )
            }
            Verdict::MayFail(why, story) => {
                ("depends", None, counterexample(why, &story, &mut data))
            }
            Verdict::Fails(why, story) => {
                ("fails", Some(false), counterexample(why, &story, &mut data))
            }
            Verdict::Unknown(exceeded) => {
                self.exceeded = self.exceeded.or(Some(exceeded));
                ("unknown", None, String::new())
            }
        };
        let heading = Heading {
            span: assertion.span,
            title: assertion.title.as_deref(),
            process: Some(process),
        };
        self.verdict(heading, (word, holds), data, &details, sources);
    }

    /// `more` are the keys that only some verdicts have.
    pub(super) fn verdict(
        &mut self,
        Heading { span, title, process }: Heading<'_>,
        (word, holds): (&str, Option<bool>),
        more: Value,
        details: &str,
        sources: &Sources,
    ) {
        let claim = on_one_line(sources.excerpt(span));
        let line = sources.line(span);
        let mut data = json!({ "process": process, "title": title, "claim": claim, "line": line });
        extend(&mut data, more);
        extend(&mut data, json!({ "verdict": word, "holds": holds }));
        self.assertions.push(data);
        self.words += &format!("  {word:7}  {} (line {line})\n", title.unwrap_or(&claim));
        details.lines().for_each(|line| self.words += &format!("    {line}\n"));
    }

    pub(super) fn finish(mut self, sources: &Sources, output: &Output) -> Status {
        let place =
            |it: &Finding| (it.severity() == Severity::Warning, it.diagnostic.span, it.sort as u8);
        self.findings.sort_by_key(place);
        self.findings.dedup_by_key(|finding| place(finding));
        let mut findings = Vec::new();
        for finding in self.findings.iter().take(limits::PROBLEMS_SHOWN) {
            let problem = sources.problem(finding.diagnostic.clone());
            let mut data = json!({ "sort": finding.sort, "severity": finding.severity() });
            extend(&mut data, problem_json(&problem));
            extend(&mut data, json!(finding.story));
            let scenario =
                self.scenarios.iter().find(|it| it.0 == finding.diagnostic.span).map(|it| &it.1);
            extend(&mut data, json!(scenario));
            findings.push(data);
            let shown = match finding.severity() {
                Severity::Error => sources.fault(finding.diagnostic.clone()).render(false),
                Severity::Warning => problem.render_warning(false),
            };
            self.words +=
                &format!("\n{shown}\n{}", finding.story.as_ref().map_or(String::new(), tell));
            self.words.extend(scenario.map(words::scenario));
        }
        if self.findings.len() > findings.len() {
            self.words += &format!("\nand {} more\n", self.findings.len() - findings.len());
        }
        let has =
            |list: &[Value], key: &str, value: Value| list.iter().any(|each| each[key] == value);
        let fails = has(&findings, "severity", json!("error"))
            || has(&self.assertions, "holds", json!(false));
        let may_deadlock = has(&self.processes, "deadlock", Value::Null);
        let has_no_answer = self.has_judged_no_condition && self.assertions.is_empty();
        let is_open = has_no_answer
            || self.exceeded.is_some()
            || may_deadlock
            || has(&self.assertions, "holds", Value::Null);
        let deadlock = has(&self.processes, "deadlock", json!(true));
        // The first process answers for the file, as it does in a `.ccs` file.
        let mut data = self.processes.first().cloned().unwrap_or(json!({}));
        let answers = json!({
            "deadlock": (deadlock || !may_deadlock).then_some(deadlock),
            "holds": (fails || !is_open).then_some(!fails),
            "processes": self.processes, "assertions": self.assertions,
            "findings": findings, "unused_processes": self.unused, "not_judged": self.skipped,
        });
        extend(&mut data, answers);
        if let Some(exceeded) = self.exceeded {
            data["unknown"] = json!(exceeded.to_string());
            self.words += &format!("\n{}", self.limit.excuse(exceeded));
        }
        output.result(&data, &self.words);
        match (fails, is_open) {
            (true, _) => Status::Failed,
            (false, true) => Status::Unknown,
            (false, false) => Status::Done,
        }
    }
}

/// A claim, as a verdict names it.
pub(super) struct Heading<'a> {
    pub span: Span,
    pub title: Option<&'a str>,
    pub process: Option<&'a str>,
}

/// Whether the spec's first process comes to this other one, and so with vars that may have changed.
fn is_called(program: &Program, definition: usize) -> bool {
    definition != program.start
        && program.reachable(program.start).contains(&program.definitions[definition].body)
}

fn counterexample(why: String, story: &Story, data: &mut Value) -> String {
    extend(data, json!(story));
    data["reason"] = json!(why);
    if why.is_empty() { tell(story) } else { format!("{why}\n{}", tell(story)) }
}

fn extend(data: &mut Value, more: Value) {
    if let (Value::Object(data), Value::Object(more)) = (data, more) {
        data.extend(more);
    }
}

fn tell(story: &Story) -> String {
    let repeats = story.loop_from.map(|from| format!("From step {} on, this repeats.\n", from + 1));
    words::table(&story.steps, story.length)
        + &repeats.unwrap_or_default()
        + &words::doubt(&story.leans_on.untracked)
}
