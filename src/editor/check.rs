//! What `sillage check` and the start of a run would say of a project, within a small budget.

use super::workspace::{Project, Workspace};
use crate::base::diagnostic::{Diagnostic, Error, FileId, Problem, Sources};
use crate::base::limits;
use crate::lang::assertion::Assertion;
use crate::ports;
use crate::runtime::Options;
use crate::verify::Budget;
use crate::verify::act::{self, Behaviour, Finding, Severity, Story, Verdict};
use gen_lsp_types::DiagnosticSeverity as Level;
use std::rc::Rc;

const BUDGET: Budget = Budget { states: limits::EDITOR_STATES };
const STEPS_SHOWN: usize = 6;
const TO_THE_END: &str = "`sillage check` explores further";

#[derive(Default)]
pub struct Report {
    pub problems: Vec<(Level, Problem)>,
    /// Whether an error kept the checker from running.
    pub is_refused: bool,
}

pub fn check(workspace: &Workspace, project: &Project) -> Report {
    let mut sources = Sources::default();
    let root = sources.add_file(project.root.path.display().to_string(), &project.root.text);
    for file in project.files().skip(1).filter(|file| workspace.is_open(file)) {
        sources.add_file(file.path.display().to_string(), &file.text);
    }
    let mut report = Report::default();
    let checked = if project.root.is_toml() {
        report.scene(sources, root)
    } else {
        report.spec(sources, root)
    };
    if let Err(error) = checked {
        report.problems.extend(error.problems().iter().map(|it| (Level::Error, it.clone())));
        report.is_refused = true;
    }
    report
}

impl Report {
    fn scene(&mut self, sources: Sources, file: FileId) -> Result<(), Error> {
        let model = Options::new().model(sources, file)?;
        self.problems.extend(model.warnings().into_iter().map(|it| (Level::Warning, it)));
        let model = model.with_all_its_changes()?;
        for behaviour in model.behaviours(BUDGET) {
            self.process(&behaviour, behaviour.program.start, false);
        }
        Ok(())
    }

    fn spec(&mut self, sources: Sources, file: FileId) -> Result<(), Error> {
        let behaviour = Rc::new(Behaviour::alone(sources, file, ports::signatures())?);
        let Behaviour { program, sources, .. } = &*behaviour;
        let mut starts = vec![program.start];
        starts.extend(program.assertions.iter().map(|assertion| assertion.processes[0]));
        starts.sort_unstable();
        starts.dedup();
        starts.extend(act::other_starts(program, &starts));
        for start in starts {
            let is_open = act::is_compared(program, start);
            self.process(&act::with_own_births(&behaviour, start, BUDGET), start, is_open);
            self.findings(sources, act::lint(program, start, is_open));
        }
        self.findings(sources, act::unused(program, sources));
        Ok(())
    }

    fn process(&mut self, behaviour: &Rc<Behaviour>, start: usize, is_open: bool) {
        let Behaviour { program, sources, .. } = &**behaviour;
        let survey = act::survey(behaviour, start, is_open, BUDGET);
        self.findings(sources, survey.findings);
        if survey.exceeded.is_some() {
            let message =
                "this is too large to check in full as you type, and its claims are not judged";
            let note = Diagnostic::new(program.definitions[start].span, message, TO_THE_END);
            return self.add(sources, Level::Hint, note, None);
        }
        for assertion in program.assertions.iter().filter(|it| it.processes[0] == start) {
            self.claim(behaviour, assertion);
        }
    }

    fn claim(&mut self, behaviour: &Rc<Behaviour>, assertion: &Assertion) {
        const DEPENDS: &str = "this claim depends on the world, or on data that is not tracked";
        const TRY_IT: &str = "`sillage check` says on what";
        let (level, message, hint, story) = match act::judge(behaviour, assertion, BUDGET) {
            Err(mistake) => return self.add(&behaviour.sources, Level::Error, mistake, None),
            Ok(Verdict::Proved) => return,
            Ok(Verdict::Fails(why, story)) => (Level::Error, "this claim fails", why, Some(story)),
            Ok(Verdict::Depends(_) | Verdict::MayFail(..)) => {
                (Level::Hint, DEPENDS, TRY_IT.into(), None)
            }
            Ok(Verdict::Unknown(_)) => (
                Level::Hint,
                "this claim is too large to judge as you type",
                TO_THE_END.into(),
                None,
            ),
        };
        self.add(&behaviour.sources, level, Diagnostic::new(assertion.span, message, hint), story);
    }

    fn findings(&mut self, sources: &Sources, findings: Vec<Finding>) {
        for finding in findings {
            let level = match finding.severity() {
                Severity::Error => Level::Error,
                Severity::Warning => Level::Warning,
            };
            self.add(sources, level, finding.diagnostic, finding.story);
        }
    }

    fn add(&mut self, sources: &Sources, level: Level, found: Diagnostic, story: Option<Story>) {
        let mut problem = sources.problem(found);
        if let Some(story) = story.filter(|story| story.length > 0) {
            problem.hint = format!("{}\n{}", problem.hint, last_steps(&story)).trim().into();
        }
        self.problems.push((level, problem));
    }
}

fn last_steps(story: &Story) -> String {
    let shown = &story.steps[story.steps.len().saturating_sub(STEPS_SHOWN)..];
    let steps = shown.iter().map(|step| match step.sites.first() {
        Some(site) => format!("{} (line {})", site.action, site.line),
        None => step.action.clone(),
    });
    let earlier = (story.length > shown.len()).then(|| "…".to_owned());
    format!("it happens by: {}", earlier.into_iter().chain(steps).collect::<Vec<_>>().join(", "))
}
