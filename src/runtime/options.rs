//! How a scene is to be run.

use crate::actor::Engine;
use crate::diagnostic::{Error, FileId, Sources};
use crate::limits;
use crate::math::Vectors;
use crate::model::Model;
use crate::pool::Pool;
use crate::scene::{Change, Document, Scene};

/// Changes to a scene, and the means of running it. They are checked when the scene is loaded, and
/// made in the order in which they were given.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    /// Each as the option that gave it, and `KEY=VALUE`.
    changes: Vec<(&'static str, String)>,
    threads: Option<usize>,
    pub(super) vectors: Vectors,
    pub(super) engine: Engine,
}

impl Options {
    /// The scene as it is written, on every core.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the place of the scene's `run.seed`.
    pub fn seed(mut self, seed: u64) -> Self {
        self.changes.push(("--seed", format!("run.seed={seed}")));
        self
    }

    /// Takes the place of the scene's `run.ticks`.
    pub fn ticks(mut self, ticks: u64) -> Self {
        self.changes.push(("--ticks", format!("run.ticks={ticks}")));
        self
    }

    /// Changes one value, given as `KEY=VALUE`: a dotted key, present in the scene or not, and TOML.
    pub fn set(mut self, change: impl Into<String>) -> Self {
        self.changes.push(("--set", change.into()));
        self
    }

    /// The number of worker threads, from 1. It changes no result.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// The vector instructions that may be used.
    #[doc(hidden)]
    pub fn vectors(self, vectors: Vectors) -> Self {
        Self { vectors, ..self }
    }

    /// How processes are run.
    #[doc(hidden)]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// The same as [`Self::set`], for a value that `--vary` gave.
    pub(crate) fn vary(mut self, change: impl Into<String>) -> Self {
        self.changes.push(("--vary", change.into()));
        self
    }

    /// Each as `KEY=VALUE`.
    pub(crate) fn changes(&self) -> Vec<String> {
        self.changes.iter().map(|(_, change)| change.clone()).collect()
    }

    pub(crate) fn pool(&self) -> Result<Pool, Error> {
        Pool::new(self.thread_count()?)
    }

    pub(crate) fn thread_count(&self) -> Result<usize, Error> {
        match self.threads.unwrap_or_else(|| {
            std::thread::available_parallelism().map_or(1, |cores| cores.get().min(limits::THREADS))
        }) {
            threads @ 1..=limits::THREADS => Ok(threads),
            threads => Err(Error::input(
                format!("cannot run on {threads} threads"),
                format!("ask for 1 to {}", limits::THREADS),
            )),
        }
    }

    /// A scene with these changes made, bound to its specs.
    pub(crate) fn model(&self, mut sources: Sources, file: FileId) -> Result<Model, Error> {
        let mut document =
            Document::parse(&sources, file).map_err(|error| sources.error(vec![error]))?;
        let change = |(origin, text): &(&str, String)| {
            Change::parse(&mut sources, origin, text)
                .and_then(|change| document.change(&change))
                .err()
        };
        let errors: Vec<_> = self.changes.iter().filter_map(change).collect();
        if !errors.is_empty() {
            return Err(sources.error(errors));
        }
        Model::bind(Scene::read(sources, document)?)
    }
}
