//! `final.csv`: a row for each living actor, with numbers that read back to the same bits.

use crate::diagnostic::Error;
use crate::lang::Type;
use crate::runtime::{Actor, Simulation, Value};
use std::path::Path;

const BODY_COLUMNS: [&str; 9] = ["id", "kind", "x", "y", "z", "vx", "vy", "vz", "state"];

/// A var, and which of a vector's parts.
struct VarColumn<'a> {
    var: &'a str,
    axis: Option<usize>,
}

pub fn write_final_state(simulation: &Simulation, path: &Path) -> Result<(), Error> {
    let columns = var_columns(simulation);
    let write = || {
        let mut table = csv::Writer::from_path(path)?;
        table.write_record(
            BODY_COLUMNS
                .map(String::from)
                .into_iter()
                .chain(columns.iter().map(VarColumn::heading)),
        )?;
        for actor in simulation.actors() {
            let numbers = actor
                .position()
                .map(|part| format!("{part:?}"))
                .into_iter()
                .chain(actor.velocity().map(|part| format!("{part:?}")));
            let body = [actor.id().to_string(), actor.kind().into()]
                .into_iter()
                .chain(numbers)
                .chain([actor.state()]);
            table.write_record(body.chain(columns.iter().map(|column| column.cell(actor))))?;
        }
        Ok::<_, csv::Error>(table.flush()?)
    };
    write().map_err(|cause| Error::unwritable(path, cause))
}

/// Kinds share the column of a name.
fn var_columns(simulation: &Simulation) -> Vec<VarColumn<'_>> {
    let mut columns: Vec<VarColumn<'_>> = Vec::new();
    for var in simulation
        .model
        .programs
        .iter()
        .flat_map(|program| &program.vars)
        .filter(|var| var.field.is_some())
    {
        for axis in
            if var.ty == Type::Vector { vec![Some(0), Some(1), Some(2)] } else { vec![None] }
        {
            if !columns.iter().any(|known| known.var == var.name && known.axis == axis) {
                columns.push(VarColumn { var: &var.name, axis });
            }
        }
    }
    columns
}

impl VarColumn<'_> {
    fn heading(&self) -> String {
        match self.axis {
            Some(axis) => format!("{}.{}", self.var, ["x", "y", "z"][axis]),
            None if BODY_COLUMNS.contains(&self.var) => format!("var.{}", self.var),
            None => self.var.into(),
        }
    }

    fn cell(&self, actor: Actor<'_>) -> String {
        match (actor.var(self.var), self.axis) {
            (Some(Value::Vector(parts)), Some(axis)) => format!("{:?}", parts[axis] as f32),
            (Some(Value::Number(number)), None) => format!("{:?}", number as f32),
            (None | Some(Value::Vector(_) | Value::Actor(None)), _) | (_, Some(_)) => String::new(),
            (Some(other), None) => other.to_string(),
        }
    }
}
