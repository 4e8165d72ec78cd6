//! Actors as rows, for the trajectories and for `final.csv`.

use super::disk;
use super::table::{Cell, CsvWriter, Heading, Sort, add_headings};
use crate::diagnostic::Error;
use crate::environment::{Environment, Handle};
use crate::lang::{Type, Value};
use crate::model::{Model, ROSTER_COLUMNS};
use crate::runtime::Simulation;
use rustc_hash::FxHashMap;
use std::path::Path;

/// A column of a var or a metric. A vector has three.
pub struct Part {
    pub name: String,
    pub axis: Option<usize>,
    pub sort: Sort,
}

impl Part {
    /// `numbers` is the sort that a number has.
    pub fn all_of(name: &str, ty: Type, numbers: Sort) -> Vec<Self> {
        let part = |axis, sort| Self { name: name.into(), axis, sort };
        match ty {
            Type::Vector => (0..3).map(|axis| part(Some(axis), numbers)).collect(),
            Type::Number => vec![part(None, numbers)],
            Type::Integer | Type::Actor => vec![part(None, Sort::Integer)],
            Type::Boolean => vec![part(None, Sort::Truth)],
            _ => vec![part(None, Sort::Text)],
        }
    }

    pub fn heading(&self) -> String {
        self.axis
            .map_or(self.name.clone(), |axis| format!("{}.{}", self.name, ["x", "y", "z"][axis]))
    }

    pub fn cell<'a>(&self, value: Value, ty: Type, world: &'a Environment) -> Cell<'a> {
        let view = world.view();
        let number = |number: f64| match self.sort {
            Sort::Single => Cell::Single(number as f32),
            _ => Cell::Double(number),
        };
        match value {
            Value::Number(plain) => number(plain),
            Value::Vector(vector) => number(vector[self.axis.unwrap_or(0)]),
            Value::Integer(integer) => Cell::Integer(integer),
            Value::Boolean(truth) => Cell::Truth(truth),
            _ if ty != Type::Actor => {
                world.vocabulary.name_of(ty, value.index()).map_or(Cell::Missing, Cell::Text)
            }
            _ if view.is_alive(Handle(value.index())) => {
                Cell::Integer(view.id(Handle(value.index())).into())
            }
            _ => Cell::Missing,
        }
    }
}

/// Which actors a table is of.
pub struct Subset {
    pub kinds: Vec<bool>,
    pub one_in: u32,
}

impl Subset {
    pub fn has(&self, kind: usize, id: u32) -> bool {
        self.kinds[kind] && (self.one_in == 1 || id.is_multiple_of(self.one_in))
    }

    /// In the order of their ids.
    pub fn living(&self, simulation: &Simulation) -> Vec<(u32, Handle)> {
        let mut living = Vec::new();
        for herd in simulation.environment.herds.iter().filter(|herd| self.kinds[herd.kind]) {
            let rows = herd.ids[..herd.living()].iter().enumerate();
            let chosen = rows.filter(|(_, id)| self.has(herd.kind, **id));
            living.extend(chosen.map(|(row, id)| (*id, Handle::new(herd.kind, row))));
        }
        living.sort_unstable_by_key(|(id, _)| *id);
        living
    }
}

/// The columns of actors. Kinds share the column of a var's name.
pub struct Bodies {
    pub subset: Subset,
    /// Each with the place of its var in each kind that has it.
    vars: Vec<(Part, Vec<Option<usize>>)>,
    has_shape: bool,
    has_pose: bool,
}

impl Bodies {
    /// `has_shape` adds the heading and the radius, and the bank and the tail if a kind has a physique.
    pub fn new(
        model: &Model,
        subset: Subset,
        has_shape: bool,
        wanted: impl Fn(&str) -> bool,
    ) -> Self {
        let (mut vars, mut places) = (Vec::<(Part, Vec<_>)>::new(), FxHashMap::default());
        for (kind, program) in model.programs.iter().enumerate().filter(|pair| subset.kinds[pair.0])
        {
            let own = program.vars.iter().enumerate();
            for (index, var) in own.filter(|(_, var)| var.field.is_some() && wanted(&var.name)) {
                for part in Part::all_of(&var.name, var.ty, Sort::Single) {
                    let sort = part.sort;
                    let place = *places.entry(part.heading()).or_insert_with(|| {
                        vars.push((part, vec![None; model.programs.len()]));
                        vars.len() - 1
                    });
                    vars[place].0.sort = vars[place].0.sort.join(sort);
                    vars[place].1[kind] = Some(index);
                }
            }
        }
        let mut kinds = model.scene.kinds.iter().zip(&subset.kinds);
        let has_pose = has_shape && kinds.any(|(kind, is_in)| *is_in && kind.physique.is_some());
        Self { subset, vars, has_shape, has_pose }
    }

    pub fn add_headings(&self, headings: &mut Vec<Heading>) {
        let shape = if self.has_shape { &["hx", "hy", "hz", "radius"][..] } else { &[] };
        headings
            .extend([Heading::always("id", Sort::Integer), Heading::always("kind", Sort::Text)]);
        headings.extend(["x", "y", "z"].map(|name| Heading::always(name, Sort::Double)));
        headings.extend(
            ["vx", "vy", "vz"].iter().chain(shape).map(|name| Heading::always(name, Sort::Single)),
        );
        let pose = ["bank", "tail_beat", "tail_phase"].into_iter().filter(|_| self.has_pose);
        headings.extend(pose.map(|name| Heading::always(name, Sort::Single)));
        headings.push(Heading::always("state", Sort::Text));
        add_headings(headings, "var", self.vars.iter().map(|(var, _)| (var.heading(), var.sort)));
    }

    /// Visits a row for each actor, which starts with `first`.
    pub fn for_each<E>(
        &self,
        simulation: &Simulation,
        first: &[Cell<'static>],
        mut visit: impl FnMut(&[Cell<'_>]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (view, states) = (simulation.environment.view(), simulation.state_names());
        let mut cells = first.to_vec();
        for (id, actor) in self.subset.living(simulation) {
            let (herd, kind, row) = (view.herd(actor), actor.kind(), actor.row());
            cells.truncate(first.len());
            cells.push(Cell::Integer(id.into()));
            cells.push(Cell::Text(&simulation.model.scene.kinds[kind].name.text));
            cells.extend(herd.positions.get(row).to_array().map(Cell::Double));
            cells.extend(herd.velocity(row).to_array().map(Cell::Single));
            if self.has_shape {
                cells.extend(
                    herd.heading(row).extend(herd.radius(row)).to_array().map(Cell::Single),
                );
            }
            if self.has_pose {
                cells.extend(herd.pose(row).map(Cell::Single));
            }
            cells.push(Cell::Text(&states[kind][simulation.state_number(actor)]));
            cells.extend(self.vars.iter().map(|(part, places)| {
                places[kind].map_or(Cell::Missing, |var| {
                    part.cell(herd.var(var, row), herd.breed.vars[var].0, &simulation.environment)
                })
            }));
            visit(&cells)?;
        }
        Ok(())
    }
}

pub fn write_final_state(simulation: &Simulation, path: &Path) -> Result<(), Error> {
    let everyone = Subset { kinds: vec![true; simulation.model.programs.len()], one_in: 1 };
    let (bodies, mut headings) =
        (Bodies::new(&simulation.model, everyone, false, |_| true), Vec::new());
    bodies.add_headings(&mut headings);
    // As a kind's `from`, a var called `hx` would otherwise be read as a part of the heading.
    let first_var = headings.len() - bodies.vars.len();
    for var in headings[first_var..].iter_mut().filter(|var| ROSTER_COLUMNS.contains(&&*var.name)) {
        var.name.insert_str(0, "var.");
    }
    disk::replace(path, |out| {
        let mut table = CsvWriter::new(out, headings.iter().map(|heading| &*heading.name))?;
        bodies.for_each(simulation, &[], |cells| table.row(cells.iter().copied()))?;
        table.finish()
    })
}
