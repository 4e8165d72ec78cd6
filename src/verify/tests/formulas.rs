use super::naive::{States, step, weak_step};
use super::{ACTIONS, config, starting_at, systems, verdict};
use crate::verify::formula::Ending;
use crate::verify::graph::Graph;
use proptest::prelude::*;
use std::fmt;

#[derive(Clone, Debug)]
enum Plain {
    Constant(bool),
    Variable(usize),
    Junction(bool, Box<[Plain; 2]>),
    Modality { every: bool, weak: bool, labels: Vec<u32>, body: Box<Plain> },
}

impl fmt::Display for Plain {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(value) => out.write_str(if *value { "tt" } else { "ff" }),
            Self::Variable(index) => write!(out, "X{index}"),
            Self::Junction(every, parts) => {
                write!(out, "({} {} {})", parts[0], if *every { "and" } else { "or" }, parts[1])
            }
            Self::Modality { every, weak, labels, body } => {
                let names: Vec<_> = labels.iter().map(|&label| ACTIONS[label as usize]).collect();
                let names = if names == ACTIONS { "-".into() } else { names.join(",") };
                let brackets = if *every { ["[", "]"] } else { ["<", ">"] };
                let [open, close] = brackets.map(|bracket| bracket.repeat(1 + usize::from(*weak)));
                write!(out, "{open}{names}{close}{body}")
            }
        }
    }
}

impl Plain {
    fn states(&self, graph: &Graph, variables: &[States]) -> States {
        match self {
            Self::Constant(value) => graph.states().filter(|_| *value).collect(),
            Self::Variable(index) => variables[*index].clone(),
            Self::Junction(every, parts) => {
                let [one, other] = parts.each_ref().map(|part| part.states(graph, variables));
                if *every { &one & &other } else { &one | &other }
            }
            Self::Modality { every, weak, labels, body } => {
                let good = body.states(graph, variables);
                let advance = [step, weak_step];
                let holds = |&state: &u32| {
                    let after = |&label| advance[usize::from(*weak)](graph, &[state].into(), label);
                    let ends: States = labels.iter().flat_map(after).collect();
                    if *every { ends.is_subset(&good) } else { !ends.is_disjoint(&good) }
                };
                graph.states().filter(holds).collect()
            }
        }
    }
}

/// Over the first `variables` variables.
fn formulas(variables: usize) -> impl Strategy<Value = Plain> {
    let leaf = prop_oneof![
        any::<bool>().prop_map(Plain::Constant),
        (0..variables).prop_map(Plain::Variable)
    ];
    leaf.prop_recursive(5, 16, 2, |inner| {
        let labels = prop::sample::subsequence(vec![0, 1, 2], 1..=3);
        prop_oneof![
            (any::<bool>(), [inner.clone(), inner.clone()])
                .prop_map(|(every, parts)| Plain::Junction(every, Box::new(parts))),
            (any::<[bool; 2]>(), labels, inner).prop_map(|([every, weak], labels, body)| {
                Plain::Modality { every, weak, labels, body: Box::new(body) }
            }),
        ]
    })
}

proptest! {
    #![proptest_config(config(2000))]

    /// `X0` stands alone, and `X1` and `X2` are one system of equations above it.
    #[test]
    fn the_solver_equals_plain_iteration(
        lts in systems(),
        bodies in (formulas(1), formulas(3), formulas(3)),
        [inner, outer] in any::<[bool; 2]>(),
    ) {
let bodies = [bodies.0, bodies.1, bodies.2];
let greatest = [inner, outer, outer];
        let mut values = greatest.map(|all| Plain::Constant(all).states(&lts.graph, &[]));
        for stratum in [0..1, 1..3] {
            for _ in 0..2 * lts.graph.state_count() {
                for index in stratum.clone() {
                    values[index] = bodies[index].states(&lts.graph, &values);
                }
            }
        }
        let equation = |index: usize| {
            format!("X{index} {}= {};", if greatest[index] { "max" } else { "min" }, bodies[index])
        };
        let text = [2, 0, 1].map(equation).concat();
        for state in lts.graph.states() {
            let system = starting_at(&lts, state);
            let verdict = verdict(&system, &text);
            prop_assert_eq!(verdict.holds, values[2].contains(&state), "{}", &text);
            let Some(evidence) = verdict.evidence else { continue };
            let mut visited = vec![0];
            for edge in &evidence.path {
                prop_assert!(system.graph.edges(visited[visited.len() - 1]).contains(edge));
                visited.push(edge.target);
            }
            if let Ending::Loop(from) = evidence.ending {
                prop_assert!(from < evidence.path.len() && visited.last() == Some(&visited[from]));
            }
        }
    }

    #[test]
    fn a_counterexample_to_an_invariant_is_a_shortest_one(lts in systems()) {
        let can_do_b = |state| lts.graph.edges(state).iter().any(|edge| edge.label == 2);
let mut level = States::from([0]);
let mut distance = None;
        for steps in 0..lts.graph.state_count() {
            distance = distance.or(level.iter().copied().any(can_do_b).then_some(steps));
            level = (0..3).flat_map(|label| step(&lts.graph, &level, label)).collect();
        }
        let verdict = verdict(&lts, "X max= [b]ff and [-]X");
        prop_assert_eq!(verdict.holds, distance.is_none());
        if !verdict.holds {
            let length = verdict.evidence.map(|evidence| evidence.path.len());
            prop_assert_eq!(length, distance.map(|steps| steps + 1));
        }
    }
}
