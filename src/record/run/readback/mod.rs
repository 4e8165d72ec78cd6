//! Reading a run's tables back, for a run that cannot be made again.

mod actors;
mod file;
mod table;

pub use actors::StoredKind;

use super::session::read_run;
use crate::base::diagnostic::{Error, Problem};
use crate::base::limits;
use crate::model::Model;
use crate::record::tables::bodies::Bodies;
use crate::record::tables::thinning::Thinning;
use crate::record::tables::topics::{Measure, TableContents};
use glam::DVec3;
use std::path::Path;
use table::Table;

/// Each method takes the model that it was opened with.
#[derive(Default)]
pub struct Tables {
    /// Ticks from one frame of the trajectories to the next, as a rule.
    pub every: Option<u64>,
    /// That of the trajectories.
    pub thinning: Option<Thinning>,
    trajectories: Option<(Table, Bodies)>,
    /// Those of metrics and of probes.
    measures: Vec<(Table, Vec<Measure>)>,
    /// With the scents that it has.
    scents: Option<(Table, Vec<usize>)>,
}

impl Tables {
    /// `end` is the run's last tick, if it was ended in good order.
    pub fn open(
        folder: &Path,
        model: &Model,
        end: Option<u64>,
        warnings: &mut Vec<Problem>,
    ) -> Result<Self, Error> {
        let (manifest, run) = read_run(folder)?;
        let first = run.forks.last().map_or(0, |fork| fork.tick);
        let recording = &model.scene.recording;
        let mut tables = Self::default();
        for wanted in &recording.tables {
            let name = wanted.topic.name();
            let Some(rate) = run.tables.get(name) else { continue };
            let contents = match TableContents::new(model, wanted, rate)? {
                None
                | Some(
                    TableContents::Events(_)
                    | TableContents::Ledgers { .. }
                    | TableContents::Layers(_),
                ) => continue,
                Some(contents) => contents,
            };
            let width = contents.headings(wanted.topic).len();
            let full = recording.rows_per_file.min(limits::CELLS_IN_A_FILE / width);
            // A tick is one row of measures, so a file of those never ends in the middle of one.
            let full =
                if matches!(contents, TableContents::Measures(_)) { usize::MAX } else { full };
            let Some(mut table) = Table::open(&folder.join(name), full, warnings)? else {
                continue;
            };
            let every = rate.every.max(1);
            match contents {
                TableContents::Trajectories(bodies) => {
                    tables.thinning = manifest.thinning(name);
                    // Otherwise a tick with no row may be one that was too crowded to record.
                    if tables.thinning.as_ref().is_none_or(|it| it.widest == it.every) {
                        table.add_empty_ticks(first, every, end);
                    }
                    tables.every = Some(every);
                    tables.trajectories = Some((table, bodies));
                }
                TableContents::Voxels(scents) => {
                    table.add_empty_ticks(first, every, end);
                    tables.scents = Some((table, scents));
                }
                TableContents::Measures(parts) => tables.measures.push((table, parts)),
                TableContents::Events(_)
                | TableContents::Ledgers { .. }
                | TableContents::Layers(_) => {}
            }
        }
        Ok(tables)
    }

    /// Those at which the trajectories have a frame.
    pub fn actor_ticks(&self) -> &[u64] {
        self.trajectories.as_ref().map_or(&[], |(table, _)| &table.ticks)
    }

    /// Those at which this scent was recorded.
    pub fn scent_ticks(&self, scent: usize) -> &[u64] {
        let found = self.scents.as_ref().filter(|(_, scents)| scents.contains(&scent));
        found.map_or(&[], |(table, _)| &table.ticks)
    }

    /// Those at which both the metrics and the probes were recorded, if the run has both.
    pub fn measure_ticks(&self) -> impl Iterator<Item = u64> {
        let all = self.measures.iter().take(1).flat_map(|(table, _)| &table.ticks).copied();
        all.filter(|tick| self.measures.iter().all(|(table, _)| table.has(*tick)))
    }

    /// The kinds and the vars that the trajectories were not asked for, in words.
    pub fn omissions(&self, model: &Model) -> Vec<String> {
        let Some((_, layout)) = &self.trajectories else { return Vec::new() };
        let mut omissions = Vec::new();
        for (kind, program) in model.programs.iter().enumerate() {
            let name = &model.scene.kinds[kind].name.text;
            let is_recorded = |var| layout.vars().iter().any(|column| column.1[kind] == Some(var));
            let mut vars = program.vars.iter().enumerate().filter(|(_, var)| var.field.is_some());
            if !layout.subset.kinds[kind] {
                omissions.push(format!("the kind `{name}`"));
            } else if vars.any(|(var, _)| !is_recorded(var)) {
                omissions.push(format!("some vars of `{name}`"));
            }
        }
        omissions
    }

    /// By kind.
    pub fn actors(&mut self, model: &Model, tick: u64) -> Result<Vec<StoredKind>, Error> {
        let mut kinds: Vec<_> = model.programs.iter().map(|_| StoredKind::default()).collect();
        if let Some((table, layout)) = self.trajectories.as_mut().filter(|it| it.0.has(tick)) {
            table.visit(tick, |rows| actors::add_actors(&mut kinds, rows, layout, model))?;
        }
        Ok(kinds)
    }

    /// Sets each measure that is one number and has a row at this tick.
    pub fn measure(&mut self, tick: u64, measures: &mut [Option<f64>]) -> Result<(), Error> {
        for (table, layout) in &mut self.measures {
            let parts = layout.iter().flat_map(|each| each.parts.iter().map(|it| (each.index, it)));
            table.visit(tick, |rows| {
                let (_, named) = rows.split(parts.clone().count())?;
                for ((index, part), column) in parts.clone().zip(named) {
                    let is_plain = part.axis.or(part.element).is_none() && column.words.is_none();
                    for cell in &column.cells[rows.range.clone()] {
                        measures[index] = Some(*cell).filter(|cell| is_plain && !cell.is_nan());
                    }
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Visits each voxel of a tick, with its scent, its centre and its concentration. `visit` says
    /// whether there can be such a voxel.
    pub fn voxels(
        &mut self,
        model: &Model,
        tick: u64,
        mut visit: impl FnMut(usize, DVec3, f64) -> bool,
    ) -> Result<(), Error> {
        let Some((table, _)) = self.scents.as_mut().filter(|it| it.0.has(tick)) else {
            return Ok(());
        };
        table.visit(tick, |rows| {
            let names = rows.column("scent")?;
            let centre = rows.vector(["x", "y", "z"])?;
            let amounts = &rows.column("concentration")?.cells;
            let are_sound = rows.range.clone().all(|row| {
                let mut known = model.vocabulary.scents.iter();
                let scent = known.position(|name| Some(name.as_str()) == names.text(row));
                scent.is_some_and(|scent| visit(scent, centre(row).into(), amounts[row]))
            });
            are_sound.then_some(()).ok_or_else(|| rows.damaged("a voxel is not one of the scene's"))
        })
    }
}
