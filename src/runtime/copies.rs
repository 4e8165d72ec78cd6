//! Starting a simulation again, copying it, and taking it to another process as bytes.

use super::{Options, Simulation, contained};
use crate::actor::Scratch;
use crate::base::archive::{Restorer, SEMANTICS, Saver};
use crate::base::diagnostic::{Error, Sources};
use crate::base::files::{self, ANY_SIZE};
use crate::base::pool::Pool;
use crate::model::Model;
use crate::space::Solids;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

/// What a simulation was loaded from.
pub(super) struct Origin {
    model: Model,
    pub options: Options,
    data: OnceLock<DataFiles>,
}

/// The files of a scene that are no texts, such as meshes. They stay on the disk.
#[derive(Clone, Default, Serialize, Deserialize)]
struct DataFiles {
    /// Where their paths start from. It is empty if there is no such file.
    folder: PathBuf,
    hashes: Vec<(PathBuf, u128)>,
}

/// What comes before the state in a simulation's bytes, after a checksum and the semantics.
#[derive(Serialize, Deserialize)]
struct Recipe {
    sources: Sources,
    scene: PathBuf,
    overrides: Vec<String>,
    seed: u64,
    data: DataFiles,
}

/// Working memory that simulations on one thread can take turns with.
pub(crate) struct Workspace(Vec<Scratch>);

impl Default for Workspace {
    fn default() -> Self {
        Self(vec![Scratch::default()])
    }
}

impl Origin {
    pub fn new(model: &Model, options: &Options) -> Arc<Self> {
        Arc::new(Self { model: model.clone(), options: options.clone(), data: OnceLock::new() })
    }

    fn data(&self) -> Result<&DataFiles, Error> {
        if let Some(known) = self.data.get() {
            return Ok(known);
        }
        let mut data = DataFiles::default();
        for path in &self.model.scene.data_files {
            data.folder = std::env::current_dir().unwrap_or_default();
            data.hashes.push((path.clone(), hash_of(path)?));
        }
        Ok(self.data.get_or_init(|| data))
    }
}

impl DataFiles {
    fn expect_unchanged(&self, folder: &Path) -> Result<(), Error> {
        for (path, hash) in &self.hashes {
            let path = folder.join(path);
            if hash_of(&path)? != *hash {
                let message = format!("{} has changed since the scene was loaded", path.display());
                return Err(Error::input(
                    message,
                    "put it back as it was, or load the scene again",
                ));
            }
        }
        Ok(())
    }
}

fn hash_of(path: &Path) -> Result<u128, Error> {
    files::read(path, ANY_SIZE).map(|bytes| xxh3_128(&bytes)).map_err(|cause| {
        let message = format!("cannot read {}: {cause}", path.display());
        Error::input(message, "put it back, or load the scene again")
    })
}

impl Simulation {
    /// Notes the data files as they are now, so that a later change to one is found.
    pub(super) fn knowing_its_files(self) -> Result<Self, Error> {
        self.origin.data()?;
        Ok(self)
    }

    /// The changes that give this run from its scene's files, which must be as they were.
    pub(crate) fn overrides(&self) -> Result<Vec<String>, Error> {
        self.origin.data()?.expect_unchanged(Path::new(""))?;
        let seed = Some(self.model.seed).filter(|seed| *seed != self.origin.model.seed);
        let mut overrides = self.origin.options.overrides();
        overrides.extend(seed.map(|seed| format!("run.seed={seed}")));
        Ok(overrides)
    }

    /// Goes back to tick 0, with another seed or else the one that it began with. It is then as if
    /// it had been loaded anew: inputs and changes are undone, and so is a fault. No file is read.
    pub fn reset(&mut self, seed: Option<u64>) -> Result<(), Error> {
        if self.is_recording() {
            return Err(Error::input(
                "a run that is being recorded cannot be reset",
                "close it first",
            ));
        }
        let model = self.origin.model.seeded(seed.unwrap_or(self.model.seed))?;
        let scene = &model.scene;
        let keeps_solids =
            !scene.follows_seed && scene.tracks.is_empty() && !scene.solids.is_empty();
        let none = keeps_solids.then(|| Solids::build(scene.world, &[], &Pool::serial()).ok());
        let solids =
            none.flatten().map(|none| std::mem::replace(&mut self.environment.solids, none));
        let (origin, pool) = (self.origin.clone(), self.pool.clone());
        let mut next = Self::empty(origin, model, pool.clone(), solids, Some(&self.automata))?;
        let mut begin = |pool: &Pool| contained(|| next.begin(pool));
        let begun = match self.is_brief(1 + self.scene().run.warmup) {
            true => begin(&Pool::serial()),
            false => pool.enter(|| begin(&pool)),
        };
        if begun.is_err() {
            if keeps_solids {
                std::mem::swap(&mut self.environment.solids, &mut next.environment.solids);
            }
            return begun;
        }
        next.scratches = std::mem::take(&mut self.scratches);
        next.outcomes = std::mem::take(&mut self.outcomes);
        next.last_tick_took = self.last_tick_took;
        *self = next;
        Ok(())
    }

    /// Another run of the scene on one thread, which must be reset before it is used.
    pub(crate) fn sibling(&self, shares_kernels: bool) -> Result<Self, Error> {
        let (origin, pool) = (self.origin.clone(), Arc::new(Pool::serial()));
        let automata = shares_kernels.then_some(&self.automata);
        Self::empty(origin, self.origin.model.clone(), pool, None, automata)
    }

    /// Runs one tick on the calling thread. It must have no threads of its own.
    pub(crate) fn step_in(&mut self, workspace: &mut Workspace) -> Result<(), Error> {
        std::mem::swap(&mut self.scratches, &mut workspace.0);
        let stepped = self.advance_while(1, |_| true);
        std::mem::swap(&mut self.scratches, &mut workspace.0);
        stepped
    }

    /// A simulation in the same state, which goes on to the same bits. It is not recorded, and its
    /// monitors start afresh. It is an error after a fault.
    pub fn try_clone(&self) -> Result<Self, Error> {
        self.expect_whole()?;
        self.with_state(self.model.seed, &self.state())
    }

    pub(super) fn state(&self) -> Vec<u8> {
        let mut saver = Saver::default();
        self.save(&mut saver);
        saver.0
    }

    pub(super) fn with_state(&self, seed: u64, state: &[u8]) -> Result<Self, Error> {
        let model = self.origin.model.seeded(seed)?;
        Self::restore_on(self.origin.clone(), model, self.pool.clone(), state)
    }

    /// The same for one process, whatever ranks this one is shared with.
    pub(super) fn alone_with_state(&self, state: &[u8]) -> Result<Self, Error> {
        let Origin { model, options, .. } = &*self.origin;
        let origin = Origin::new(model, &options.clone().on(Default::default()));
        Self::restore_on(origin, model.seeded(self.model.seed)?, self.pool.clone(), state)
    }

    /// The state, with the scene's texts and its overrides, for [`Self::from_bytes`]. Meshes, rasters
    /// and other data files are not in it, and must stay where they are.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        self.expect_whole()?;
        let (scene, data) = (&self.origin.model.scene, self.origin.data()?.clone());
        let recipe = Recipe {
            sources: scene.sources.files_within(&data.folder),
            scene: data.folder.join(scene.sources.name(scene.file())),
            overrides: self.origin.options.overrides(),
            seed: self.model.seed,
            data,
        };
        let head = postcard::to_stdvec(&(SEMANTICS, recipe)).map_err(|cause| {
            Error::input(format!("cannot save the scene: {cause}"), "give its files names in UTF-8")
        })?;
        let mut saver = Saver::default();
        saver.put_bytes(&[&[0; 8], &head[..]].concat());
        self.save(&mut saver);
        let checksum = xxh3_64(&saver.0[8..]);
        saver.0[..8].copy_from_slice(&checksum.to_le_bytes());
        Ok(saver.0)
    }

    /// The simulation that [`Self::to_bytes`] saved. Of `means`, the changes to the scene are not used.
    pub fn from_bytes(bytes: &[u8], means: &Options) -> Result<Self, Error> {
        let checked =
            bytes.split_first_chunk().filter(|(sum, rest)| **sum == xxh3_64(rest).to_le_bytes());
        let mut restorer = Restorer(checked.map(|(_, rest)| rest).ok_or_else(|| {
            Error::input("these bytes are no saved simulation, or are damaged", "save it again")
        })?);
        let semantics: u32 = restorer.take()?;
        if semantics != SEMANTICS {
            return Err(Error::input(
                format!(
                    "this was saved under semantics {semantics}, and this Sillage has {SEMANTICS}"
                ),
                "use the version that saved it; a recorded run opens in every later one",
            ));
        }
        let Recipe { mut sources, scene, overrides, seed, data } = restorer.take()?;
        data.expect_unchanged(&data.folder)?;
        let options = means.clone().without_changes().after_stored(&overrides);
        let file = sources.open(&scene)?;
        let model = options.model(sources, file)?;
        let (origin, pool) = (Origin::new(&model, &options), Arc::new(options.pool()?));
        Self::restore_on(origin, model.seeded(seed)?, pool, restorer.0)?.knowing_its_files()
    }
}
