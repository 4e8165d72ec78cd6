use super::read;
use crate::base::diagnostic::Sources;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Each as `line:column message (hint)`.
fn problems(text: &str) -> Vec<String> {
    let mut sources = Sources::default();
    let file = sources.add("test.ccs", text);
    let Err(error) = read(&sources, file) else { return Vec::new() };
    assert!(error.to_string().contains('^'));
    let brief = |problem: &crate::Problem| {
        let place = problem.location.as_ref().unwrap();
        format!("{}:{} {} ({})", place.line, place.column, problem.message, problem.hint)
    };
    error.problems().iter().map(brief).collect()
}

#[test]
fn each_mistake_is_named_where_it_is() {
    let cases = [
        ("", "1:1 this file defines no process"),
        ("P = a.0\nQ = 0;", "1:8 expected `;` here"),
        ("P = a;", "1:6 expected `.`, found `;`"),
        ("P = A.0;", "1:5 `A` stands before `.`"),
        ("p = a.0;", "1:1 expected a name that starts upper case"),
        ("P = (a.0;", "1:9 expected `)`"),
        ("P = a.0 + ;", "1:11 expected a process"),
        ("P = 'tau.0;", "1:6 `tau` is not a channel"),
        ("P = 0 \\ {'a};", "1:10 expected a channel, found `'` (leave out the `'`"),
        ("P = 0[b/a, c/a];", "1:14 `a` is renamed twice"),
        ("P = 0;\nP = 0;", "2:1 `P` is defined twice (it is also defined on line 1"),
        ("Clock = a.Clokc;", "1:11 there is no process `Clokc` (did you mean `Clock`?)"),
        ("set Inner = {};\nP = 0 \\ Iner;", "2:9 there is no set `Iner` (did you mean `Inner`?)"),
        ("P = a.0 + Q;\nQ = (0 | P)[b/a];", "2:10 `P` comes back to itself before any action"),
        ("# note\nP = 0;", "1:1 expected a name that starts upper case, found `#` (a comment"),
        ("P = é.0;", "1:5 expected a process, found `é` (names are made of ASCII"),
    ];
    for (text, expected) in cases {
        let found = problems(text);
        assert!(found.len() == 1 && found[0].starts_with(expected), "{text}: {found:?}");
    }
}

#[test]
fn one_pass_finds_several_mistakes_and_invents_none() {
    let found = problems("A = a.;\nB = b.A + Missing\nC = C | B;\nD = d.B;");
    let places: Vec<_> = found.iter().map(|each| each.split(' ').next().unwrap()).collect();
    assert_eq!(places, ["1:7", "2:11", "2:18", "3:5"]);
}

#[test]
fn only_parentheses_count_as_depth() {
    let deep = format!("P = {}0{};", "(".repeat(100_000), ")".repeat(100_000));
    assert!(problems(&deep)[0].starts_with("1:205 parentheses nest more than 200 deep"));
    let long = format!("P = {}0{};", "a.".repeat(100_000), "[a/b]".repeat(100_000));
    assert_eq!(problems(&long), [""; 0]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1980),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_soup_of_tokens_is_read_or_refused_with_a_hint(
        text in r"(P|Q|a|tau|set|agent|0|é|P =|[-=;.'+|(){}\[\]/\\,* \n\r]){0,30}"
    ) {
        prop_assert!(problems(&text).iter().all(|problem| !problem.ends_with("()")));
    }
}
