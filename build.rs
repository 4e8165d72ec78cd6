//! Lists the files that the binary carries: the shipped scenes and specs, and the viewer's page.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    list("shipped.rs", &root, &[root.join("scenes"), root.join("specs")])?;
    let page = root.join("src/show/page");
    list("page.rs", &page, std::slice::from_ref(&page))
}

/// Writes a slice of each file's path from `base` and its bytes.
fn list(name: &str, base: &Path, folders: &[PathBuf]) -> io::Result<()> {
    let mut files = Vec::new();
    for folder in folders {
        println!("cargo::rerun-if-changed={}", folder.display());
        gather(folder, &mut files)?;
    }
    files.sort();
    let entry = |path: &PathBuf| {
        let within = path.strip_prefix(base).unwrap_or(path).to_string_lossy().replace('\\', "/");
        format!("({within:?}, include_bytes!({path:?})),\n")
    };
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(out.join(name), format!("&[\n{}]", files.iter().map(entry).collect::<String>()))
}

/// Leaves out what editors hide, and runs that were begun from within the folder.
fn gather(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let (entry_name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        if entry_name == "runs" || entry_name.to_string_lossy().starts_with('.') {
            continue;
        }
        if path.is_dir() { gather(&path, files)? } else { files.push(path) }
    }
    Ok(())
}
