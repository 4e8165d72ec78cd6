//! The actors of one tick, as the trajectories have them.

use super::file::Column;
use super::table::Rows;
use crate::base::diagnostic::Error;
use crate::lang::{Type, Vocabulary};
use crate::model::Model;
use crate::record::tables::bodies::Bodies;
use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

/// Those of one kind, in the order of their ids.
#[derive(Default)]
pub struct StoredKind {
    pub ids: Vec<u32>,
    pub bodies: Vec<StoredBody>,
    pub state_names: Vec<String>,
    /// By var and the place of its column, for those that were recorded. A name is its place among those of its type,
    /// an actor is its id, and nobody is NaN.
    pub vars: FxHashMap<(usize, usize), Vec<f64>>,
    state_numbers: FxHashMap<String, usize>,
}

pub struct StoredBody {
    pub position: DVec3,
    pub velocity: Vec3,
    pub heading: Vec3,
    pub radius: f32,
    /// Its bank, its tail's beat and its tail's phase.
    pub pose: [f32; 3],
    /// A place in [`StoredKind::state_names`].
    pub state: usize,
}

pub fn add_actors(
    kinds: &mut [StoredKind],
    rows: &Rows<'_>,
    layout: &Bodies,
    model: &Model,
) -> Result<(), Error> {
    let (fixed, named) = rows.split(layout.vars().len())?;
    if fixed.last().is_none_or(|column| column.name != "state") {
        return Err(rows.damaged("its columns are not those of the scene's vars"));
    }
    let has_pose = fixed.iter().any(|column| column.name == "tail_phase");
    let pose = has_pose.then(|| rows.vector(["bank", "tail_beat", "tail_phase"])).transpose()?;
    let position = rows.vector(["x", "y", "z"])?;
    let velocity = rows.vector(["vx", "vy", "vz"])?;
    let heading = rows.vector(["hx", "hy", "hz"])?;
    let ids = rows.column("id")?;
    let radii = rows.column("radius")?;
    let states = rows.column("state")?;
    let names = rows.column("kind")?;
    for row in rows.range.clone() {
        let name = names.text(row).unwrap_or_default();
        let Some(kind) = model.scene.kinds.iter().position(|kind| kind.name.text == name) else {
            return Err(rows.damaged(&format!("the scene has no kind `{name}`")));
        };
        let own = &mut kinds[kind];
        let state = own.state_number(states.text(row).unwrap_or_default());
        own.ids.push(ids.cells[row] as u32);
        own.bodies.push(StoredBody {
            position: position(row).into(),
            velocity: DVec3::from(velocity(row)).as_vec3(),
            heading: DVec3::from(heading(row)).as_vec3(),
            radius: radii.cells[row] as f32,
            pose: pose.as_ref().map_or([0.0; 3], |pose| pose(row).map(|part| part as f32)),
            state,
        });
        for ((part, places), column) in layout.vars().iter().zip(named) {
            let Some(var) = places[kind] else { continue };
            let ty = model.programs[kind].vars[var].ty.elements().0;
            let value = number(column, row, ty, &model.vocabulary);
            own.vars.entry((var, part.place())).or_default().push(value);
        }
    }
    Ok(())
}

impl StoredKind {
    fn state_number(&mut self, name: &str) -> usize {
        self.state_numbers.get(name).copied().unwrap_or_else(|| {
            self.state_numbers.insert(name.into(), self.state_names.len());
            self.state_names.push(name.into());
            self.state_names.len() - 1
        })
    }
}

/// Kinds whose vars of one name differ in type share a column of texts.
fn number(column: &Column, row: usize, ty: Type, vocabulary: &Vocabulary) -> f64 {
    let Some(text) = column.text(row) else { return column.cells[row] };
    let place = match ty {
        Type::Boolean => Some(usize::from(text == "true")),
        Type::Enum(which) => {
            vocabulary.enums[which as usize].variants.iter().position(|name| name == text)
        }
        Type::Kind => vocabulary.targets.iter().position(|target| target.name == text),
        Type::Scent => vocabulary.scents.iter().position(|name| name == text),
        _ => return text.parse().unwrap_or(f64::NAN),
    };
    place.map_or(f64::NAN, |place| place as f64)
}
