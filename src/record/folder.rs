//! The folder that a run writes to.

use crate::diagnostic::Error;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const RUNS: &str = "runs";
const FINAL_STATE: &str = "final.csv";

pub struct Folder(PathBuf);

impl Folder {
    /// The next free `runs/SCENE-N`.
    pub fn fresh(scene: &Path) -> Result<Self, Error> {
        let stem = scene.file_stem().unwrap_or_default().to_string_lossy();
        fs::create_dir_all(RUNS).map_err(|cause| Error::unwritable(Path::new(RUNS), cause))?;
        let mut number = 1u64;
        loop {
            let path = Path::new(RUNS).join(format!("{stem}-{number}"));
            match fs::create_dir(&path) {
                Ok(()) => return Ok(Self(path)),
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => number += 1,
                Err(cause) => return Err(Error::unwritable(&path, cause)),
            }
        }
    }

    /// A folder of the user's choice. One that holds a run is refused, unless `overwrite` is set.
    pub fn at(path: &Path, overwrite: bool) -> Result<Self, Error> {
        if path.join(FINAL_STATE).exists() && !overwrite {
            return Err(Error::input(
                format!("{} holds a run already", path.display()),
                "choose another folder, or add --force",
            ));
        }
        fs::create_dir_all(path).map_err(|cause| Error::unwritable(path, cause))?;
        Ok(Self(path.into()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn final_state(&self) -> PathBuf {
        self.0.join(FINAL_STATE)
    }

    pub fn picture(&self) -> PathBuf {
        self.0.join("picture.png")
    }
}
