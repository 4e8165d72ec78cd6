//! Run folders, checkpoints and sweeps, as a user meets them.

mod air;
mod arrays;
mod folders;
mod layers_and_links;
mod outputs;
mod places;
mod released_inputs;
mod resuming;
#[cfg(unix)]
mod signals;
mod steered;
mod stored;
mod sweeps;
mod tables;
mod thinning;

use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use tempfile::TempDir;

const SPEC: &str = r#"
use "../shared/pace.act"
var meals = 0
var home = position
Life = Walk | Hunt
Walk = move!(pace * random_direction()).tick.Walk
Hunt = near(critter, 1)?others.take!(nearest(others)).tick.Fed else tick.Hunt
Fed = took?prey.set(meals: meals + 1).spawn!(critter, offset: [3, 0]).tick.Hunt else tick.Hunt
"#;

const SCENE: &str = r#"
params = { pace = 0.5, critters = 30 }
world = { size = [24, 24], boundary = "wrap" }
run = { ticks = 100, seed = 5 }
scents.musk = { diffusivity = 0.2, decay = 0.1 }
sources = [{ scent = "musk", carried_by = "critter", rate = 1 }]
probes.middle = { scent = "musk", at = [12, 12] }
actors.critter = { spec = "../specs/critter.act", count = "critters", params.pace = "pace" }
actors.stone = { count = 2 }

[metrics]
total = "last.total + count(critter)"
centre = "mean(c.position for c in critter)"
"#;

/// A folder to work in, with `scenes/a.toml` and the specs that it needs.
struct Home(TempDir);

type Row = BTreeMap<String, String>;

impl Home {
    fn new() -> Self {
        let home = Self(TempDir::new().unwrap());
        home.write("scenes/a.toml", SCENE);
        home.write("specs/critter.act", SPEC);
        home.write("shared/pace.act", "param pace = 1.0");
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).expect(name)
    }

    /// The words of `line` are the arguments.
    fn start(&self, line: &str) -> Child {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sillage"));
        command.current_dir(self.0.path()).args(line.split_whitespace()).arg("--json");
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// What it prints for people.
    fn words(&self, line: &str) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sillage"));
        command.current_dir(self.0.path()).args(line.split_whitespace());
        String::from_utf8(command.output().unwrap().stdout).unwrap()
    }

    fn ask(&self, line: &str) -> (i32, Value, String) {
        outcome(self.start(line))
    }

    fn ok(&self, line: &str) -> Value {
        let (status, data, complaints) = self.ask(line);
        assert_eq!(status, 0, "{line}: {complaints}");
        data
    }

    fn run(&self, rest: &str) -> Value {
        self.ok(&format!("run scenes/a.toml --no-picture {rest}"))
    }

    fn refused(&self, line: &str, words: &str) {
        let (status, _, complaints) = self.ask(line);
        assert!(status == 2 && complaints.contains(words), "{line}: {status}: {complaints}");
    }

    fn rows(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    fn table(&self, folder: &str, table: &str) -> Vec<Row> {
        self.ok(&format!("export {folder} --table {table} -o table.csv"));
        self.rows("table.csv")
    }

    /// Every table's files, and `final.csv`.
    fn results(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut found = BTreeMap::new();
        gather(&self.path(folder), Path::new(""), &mut found);
        found.retain(|path, _| {
            !["checkpoints", "inputs", "manifest.json"].iter().any(|name| path.starts_with(name))
        });
        found
    }
}

fn outcome(child: Child) -> (i32, Value, String) {
    let output = child.wait_with_output().unwrap();
    let data = serde_json::from_slice(&output.stdout).unwrap_or_default();
    (output.status.code().unwrap_or(-1), data, String::from_utf8(output.stderr).unwrap())
}

fn gather(root: &Path, within: &Path, found: &mut BTreeMap<PathBuf, Vec<u8>>) {
    for entry in fs::read_dir(root.join(within)).unwrap().map(Result::unwrap) {
        let name = within.join(entry.file_name());
        if entry.path().is_dir() {
            gather(root, &name, found);
        } else {
            found.insert(name, fs::read(entry.path()).unwrap());
        }
    }
}

fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

/// Waits for something that a running command will do.
fn until(child: &mut Child, condition: impl Fn() -> bool) {
    while !condition() {
        if child.try_wait().unwrap().is_some() && !condition() {
            let said = child.stderr.take().map(std::io::read_to_string);
            panic!("the command ended too soon: {said:?}");
        }
        std::thread::sleep(std::time::Duration::from_micros(200));
    }
}
