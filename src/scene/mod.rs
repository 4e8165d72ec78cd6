//! A scene file to a validated description.

mod air;
mod document;
mod kinds;
mod quantity;
mod reader;
mod script;
mod solids;
mod world;

pub use air::{Emitter, Probe, Scent, Source};
pub use document::{Change, Document};
pub use kinds::{Kind, Place, Region};
pub use quantity::Quantity;
pub use script::{Event, Formula, Trigger};
pub use solids::Material;
pub use world::Run;

use crate::diagnostic::{Diagnostic, Error, FileId, Sources, Span};
use crate::lang::{Spec, Vocabulary, syntax::Name};
use crate::limits;
use crate::pool::Pool;
use crate::space::{Node, Solids, World};
use reader::Reader;
use std::sync::Arc;

const SECTIONS: [&str; 12] = [
    "params", "world", "run", "scents", "sources", "probes", "solids", "groups", "actors",
    "metrics", "events", "expect",
];

pub struct Scene {
    pub sources: Sources,
    /// What it was read from, with every change made.
    pub document: Document,
    pub prelude: Arc<Spec>,
    /// The scene's own names. Its specs add theirs.
    pub vocabulary: Vocabulary,
    pub world: World,
    pub dt: f64,
    pub run: Run,
    pub scents: Vec<Scent>,
    pub emitters: Vec<Source>,
    pub probes: Vec<Probe>,
    pub solids: Vec<Arc<Node>>,
    solid_spans: Vec<Span>,
    pub materials: Vec<Material>,
    pub kinds: Vec<Kind>,
    pub metrics: Vec<(Name, Formula)>,
    pub events: Vec<Event>,
    pub always: Vec<Formula>,
    pub finally: Vec<Formula>,
    /// The condition that ends the run early.
    pub until: Option<Formula>,
}

impl Scene {
    pub fn read(mut sources: Sources, document: Document) -> Result<Self, Error> {
        let prelude = Arc::new(Spec::prelude(&mut sources));
        Self::read_with(sources, document, prelude)
    }

    /// The same scene with some values changed.
    pub fn changed(&self, changes: &[Change]) -> Result<Self, Error> {
        let mut document = self.document.clone();
        changes
            .iter()
            .try_for_each(|change| document.change(change))
            .map_err(|error| self.sources.error(vec![error]))?;
        Self::read_with(self.sources.clone(), document, self.prelude.clone())
    }

    fn read_with(sources: Sources, document: Document, prelude: Arc<Spec>) -> Result<Self, Error> {
        let mut reader = Reader::new(&prelude);
        let top = reader.table(Some(document.root()), &SECTIONS);
        reader.learn_names(&top);
        reader.params(&top);
        let (world, dt) = reader.world(&top);
        let (run, until) = reader.run(&top);
        // Every later number depends on these, so their errors would only be repeated.
        if !reader.errors.is_empty() {
            return Err(sources.error(reader.errors));
        }
        let (scents, emitters, probes) =
            (reader.scents(&top, dt), reader.sources(&top), reader.probes(&top));
        let (solids, solid_spans, materials) = reader.solids(&top);
        let (kinds, metrics, events) =
            (reader.kinds(&top), reader.metrics(&top), reader.events(&top));
        let (always, finally) = reader.expectations(&top);
        if !solids.is_empty() || !scents.is_empty() {
            reader.fits_voxels(&top);
        }
        let Reader { vocabulary, errors, .. } = reader;
        if !errors.is_empty() {
            return Err(sources.error(errors));
        }
        Ok(Self {
            sources,
            document,
            prelude,
            vocabulary,
            world,
            dt,
            run,
            scents,
            emitters,
            probes,
            solids,
            solid_spans,
            materials,
            kinds,
            metrics,
            events,
            always,
            finally,
            until,
        })
    }

    pub fn file(&self) -> FileId {
        self.document.root().span.file
    }

    pub fn scan_solids(&self, pool: &Pool) -> Result<Solids, Error> {
        Solids::build(self.world, &self.solids, pool).map_err(|too_large| {
            let message = format!(
                "this solid is too far out, or takes more than {} chunks of 8³ voxels",
                limits::SOLID_CHUNKS
            );
            let hint = "use larger voxels, or make it smaller or hollow";
            self.sources.error(vec![Diagnostic::new(
                self.solid_spans[too_large.root],
                message,
                hint,
            )])
        })
    }
}
