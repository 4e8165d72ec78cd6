//! What no command may write over: the files that it reads, and the files of any run or sweep.

use super::inputs::Inputs;
use super::manifest::Manifest;
use super::names::own_names;
use crate::base::diagnostic::Error;
use crate::record::disk;
use crate::scene::Scene;
use std::path::{Path, PathBuf};

/// A command asks it about each path that the user gives for output, before it does the work.
#[derive(Default)]
pub struct Guard {
    inputs: Vec<PathBuf>,
    /// Of the folder that is read. They are known by their contents too, as a project may have moved.
    copied: Option<Inputs>,
}

impl Guard {
    pub fn of_file(file: &Path) -> Self {
        Self { inputs: vec![file.into()], copied: None }
    }

    /// The files that a run or a sweep made its copy from.
    pub fn of_folder(folder: &Path) -> Result<Self, Error> {
        let inputs = Manifest::read(folder)?.inputs;
        Ok(Self { inputs: inputs.originals(), copied: Some(inputs) })
    }

    /// `source` is the scene's file, or the folder that it was read from.
    pub fn of_scene(source: &Path, scene: &Scene) -> Result<Self, Error> {
        if source.is_dir() {
            return Self::of_folder(source);
        }
        let texts = scene.sources.files().map(|(name, _)| PathBuf::from(name));
        Ok(Self { inputs: texts.chain(scene.data_files.iter().cloned()).collect(), copied: None })
    }

    pub fn of_originals(inputs: &Inputs) -> Self {
        Self { inputs: inputs.originals(), copied: None }
    }

    pub fn admit(&self, output: &Path) -> Result<(), Error> {
        self.spare_inputs(output)?;
        let real = disk::resolve(output).map_err(|cause| Error::unwritable(output, cause))?;
        // A part of a run may itself be a link to somewhere else.
        let as_written =
            std::path::absolute(output).map(|it| crate::base::diagnostic::tidy_path(&it));
        match owner(&real).or_else(|| owner(&as_written.ok()?)) {
            Some(folder) => Err(Error::input(
                format!("{} belongs to the results in {}", output.display(), folder.display()),
                "write to another place",
            )),
            None => Ok(()),
        }
    }

    pub fn spare_inputs(&self, output: &Path) -> Result<(), Error> {
        let is_it = |input: &PathBuf| same_file::is_same_file(input, output).unwrap_or(false);
        let is_input = output.is_file()
            && (self.inputs.iter().any(is_it)
                || self.copied.as_ref().is_some_and(|inputs| inputs.has_copy_of(output)));
        if is_input {
            let message = format!("{} is an input, and would be written over", output.display());
            return Err(Error::input(message, "write to another place"));
        }
        Ok(())
    }
}

/// The folder of the run or the sweep that this path is a part of.
fn owner(path: &Path) -> Option<PathBuf> {
    let owns = |(part, folder): &(&Path, &Path)| {
        // Some file systems make no difference between capitals and small letters.
        let is_part =
            |name: &&str| part.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name));
        Manifest::read(folder).is_ok_and(|manifest| own_names(&manifest).iter().any(is_part))
    };
    path.ancestors().zip(path.ancestors().skip(1)).find(owns).map(|(_, folder)| folder.into())
}
