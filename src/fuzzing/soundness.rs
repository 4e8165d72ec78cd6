//! The checker against real runs under the monitors.

use super::claimants;
use crate::base::diagnostic::{Sources, Span};
use crate::lang::monitor::Monitor;
use crate::model::Model;
use crate::verify::Budget;
use crate::verify::act::together::Group;
use crate::verify::act::{self, Sort, Verdict};
use crate::{Engine, Error, Options, Simulation};
use std::rc::Rc;

const BUDGET: Budget = Budget { states: 3000 };
const BUDGET_TOGETHER: Budget = Budget { states: 300 };

/// Of claims, each counted once for each kind, and of runs.
#[derive(Debug, Default)]
pub struct Tally {
    pub claims: usize,
    pub proved: usize,
    pub proved_only_together: usize,
    pub broken: usize,
    pub faults: usize,
}

/// Nothing that is proved is broken, and no run has a fault that the check passed. The monitors say the
/// same in both engines, and change no result.
pub fn check_and_run(seed: u64, choices: &[u8], tally: &mut Tally) {
    let (scene, spec) = claimants::generate(seed, choices);
    let run = |options: Options| -> (Simulation, Result<(), Error>) {
        let files = [("scene.toml", &*scene), ("spec.act", &*spec)];
        let loaded = Simulation::from_texts(&files, &options.threads(1));
        let mut simulation = loaded.unwrap_or_else(|error| panic!("{error}\n{scene}{spec}"));
        let ran = simulation.run();
        (simulation, ran)
    };
    let (watched, ran) = run(Options::new().monitor());
    let (interpreted, _) = run(Options::new().monitor().engine(Engine::Reference));
    let (plain, ran_plainly) = run(Options::new());
    assert_eq!(watched.breaches(), interpreted.breaches(), "{scene}{spec}");
    assert_eq!((watched.state_hash(), &ran), (plain.state_hash(), &ran_plainly), "{scene}{spec}");

    let mut sources = Sources::default();
    let file = sources.add("scene.toml", &scene);
    sources.add("spec.act", &spec);
    let model = Options::new().model(sources, file).and_then(|it| it.with_all_its_changes());
    let model = model.unwrap_or_else(|error| panic!("{error}\n{scene}{spec}"));
    let mut may_fault = false;
    for (kind, behaviour) in model.behaviours(BUDGET).iter().enumerate() {
        let program = &behaviour.program;
        let survey = act::survey(behaviour, program.start, false, BUDGET);
        may_fault |= survey.size.is_none()
            || survey.findings.iter().any(|it| matches!(it.sort, Sort::Fault | Sort::MayFault));
        for assertion in program.assertions.iter().filter(|it| it.processes[0] == program.start) {
            let is_proved = matches!(act::judge(behaviour, assertion, BUDGET), Ok(Verdict::Proved));
            let monitor = Monitor::new(assertion, program, &behaviour.sources).expect("it ran");
            let is_proved_together =
                !is_proved && seed.is_multiple_of(4) && holds_together(&model, kind, monitor);
            let is_broken = is_broken(&watched, kind, assertion.span);
            let line = behaviour.sources.line(assertion.span);
            assert!(
                !is_broken || !is_proved && !is_proved_together,
                "seed {seed}, line {line}:\n{scene}{spec}"
            );
            tally.claims += 1;
            tally.proved += usize::from(is_proved);
            tally.proved_only_together += usize::from(is_proved_together);
            tally.broken += usize::from(is_broken);
        }
    }
    if let Some(fault) = ran.err().filter(|error| watched.outgrown() != Some(error)) {
        assert!(may_fault, "seed {seed}: {fault}\n{scene}{spec}");
        tally.faults += 1;
    }
}

fn is_broken(run: &Simulation, kind: usize, claim: Span) -> bool {
    run.first_breaches()
        .iter()
        .any(|it| it.claim.0 == kind && it.diagnostic.span.start == claim.start)
}

fn holds_together(model: &Model, kind: usize, monitor: Monitor) -> bool {
    let kinds = model.scene.kinds.iter().enumerate();
    let kinds =
        kinds.map(|(at, it)| (it.name.text.clone(), Rc::new(model.behaviour(at)), it.count));
    let group = Group {
        kinds: kinds.collect(),
        is_apart: true,
        metrics: [].into(),
        conditions: Vec::new(),
    };
    let mut all = Rc::new(group).explore(Some((kind, Rc::new(monitor))), BUDGET_TOGETHER);
    let has_births =
        all.spawn().is_some() || model.scene.events.iter().any(|it| !it.adds.is_empty());
    all.exceeded().is_none() && !has_births && all.breach_of_claim().is_none()
}
