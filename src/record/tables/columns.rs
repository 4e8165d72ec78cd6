//! The table of the living, in memory.

use super::bodies::{Bodies, Purpose};
use super::sample::Subset;
use crate::record::rows::{Cell, Sort};
use crate::runtime::{Simulation, Values};
use std::convert::Infallible;

/// The columns of `final.csv`, for these kinds or else for all.
pub fn columns_of_actors(simulation: &Simulation, kinds: Option<&[u32]>) -> Vec<(String, Values)> {
    let all = 0..simulation.model().programs.len() as u32;
    let kinds = all.map(|kind| kinds.is_none_or(|kinds| kinds.contains(&kind))).collect();
    let subset = Subset { kinds, one_in: 1, most_actors: None };
    let bodies = Bodies::new(simulation.model(), subset, Purpose::FinalState, |_| true);
    let mut headings = Vec::new();
    bodies.add_headings(&mut headings);
    let mut columns = vec![(Vec::new(), Vec::new()); headings.len()];
    let Ok(_) = bodies.for_each(simulation, &[], |cells| {
        for ((heading, (numbers, names)), cell) in headings.iter().zip(&mut columns).zip(cells) {
            match *cell {
                _ if heading.sort == Sort::Text => names.push(cell.to_string()),
                Cell::Integer(integer) => numbers.push(integer as f64),
                Cell::Single(number) => numbers.push(number.into()),
                Cell::Double(number) => numbers.push(number),
                Cell::Truth(truth) => numbers.push(truth.into()),
                _ => numbers.push(f64::NAN),
            }
        }
        Ok::<_, Infallible>(())
    });
    let typed = |sort, (numbers, names): (Vec<f64>, _)| match sort {
        Sort::Text => Values::Names(names),
        _ if numbers.iter().any(|it| it.is_nan()) => Values::Numbers(numbers),
        Sort::Integer => Values::Integers(numbers.iter().map(|it| *it as i64).collect()),
        Sort::Truth => Values::Booleans(numbers.iter().map(|it| *it != 0.0).collect()),
        _ => Values::Numbers(numbers),
    };
    headings
        .into_iter()
        .zip(columns)
        .map(|(it, column)| (it.name, typed(it.sort, column)))
        .collect()
}
