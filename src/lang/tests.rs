use super::check::{BODY_FIELDS, PRIMITIVES, REDUCTIONS, SPECIAL_FORMS, WORDS};
use super::spec::LIBRARY;
use super::{Spec, syntax};
use crate::base::diagnostic::{FileId, Sources};
use std::collections::BTreeSet;

const MANUAL: &str = include_str!("../../docs/language.md");

#[test]
fn the_manuals_table_has_every_port_word_and_function_and_nothing_else() {
    let table = MANUAL
        .split("\n## ")
        .find(|section| section.starts_with("Ports, words and functions"))
        .unwrap();
    let first_cells = table.lines().filter_map(|line| line.strip_prefix("| ")?.split(" | ").next());
    let spelt = first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2));
    let documented: BTreeSet<_> =
        spelt.map(|form| form.split(['(', '!', '?']).next().unwrap().to_owned()).collect();

    let prelude = Spec::prelude(&mut Sources::default()).modules.remove(0).declarations;
    let library =
        LIBRARY.iter().flat_map(|(_, text)| syntax::parse_file(FileId::default(), text).unwrap());
    let written = prelude
        .into_iter()
        .chain(library)
        .filter_map(|declaration| Some(declaration.name()?.text.clone()));
    let ports = crate::ports::signatures().into_iter().map(|port| port.name);
    // The example of a device is in no release.
    let ports = ports.filter(|name| !["odometer", "travelled"].contains(name));
    let built_in = ports
        .chain(WORDS)
        .chain(BODY_FIELDS.map(|field| field.0))
        .chain(REDUCTIONS)
        .chain(SPECIAL_FORMS.map(|form| form.0));
    let defined: BTreeSet<_> = built_in
        .chain(PRIMITIVES.map(|primitive| primitive.0))
        .map(String::from)
        .chain(written)
        .collect();
    let odd: Vec<_> = documented.symmetric_difference(&defined).collect();
    assert!(odd.is_empty(), "only in docs/language.md, or missing from it: {odd:?}");
}

#[test]
fn the_manuals_specs_run() {
    let scene = "[actors.food]\ncount = 9\n[actors.one]\nspec = 'spec.act'\ncount = 9";
    let specs: Vec<_> =
        MANUAL.split("```act\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!specs.is_empty());
    for spec in specs {
        let mut simulation = crate::Simulation::from_texts(
            &[("scene.toml", scene), ("spec.act", spec)],
            &crate::Options::new(),
        )
        .unwrap();
        let headings = |simulation: &crate::Simulation| {
            simulation.actors().map(|actor| actor.heading()).collect::<Vec<_>>()
        };
        let start = headings(&simulation);
        simulation.advance(3).unwrap();
        assert_ne!(headings(&simulation), start);
    }
}

fn refusal(text: &str) -> String {
    syntax::parse_file(FileId::default(), text).unwrap_err().remove(0).message
}

#[test]
fn chains_within_parentheses_add_up_to_one_depth() {
    let chains = |inner: &str, link: &str| {
        (0..5).fold(inner.to_owned(), |inner, _| format!("({inner}){}", link.repeat(150)))
    };
    assert!(refusal(&format!("A = {}", chains("0", "[a/b]"))).contains("deep"));
    assert!(refusal(&format!("var x = {}", chains("1", " + 1"))).contains("deep"));
}

#[test]
fn an_enumeration_has_a_variant() {
    assert_eq!(refusal("enum Mood = {}"), "expected a variant, found `}`");
}
