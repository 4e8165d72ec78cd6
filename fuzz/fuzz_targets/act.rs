//! Any text, read as a spec, is refused with a located error or is accepted. It never crashes.

#![no_main]

use sillage::{Options, Simulation};

const SCENE: &str =
    "[scents.nectar]\n[actors.flower]\n[actors.grass]\n[actors.fish]\nspec = 'spec.act'";

libfuzzer_sys::fuzz_target!(|spec: &str| {
    // A quoted `use` would have the fuzzer open files of its own choosing.
    if spec.contains("use") && spec.contains('"') {
        return;
    }
    let files = [("scene.toml", SCENE), ("spec.act", spec)];
    if let Err(error) = Simulation::from_texts(&files, &Options::new().threads(1)) {
        assert!(error.problems().iter().all(|problem| problem.location.is_some()), "{error}");
        assert!(error.to_string().contains("-->"));
    }
});
