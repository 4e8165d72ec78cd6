use super::*;
use std::{fs, path::Path};

/// A file whose name starts with `sound` must be accepted. The rest are what fuzzing has found.
fn replay(name: &str, target: fn(&[u8]) -> bool) {
    let mut sound = 0;
    for entry in fs::read_dir(Path::new("tests/data/fuzz").join(name)).unwrap().map(Result::unwrap)
    {
        println!("{}", entry.path().display());
        let is_accepted = target(&fs::read(entry.path()).unwrap());
        if entry.file_name().to_string_lossy().starts_with("sound") {
            assert!(is_accepted);
            sound += 1;
        }
    }
    assert!(sound > 0, "{name} has no sound input");
}

#[test]
fn the_corpus_of_every_target_replays() {
    replay("act", act);
    replay("aut", aut);
    replay("ccs", ccs);
    replay("checkpoint", checkpoint);
    replay("claims", claims);
    replay("formula", formula);
    replay("mesh", mesh);
    replay("program", program);
    replay("scene", scene);
}

/// `SILLAGE_SPECS` asks for more.
#[test]
fn no_run_breaks_what_the_checker_has_proved() {
    let specs = std::env::var("SILLAGE_SPECS").map_or(120, |count| count.parse().unwrap());
    let mut tally = soundness::Tally::default();
    (0..specs).for_each(|seed| soundness::check_and_run(seed, &[], &mut tally));
    println!("{specs} specs: {tally:?}");
    assert!(tally.proved > tally.claims / 8 && tally.broken > tally.claims / 8 && tally.faults > 0);
}
