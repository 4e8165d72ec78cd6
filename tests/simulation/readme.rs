//! The README's example works as it is written.

use std::process::Command;

const README: &str = include_str!("../../README.md");

#[test]
fn the_readmes_commands_succeed_on_its_spec_and_scene() {
    let folder = tempfile::tempdir().unwrap();
    for block in README.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if ["act", "toml"].contains(&language.trim()) {
            let name = text.lines().next().unwrap().trim_start_matches("# ");
            std::fs::write(folder.path().join(name), text).unwrap();
        }
    }
    let commands = README.lines().filter_map(|line| line.strip_prefix("sillage "));
    // The viewer runs until it is stopped, and has tests of its own.
    let commands: Vec<_> = commands.filter(|command| !command.starts_with("view")).collect();
    assert!(commands.len() >= 4);
    for command in commands {
        let arguments = command.split('#').next().unwrap().split_whitespace();
        let mut sillage = Command::new(env!("CARGO_BIN_EXE_sillage"));
        let output = sillage.current_dir(&folder).args(arguments).output().unwrap();
        assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    }
}
