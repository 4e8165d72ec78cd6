//! Running the portable release build of `sillage`.

use serde_json::Value;
use std::process::Command;

pub struct Report(Value);

impl Report {
    fn number(&self, key: &str) -> f64 {
        self.0[key].as_f64().unwrap_or_else(|| panic!("no `{key}` in {}", self.0))
    }

    /// Millions a second, without set-up.
    pub fn rate(&self, key: &str) -> f64 {
        self.number(key) / self.number("step_seconds") / 1e6
    }
}

pub fn sillage(arguments: &[&str]) -> Report {
    let output = Command::new(env!("CARGO_BIN_EXE_sillage"))
        .args(arguments)
        .arg("--json")
        .output()
        .expect("sillage starts");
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
    let ((_kept, folder), threads) = (scratch(), threads.to_string());
    let mut arguments = vec!["run", scene, "--no-picture", "--threads", &threads, "--out", &folder];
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
