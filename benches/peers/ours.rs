//! Running the portable release build of `sillage`.

use serde_json::Value;
use std::path::Path;
use std::process::Command;

pub struct Report(Value);

impl Report {
    pub fn number(&self, key: &str) -> f64 {
        self.0[key].as_f64().unwrap_or_else(|| panic!("no `{key}` in {}", self.0))
    }

    pub fn assert_as_expected(&self) {
        assert_eq!(self.0["expectations_met"], true, "{}", self.0);
    }

    /// Millions a second of what a metric counts.
    pub fn metric_rate(&self, name: &str) -> f64 {
        self.0["metrics"][name].as_f64().expect("it has a value")
            / self.number("step_seconds")
            / 1e6
    }

    /// The percentage of a profiled run in which there was work for one thread only.
    pub fn serial_share(&self) -> f64 {
        let phases = self.0["profile"]["phases"].as_array().expect("it was profiled");
        let ticks = || phases.iter().take_while(|phase| phase["name"] != "set-up");
        let total = |key| ticks().filter_map(|phase| phase[key].as_f64()).sum::<f64>();
        100.0 * total("serial_seconds") / total("seconds")
    }

    /// Millions a second, without set-up.
    pub fn rate(&self, key: &str) -> f64 {
        self.number(key) / self.number("step_seconds") / 1e6
    }
}

pub fn sillage(arguments: &[&str]) -> Report {
    start(Path::new(env!("CARGO_BIN_EXE_sillage")), arguments)
}

pub fn start(program: &Path, arguments: &[&str]) -> Report {
    let output =
        Command::new(program).args(arguments).arg("--json").output().expect("sillage starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Report(serde_json::from_slice(&output.stdout).expect("sillage prints JSON"))
}

/// A folder that lasts as long as the first of the two, and its path.
pub fn scratch() -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let path = folder.path().to_str().expect("a plain path").to_owned();
    (folder, path)
}

pub fn run(scene: &str, threads: usize, changes: &[String]) -> Report {
    run_with(scene, threads, changes, &[])
}

pub fn run_with(scene: &str, threads: usize, changes: &[String], options: &[&str]) -> Report {
    let (_kept, folder) = scratch();
    let threads = threads.to_string();
    let mut arguments = vec!["run", scene, "--no-picture", "--threads", &threads, "--out", &folder];
    arguments.extend(["--set", "record=false"].iter().chain(options));
    arguments.extend(changes.iter().flat_map(|change| ["--set", change]));
    sillage(&arguments)
}

pub fn state_rate(model: &str) -> f64 {
    let report = sillage(&["lts", model]);
    report.number("states") / report.number("generate_seconds") / 1e6
}

pub fn reduction_seconds(model: &str, by: &str) -> f64 {
    sillage(&["lts", model, "--minimize", by]).number("minimize_seconds")
}

pub fn profile(scene: &str) -> Report {
    let (_kept, folder) = scratch();
    sillage(&["run", scene, "--profile", "--no-picture", "--threads", "2", "--out", &folder])
}

/// Of the whole process, in megabytes.
pub fn peak_memory(scene: &str, change: &str) -> Option<f64> {
    let (_kept, folder) = scratch();
    let arguments = ["run", scene, "--no-picture", "--threads", "2", "--out", &folder];
    let changes = ["--set", "record=false", "--set", change];
    crate::memory::peaks(&[&arguments[..], &changes].concat())?.0.pop()
}
