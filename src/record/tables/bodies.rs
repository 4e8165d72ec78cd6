//! Actors as rows, for the trajectories and for `final.csv`.

use super::sample::{Share, Subset};
use crate::base::diagnostic::Error;
use crate::base::ranks::{Audience, decode, encode};
use crate::environment::{Handle, View};
use crate::lang::{Type, Value};
use crate::model::Model;
use crate::record::disk;
use crate::record::rows::{Cell, CsvWriter, Heading, Sort, add_headings};
use crate::runtime::Simulation;
use rustc_hash::FxHashMap;
use std::convert::Infallible;
use std::io::{self, Write};
use std::path::Path;

/// A column of a var or a metric. A vector has three, and an array has those of each element.
pub struct Part {
    pub name: String,
    pub element: Option<usize>,
    pub axis: Option<usize>,
    pub sort: Sort,
}

impl Part {
    pub fn all_of(name: &str, ty: Type) -> Vec<Self> {
        let (each, len) = ty.elements();
        let (axes, sort): (&[_], _) = match each {
            Type::Vector => (&[Some(0), Some(1), Some(2)], Sort::Double),
            Type::Number => (&[None], Sort::Double),
            Type::Integer | Type::Actor => (&[None], Sort::Integer),
            Type::Boolean => (&[None], Sort::Truth),
            _ => (&[None], Sort::Text),
        };
        let of_element = |index| {
            let element = ty.is_array().then_some(index);
            axes.iter().map(move |&axis| Self { name: name.into(), element, axis, sort })
        };
        (0..len).flat_map(of_element).collect()
    }

    pub fn heading(&self) -> String {
        let element = self.element.map_or(String::new(), |index| format!("[{index}]"));
        format!("{}{element}{}", self.name, self.axis.map_or("", |axis| [".x", ".y", ".z"][axis]))
    }

    /// Its place among the columns of its var.
    pub fn place(&self) -> usize {
        let element = self.element.unwrap_or(0);
        self.axis.map_or(element, |axis| 3 * element + axis)
    }

    /// `value` and `ty` are those of its element.
    pub fn cell<'a>(&self, value: Value, ty: Type, view: View<'a>) -> Cell<'a> {
        match value {
            Value::Number(plain) => Cell::Double(plain),
            Value::Vector(vector) => Cell::Double(vector[self.axis.unwrap_or(0)]),
            Value::Integer(integer) => Cell::Integer(integer),
            Value::Boolean(truth) => Cell::Truth(truth),
            _ if ty != Type::Actor => {
                view.vocabulary().name_of(ty, value.index()).map_or(Cell::Missing, Cell::Text)
            }
            _ if view.is_alive(Handle(value.index())) => {
                Cell::Integer(view.id(Handle(value.index())).into())
            }
            _ => Cell::Missing,
        }
    }
}

/// The columns of actors. Kinds share the column of a var's name.
pub struct Bodies {
    pub subset: Subset,
    /// Each with the place of its var in each kind that has it.
    vars: Vec<(Part, Vec<Option<usize>>)>,
    has_mass: bool,
    has_pose: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// With the bank and the tail, if a kind has a physique.
    Trajectories,
    /// With every column that a kind's `from` takes, and no other.
    FinalState,
}

impl Bodies {
    pub fn new(
        model: &Model,
        subset: Subset,
        purpose: Purpose,
        wanted: impl Fn(&str) -> bool,
    ) -> Self {
        let mut vars = Vec::<(Part, Vec<_>)>::new();
        let mut places = FxHashMap::default();
        for (kind, program) in model.programs.iter().enumerate().filter(|pair| subset.kinds[pair.0])
        {
            let own = program.vars.iter().enumerate();
            for (index, var) in own.filter(|(_, var)| var.field.is_some() && wanted(&var.name)) {
                for part in Part::all_of(&var.name, var.ty) {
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
        let has_pose = purpose == Purpose::Trajectories
            && kinds.any(|(kind, is_in)| *is_in && kind.physique.is_some());
        Self { subset, vars, has_mass: purpose == Purpose::FinalState, has_pose }
    }

    /// The last columns, in order.
    pub fn vars(&self) -> &[(Part, Vec<Option<usize>>)] {
        &self.vars
    }

    pub fn add_headings(&self, headings: &mut Vec<Heading>) {
        headings
            .extend([Heading::always("id", Sort::Integer), Heading::always("kind", Sort::Text)]);
        headings.extend(["x", "y", "z"].map(|name| Heading::always(name, Sort::Double)));
        let body = ["vx", "vy", "vz", "hx", "hy", "hz", "radius"];
        headings.extend(body.map(|name| Heading::always(name, Sort::Single)));
        headings.extend(self.has_mass.then(|| Heading::always("mass", Sort::Single)));
        let pose = ["bank", "tail_beat", "tail_phase"].into_iter().filter(|_| self.has_pose);
        headings.extend(pose.map(|name| Heading::always(name, Sort::Single)));
        headings.push(Heading::always("state", Sort::Text));
        add_headings(headings, "var", self.vars.iter().map(|(var, _)| (var.heading(), var.sort)));
    }

    /// Visits a row for each actor, which starts with `first`. Gives how many each kind had. On several
    /// ranks, the leader visits the rows of all.
    pub fn for_each<E>(
        &self,
        simulation: &Simulation,
        first: &[Cell<'static>],
        mut visit: impl FnMut(&[Cell<'_>]) -> Result<(), E>,
    ) -> Result<Vec<Share>, E> {
        let sample = self.subset.sample(simulation);
        let states = simulation.state_names();
        if simulation.ranks().is_alone() {
            return self
                .rows(simulation, &sample.actors, &states, first, visit)
                .map(|()| sample.shares);
        }
        let rows = sample.actors.chunks(1).map(|actor| {
            let mut row = Vec::new();
            let Ok(()) = self.rows(simulation, actor, &states, first, |cells| {
                row = encode(cells);
                Ok::<_, Infallible>(())
            });
            (actor[0].0, row)
        });
        simulation.ranks().in_order(
            rows,
            |(id, _)| *id,
            Audience::Leader,
            |lot| lot.iter().try_for_each(|(_, row)| visit(&decode::<Vec<Cell<'_>>>(row))),
        )?;
        Ok(sample.shares)
    }

    /// The same for these actors, each with its id. `states` has the names of each kind's.
    fn rows<E>(
        &self,
        simulation: &Simulation,
        actors: &[(u32, Handle)],
        states: &[Vec<String>],
        first: &[Cell<'static>],
        mut visit: impl FnMut(&[Cell<'_>]) -> Result<(), E>,
    ) -> Result<(), E> {
        let view = simulation.view();
        let mut cells = first.to_vec();
        for &(id, actor) in actors {
            let population = view.population(actor);
            let kind = actor.kind();
            let row = actor.row();
            cells.truncate(first.len());
            cells.push(Cell::Integer(id.into()));
            cells.push(Cell::Text(&simulation.scene().kinds[kind].name.text));
            cells.extend(population.positions.get(row).to_array().map(Cell::Double));
            cells.extend(population.velocity(row).to_array().map(Cell::Single));
            cells.extend(population.heading(row).to_array().map(Cell::Single));
            cells.push(Cell::Single(population.radius(row)));
            if self.has_mass {
                cells.push(Cell::Single(population.mass(row)));
            }
            if self.has_pose {
                cells.extend(population.pose(row).map(Cell::Single));
            }
            cells.push(Cell::Text(&states[kind][simulation.state_number(actor)]));
            cells.extend(self.vars.iter().map(|(part, places)| {
                places[kind].map_or(Cell::Missing, |var| {
                    part.cell(
                        match part.element {
                            Some(index) => population.element(var, index, row),
                            None => population.var(var, row),
                        },
                        population.info.vars[var].0.elements().0,
                        simulation.view(),
                    )
                })
            }));
            visit(&cells)?;
        }
        Ok(())
    }
}

/// The final state is put into words on all threads, and these bound how much of it is held at once.
const CELLS_IN_A_TASK: usize = 1 << 15;
const TASKS_FOR_A_THREAD: usize = 4;

/// Only the leader of several ranks writes to the path.
pub fn write_final_state(simulation: &Simulation, path: &Path) -> Result<(), Error> {
    let everyone = Subset::everyone(simulation.model().programs.len());
    let bodies = Bodies::new(simulation.model(), everyone, Purpose::FinalState, |_| true);
    let mut headings = Vec::new();
    bodies.add_headings(&mut headings);
    let actors = bodies.subset.sample(simulation).actors;
    let states = simulation.state_names();
    let lines_of = |actors: &[(u32, Handle)]| {
        let mut lines = Vec::new();
        let mut table = CsvWriter::without_header(&mut lines);
        let written =
            bodies.rows(simulation, actors, &states, &[], |cells| table.row(cells.iter().copied()));
        written.and_then(|()| table.finish()).expect("it writes to memory");
        lines
    };
    let pool = simulation.pool();
    let rows_in_a_task = CELLS_IN_A_TASK.div_ceil(headings.len());
    let ranks = simulation.ranks();
    let lots = actors.chunks(TASKS_FOR_A_THREAD * pool.size() * rows_in_a_task);
    let mut texts = lots.flat_map(|actors| pool.map(actors.chunks(rows_in_a_task), lines_of));
    let mut write = |out: &mut dyn Write| {
        CsvWriter::new(&mut *out, headings.iter().map(|heading| &*heading.name))?.finish()?;
        if ranks.is_alone() {
            return texts.try_for_each(|text| out.write_all(&text));
        }
        // No cell has a line break, since every text is a name.
        let lines = |text: Vec<u8>| {
            String::from_utf8_lossy(&text)
                .split_inclusive('\n')
                .map(String::from)
                .collect::<Vec<_>>()
        };
        let lines = actors.iter().map(|(id, _)| *id).zip(texts.by_ref().flat_map(lines));
        ranks.in_order(
            lines,
            |(id, _)| *id,
            Audience::Leader,
            |lot| lot.iter().try_for_each(|(_, line)| out.write_all(line.as_bytes())),
        )
    };
    match ranks.is_leader() {
        true => disk::replace(path, |out| write(out)),
        false => write(&mut io::sink()).map_err(|cause| Error::unwritable(path, cause)),
    }
}
