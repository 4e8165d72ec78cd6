//! `check`, `equiv` and `lts` on `.act` files and scenes, as a user runs them.

mod assertions;
mod findings;
mod monitors;
mod observed;
mod scenes;
mod shipped;
mod together;
mod trials;

use serde_json::Value;
use std::path::Path;
use std::{fs, process::Command};

/// The exit status, and all that was printed.
fn sillage(folder: &Path, arguments: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sillage"));
    let output = command.current_dir(folder).args(arguments).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), printed)
}

fn ask(folder: &Path, arguments: &[&str]) -> (i32, Value) {
    let (status, printed) = sillage(folder, &[arguments, &["--json"]].concat());
    (status, serde_json::from_str(printed.lines().next().unwrap()).expect(&printed))
}

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn on_spec(spec: &str, command: &str, options: &[&str]) -> (i32, Value) {
    ask(folder_with(&[("spec.act", spec)]).path(), &[&[command, "spec.act"], options].concat())
}

fn check(spec: &str) -> (i32, Value) {
    on_spec(spec, "check", &[])
}

/// One key of each object in a list.
fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    let objects = list.as_array().unwrap_or_else(|| panic!("{list} is no list"));
    objects.iter().map(|object| object[key].as_str().unwrap()).collect()
}

/// A command on a scene `a.toml`, whose kinds use `a.act`.
fn on_scene(scene: &str, spec: &str, command: &str, options: &[&str]) -> (i32, Value) {
    let folder = folder_with(&[("a.toml", scene), ("a.act", spec)]);
    ask(folder.path(), &[&[command, "a.toml"], options].concat())
}

fn verdicts(data: &Value) -> Vec<&str> {
    column(&data["assertions"], "verdict")
}
