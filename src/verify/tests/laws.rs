use super::{config, equivalent};
use crate::base::diagnostic::Sources;
use crate::base::intern::Interner;
use crate::verify::equivalence::Equivalence::{self, *};
use crate::verify::graph::Edge;
use crate::verify::lts::Labels;
use crate::verify::{Budget, Lts, StateSpace, ccs};
use proptest::prelude::*;
use std::{fmt, rc::Rc};

const PREFIXES: [&str; 5] = ["tau", "a", "'a", "b", "'b"];
const RECURSIVE: &str = "Ring = a.'b.Ring + tau.0;";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Process {
    Nil,
    Ring,
    Prefix(&'static str, Rc<Self>),
    Choice(Rc<Self>, Rc<Self>),
    Parallel(Rc<Self>, Rc<Self>),
    /// Blocks `a`.
    Restrict(Rc<Self>),
    /// What becomes of `a` and of `b`, as indices into `tau`, `a`, `b`.
    Relabel(Rc<Self>, [usize; 2]),
}

use Process::*;

impl fmt::Display for Process {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Nil => write!(out, "0"),
            Ring => write!(out, "Ring"),
            Prefix(action, rest) => write!(out, "({action}.{rest})"),
            Choice(left, right) => write!(out, "({left} + {right})"),
            Parallel(left, right) => write!(out, "({left} | {right})"),
            Restrict(inner) => write!(out, "{inner}\\{{a}}"),
            Relabel(inner, images) => {
                let [for_a, for_b] = images.map(|image| super::ACTIONS[image]);
                write!(out, "{inner}[{for_a}/a, {for_b}/b]")
            }
        }
    }
}

fn shake_hands(one: &str, other: &str) -> bool {
    one.strip_prefix('\'') == Some(other) || other.strip_prefix('\'') == Some(one)
}

/// Milner's rules, with nothing simplified.
fn moves(process: &Process) -> Vec<(&'static str, Rc<Process>)> {
    match process {
        Nil => vec![],
        Ring => vec![("a", Prefix("'b", Ring.into()).into()), ("tau", Nil.into())],
        Prefix(action, rest) => vec![(action, rest.clone())],
        Choice(left, right) => [moves(left), moves(right)].concat(),
        Parallel(left, right) => {
            let both =
                |left: &Rc<_>, right: &Rc<_>| Rc::new(Parallel(Rc::clone(left), Rc::clone(right)));
            let answers = moves(right);
            let mut all: Vec<_> =
                answers.iter().map(|(it, next)| (*it, both(left, next))).collect();
            for (action, next) in moves(left) {
                all.push((action, both(&next, right)));
                let partners = answers.iter().filter(|(other, _)| shake_hands(action, other));
                all.extend(partners.map(|(_, other)| ("tau", both(&next, other))));
            }
            all
        }
        Restrict(inner) => (moves(inner).into_iter())
            .filter(|(action, _)| !["a", "'a"].contains(action))
            .map(|(action, next)| (action, Restrict(next).into()))
            .collect(),
        Relabel(inner, images) => (moves(inner).into_iter())
            .map(|(action, next)| {
                let image = images[usize::from(action.ends_with('b'))];
                let renamed = match action == "tau" || image == 0 {
                    true => "tau",
                    false => PREFIXES[2 * image - usize::from(!action.starts_with('\''))],
                };
                (renamed, Relabel(next, *images).into())
            })
            .collect(),
    }
}

fn by_the_rules(process: &Rc<Process>) -> Lts {
    let mut lts = Lts { labels: Labels::default(), graph: Default::default() };
    let mut states = Interner::default();
    states.intern(process.clone());
    while let Some(state) = states.values().get(lts.graph.state_count()).cloned() {
        let edge =
            |(action, next)| Edge { label: lts.labels.intern(action), target: states.intern(next) };
        let mut edges = moves(&state).into_iter().map(edge).collect();
        lts.graph.push_state(&mut edges);
    }
    lts
}

fn prefixes() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&PREFIXES[..])
}

fn processes(depth: u32) -> impl Strategy<Value = Rc<Process>> {
    let leaf = prop_oneof![
        Just(Nil),
        Just(Ring),
        prefixes().prop_map(|action| Prefix(action, Nil.into()))
    ];
    leaf.prop_map(Rc::new).prop_recursive(depth, 4 * depth, 2, |inner| {
        let pair = || (inner.clone(), inner.clone());
        prop_oneof![
            2 => (prefixes(), inner.clone()).prop_map(|(action, rest)| Prefix(action, rest)),
            2 => pair().prop_map(|(left, right)| Choice(left, right)),
            2 => pair().prop_map(|(left, right)| Parallel(left, right)),
            1 => inner.clone().prop_map(Restrict),
            1 => (inner.clone(), [0..3usize, 0..3]).prop_map(|(it, images)| Relabel(it, images)),
        ]
        .prop_map(Rc::new)
    })
}

fn space(process: &str) -> StateSpace {
    let mut sources = Sources::default();
    let file = sources.add("test.ccs", &format!("Main = {process}; {RECURSIVE}"));
    let program = crate::lang::ccs::read(&sources, file).unwrap();
    ccs::generate(&Rc::new(program), 0, Budget::default()).unwrap()
}

fn holds(left: &str, right: &str, by: Equivalence) -> bool {
    equivalent(space(left).lts().unwrap(), space(right).lts().unwrap(), by)
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn the_generator_follows_the_rules_of_ccs(process in processes(5)) {
        let generated = space(&process.to_string());
        prop_assert!(equivalent(generated.lts().unwrap(), &by_the_rules(&process), Strong));
    }

    #[test]
    fn every_step_of_a_trace_names_the_prefixes_that_fired(process in processes(5)) {
        let mut space = space(&process.to_string());
        let graph = &space.lts().unwrap().graph;
        let farthest = graph.states().end - 1;
        let path = graph.shortest_path(0, |state| state == farthest).unwrap();
        for step in space.trace(&path) {
            let written: Vec<_> = step.sites.iter().map(|site| site.action.as_str()).collect();
            prop_assert!(written.len() == 1 || written.len() == 2 && step.action == "tau");
            prop_assert_eq!(step.channel.is_some(), step.action == "tau" && written != ["tau"]);
        }
    }

    #[test]
    fn the_static_and_monoid_laws_hold(p in processes(2), q in processes(2), r in processes(2)) {
        for operator in ["+", "|"] {
            let join = |left: &dyn fmt::Display, right: &dyn fmt::Display| {
                format!("({left} {operator} {right})")
            };
            prop_assert!(holds(&join(&p, &q), &join(&q, &p), Strong));
            prop_assert!(holds(&join(&join(&p, &q), &r), &join(&p, &join(&q, &r)), Strong));
            prop_assert!(holds(&join(&p, &0), &p.to_string(), Strong));
        }
        let laws = [
            (format!("{p} + {p}"), format!("{p}")),
            (format!("({p} + {q})\\{{a}}"), format!("{p}\\{{a}} + {q}\\{{a}}")),
            (format!("({p} | {q})[b/a, a/b]"), format!("{p}[b/a, a/b] | {q}[b/a, a/b]")),
        ];
        for (left, right) in laws {
            prop_assert!(holds(&left, &right, Strong));
        }
    }

    #[test]
    fn the_expansion_law_holds(p in processes(3), q in processes(3)) {
        let mut summands = vec!["0".to_owned()];
        for (action, next) in moves(&p) {
            summands.push(format!("{action}.({next} | {q})"));
            let partners = moves(&q).into_iter().filter(|(other, _)| shake_hands(action, other));
            summands.extend(partners.map(|(_, other)| format!("tau.({next} | {other})")));
        }
        summands.extend(moves(&q).iter().map(|(action, next)| format!("{action}.({p} | {next})")));
        let composed = format!("{p} | {q}");
        prop_assert!(holds(&composed, &summands.join(" + "), Strong));
    }

    #[test]
    fn the_tau_laws_hold(p in processes(3), q in processes(3), a in prefixes()) {
        let laws = [
            (format!("{a}.tau.{p}"), format!("{a}.{p}"), Branching),
            (format!("{a}.(tau.({p} + {q}) + {p})"), format!("{a}.({p} + {q})"), Branching),
            (format!("{p} + tau.{p}"), format!("tau.{p}"), Weak),
            (format!("{a}.({p} + tau.{q}) + {a}.{q}"), format!("{a}.({p} + tau.{q})"), Weak),
        ];
        for (left, right, by) in laws {
            prop_assert!(holds(&left, &right, by));
        }
    }
}
