//! The copy of a scene and of every file that it reads, laid out as they were so that it runs as it is.

use crate::base::diagnostic::{Error, FileId, Sources, tidy_path};
use crate::base::files::{self, ANY_SIZE};
use crate::lang::syntax::parse_file;
use crate::record::disk;
use crate::scene::Scene;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use xxhash_rust::xxh3::xxh3_128;

pub const INPUTS: &str = "inputs";
/// Within it, the parts of the standard library that were used. A later Sillage may have others.
const LIBRARY: &str = ".library/";

/// What a manifest says of the copy. Its paths start from `inputs/`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inputs {
    /// The folder that `inputs/` stands for.
    origin: String,
    pub scene: String,
    /// Each with its XXH128.
    pub files: BTreeMap<String, String>,
}

/// The bytes of each of [`Inputs::files`], in order.
pub struct Contents(Vec<Vec<u8>>);

impl Inputs {
    /// Of one scene file, read once or in several variants.
    pub fn gather(variants: &[&Scene]) -> Result<(Self, Contents), Error> {
        let scene = Path::new(variants[0].sources.name(variants[0].file()));
        let home = scene.parent().unwrap_or(Path::new(""));
        let absolute = |path: &Path| {
            let whole = std::path::absolute(Path::new(".").join(path));
            whole.map(|whole| tidy_path(&whole)).map_err(|cause| unreadable(path, &cause))
        };
        let mut found = BTreeMap::new();
        let mut origin = absolute(home)?;
        for scene in variants {
            for (name, text) in scene.sources.files() {
                found.insert(PathBuf::from(name), text.as_bytes().to_vec());
            }
            for path in scene
                .data_files
                .iter()
                .filter(|path| !found.contains_key(*path))
                .collect::<Vec<_>>()
            {
                found.insert(
                    path.clone(),
                    files::read(path, ANY_SIZE).map_err(|cause| unreadable(path, &cause))?,
                );
            }
        }
        // A path may climb higher than where it ends, and the copy must have room for that.
        for path in found.keys() {
            let ways = path.ancestors().take_while(|way| *way != home && way.starts_with(home));
            for way in ways.filter(|way| way.is_absolute() == home.is_absolute()).chain([&**path]) {
                let way = absolute(way)?;
                while !way.starts_with(&origin) && origin.pop() {}
            }
        }
        let place = |path: &Path| {
            let whole = absolute(path)?;
            let parts = whole.strip_prefix(&origin).unwrap_or(&whole).iter();
            Ok::<_, Error>(parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
        };
        let placed = found.into_iter().map(|(path, bytes)| Ok((place(&path)?, bytes)));
        let mut placed = placed.collect::<Result<BTreeMap<_, _>, Error>>()?;
        let library = variants.iter().flat_map(|scene| scene.sources.built_in());
        placed.extend(library.map(|(name, text)| (format!("{LIBRARY}{name}"), text.into())));
        let inputs = Self {
            scene: place(scene)?,
            files: placed.iter().map(|(name, bytes)| (name.clone(), hash(bytes))).collect(),
            origin: origin.display().to_string(),
        };
        Ok((inputs, Contents(placed.into_values().collect())))
    }

    /// Where each file's copy is. A manifest that names a place outside `inputs/` is not believed.
    pub fn copies(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let copy = |name: &String| {
            if Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
                return Ok(folder.join(INPUTS).join(name));
            }
            let message =
                format!("the manifest of {} lists `{name}` as an input", folder.display());
            Err(Error::input(
                message,
                "an input's copy lies in `inputs/`; undo any edit to the manifest",
            ))
        };
        self.files.keys().map(copy).collect()
    }

    /// The user's, each with its hash.
    pub fn own_files(&self) -> impl Iterator<Item = (&String, &String)> {
        self.files.iter().filter(|(name, _)| !name.starts_with(LIBRARY))
    }

    /// Where the files were when they were copied.
    pub fn originals(&self) -> Vec<PathBuf> {
        self.own_files().map(|(name, _)| Path::new(&self.origin).join(name)).collect()
    }

    /// Whether one of them has this file's name and bytes.
    pub fn has_copy_of(&self, file: &Path) -> bool {
        self.files.iter().any(|(name, expected)| {
            Path::new(name).file_name() == file.file_name()
                && files::read(file, ANY_SIZE).is_ok_and(|bytes| hash(&bytes) == *expected)
        })
    }

    /// A copy that is right already is left alone, since another shard may be reading it.
    pub fn write(&self, contents: &Contents, folder: &Path) -> Result<(), Error> {
        for (path, bytes) in self.copies(folder)?.iter().zip(&contents.0) {
            if files::read(path, ANY_SIZE).ok().as_ref() != Some(bytes) {
                disk::make_folder(path.parent().unwrap_or(folder))?;
                disk::write(path, bytes)?;
            }
        }
        Ok(())
    }

    /// Reads the copy, and checks that it is as it was written.
    pub fn read(&self, folder: &Path) -> Result<Contents, Error> {
        let read = |(path, expected): (PathBuf, &String)| {
            let bytes = files::read(&path, ANY_SIZE).map_err(|cause| unreadable(&path, &cause))?;
            if hash(&bytes) == *expected {
                return Ok(bytes);
            }
            let message = format!("{} has changed since it was copied", path.display());
            Err(Error::input(message, "put it back as it was, or start anew with --force"))
        };
        let files = self.copies(folder)?.into_iter().zip(self.files.values());
        files.map(read).collect::<Result<_, _>>().map(Contents)
    }

    /// The copy's scene, with paths that never lead out of the copy.
    pub fn open(&self, folder: &Path) -> Result<(Sources, FileId), Error> {
        let copy = folder.join(INPUTS);
        let mut sources = Sources::moved(Path::new(&self.origin), &copy);
        let file = sources.open(&copy.join(&self.scene))?;
        for name in self.files.keys().filter_map(|name| name.strip_prefix(LIBRARY)) {
            let part = sources.open(&copy.join(LIBRARY).join(name))?;
            parse_file(part, sources.text(part)).map_err(|problems| sources.error(problems))?;
            sources.keep_built_in(name, part);
        }
        Ok((sources, file))
    }
}

fn hash(bytes: &[u8]) -> String {
    format!("{:032x}", xxh3_128(bytes))
}

fn unreadable(path: &Path, cause: &std::io::Error) -> Error {
    Error::input(
        format!("cannot read {}: {cause}", path.display()),
        "put it back, or start anew with --force",
    )
}
