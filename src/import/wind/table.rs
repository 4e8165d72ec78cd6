//! Points and velocities from a table, with its columns in any order.

use super::names::{self, Part};
use super::{Refusal, Samples, refusal};
use crate::base::diagnostic::{Diagnostic, Sources};
use crate::base::files;
use crate::import::csv::{CsvTable, Row};
use glam::DVec3;

const HEADINGS: &str = "head the columns as ParaView does, `Points:0` to `Points:2` and `U:0` to `U:2`, \
                        or `x`, `y`, `z`, `u`, `v` and `w`";

/// A vector's name, and its column for each axis.
type Vector = (String, [Option<usize>; 3]);

struct Columns {
    position: [Option<usize>; 3],
    velocity: [Option<usize>; 3],
    /// In m/s, for each of those.
    units: DVec3,
    /// ParaView marks the points that it sampled outside the mesh with a zero here.
    mask: Option<usize>,
    times: Vec<usize>,
}

pub(super) fn read(bytes: &[u8], array: Option<&str>, axes: usize) -> Result<Samples, Refusal> {
    let mut sources = Sources::default();
    let file = sources.add("", &files::text(bytes));
    let located = |Diagnostic { span, message, hint }| {
        refusal(format!("in line {}, {message}", sources.line(span)), hint)
    };
    let axis_of = |heading: &str| {
        names::part(heading)
            .filter(|it| names::position_rank(&it.vector).is_some())
            .map(|it| it.axis)
    };
    let opened = CsvTable::open_by(&sources, file, axis_of).map_err(located)?;
    let (mut table, header) = opened.ok_or_else(|| refusal("it is empty", HEADINGS))?;
    let columns = Columns::of(&header, array, axes)?;
    let mut used: Vec<_> =
        columns.position.iter().chain(&columns.velocity).flatten().copied().collect();
    used.sort_unstable();
    table.settle_marks(None, &used);
    let mut samples = Samples::default();
    let mut first_times = None;
    for row in table.rows() {
        let row = row.map_err(located)?;
        columns.add(&row, header.width(), &mut samples).map_err(located)?;
        let times: Vec<_> = columns.times.iter().map(|it| row.text(*it).to_owned()).collect();
        if *first_times.get_or_insert_with(|| times.clone()) != times {
            let hint = "save each time as a file of its own, and give them as a series";
            return Err(located(row.error(0, "the time changes", hint)));
        }
    }
    Ok(samples)
}

impl Columns {
    fn of(header: &Row<'_>, array: Option<&str>, axes: usize) -> Result<Self, Refusal> {
        let mut vectors = Vec::<Vector>::new();
        for column in 0..header.width() {
            let Some(Part { vector, axis }) = names::part(header.text(column)) else { continue };
            let known = vectors.iter().position(|(name, _)| *name == vector);
            let at = known.unwrap_or(vectors.len());
            vectors.extend(known.is_none().then_some((vector, [None; 3])));
            if vectors[at].1[axis].replace(column).is_some() {
                let cause = format!("two of its columns are `{}`", header.text(column));
                return Err(refusal(cause, "remove one"));
            }
        }
        vectors.retain(|(_, columns)| columns[..axes].iter().all(Option::is_some));
        let (positions, others): (Vec<_>, Vec<_>) =
            vectors.into_iter().partition(|(name, _)| names::position_rank(name).is_some());
        let position = positions.iter().min_by_key(|(name, _)| names::position_rank(name));
        let position = position.ok_or_else(|| {
            refusal(format!("it lacks the {axes} columns of its points"), HEADINGS)
        })?;
        if others.is_empty() {
            return Err(refusal(format!("it lacks the {axes} columns of a velocity"), HEADINGS));
        }
        let other_names: Vec<_> = others.iter().map(|(name, _)| name.as_str()).collect();
        let headed = |names: &'static [&str]| {
            (0..header.width()).filter(move |it| names.contains(&&*header.text(*it).to_lowercase()))
        };
        let velocity = others[names::velocity(&other_names, array)?].1;
        let [x, y, z] =
            velocity.map(|it| it.map_or(Ok(1.0), |it| names::speed_unit(header.text(it))));
        Ok(Self {
            position: position.1,
            velocity,
            units: DVec3::new(x?, y?, z?),
            mask: headed(&["vtkvalidpointmask"]).next(),
            times: headed(&["time", "timestep"]).collect(),
        })
    }

    /// A row with no velocity is a point in a solid.
    fn add(&self, row: &Row<'_>, width: usize, samples: &mut Samples) -> Result<(), Diagnostic> {
        if row.width() < width || (width..row.width()).any(|column| !row.text(column).is_empty()) {
            let message = format!("there are {} cells, and the header has {width}", row.width());
            return Err(row.error(0, message, "copy or save it again"));
        }
        let is_masked = self.mask.is_some_and(|mask| row.number(mask) == Ok(0.0));
        if is_masked || self.velocity.iter().flatten().all(|column| row.is_missing(*column)) {
            return Ok(());
        }
        let vector = |columns: [Option<usize>; 3]| {
            let [x, y, z] = columns.map(|column| column.map_or(Ok(0.0), |it| row.number(it)));
            Ok::<_, Diagnostic>(DVec3::new(x?, y?, z?))
        };
        samples.points.push(vector(self.position)?);
        samples.velocities.push((vector(self.velocity)? * self.units).as_vec3());
        Ok(())
    }
}
