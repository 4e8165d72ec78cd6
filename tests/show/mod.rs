//! `view`, `render`, `export` and `new`, as a user meets them. .ci/viewer tests the page in a
//! browser, and .ci/exports reads the exports back with other programs.

mod cameras;
mod files;
mod films;
mod layers_and_links;
mod meshes;
mod paths;
mod pictures;
mod projects;
mod scents_and_water;
mod stored;
mod viewer;
mod workbench;

use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

const SPEC: &str = "
param pace = 1.0
var steps = 0
sensor eye = vision(range: 9, angle: 90deg, cells: 3)
Walk = see(eye, post)?posts.move!([0, 0]).tick.Walk
  else set(steps: steps + 1).move!([pace, 0]).tick.Walk
";

const SCENE: &str = r##"
params = { width = 40 }
world = { size = ["width", 20] }
run = { ticks = 30 }
metrics = { walked = "sum(w.steps for w in walker)" }

[actors.walker]
spec = "walker.act"
at = [5, 10]
heading = [1, 0]
colour = "#ff0000"
shape = "ball"
length = 2
trails = 0

[actors.post]
at = [34, 10]
radius = 1
colour = "#00ff00"
"##;

/// A folder to work in, with `a.toml` and its spec.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(TempDir::new().unwrap());
        home.write("a.toml", SCENE);
        home.write("walker.act", SPEC);
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).expect(name)
    }

    /// The words of `line` are the arguments.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sillage"));
        command.current_dir(self.0.path()).args(line.split_whitespace()).arg("--json");
        command
    }

    fn ok(&self, line: &str) -> Value {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    fn refused(&self, line: &str, words: &str) {
        self.ends_with(2, line, words);
    }

    #[track_caller]
    fn ends_with(&self, status: i32, line: &str, words: &str) {
        let output = self.command(line).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && said.contains(words), "{line}: {said}");
    }

    /// The names in a folder, in order.
    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn edit_json(&self, name: &str, edit: impl FnOnce(&mut Value)) {
        let mut json = serde_json::from_slice(&self.read(name)).unwrap();
        edit(&mut json);
        self.write(name, &json.to_string());
    }
}
