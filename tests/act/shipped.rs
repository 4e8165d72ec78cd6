//! The specs and scenes that come with Sillage.

use super::{ask, check, column};
use std::fs;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The library is left out: it has no process to start as, and is checked where it is used.
fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let of_path = |path: PathBuf| match path.is_dir() {
        true if path.ends_with("specs/std") => Vec::new(),
        true => files_under(&path, extension),
        false => {
            Vec::from_iter(path.extension().is_some_and(|own| own == extension).then_some(path))
        }
    };
    paths.flat_map(of_path).collect()
}

fn assert_clean(files: &[PathBuf]) {
    assert!(files.len() >= 2);
    for file in files {
        let (status, data) = ask(root(), &["check", file.to_str().unwrap()]);
        assert!(status == 0 && data["deadlock"] == false, "{}: {data}", file.display());
        assert_eq!(column(&data["findings"], "message"), [""; 0], "{}", file.display());
    }
}

#[test]
fn every_shipped_spec_and_scene_checks_without_a_finding() {
    assert_clean(&files_under(&root().join("specs"), "act"));
    assert_clean(&files_under(&root().join("scenes"), "toml"));
}

#[test]
fn every_file_of_the_library_checks_where_it_is_used() {
    for entry in fs::read_dir(root().join("specs/std")).unwrap() {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap();
        // Only the prelude may call the bare generator, and every spec uses the prelude.
        if !text.contains("standard_uniform") {
            let (status, data) = check(&format!("Idle = tick.Idle\n{text}"));
            assert_eq!(status, 0, "{data}");
        }
    }
}

#[test]
fn each_rule_of_the_digifly_fails_on_a_mutated_spec() {
    let spec = fs::read_to_string(root().join("specs/digifly.act")).unwrap();
    let replace = |old: &str, new: &str| spec.replacen(old, new, 1);
    let swap = |first: &str, second: &str| {
        let branch = |start: &str| spec[spec.find(start).unwrap()..].lines().next().unwrap();
        let first = branch(first);
        let second = branch(second);
        spec.replacen(first, "@", 1).replacen(second, first, 1).replacen('@', second, 1)
    };
    let others = |mood| format!("see(eye, kind)?others.steer!(centre(others)).tick.{mood}");
    let mutants = [
        ("avoid collisions", swap("blocked(eye)?", &others("Sated"))),
        ("avoid collisions", swap("blocked(eye, except: flower)?", "see(eye, flower)?")),
        ("avoid collisions: turn to the gap", replace("steer!(gap)", "steer!(-gap)")),
        ("eat", swap("touch(flower)?", "blocked(eye, except: flower)?")),
        ("eat: recharge", replace("touch(flower)?.fed!.", "touch(flower)?.tick.fed!.")),
        ("eat: fly away", replace("fed!.steer!(-heading).tick", "fed!.tick.steer!(-heading).tick")),
        ("seek food", swap("smell(nose)?", &others("Hungry"))),
        ("seek food: sight before smell", swap("see(eye, flower)?", "smell(nose)?")),
        ("seek food: when energy is low", swap("hungry?.Hungry", &others("Sated"))),
        ("fly toward the others", swap(&others("Sated"), "steer!(wander()).tick.Sated")),
        (
            "fly toward the others: to their centre",
            replace("(centre(others))", "(-centre(others))"),
        ),
        ("otherwise wander", replace("else steer!(wander()).tick.Sated", "else tick.Sated")),
    ];
    let (status, original) = check(&spec);
    assert_eq!(status, 0);
    for title in column(&original["assertions"], "title") {
        assert!(mutants.iter().any(|(broken, _)| *broken == title), "nothing breaks {title}");
    }
    for (title, mutant) in mutants {
        let (status, data) = check(&mutant);
        let mut assertions = data["assertions"].as_array().expect(title).iter();
        let assertion = assertions.find(|assertion| assertion["title"] == title).unwrap();
        assert!(status == 1 && assertion["verdict"] == "fails", "{title}");
        assert!(!column(&assertion["trace"], "action").is_empty());
    }
}
