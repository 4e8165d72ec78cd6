//! Imports run one way.

use crate::support::files;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// A module's path from the crate's root.
type Module = Vec<String>;

/// Each module, with each path that it names by way of `crate` or `super`.
fn imports() -> Vec<(Module, Module)> {
    let mut imports = Vec::new();
    let is_test = |file: &PathBuf| file.with_extension("").iter().any(|part| part == "tests");
    for file in files(Path::new("src"), "rs").into_iter().filter(|file| !is_test(file)) {
        let parts = file.with_extension("");
        let parts = parts.iter().skip(1).map(|part| part.to_str().unwrap().to_owned());
        let module: Module = parts.filter(|part| part != "mod" && part != "lib").collect();
        let text = fs::read_to_string(&file).unwrap();
        let code = text.split("mod tests {").next().unwrap().split("#[test]").next().unwrap();
        for path in code.split(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter)) {
            let (start, rest) = match path.split_once("::") {
                Some(("crate", rest)) => (&[][..], rest),
                Some(("super", rest)) => (&module[..module.len() - 1], rest),
                _ => continue,
            };
            let rest = rest.split("::").map(String::from);
            imports.push((module.clone(), start.iter().cloned().chain(rest).collect()));
        }
    }
    imports
}

#[test]
fn each_part_imports_only_those_above_it_in_the_architectures_table() {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| part |")).skip(2);
    let first_cells = table.map_while(|row| row.split('|').nth(1));
    let parts: Vec<_> = first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    let place = |module: &Module| {
        parts.iter().position(|part| Some(*part) == module.first().map(String::as_str))
    };
    for (from, to) in imports().iter().filter(|(from, _)| !from.is_empty() && from[0] != "main") {
        let own = place(from).unwrap_or_else(|| panic!("the table lacks {from:?}"));
        assert!(place(to).is_none_or(|other| other <= own), "{from:?} imports {to:?}");
    }
}

#[test]
fn the_folders_within_a_folder_import_one_way() {
    let folder =
        |module: &[String]| Some(Path::new("src").join(module.join("/"))).filter(|it| it.is_dir());
    let mut needs = BTreeMap::<PathBuf, BTreeSet<PathBuf>>::new();
    for (from, to) in imports() {
        let depth = 1 + from.iter().zip(&to).take_while(|(own, other)| own == other).count();
        if let Some((from, to)) =
            from.get(..depth).and_then(folder).zip(to.get(..depth).and_then(folder))
        {
            needs.entry(from).or_default().insert(to);
        }
    }
    assert!(needs.contains_key(Path::new("src/record/sweep")));
    // Only a cycle, and what leads to one, outlasts this.
    while let Some((free, _)) =
        needs.iter().find(|(_, others)| others.iter().all(|it| !needs.contains_key(it)))
    {
        needs.remove(&free.clone());
    }
    assert!(needs.is_empty(), "{needs:#?}");
}
