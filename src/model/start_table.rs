//! A kind's `from`: its first actors, a row of a CSV file each.

use super::Model;
use super::columns::{AXES, Columns, elements, headings};
use super::frames::{Course, SAME_MOMENT};
use super::references::expect_distinct_ids;
use super::standing::{nudges, resting};
use crate::base::diagnostic::{Diagnostic, Error, suggest_or_list};
use crate::base::limits;
use crate::base::pool::Pool;
use crate::environment::{Body, Environment, FreeSpace, Occupancy, View};
use crate::import::csv::{CsvTable, Row};
use crate::lang::{Datum, NOBODY, Type, Value, Var};
use crate::scene::Tracking;
use glam::DVec3;
use rustc_hash::FxHashSet;

/// Rows that are read at a time.
const LOT: usize = 4096;

/// A kind's file. Each pass reads it again, since its rows take far more memory than its text.
pub(super) struct StartTable<'a> {
    pub model: &'a Model,
    pub kind: usize,
    pub csv_table: CsvTable<'a>,
    pub tracking: Option<&'a Tracking>,
    header: Row<'a>,
    pub columns: Columns,
    /// The columns that mean something to the kind.
    read: FxHashSet<usize>,
}

impl<'a> StartTable<'a> {
    /// Those that each make an actor of its kind.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'a>, Diagnostic>> {
        let start = self.tracking.and_then(|tracking| tracking.start);
        let start = start.and_then(|(name, start, _)| Some((self.columns.of(name)?, start)));
        let is_at_another_moment = move |row: &Row<'_>| {
            start.is_some_and(|(column, start)| {
                row.number(column).is_ok_and(|moment| (moment - start).abs() > SAME_MOMENT)
            })
        };
        self.rows_of_all_moments().filter(move |row| !row.as_ref().is_ok_and(is_at_another_moment))
    }

    /// Those of its kind. A tracker that has lost sight of somebody writes a row with no position.
    pub fn rows_of_all_moments(&self) -> impl Iterator<Item = Result<Row<'a>, Diagnostic>> {
        let axes = AXES.map(|axis| self.columns.of(axis).filter(|_| self.tracking.is_some()));
        let ours = move |row: Row<'a>| {
            let is_lost = axes.iter().flatten().any(|column| row.is_missing(*column));
            Ok((!is_lost && self.model.is_of_kind(&row, &self.columns, self.kind)?).then_some(row))
        };
        self.csv_table.rows().filter_map(move |row| row.and_then(ours).transpose())
    }

    /// The vars of its kind that have a column.
    pub fn listed_vars(&self) -> Vec<usize> {
        let vars = &self.model.programs[self.kind].vars;
        let has = |name: &String| self.columns.by_name.contains_key(name);
        (0..vars.len()).filter(|var| headings(&vars[*var]).iter().any(has)).collect()
    }
}

impl Model {
    /// Adds the actors of a kind that has a `from`. Their ids follow the order of the rows.
    pub fn add_start_table(
        &self,
        environment: &mut Environment,
        kind: usize,
        pool: &Pool,
    ) -> Result<(), Error> {
        let fail = |error| self.scene.sources.error(vec![error]);
        if self.scene.kinds[kind].replay().is_some() {
            return Ok(());
        }
        let Some(start_table) = self.start_table(kind).map_err(fail)? else { return Ok(()) };
        if let Some(tracking) = start_table.tracking {
            start_table.expect_one_moment(tracking).map_err(fail)?;
        }
        let mut rows = start_table.rows().take(limits::ACTORS * environment.ranks.count() + 1);
        let count = rows.try_fold(0, |count, row| row.map(|_| count + 1)).map_err(fail)?;
        let first = self.reserve_ids(environment, &[(kind, count)])?;
        if !self.scene.sources.were_admitted {
            expect_distinct_ids(&start_table).map_err(fail)?;
        }
        self.add_rows(environment, &start_table, first, pool)
    }

    /// Refuses a file whose header will not do. Gives a warning for each column of remarks.
    pub fn check_headers(&self) -> Result<Vec<Diagnostic>, Error> {
        let mut warnings = Vec::new();
        for kind in 0..self.start_tables.len() {
            let start_table =
                self.start_table(kind).map_err(|it| self.scene.sources.error(vec![it]))?;
            let Some(StartTable { header, columns, .. }) = start_table else { continue };
            warnings.extend(columns.remarks.iter().take(limits::PROBLEMS_SHOWN).map(|column| {
                let text = header.text(*column);
                header.error(
                    *column,
                    format!(
                        "the column `{text}` is unknown and holds no values, so it is left out"
                    ),
                    format!("if that is right, give the kind `skip_columns = [{text:?}]`"),
                )
            }));
        }
        warnings.sort_by_key(|warning| warning.span);
        warnings.dedup();
        Ok(warnings)
    }

    pub(super) fn start_table(&self, kind: usize) -> Result<Option<StartTable<'_>>, Diagnostic> {
        let Some(file) = self.start_tables.get(kind).copied().flatten() else { return Ok(None) };
        let own = &self.scene.kinds[kind];
        let tracking = own.tracking.as_ref();
        let (mut csv_table, header, columns) = if let Some(tracking) = tracking {
            self.open_tracks(file, kind, tracking)?
        } else {
            let (csv_table, header) =
                CsvTable::open(&self.scene.sources, file)?.ok_or_else(|| {
                    let span = own.from.as_ref().map(|from| from.span);
                    let message = format!("{} is empty", self.scene.sources.name(file));
                    Diagnostic::new(span.unwrap_or_default(), message, "start it with `x,y,z`")
                })?;
            let columns = self.columns(csv_table, &header, kind)?;
            (csv_table, header, columns)
        };
        csv_table.settle_marks(own.decimal_mark, &columns.of_values());
        let read = columns.read_by(&self.programs[kind].vars);
        Ok(Some(StartTable { model: self, kind, csv_table, tracking, header, columns, read }))
    }

    /// Every rank reads every row, and keeps its share of the actors.
    fn add_rows(
        &self,
        environment: &mut Environment,
        start_table: &StartTable<'_>,
        first_id: u32,
        pool: &Pool,
    ) -> Result<(), Error> {
        let fail = |error| self.scene.sources.error(vec![error]);
        let kind = start_table.kind;
        let x = start_table.columns.by_name["x"];
        let courses = start_table.courses().map_err(fail)?;
        let mut room = FreeSpace::new(environment, &[]);
        let is_on_lattice = self.scene.kinds[kind].is_on_lattice;
        let mut occupancy = is_on_lattice.then(|| Occupancy::new(environment.view(), &[]));
        let mut rows = start_table.rows().zip(first_id..).peekable();
        while rows.peek().is_some() {
            let lot = rows.by_ref().take(LOT).map(|(row, id)| row.map(|row| (row, id)));
            let lot: Vec<_> = lot.collect::<Result<_, _>>().map_err(fail)?;
            let view = environment.view();
            let (bodies, placed) = room.in_turn(view, lot.len(), &mut (), |room, (), at| {
                let (row, id) = &lot[at];
                let (body, velocity) = self.body_of(row, start_table, *id, courses.of(row)?)?;
                let position = match start_table.tracking {
                    Some(_) => place_nearby(view, start_table, &body, room),
                    None => place(view, kind, &body, room)
                        .map_err(|(message, hint)| (message, hint.into())),
                };
                let position = position.map_err(|(message, hint)| row.error(x, message, hint))?;
                Ok((Body { position, ..body }, velocity))
            });

            let mut own = Vec::new();
            let read =
                bodies.into_iter().zip(&lot).try_for_each(|((mut body, velocity), (row, id))| {
                    if let Some(occupancy) = &mut occupancy {
                        body.position = place_on_lattice(view, &body, occupancy)
                            .map_err(|(message, hint)| row.error(x, message, hint))?;
                    }
                    let given = self.vars_of(row, start_table)?;
                    own.extend(
                        view.ranks().is_dealt((*id).into()).then_some((body, velocity, given)),
                    );
                    Ok(())
                });

            // The rows before a bad one may have faults of their own, which come first.
            let first_row = environment.populations[kind].ids.len();
            let arrivals = own.iter().map(|(body, _, given)| (kind, body.clone(), &given[..]));
            self.admit(environment, arrivals.collect(), pool, fail)?;
            read.and(placed).map_err(fail)?;
            for (row, (body, velocity, _)) in (first_row..).zip(own) {
                let Some(velocity) = velocity.map(|velocity| velocity.as_vec3()) else { continue };
                // One that a run wrote may be over the top speed by its rounding, and keeps its bits.
                let is_too_fast = velocity.length() > body.max_speed * (1.0 + 1e-6);
                let capped = velocity.clamp_length_max(body.max_speed);
                environment.populations[kind]
                    .set_velocity(row, if is_too_fast { capped } else { velocity });
            }
        }
        Ok(())
    }

    fn is_of_kind(
        &self,
        row: &Row<'_>,
        columns: &Columns,
        kind: usize,
    ) -> Result<bool, Diagnostic> {
        let Some(&column) = columns.by_name.get("kind") else { return Ok(true) };
        let names = || self.scene.kinds.iter().map(|kind| &*kind.name.text);
        let text = row.text(column);
        if text.is_empty() {
            let hint = "give one, or remove the row if it is no actor, but units or totals";
            return Err(row.error(column, "this row has no `kind`", hint));
        }
        names().position(|name| name == text).map(|found| found == kind).ok_or_else(|| {
            row.error(column, format!("there is no kind `{text}`"), suggest_or_list(text, names()))
        })
    }

    /// The kind's own body with what the row says of it, and the velocity if it gives one.
    fn body_of(
        &self,
        row: &Row<'_>,
        start_table: &StartTable<'_>,
        id: u32,
        course: Option<Course>,
    ) -> Result<(Body, Option<DVec3>), Diagnostic> {
        let StartTable { kind, ref columns, tracking, .. } = *start_table;
        let mut body = self.body(kind, id)?;
        let planar = self.scene.world.planar;
        let vector = |prefix: &str| {
            let found = columns.vector(row, prefix)?;
            if planar && found.is_some_and(|vector| vector.z != 0.0) {
                let column = columns.by_name[&format!("{prefix}z")];
                return Err(row.error(
                    column,
                    "the world is a plane, so this must be 0",
                    "clear it",
                ));
            }
            Ok(found)
        };
        row.number(columns.by_name["x"])?;
        let point = vector("")?.unwrap_or_default();
        body.position = tracking.map_or(point, |tracking| tracking.place(point));
        self.expect_near_the_world(row, columns, body.position)?;
        let scale = tracking.map_or(DVec3::ONE, |tracking| tracking.scale);
        let level = |vector| self.scene.kinds[kind].gait.level(vector * scale);
        let velocity = vector("v")?.or(course.and_then(|it| it.velocity)).map(level);
        let heading = vector("h")?.map(level);
        let way =
            course.filter(|_| self.scene.kinds[kind].heading.is_none()).map(|it| level(it.way));
        let facing = [heading, velocity, way].into_iter().flatten().find_map(DVec3::try_normalize);
        // One that is of length 1 to its last bits, as a run writes it, keeps them.
        let facing = heading.filter(|it| (it.length() - 1.0).abs() < 1e-6).or(facing);
        body.heading = facing.map_or(body.heading, |facing| facing.as_vec3());
        body.speed =
            velocity.map_or(body.speed, |velocity| velocity.length().min(f32::MAX.into()) as f32);
        self.size_up(&mut body, row, start_table)?;
        Ok((body, velocity))
    }

    /// Gives a body the row's mass and radius, if it has them.
    pub(super) fn size_up(
        &self,
        body: &mut Body,
        row: &Row<'_>,
        start_table: &StartTable<'_>,
    ) -> Result<(), Diagnostic> {
        let metres = start_table.tracking.map_or(1.0, |tracking| tracking.scale.x.abs());
        for (name, own, unit, least) in [
            ("mass", &mut body.mass, 1.0, f32::MIN_POSITIVE),
            ("radius", &mut body.radius, metres, 0.0),
        ] {
            let Some(column) = start_table.columns.filled(row, name) else { continue };
            *own = (row.number(column)? * unit) as f32;
            if *own < least {
                return Err(row.error(
                    column,
                    format!("a {name} cannot be {own}"),
                    "give a positive one",
                ));
            }
        }
        self.admit_radius(start_table.kind, body.radius)
    }

    /// A wrapped world takes in a place up to half a side beyond it, as around an origin in the
    /// middle. One further out is in other units or another frame.
    fn expect_near_the_world(
        &self,
        row: &Row<'_>,
        columns: &Columns,
        position: DVec3,
    ) -> Result<(), Diagnostic> {
        let world = self.scene.world;
        let Some(size) = world.period().filter(|_| !self.scene.sources.were_admitted) else {
            return Ok(());
        };
        let is_far = |axis: &usize| (position[*axis] - size[*axis] / 2.0).abs() > size[*axis];
        (0..world.axes()).filter(|axis| world.wraps(*axis)).find(is_far).map_or(Ok(()), |axis| {
            Err(row.error(
                columns.by_name[AXES[axis]],
                "this actor is far outside the world",
                format!(
                    "`{}` runs from 0 to {} m; check the file's origin and its units",
                    AXES[axis], size[axis]
                ),
            ))
        })
    }

    /// An empty cell leaves the var its first value. A cell that is for no var of this kind is an error.
    pub(super) fn vars_of(
        &self,
        row: &Row<'_>,
        start_table: &StartTable<'_>,
    ) -> Result<Vec<(usize, Datum)>, Diagnostic> {
        let StartTable { header, columns, read, .. } = start_table;
        let kind = start_table.kind;
        let vars = &self.programs[kind].vars;
        if let Some(column) = (0..row.width()).find(|it| !read.contains(it) && !row.is_missing(*it))
        {
            return Err(match header.text(column) {
                "" => row.error(
                    column,
                    "this cell has no heading",
                    "give its column one. If the rows start with their names, that is the first \
                     column; if a number has a decimal comma, write a point",
                ),
                name => row.error(
                    column,
                    format!("`{}` has no var `{name}`", self.scene.kinds[kind].name.text),
                    "clear the cell",
                ),
            });
        }
        let given = vars
            .iter()
            .map(|var| self.datum_of(row, columns, var))
            .collect::<Result<Vec<_>, _>>()?;
        Ok((0..).zip(given).filter_map(|(var, value)| Some((var, value?))).collect())
    }

    /// An array is given whole or not at all.
    fn datum_of(
        &self,
        row: &Row<'_>,
        columns: &Columns,
        var: &Var,
    ) -> Result<Option<Datum>, Diagnostic> {
        if !var.ty.is_array() {
            return Ok(self.value_of(row, columns, var)?.map(Datum::One));
        }
        let values = elements(var).map(|element| self.value_of(row, columns, &element));
        let values: Vec<_> = values.collect::<Result<_, _>>()?;
        match values.iter().position(Option::is_none) {
            Some(missing) if values.iter().any(Option::is_some) => {
                let message = format!("this row has no value for `{}[{missing}]`", var.name);
                Err(row.error(0, message, "give every element of an array, or none"))
            }
            _ => Ok(values.into_iter().collect::<Option<_>>().map(Datum::Array)),
        }
    }

    fn value_of(
        &self,
        row: &Row<'_>,
        columns: &Columns,
        var: &Var,
    ) -> Result<Option<Value>, Diagnostic> {
        if var.ty == Type::Vector {
            let vector = columns.vector(row, &format!("{}.", var.name))?;
            return Ok(vector.map(Value::Vector));
        }
        let Some(column) = headings(var).first().and_then(|it| columns.of(it)) else {
            return Ok(None);
        };
        let words = &self.vocabulary;
        let text = row.text(column);
        let is_a_name = matches!(var.ty, Type::Enum(_) | Type::Kind | Type::Scent);
        let names: Vec<&str> = match var.ty {
            _ if row.is_missing(column) && !is_a_name => return Ok(None),
            Type::Number => return Ok(Some(Value::Number(row.number(column)?))),
            Type::Boolean => return Ok(Some(Value::Boolean(row.truth(column)?))),
            Type::Integer => {
                let (low, high) = var.range.unwrap_or((i32::MIN, i32::MAX));
                let number = row.number(column)?;
                if number.fract() != 0.0 || !(low.into()..=high.into()).contains(&number) {
                    let hint = format!("give an integer from {low} to {high}");
                    return Err(row.error(
                        column,
                        format!("`{}` cannot be {text}", var.name),
                        hint,
                    ));
                }
                return Ok(Some(Value::Integer(number as i64)));
            }
            Type::Enum(which) => {
                words.enums[which as usize].variants.iter().map(|it| &**it).collect()
            }
            Type::Kind => words.targets.iter().map(|target| &*target.name).collect(),
            Type::Scent => words.scents.iter().map(|it| &**it).collect(),
            _ => return Ok(Some(Value::Index(NOBODY))),
        };
        // A variant may well be called `None`.
        if row.is_missing(column) && !names.contains(&text) {
            return Ok(None);
        }
        let index = names.iter().position(|name| *name == text).ok_or_else(|| {
            row.error(
                column,
                format!("`{}` cannot be `{text}`", var.name),
                suggest_or_list(text, names.iter().copied()),
            )
        })?;
        Ok(Some(Value::Index(index as u32)))
    }
}

/// For a row of a tracking table, which may lack a z, and takes no heed of the body's size.
fn place_nearby(
    view: View<'_>,
    start_table: &StartTable<'_>,
    body: &Body,
    room: &mut FreeSpace<'_>,
) -> Result<DVec3, (&'static str, String)> {
    let (kind, mut body) = (start_table.kind, body.clone());
    if !view.world().planar && start_table.columns.of("z").is_none() {
        body.position = resting(view, kind, &body);
    }
    let mut claim = |position| place(view, kind, &Body { position, ..body.clone() }, room);
    claim(body.position).or_else(|(message, hint)| {
        nudges(view, &body).find_map(|position| claim(position).ok()).ok_or_else(|| {
            let point = &body.position.as_vec3().to_array()[..view.world().axes()];
            (message, format!("{hint}\n`scale` and `offset` put it at {point:?}"))
        })
    })
}

fn place(
    view: View<'_>,
    kind: usize,
    body: &Body,
    room: &mut FreeSpace<'_>,
) -> Result<DVec3, (&'static str, &'static str)> {
    let point = view.world().wrap(body.position);
    let hull = view.populations()[kind].info.gait.hull(body.radius.into());
    let as_given = view.solids().admits(hull, point).then_some(point);
    match as_given.or_else(|| view.footing(kind, point, body.radius)) {
        None => Err((
            "this actor is outside the world, in a solid or over no ground",
            "move it into the air",
        )),
        Some(position) if room.claim(view, position, body.radius) => Ok(position),
        Some(_) => Err(("this actor overlaps an earlier one", "move it, or make them smaller")),
    }
}

fn place_on_lattice(
    view: View<'_>,
    body: &Body,
    occupancy: &mut Occupancy,
) -> Result<DVec3, (&'static str, &'static str)> {
    if body.radius > 0.0 || body.speed > 0.0 {
        return Err(("an actor on the lattice has no radius and no velocity", "clear them"));
    }
    let centre = occupancy.claim(view.solids(), body.position);
    centre.ok_or(("this actor's voxel is not free", "on the lattice, give each a voxel of its own"))
}
