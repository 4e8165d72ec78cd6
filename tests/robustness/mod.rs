//! What someone new meets: their own files, the limits, the command, old folders and the manual.

mod command;
mod formats;
mod limits;
mod manual;
mod resuming;
mod saved_files;

use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

const SILLAGE: &str = env!("CARGO_BIN_EXE_sillage");
/// Runs `a.toml`.
const RUN: &str = "run a.toml --no-picture --threads 1 --out out --force";

/// An empty folder to work in.
struct Home(TempDir, Cap);

/// What a command gets on Linux.
struct Cap {
    gibibytes: u32,
    core_seconds: u32,
}

impl Home {
    fn new() -> Self {
        Self::within(Cap { gibibytes: 1, core_seconds: 30 })
    }

    /// With the memory that the manual asks for.
    fn roomy() -> Self {
        Self::within(Cap { gibibytes: 8, core_seconds: 300 })
    }

    fn within(cap: Cap) -> Self {
        Self(TempDir::new().unwrap(), cap)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).expect(name)
    }

    /// The words of `line` are the arguments.
    fn command(&self, line: &str) -> Command {
        // `.ci/run` reaches the largest limits with the release build, which takes less time.
        let sillage = std::env::var("SILLAGE_UNDER_TEST").unwrap_or(SILLAGE.into());
        let mut command = Command::new(if cfg!(target_os = "linux") { "sh" } else { &sillage });
        if cfg!(target_os = "linux") {
            let capped = format!(
                r#"ulimit -v {} && ulimit -t {} && exec "$0" "$@""#,
                self.1.gibibytes << 20,
                self.1.core_seconds
            );
            // Each thread's own arena would count against the cap.
            command.args(["-c", &capped, &sillage]).env("MALLOC_ARENA_MAX", "1");
            // Large pages fill gigabytes sooner.
            command.env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
        }
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    /// The status, or -1 if it was killed, and all that it printed.
    fn ask(&self, line: &str) -> (i32, String) {
        let output = self.command(line).output().unwrap();
        let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        (output.status.code().unwrap_or(-1), printed)
    }

    #[track_caller]
    fn ok(&self, line: &str) -> Value {
        let (status, printed) = self.ask(&format!("{line} --json"));
        assert_eq!(status, 0, "{line}: {printed}");
        serde_json::from_str(printed.lines().last().unwrap()).unwrap()
    }
}
