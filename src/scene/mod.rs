//! A scene file to a validated description.

mod air;
mod atlases;
mod cameras;
mod document;
mod expect;
mod kinds;
mod landscape;
mod layers;
mod links;
mod looks;
mod paths;
mod pattern;
mod physique;
mod places;
mod quantity;
mod rasters;
mod reader;
mod recording;
mod script;
mod shapes;
mod shipped;
mod sliders;
mod solids;
mod toml_repair;
mod town;
mod track;
mod tracking;
mod wind;
mod wind_field;
mod world;

pub use air::{Emitter, Probe, Scent, Source};
pub use cameras::{Followed, Keyframe, Viewpoint};
pub use document::{Change, Document, Item};
pub use expect::{Expectations, Likelihood, Range};
pub use kinds::{Gait, Kind, Place, Region};
pub use layers::{Initial, Layer};
pub use links::Link;
pub use looks::{Look, OwnMesh, Shape, Water};
pub use physique::{Medium, Physique};
pub use quantity::Quantity;
pub use recording::{Recording, Topic, Wanted};
pub use script::{Event, Formula, Trigger};
pub use shipped::Example;
pub use solids::Material;
pub use track::Track;
pub use tracking::{Heading, Tracking};
pub use world::Run;

use crate::atlas::Atlas;
use crate::base::diagnostic::{Diagnostic, Error, FileId, Sources, Span};
use crate::base::pool::Pool;
use crate::import::mesh;
use crate::lang::{Spec, Vocabulary, syntax::Name};
use crate::space::{Cause, Node, Path, Refusal, Solids, World};
use crate::wind::Wind;
use reader::Reader;
use std::{path::PathBuf, sync::Arc};
use wind_field::{Beside, WindFiles};

const SECTIONS: [&str; 24] = [
    "params", "world", "run", "scents", "sources", "probes", "solids", "groups", "actors",
    "metrics", "events", "expect", "record", "wind", "fields", "paths", "regions", "cameras",
    "inlets", "outlets", "layers", "links", "sliders", "water",
];

pub struct Scene {
    pub sources: Sources,
    /// What it was read from, with every change made.
    pub document: Document,
    pub prelude: Arc<Spec>,
    /// The scene's own names. Its specs add theirs.
    pub vocabulary: Vocabulary,
    pub world: World,
    /// The warning, if the world's size had to be rounded.
    pub rounded: Option<Diagnostic>,
    pub dt: f64,
    pub run: Run,
    /// Whether another seed may give another description, as it does of a town.
    pub follows_seed: bool,
    /// The params that are drawn from the seed, as `params.NAME`, and `world` if any of its values is.
    pub drawn: Vec<String>,
    pub recording: Recording,
    pub wind: Wind,
    pub wind_spans: wind::WindSpans,
    wind_files: WindFiles,
    pub scents: Vec<Scent>,
    pub layers: Vec<Layer>,
    raster_files: rasters::RasterFiles,
    pub links: Vec<Link>,
    pub emitters: Vec<Source>,
    pub probes: Vec<Probe>,
    pub solids: Vec<Arc<Node>>,
    pub solid_spans: Vec<Span>,
    /// Of the solids that move.
    pub tracks: Vec<Track>,
    /// The mesh files that were read, the files that those name, the wind field, the rasters, the paths
    /// and the atlases.
    pub data_files: Vec<PathBuf>,
    library: mesh::Library,
    pub materials: Vec<Material>,
    /// Each with its place among the vocabulary's targets.
    pub paths: Vec<(u32, Path)>,
    /// Likewise, with the boxes of each.
    pub regions: Vec<(u32, Arc<[crate::space::Bounds]>)>,
    pub kinds: Vec<Kind>,
    pub cameras: Vec<Viewpoint>,
    pub water: Option<Water>,
    /// For each kind, the saved atlas that it starts with.
    pub atlases: Vec<Option<(Name, Arc<Atlas>)>>,
    atlas_files: atlases::AtlasFiles,
    pub metrics: Vec<(Name, Formula)>,
    pub events: Vec<Event>,
    pub expect: Expectations,
    pub sliders: Vec<Range>,
    /// The condition that ends the run early.
    pub until: Option<Formula>,
}

impl Scene {
    pub fn read(mut sources: Sources, document: Document) -> Result<Self, Error> {
        let prelude = Arc::new(Spec::prelude(&mut sources));
        Self::read_with(
            sources,
            document,
            prelude,
            mesh::Library::default(),
            WindFiles::default(),
            atlases::AtlasFiles::default(),
            rasters::RasterFiles::default(),
        )
    }

    /// The same scene with some values changed.
    pub fn changed(&self, changes: &[Change]) -> Result<Self, Error> {
        self.changed_from(self.sources.clone(), changes)
    }

    /// The same, where `sources` has the texts of the changes after this scene's own.
    pub fn changed_from(&self, sources: Sources, changes: &[Change]) -> Result<Self, Error> {
        self.changed_with_numbers(sources, changes, Vec::new())
    }

    /// The same, where the params and vars with these keys are numbers even if they are written as integers.
    pub fn changed_with_numbers(
        &self,
        sources: Sources,
        changes: &[Change],
        keys: Vec<Vec<String>>,
    ) -> Result<Self, Error> {
        let mut document = self.document.clone();
        document.fractional.extend(keys);
        changes
            .iter()
            .try_for_each(|change| document.change(change))
            .map_err(|error| sources.error(vec![error]))?;
        self.read_again(sources, document)
    }

    /// The same scene, less the events that no change of a value could spoil.
    pub fn without_fixed_events(&self) -> Result<Self, Error> {
        self.read_again(self.sources.clone(), self.document.without_fixed_events())
    }

    fn read_again(&self, sources: Sources, document: Document) -> Result<Self, Error> {
        Self::read_with(
            sources,
            document,
            self.prelude.clone(),
            self.library.closed(),
            self.wind_files.closed(),
            self.atlas_files.closed(),
            self.raster_files.closed(),
        )
    }

    fn read_with(
        sources: Sources,
        document: Document,
        prelude: Arc<Spec>,
        mut library: mesh::Library,
        mut wind_files: WindFiles,
        mut atlas_files: atlases::AtlasFiles,
        mut raster_files: rasters::RasterFiles,
    ) -> Result<Self, Error> {
        let mut reader = Reader::new(&prelude);
        reader.fractional.clone_from(&document.fractional);
        let top = reader.table(Some(document.root()), &SECTIONS);
        reader.learn_names(&top);
        reader.params(&top);
        let (world, dt) = reader.noting_draws("world", |it| it.world(&top, sources.were_admitted));
        let (run, until) = reader.run(&top);
        // Every later number depends on these, so their errors would only be repeated.
        if !reader.errors.is_empty() {
            return Err(sources.error(reader.errors));
        }
        reader.learn_layers(&top);
        let links = reader.links(&top);
        reader.fields(&top);
        let beside = Beside(&sources, top.span().file);
        let paths = reader.paths(&top, beside, &mut raster_files);
        let regions = reader.regions(&top);
        let (solids, solid_spans, materials, tracks) =
            reader.solids(&top, &sources, &mut library, &mut raster_files, dt);
        let (mut wind, wind_spans) = reader.wind(&top, beside, &mut wind_files);
        let mut scents = reader.scents(&top, &mut wind, dt);
        reader.first_concentrations(&top, &mut scents, beside, &mut raster_files);
        let layers = reader.layers(&top, beside, &mut raster_files);
        let emitters = reader.sources(&top, &scents);
        let probes = reader.probes(&top);
        let kinds = reader.kinds(&top, beside, &mut library);
        let metrics = reader.metrics(&top);
        let events = reader.events(&top);
        let atlases = reader.atlases(&top, &sources, &mut atlas_files);
        let expect = reader.expectations(&top);
        let sliders = reader.sliders(&top);
        let recording = reader.recording(&top);
        let cameras = reader.cameras(&top);
        let water = reader.body_of_water(&top);
        let has_lattice = kinds.iter().any(|kind| kind.is_on_lattice);
        if !solids.is_empty() || !scents.is_empty() || !layers.is_empty() || has_lattice {
            reader.fits_voxels(&top);
        }
        let mut shapes = ["solids", "groups"].into_iter().filter_map(|key| top.get(key));
        let follows_seed = reader.has_drawn
            || shapes.any(|it| it.item.mentions("scatter") || it.item.mentions("town"));
        let Reader { vocabulary, errors, rounded, drawn, .. } = reader;
        if !errors.is_empty() {
            return Err(sources.error(errors));
        }
        Ok(Self {
            sources,
            document,
            prelude,
            vocabulary,
            world,
            rounded,
            dt,
            run,
            follows_seed,
            drawn,
            recording,
            scents,
            layers,
            links,
            emitters,
            probes,
            solids,
            solid_spans,
            tracks,
            data_files: library
                .files()
                .into_iter()
                .chain(wind_files.paths())
                .chain(atlas_files.paths())
                .chain(raster_files.paths())
                .collect(),
            raster_files,
            atlases,
            atlas_files,
            wind,
            wind_spans,
            wind_files,
            library,
            materials,
            paths,
            regions,
            kinds,
            cameras,
            water,
            metrics,
            events,
            expect,
            sliders,
            until,
        })
    }

    pub fn file(&self) -> FileId {
        self.document.root().span.file
    }

    /// The one that carries a scent: its own, or else the world's.
    pub fn wind_of(&self, scent: usize) -> &Wind {
        self.scents[scent].wind.as_ref().unwrap_or(&self.wind)
    }

    /// A warning for each scent that its wind smears over the voxels far more than it diffuses.
    pub fn blurs(&self) -> Vec<Diagnostic> {
        let is_given_off = |at: usize| {
            self.scents[at].initial == 0.0 || self.emitters.iter().any(|it| it.scent == at)
        };
        let is_turned = |wind: &Wind| !self.solids.is_empty() || !wind.follows_an_axis();
        let scents =
            (0..self.scents.len()).filter(|at| is_given_off(*at) && is_turned(self.wind_of(*at)));
        scents.filter_map(|at| self.scents[at].blur(self.wind_of(at), &self.world)).collect()
    }

    /// The override that gives the world its rounded size, if it has one.
    pub fn rounding(&self) -> Option<String> {
        self.rounded.as_ref().map(|_| format!("world.size={}", world::written_size(self.world)))
    }

    /// The solids that stay put.
    pub fn scan_solids(&self, pool: &Pool) -> Result<Solids, Error> {
        let stays = |solid: &usize| self.tracks.binary_search_by_key(solid, |it| it.solid).is_err();
        let fixed: Vec<_> = (0..self.solids.len()).filter(stays).collect();
        let roots: Vec<_> = fixed.iter().map(|solid| self.solids[*solid].clone()).collect();
        Solids::build(self.world, &roots, pool)
            .map_err(|Refusal { root, cause }| self.refusal(fixed[root], &cause))
    }

    /// One that moves, at a stage of its track. It may be out of the world for a time.
    pub fn scan_mover(&self, track: &Track, stage: u64, pool: &Pool) -> Result<Solids, Error> {
        let node =
            Node { transform: track.transform(stage), ..(*self.solids[track.solid]).clone() };
        Solids::build_moving(self.world, node, pool)
            .map_err(|refusal| self.refusal(track.solid, &refusal.cause))
    }

    fn refusal(&self, solid: usize, cause: &Cause) -> Error {
        let mesh::Flaw { message, hint } = mesh::explain(cause, self.world);
        self.sources.error(vec![Diagnostic::new(self.solid_spans[solid], message, hint)])
    }
}
