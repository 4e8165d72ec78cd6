//! Specs, transition systems and formulas.

use super::{NOWHERE, located, shown};
use crate::base::diagnostic::{FileId, Sources};
use crate::verify::act::Behaviour;
use crate::verify::equivalence::{Equivalence, compare};
use crate::verify::formula::Formula;
use crate::verify::reduce::{Reduction, minimize};
use crate::verify::{self, Budget, Lts, StateSpace};
use crate::{Options, Simulation, lang, ports};
use std::rc::Rc;

const BUDGET: Budget = Budget { states: 60 };
const SCENE: &str = "world.size = [12, 12]\n[scents.nectar]\ndiffusivity = 0.1\n\
    [actors.flower]\ncount = 2\n[actors.fish]\nspec = 'spec.act'\ncount = 3";
const SYSTEM: &str =
    "des (0,6,4)\n(0,\"a\",1)\n(1,\"i\",2)\n(2,\"'b\",0)\n(2,\"i\",2)\n(1,\"b\",3)\n(0,\"a\",2)\n";

fn text(bytes: &[u8]) -> Option<(Sources, FileId)> {
    let mut sources = Sources::default();
    let file = sources.add(format!("{NOWHERE}/spec.act"), str::from_utf8(bytes).ok()?);
    Some((sources, file))
}

/// A spec is refused with its place, or can be checked and run.
pub fn act(bytes: &[u8]) -> bool {
    let Some((sources, file)) = text(bytes) else { return false };
    let spec = sources.text(file).clone();
    // The fuzzer must not open files of its own choosing.
    if spec.split('"').skip(1).any(|quoted| quoted.contains(['/', '\\'])) && spec.contains("use") {
        return false;
    }
    let Some(behaviour) = located(Behaviour::alone(sources, file, ports::signatures())) else {
        return false;
    };
    let behaviour = Rc::new(behaviour);
    let program = &behaviour.program;
    verify::act::survey(&behaviour, program.start, false, BUDGET);
    verify::act::lint(program, program.start, false);
    verify::act::unused(program, &behaviour.sources);
    program.assertions.iter().for_each(|it| _ = verify::act::judge(&behaviour, it, BUDGET));
    let names = [format!("{NOWHERE}/scene.toml"), format!("{NOWHERE}/spec.act")];
    let files = [(&*names[0], SCENE), (&*names[1], &*spec)];
    let simulation = Simulation::from_texts(&files, &Options::new().threads(1));
    shown(simulation.and_then(|mut simulation| simulation.advance(2)));
    true
}

/// A `.ccs` file is refused with its place, or has a sound system.
pub fn ccs(bytes: &[u8]) -> bool {
    let Some((sources, file)) = text(bytes) else { return false };
    let Some(program) = located(lang::ccs::read(&sources, file)) else { return false };
    let program = Rc::new(program);
    let root = program.roots().pop().unwrap_or(0);
    verify::ccs::generate(&program, root, BUDGET).into_iter().for_each(examine);
    true
}

/// The same for a `.aut` file.
pub fn aut(bytes: &[u8]) -> bool {
    let space = shown(verify::aut::read("system.aut", bytes, None, BUDGET));
    space.and_then(Result::ok).map(examine).is_some()
}

/// A formula is refused with its place, or says the same of a system and of its quotient.
pub fn formula(bytes: &[u8]) -> bool {
    let Some((sources, file)) = text(bytes) else { return false };
    let Some(formula) = located(Formula::parse(&sources, file)) else { return false };
    let once = read(SYSTEM.as_bytes());
    formula.unknown_actions(&once.labels).into_iter().for_each(|it| _ = sources.problem(it));
    // States 0 and 4 do the same.
    let unrolled = SYSTEM.replace("des (0,6,4)", "des (4,8,5)\n(4,\"a\",1)\n(4,\"a\",2)");
    let holds = |lts: &Lts| formula.check(lts, BUDGET).ok().map(|verdict| verdict.holds);
    if let (Some(first), Some(second)) = (holds(&once), holds(&read(unrolled.as_bytes()))) {
        assert_eq!(first, second);
    }
    true
}

fn read(aut: &[u8]) -> Lts {
    let space = verify::aut::read("written.aut", aut, None, BUDGET);
    let space = space.unwrap_or_else(|error| panic!("{error}"));
    space.and_then(StateSpace::into_lts).expect("it fitted the budget before")
}

/// A system that is written, read back and minimised is still the same.
fn examine(mut space: StateSpace) {
    if let Ok(Some(path)) = space.deadlock() {
        space.trace(&path);
    }
    let Ok(lts) = space.lts() else { return };
    let mut written = Vec::new();
    verify::aut::write(lts, &mut written).expect("memory takes any bytes");
    assert_eq!(read(&written).graph.transition_count(), lts.graph.transition_count());
    for (reduction, by) in
        [(Reduction::Strong, Equivalence::Strong), (Reduction::Branching, Equivalence::WeakTrace)]
    {
        let least = minimize(read(&written), reduction, BUDGET);
        let difference = least.and_then(|least| compare(read(&written), least, by, BUDGET));
        assert!(!matches!(difference, Ok(Some(_))), "{difference:?}");
    }
}
