//! The scenes that come with Sillage, and new projects that start from one.

use crate::base::diagnostic::{Error, suggest_or_list, tidy_path};
use std::fs;
use std::path::{Path, PathBuf};

/// Every file under `scenes/` and `specs/`, by its path.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/shipped.rs"));

pub struct Example {
    pub name: &'static str,
    path: &'static str,
    bytes: &'static [u8],
}

impl Example {
    pub fn all() -> impl Iterator<Item = Self> {
        FILES.iter().filter_map(|&(path, bytes)| {
            Some(Self { name: path.strip_prefix("scenes/")?.strip_suffix(".toml")?, path, bytes })
        })
    }

    pub fn named(name: &str) -> Result<Self, Error> {
        Self::all().find(|example| example.name == name).ok_or_else(|| {
            let hint = suggest_or_list(name, Self::all().map(|example| example.name));
            Error::input(format!("there is no example `{name}`"), hint)
        })
    }

    /// The first sentence of the comment that opens the scene.
    pub fn summary(&self) -> String {
        let text = String::from_utf8_lossy(self.bytes);
        let lines: Vec<_> = text.lines().map_while(|line| line.strip_prefix("# ")).collect();
        lines.join(" ").split_inclusive(". ").next().unwrap_or_default().trim_end().into()
    }

    /// Writes the scene and all that it reads to a new folder. The scene is first of what it gives.
    pub fn copy_to(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let is_empty = fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
        if folder.symlink_metadata().is_ok() && !is_empty {
            let message = format!("{} is there already", folder.display());
            return Err(Error::input(message, "choose another name, or an empty folder"));
        }
        let copy = |(name, bytes): (&str, &[u8])| {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| fs::write(&path, bytes))
                .map_err(|cause| Error::unwritable(&path, cause))?;
            Ok(path)
        };
        self.files().into_iter().map(copy).collect()
    }

    /// A scene, a spec and a glTF file all name what they read in quotes, from their own folder.
    fn files(&self) -> Vec<(&'static str, &'static [u8])> {
        let mut needed = vec![(self.path, self.bytes)];
        let mut read = 0;
        while let Some(&(path, bytes)) = needed.get(read) {
            for quoted in str::from_utf8(bytes).unwrap_or_default().split(['"', '\'']) {
                let named = tidy_path(&Path::new(path).with_file_name("").join(quoted));
                let found = FILES.iter().find(|file| Path::new(file.0) == named);
                needed.extend(found.filter(|file| !needed.contains(file)));
            }
            read += 1;
        }
        needed
    }
}
