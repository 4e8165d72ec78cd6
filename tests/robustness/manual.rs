//! The README, the tutorial and the guides work as they are written, and the manual points at what exists.

use super::{Home, SILLAGE};
use crate::support::files;
use sillage::{Options, Simulation};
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
fn the_guide_works_as_written() {
    assert_eq!(follow("docs/guide.md"), 11);
}

#[test]
fn the_guides_last_cure_proves_both_claims() {
    let page = fs::read_to_string("docs/guide.md").unwrap().replace("\r\n", "\n");
    let mut specs = page.split("```act\n").skip(1).filter_map(|rest| rest.split("```").next());
    let spec = specs.find(|spec| spec.contains("assert")).unwrap();
    let flight = spec.lines().find(|line| line.contains("?foxes")).unwrap();
    let head = format!("Head =\n{} else", flight.replace("Forage", "Head"));
    let home = Home::new();
    home.write("hen.act", spec.replace("Head =", &head));
    assert_eq!(perform(&home, "check hen.act").matches("proved").count(), 2);
}

#[test]
fn the_page_for_netlogo_and_mesa_works_as_written() {
    assert_eq!(follow("docs/netlogo-mesa.md"), 3);
}

/// The code in the last column of the table that ends in this heading.
fn last_column(page: &str, heading: &str) -> Vec<String> {
    let table = page.lines().skip_while(|line| !line.ends_with(&format!("| {heading} |"))).skip(2);
    let cells = table.map_while(|row| row.rsplit('|').nth(1));
    let forms = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2));
    let forms: Vec<_> = forms.map(String::from).collect();
    assert!(forms.len() >= 6, "{heading}");
    forms
}

#[test]
fn each_translation_from_netlogo_and_mesa_runs() {
    const SCENE: &str = "world.size = [9, 9]
        layers.grass.initial = 1.0
        scents.chemical = {}
        links.friend = {}
        actors.rabbit = { spec = 'a.act', count = 9 }
        metrics.rabbits = 'count(rabbit)'";
    let run = |action: &str, options: Options| {
        let spec = format!(
            "var energy = 5.0
             A = near(rabbit, 20)?flock.let (other: nearest(flock)) {action}.tick.A"
        );
        let texts = [("a.toml", SCENE), ("a.act", &spec)];
        Simulation::from_texts(&texts, &options).unwrap().advance(2).unwrap();
    };
    let page = fs::read_to_string("docs/netlogo-mesa.md").unwrap();
    for action in last_column(&page, "an action") {
        run(&action, Options::new());
    }
    for value in last_column(&page, "a value") {
        run(&format!("let (value: {value}) tau"), Options::new());
    }
    for line in last_column(&page, "a line of the scene") {
        run("tau", Options::new().set(line));
    }
    let examples: String = page.split("```").skip(1).step_by(2).collect();
    last_column(&page, "in the example")
        .iter()
        .for_each(|it| assert!(examples.contains(it), "{it}"));
}

/// The anchor that a heading gets on a page.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|it| it.is_alphanumeric() || "-_".contains(*it)).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_that_exist() {
    for page in files(Path::new("docs"), "md").into_iter().chain(["README.md".into()]) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (name, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if name.is_empty() { page.clone() } else { page.with_file_name(name) };
            assert!(target.exists(), "{}: {link}", page.display());
            if !wanted.is_empty() {
                let text = fs::read_to_string(target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                assert!(headings.any(|it| anchor(it) == wanted), "{}: {link}", page.display());
            }
        }
    }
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
