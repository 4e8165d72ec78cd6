use super::{config, equivalent, naive, starting_at, systems, verdict};
use crate::verify::equivalence::Equivalence::{self, *};
use crate::verify::equivalence::compare;
use crate::verify::reduce::{Reduction, minimize, quotient};
use crate::verify::{Budget, aut};
use proptest::prelude::*;

const ALL: [Equivalence; 5] = [Strong, Branching, Weak, Trace, WeakTrace];
const REDUCTIONS: [(Reduction, Equivalence); 2] =
    [(Reduction::Strong, Strong), (Reduction::Branching, Branching)];

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn the_reducer_equals_the_naive_fixed_point(lts in systems()) {
        for (reduction, by) in REDUCTIONS {
            let related = naive::relation(&lts.graph, by);
            let classes = quotient(lts.graph.clone(), reduction, Budget::default()).unwrap().classes;
            for (one, class) in (0..).zip(&classes) {
                for (other, other_class) in (0..).zip(&classes) {
                    prop_assert_eq!(class == other_class, related.contains(&(one, other)));
                }
            }
            let minimal = minimize(lts.clone(), reduction, Budget::default()).unwrap();
            let mut both = lts.clone();
            let start = both.append(minimal);
            prop_assert!(naive::relation(&both.graph, by).contains(&(0, start)));
        }
    }
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn each_answer_is_right_and_each_formula_distinguishes(lts in systems()) {
        let from: Vec<_> = lts.graph.states().map(|state| starting_at(&lts, state)).collect();
        for by in ALL {
            let related = naive::relation(&lts.graph, by);
            for (one, other) in (0..2).flat_map(|one| lts.graph.states().map(move |it| (one, it))) {
                let [first, second] = [one, other].map(|state| from[state as usize].clone());
                let difference = compare(first, second, by, Budget::default()).unwrap();
                prop_assert_eq!(difference.is_none(), related.contains(&(one, other)), "{:?}", by);
                let Some(difference) = difference else { continue };
                let formula = difference.formula.unwrap();
                // It must also respect the equivalence, or it would be no reason for the "no".
                for (state, system) in (0..).zip(&from) {
                    if related.contains(&(one, state)) || related.contains(&(other, state)) {
                        let holds = verdict(system, &formula).holds;
                        prop_assert_eq!(holds, related.contains(&(one, state)), "{}", &formula);
                    }
                }
                if let Trace | WeakTrace = by {
                    let shortest = naive::lone_trace_length(&lts.graph, one, other, by);
                    prop_assert_eq!(difference.trace.map(|trace| trace.actions.len()), shortest);
                }
            }
        }
    }

    #[test]
    fn finer_equivalences_imply_coarser_ones(lts in systems()) {
        for state in lts.graph.states() {
            let other = starting_at(&lts, state);
            let [strong, branching, weak, trace, weak_trace] =
                ALL.map(|by| equivalent(&lts, &other, by));
            prop_assert!([strong, branching, weak, weak_trace].is_sorted());
            prop_assert!([strong, trace, weak_trace].is_sorted());
        }
    }

    #[test]
    fn an_aut_file_reads_back_as_the_same_system(lts in systems()) {
        let mut file = Vec::new();
        aut::write(&lts, &mut file).unwrap();
        let read = aut::read("file", &file[..], None, Budget::default()).unwrap();
let read = read.unwrap().into_lts().unwrap();
let reachable = starting_at(&lts, 0);
        prop_assert_eq!(read.graph.state_count(), reachable.graph.state_count());
        prop_assert_eq!(read.graph.transition_count(), reachable.graph.transition_count());
        prop_assert!(equivalent(&read, &reachable, Strong));
    }

    /// Weak steps added as real ones keep weak bisimilarity and mostly break branching, which is
    /// where a formula needs recursion.
    #[test]
    fn a_formula_parts_weakly_bisimilar_systems_by_branching(lts in systems(), mask: u64) {
        let mut richer = crate::verify::Lts { graph: Default::default(), ..lts.clone() };
        for state in lts.graph.states() {
            let mut edges = lts.graph.edges(state).to_vec();
            for label in (0..3).filter(|label| mask >> (3 * state + label) & 1 == 1) {
                let targets = naive::weak_step(&lts.graph, &[state].into(), label);
                edges.extend(targets.into_iter().map(|target| super::Edge { label, target }));
            }
            richer.graph.push_state(&mut edges);
        }
        prop_assert!(equivalent(&lts, &richer, Weak));
        for (first, second) in [(&lts, &richer), (&richer, &lts)] {
            let difference = compare(first.clone(), second.clone(), Branching, Budget::default());
            let Some(difference) = difference.unwrap() else { continue };
            let formula = difference.formula.unwrap();
            for (system, expected) in [(first, true), (second, false)] {
                let minimal = minimize(system.clone(), Reduction::Branching, Budget::default());
                prop_assert_eq!(verdict(system, &formula).holds, expected, "{}", &formula);
                prop_assert_eq!(verdict(&minimal.unwrap(), &formula).holds, expected);
            }
        }
    }
}
