//! A scene bound to its specs: who is born where, and what is measured, expected and made to happen.

mod admission;
mod arrangement;
mod births;
mod changing;
mod checks;
mod columns;
mod events;
mod fractions;
mod frames;
mod link_table;
pub mod metrics;
mod one_process;
mod params_read;
mod past;
mod placement;
mod references;
mod replay;
pub mod saving;
mod spawning;
mod standing;
mod start_table;
mod track_columns;
mod tracks;
mod voxels;

pub use events::Script;
pub use metrics::{MetricContext, Observer};

use crate::base::diagnostic::{Diagnostic, Error, FileId, Sources};
use crate::environment::KindInfo;
use crate::lang::syntax::Name;
use crate::lang::{Action, Expr, Field, Form, Program, Sensor, Spec, Vocabulary, check_spec};
use crate::ports::{self, Devices};
use crate::scene::{Change, Kind, Scene};
use metrics::Measures;
use std::sync::Arc;

/// A search that widens as it needs counts as one this short too, so that the cells suit the crowd.
const LEAST_REACH: f64 = 1e-30;

/// A clone shares all that is large.
#[derive(Clone)]
pub struct Model {
    pub scene: Arc<Scene>,
    /// The one that the run begins with. It takes the place of the scene's.
    pub seed: u64,
    pub vocabulary: Arc<Vocabulary>,
    /// One of each for each kind.
    specs: Vec<Arc<Spec>>,
    start_tables: Vec<Option<FileId>>,
    /// For each kind, those that it replays.
    tracks: Arc<[Option<tracks::Tracks>]>,
    /// One for each name of links.
    link_tables: Vec<Option<FileId>>,
    voxel_rules: Arc<voxels::VoxelRules>,
    pub programs: Vec<Arc<Program>>,
    pub measures: Arc<Measures>,
    /// For each fork with a seed of its own: the first id that it gave out, and that seed.
    forks: Vec<(u32, u64)>,
}

impl Model {
    /// Reads each kind's spec, and checks everything that can be checked before tick 0.
    pub fn bind(mut scene: Scene) -> Result<Self, Error> {
        let specs = load_specs(&mut scene).map_err(|errors| scene.sources.error(errors))?;
        let of_kinds = scene.kinds.iter().map(|kind| kind.from.clone()).collect();
        let of_links = scene.links.iter().map(|link| link.from.clone()).collect();
        let (start_tables, link_tables) =
            (load_tables(&mut scene, of_kinds)?, load_tables(&mut scene, of_links)?);
        let model = Self::check(scene, specs)?.with_fractions_of_kinds()?;
        let mut model = Self { start_tables, link_tables, ..model };
        let errors =
            [model.piles(), model.meddling(), model.scene.stray_sliders(&model.programs)].concat();
        if !errors.is_empty() {
            return Err(model.scene.sources.error(errors));
        }
        model.tracks =
            model.read_tracks().map_err(|it| model.scene.sources.error(vec![it]))?.into();
        model.rehearse_events()?;
        Ok(model)
    }

    /// The same model with some of the scene's values changed. No file is read again.
    pub fn changed(&self, changes: &[Change]) -> Result<Self, Error> {
        self.changed_from(self.scene.sources.clone(), changes)
    }

    /// The same with another seed. Unless the scene itself draws, nothing is read or checked again.
    pub fn seeded(&self, seed: u64) -> Result<Self, Error> {
        let model = Self { seed, ..self.clone() };
        if self.scene.follows_seed && seed != self.seed { model.changed(&[]) } else { Ok(model) }
    }

    fn changed_from(&self, sources: Sources, changes: &[Change]) -> Result<Self, Error> {
        let seed = (self.seed != self.scene.run.seed).then(|| Change::of_seed(self.seed));
        let changes = [seed.as_slice(), changes].concat();
        let scene =
            self.scene.changed_with_numbers(sources, &changes, self.numbers_set_by(&changes))?;
        let changed = Self::check(scene, self.specs.clone())?;
        Ok(Self {
            forks: self.forks.clone(),
            start_tables: self.start_tables.clone(),
            tracks: self.tracks.clone(),
            link_tables: self.link_tables.clone(),
            ..changed
        })
    }

    fn check(scene: Scene, specs: Vec<Arc<Spec>>) -> Result<Self, Error> {
        let model = Self::typed(scene, specs)?;
        let unmet: Vec<_> = model.programs.iter().flat_map(|it| it.unmet.clone()).collect();
        if !unmet.is_empty() {
            return Err(model.scene.sources.error(unmet));
        }
        // What is wrong with a device is told before any run.
        Devices::new(&model.scene, &model.programs)
            .map_err(|it| model.scene.sources.error(vec![it]))?;
        Ok(model)
    }

    fn typed(scene: Scene, specs: Vec<Arc<Spec>>) -> Result<Self, Error> {
        let ports = ports::signatures();
        let mut vocabulary = scene.vocabulary.clone();
        let mut errors = Measures::declare(&scene, &mut vocabulary);
        // Specs, layers and metrics may read each other, so all are checked until none adds anything.
        let (results, rules) = loop {
            let before = vocabulary.clone();
            let rules = voxels::Checked::new(&scene, &mut vocabulary);
            let kinds = scene.kinds.iter().zip(&specs);
            let results: Vec<_> = kinds
                .map(|(kind, spec)| check_spec(spec, &kind.instance, &ports, &mut vocabulary))
                .collect();
            let reads_metrics = !vocabulary.measures_read.is_empty();
            if reads_metrics {
                Measures::widen_types(&scene, &mut vocabulary);
            }
            let is_settled = vocabulary == before
                && !voxels::settle_a_type(&scene, &mut vocabulary)
                && !(reads_metrics && Measures::settle_a_type(&mut vocabulary));
            if is_settled {
                break (results, rules);
            }
        };
        errors.extend(rules.errors.iter().cloned());
        for (result, kind) in results.iter().zip(&scene.kinds) {
            match result {
                Ok(program) if kind.is_on_lattice => errors.extend(moves_off_the_lattice(program)),
                Ok(_) => {}
                Err(found) => errors.extend(found.iter().cloned()),
            }
        }
        let measures = Measures::check(&scene, &mut vocabulary, &mut errors);
        if !errors.is_empty() {
            let fractional = fractions::fractional_params(&scene, &vocabulary);
            if !fractional.is_empty() {
                return Self::typed(
                    scene.changed_with_numbers(scene.sources.clone(), &[], fractional)?,
                    specs,
                );
            }
            return Err(scene.sources.error(errors));
        }
        let programs: Vec<_> = results.into_iter().flatten().map(Arc::new).collect();
        Ok(Self {
            seed: scene.run.seed,
            scene: Arc::new(scene),
            voxel_rules: Arc::new(rules.compile(&vocabulary)),
            link_tables: Vec::new(),
            vocabulary: Arc::new(vocabulary),
            specs,
            start_tables: Vec::new(),
            tracks: Arc::default(),
            programs,
            measures: Arc::new(measures),
            forks: Vec::new(),
        })
    }

    pub fn kind_infos(&self) -> Vec<KindInfo> {
        let info =
            |(program, kind): (&Arc<Program>, &Kind)| KindInfo {
                gait: kind.gait,
                is_on_lattice: kind.is_on_lattice,
                is_replayed: kind.replay().is_some(),
                vars: program.vars.iter().map(|var| (var.ty, var.field)).collect(),
                var_names: program.vars.iter().map(|var| var.name.clone()).collect(),
                sensed_within: Vec::new(),
                hears: sensors(program)
                    .filter_map(|(sensor, _)| {
                        if let Sensor::Signal(signal) = sensor { Some(signal) } else { None }
                    })
                    .collect(),
                physique: kind.physique,
            };
        let mut kind_infos: Vec<_> =
            self.programs.iter().zip(&self.scene.kinds).map(info).collect();
        let programs = (0..).zip(&self.programs);
        for (target, reach) in programs.flat_map(|(kind, program)| fixed_searches(kind, program)) {
            for kind in self.vocabulary.kinds_of(target) {
                kind_infos[*kind as usize].sensed_within.push(reach);
            }
        }
        for info in &mut kind_infos {
            info.sensed_within.sort_by(f64::total_cmp);
            info.sensed_within.dedup();
        }
        kind_infos
    }

    pub fn casts_rays(&self, kind: usize) -> bool {
        let program = &self.programs[kind];
        program.reachable_actions(program.start).any(|(_, action, _)| {
            matches!(action, Action::Sense { sensor, .. } if ports::casts_rays(*sensor))
        })
    }

    /// Before tick 0 it is the input that is wrong; later, the run has a fault.
    fn failure(&self, tick: u64, diagnostic: Diagnostic) -> Error {
        match tick {
            0 => self.scene.sources.error(vec![diagnostic]),
            _ => self.scene.sources.fault(diagnostic).during_run(tick),
        }
    }
}

fn moves_off_the_lattice(program: &Program) -> impl Iterator<Item = Diagnostic> {
    let moves =
        program.reachable_actions(program.start).filter(|(_, action, _)| ports::moves(action));
    moves.map(|(.., span)| {
        let hint =
            "write `vacant(range)?cells.hop!(score for c in cells)`, or remove `lattice = true`";
        Diagnostic::new(span, "a kind on the lattice moves only by `hop!`", hint)
    })
}

/// The target and the reach of each search of a kind's that is known before the run.
fn fixed_searches(kind: u32, program: &Program) -> impl Iterator<Item = (u32, f64)> {
    let searches = sensors(program).filter_map(move |(sensor, arguments)| {
        let (target, reach) = ports::uses::neighbour_search(sensor, arguments)?;
        let target = match target.form {
            Form::Field(Field::Kind) if target.operands[0].form == Form::Me => kind,
            _ => target.constant()?.index(),
        };
        let reach = f64::from(reach.constant()?.number() as f32);
        let least = ports::uses::searches_outward(sensor, arguments).then_some(LEAST_REACH);
        let reaches = [reach].into_iter().chain(least).map(move |reach| (target, reach));
        (LEAST_REACH..f64::INFINITY).contains(&reach).then_some(reaches)
    });
    searches.flatten()
}

fn sensors(program: &Program) -> impl Iterator<Item = (Sensor, &[Arc<Expr>])> {
    program.actions().filter_map(|(action, _)| match action {
        Action::Sense { sensor, arguments, .. } => Some((*sensor, &arguments[..])),
        _ => None,
    })
}

fn load_specs(scene: &mut Scene) -> Result<Vec<Arc<Spec>>, Vec<Diagnostic>> {
    let scene_file = scene.file();
    let sources = &mut scene.sources;
    let mut specs = Vec::new();
    let mut errors = Vec::new();
    for kind in &scene.kinds {
        let file = match &kind.spec {
            None => Ok(sources.add("std/still.act", "Still = 0")),
            Some(path) => {
                (sources.read(&sources.beside(scene_file, &path.text))).map_err(|message| {
                    vec![Diagnostic::new(
                        path.span,
                        message,
                        "the path starts from the folder of the scene",
                    )]
                })
            }
        };
        match file.and_then(|file| Spec::load(sources, file)) {
            Ok(spec) => specs.push(Arc::new(spec)),
            Err(found) => errors.extend(found),
        }
    }
    if errors.is_empty() { Ok(specs) } else { Err(errors) }
}

fn load_tables(scene: &mut Scene, names: Vec<Option<Name>>) -> Result<Vec<Option<FileId>>, Error> {
    let scene_file = scene.file();
    let sources = &mut scene.sources;
    let mut load = |from: Name| {
        let path = sources.beside(scene_file, &from.text);
        sources.read_up_to(&path, crate::base::limits::CSV_FILE_BYTES).map_err(|message| {
            let hint = "the path starts from the folder of the scene";
            sources.error(vec![Diagnostic::new(from.span, message, hint)])
        })
    };
    names.into_iter().map(|name| name.map(&mut load).transpose()).collect()
}
