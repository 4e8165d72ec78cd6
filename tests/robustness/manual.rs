//! The README and the tutorial work as they are written, and the manual points at what exists.

use super::{Home, SILLAGE};
use crate::support::files;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

/// Goes through a page's blocks in order. A block that opens with a file's name is saved, and a
/// `text` block must be in what the command before it printed. Gives the number of commands.
fn follow(page: &str) -> usize {
    let home = Home::new();
    let page = fs::read_to_string(page).unwrap().replace("\r\n", "\n");
    let mut printed = String::new();
    let mut commands = 0;
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("act" | "toml", text) => home.write(&text.lines().next().unwrap()[2..], text),
            ("text", text) => assert!(printed.contains(text.trim()), "{text}is not in\n{printed}"),
            (_, text) => {
                for line in text.lines().filter_map(|line| line.strip_prefix("sillage ")) {
                    printed = perform(&home, line);
                    commands += 1;
                }
            }
        }
    }
    commands
}

fn perform(home: &Home, line: &str) -> String {
    let (arguments, comment) = line.split_once(" #").unwrap_or((line, ""));
    let mut command = Command::new(SILLAGE);
    command.current_dir(home.path("")).args(arguments.split_whitespace());
    if line.starts_with("view") {
        let mut viewer = command.args(["--port", "0"]).stdout(Stdio::piped()).spawn().unwrap();
        let first = BufReader::new(viewer.stdout.take().unwrap()).lines().next();
        viewer.kill().and_then(|()| viewer.wait()).unwrap();
        let first = first.expect(line).unwrap();
        assert!(first.contains("http://127.0.0.1:"), "{first}");
        return first;
    }
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    assert_eq!(output.status.code(), Some(comment.contains("fails").into()), "{line}: {printed}");
    printed
}

#[test]
fn the_readme_works_as_written() {
    assert!(follow("README.md") >= 4);
}

#[test]
fn the_tutorial_works_as_written() {
    assert_eq!(follow("docs/tutorial.md"), 7);
}

#[test]
fn the_page_on_the_sources_names_scenes_and_tests_that_exist() {
    let code = ["src", "tests"].iter().flat_map(|folder| files(Path::new(folder), "rs"));
    let code: String = code.map(|path| fs::read_to_string(path).unwrap()).collect();
    let page = fs::read_to_string("docs/sources.md").unwrap();
    let rows: Vec<Vec<_>> = page.lines().map(|line| line.split('|').collect()).collect();
    let named = |column: usize| {
        let cells = rows.iter().filter_map(move |row| row.get(column));
        cells.flat_map(|cell| cell.split('`').skip(1).step_by(2))
    };
    assert!(named(2).count() >= 15 && named(3).count() >= 20);
    named(2).for_each(|it| assert!(Path::new(&format!("scenes/{it}.toml")).exists(), "{it}"));
    named(3).for_each(|it| assert!(code.contains(&format!("fn {it}")), "{it}"));
}
