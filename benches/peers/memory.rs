//! Watching the resident memory of a running `sillage`. Linux only.

use serde_json::Value;
use std::process::{Command, Stdio};
use std::time::Duration;

/// The peak so far in megabytes, at even steps through the run, and what the command printed.
pub fn peaks(arguments: &[&str]) -> Option<(Vec<f64>, Value)> {
    std::fs::metadata("/proc/self/status").ok()?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_sillage"));
    let mut child =
        command.args(arguments).arg("--json").stdout(Stdio::piped()).spawn().expect("it starts");
    let path = format!("/proc/{}/status", child.id());
    let mut peaks = Vec::new();
    while child.try_wait().expect("it is ours").is_none() {
        let status = std::fs::read_to_string(&path).unwrap_or_default();
        let peak = status.split_once("VmHWM:").and_then(|(_, rest)| rest.split_whitespace().next());
        peaks.extend(peak.and_then(|text| text.parse().ok()).map(|size: f64| size * 1024.0 / 1e6));
        std::thread::sleep(Duration::from_millis(5));
    }
    let output = child.wait_with_output().expect("it is ours");
    assert!(output.status.success(), "sillage {arguments:?} failed");
    Some((peaks, serde_json::from_slice(&output.stdout).expect("sillage prints JSON")))
}
