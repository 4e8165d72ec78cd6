//! How a scene is to be run.

use crate::actor::Engine;
use crate::base::diagnostic::{Diagnostic, Error, FileId, Sources, suggest_or_list};
use crate::base::interrupt::Interrupt;
use crate::base::limits;
use crate::base::math::Vectors;
use crate::base::pool::Pool;
use crate::base::ranks::Ranks;
use crate::environment::Layout;
use crate::lang::syntax::Name;
use crate::model::Model;
use crate::scene::{Change, Document, Scene};

/// Changes to a scene, and the means of running it. They are checked when the scene is loaded, and
/// made in the order in which they were given.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    /// Those that a folder holds, as `KEY=VALUE`. They come first, and were checked when given.
    stored: Vec<String>,
    /// Each as the option that gave it, and `KEY=VALUE`.
    changes: Vec<(&'static str, String)>,
    threads: Option<usize>,
    pub(super) monitors: bool,
    pub(super) vectors: Vectors,
    pub(super) engine: Engine,
    pub(super) layout: Layout,
    pub(crate) interrupt: Interrupt,
    pub(crate) ranks: Ranks,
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
    /// A key that names a new kind or scent starts with `+`.
    pub fn set(mut self, change: impl Into<String>) -> Self {
        self.changes.push(("--set", change.into()));
        self
    }

    /// The number of worker threads, from 1. It changes no result.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Judges each `never`, `always` and `after` claim of the specs on every actor. It changes no result.
    pub fn monitor(self) -> Self {
        Self { monitors: true, ..self }
    }

    /// The vector instructions that may be used.
    #[doc(hidden)]
    pub fn vectors(self, vectors: Vectors) -> Self {
        Self { vectors, ..self }
    }

    /// How bodies lie in memory.
    #[doc(hidden)]
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// How processes are run.
    #[doc(hidden)]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// The run is shared with these other processes.
    pub(crate) fn on(self, ranks: Ranks) -> Self {
        Self { ranks, ..self }
    }

    /// The same as [`Self::set`], for a value that `--vary` gave.
    pub(crate) fn vary(mut self, change: impl Into<String>) -> Self {
        self.changes.push(("--vary", change.into()));
        self
    }

    /// The same, for a value that was drawn from `expect.ranges`.
    pub(crate) fn drawn(mut self, change: impl Into<String>) -> Self {
        self.changes.push(("expect.ranges", change.into()));
        self
    }

    /// Puts the overrides of a manifest before the other changes.
    pub(crate) fn after_stored(self, overrides: &[String]) -> Self {
        Self { stored: overrides.into(), ..self }
    }

    /// Only the means of running a scene.
    pub(crate) fn without_changes(self) -> Self {
        Self { stored: Vec::new(), changes: Vec::new(), ..self }
    }

    /// Each as `KEY=VALUE`.
    pub(crate) fn changes(&self) -> Vec<String> {
        self.changes.iter().map(|(_, change)| change.clone()).collect()
    }

    /// The same, after the stored ones.
    pub(crate) fn overrides(&self) -> Vec<String> {
        [self.stored.clone(), self.changes()].concat()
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
        let mut errors = Vec::new();
        for text in &self.stored {
            let change = Change::parse(&mut sources, "--set", text);
            let made = change.and_then(|change| document.change(&Change { adds: true, ..change }));
            errors.extend(made.err());
        }
        let mut new_params = Vec::new();
        let mut keys = Vec::new();
        for (origin, text) in &self.changes {
            let made = Change::parse(&mut sources, origin, text).and_then(|change| {
                keys.push(change.keys().join("."));
                new_params.extend(document.param_added_by(&change));
                document.change(&change)
            });
            errors.extend(made.err());
        }
        if !errors.is_empty() {
            return Err(sources.error(errors));
        }
        let mut scene = Scene::read(sources, document)?;
        // A value that is given is not drawn.
        scene.expect.ranges.retain(|range| !keys.contains(&range.key));
        let model = Model::bind(scene)?;
        new_params.iter().try_for_each(|name| expect_used(&model, name))?;
        Ok(model)
    }
}

/// A param that an option has added is used if the scene is not valid without it.
fn expect_used(model: &Model, param: &Name) -> Result<(), Error> {
    let Scene { sources, document, .. } = &*model.scene;
    let without = document.without_param(&param.text);
    let hint = suggest_or_list(&param.text, without.names_in("params"));
    if Scene::read(sources.clone(), without).and_then(Model::bind).is_err() {
        return Ok(());
    }
    let message = format!("nothing in the scene uses a param `{}`", param.text);
    Err(sources.error(vec![Diagnostic::new(param.span, message, hint)]))
}
