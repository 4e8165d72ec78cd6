//! A kind's `from`: its first actors, a row of a CSV file each.

use super::Model;
use crate::diagnostic::{Diagnostic, Error, suggest_or_list};
use crate::environment::{Body, Environment, Handle, Room, View};
use crate::lang::{NOBODY, Type, Value, Var};
use crate::limits;
use crate::scene::{Row, Sheet};
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

/// The columns that are no var's. `id` serves only references, and every actor starts at its process.
const OWN: [&str; 14] =
    ["id", "kind", "state", "x", "y", "z", "vx", "vy", "vz", "hx", "hy", "hz", "mass", "radius"];
const AXES: [&str; 3] = ["x", "y", "z"];

/// Places in the file.
pub(super) struct Columns {
    by_name: FxHashMap<String, usize>,
    /// The parts of each vector, by what comes before the axis in their names.
    vectors: FxHashMap<String, [Option<usize>; 3]>,
}

/// A kind's file. Each pass reads it again, since its rows take far more memory than its text.
pub(super) struct Roster<'a> {
    model: &'a Model,
    kind: usize,
    sheet: Sheet<'a>,
    header: Row<'a>,
    pub columns: Columns,
    /// The columns that mean something to the kind.
    read: FxHashSet<usize>,
}

impl<'a> Roster<'a> {
    /// Those of its kind.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'a>, Diagnostic>> {
        let ours = |row| Ok(self.model.is_of_kind(&row, &self.columns, self.kind)?.then_some(row));
        self.sheet.rows().skip(1).filter_map(move |row| row.and_then(ours).transpose())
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
    pub fn enrol(&self, environment: &mut Environment, kind: usize) -> Result<(), Error> {
        let fail = |error| self.scene.sources.error(vec![error]);
        let Some(roster) = self.roster(kind).map_err(fail)? else { return Ok(()) };
        let mut rows = roster.rows().take(limits::ACTORS + 1);
        let count = rows.try_fold(0, |count, row| row.map(|_| count + 1)).map_err(fail)?;
        let first = self.reserve_ids(environment, &[(kind, count)])?;
        self.add_rows(environment, &roster, first).map_err(fail)
    }

    pub(super) fn roster(&self, kind: usize) -> Result<Option<Roster<'_>>, Diagnostic> {
        let Some(file) = self.rosters.get(kind).copied().flatten() else { return Ok(None) };
        let sheet = Sheet::new(self.scene.sources.text(file), file);
        let header = sheet.rows().next().unwrap_or_else(|| {
            let span = self.scene.kinds[kind].from.as_ref().map(|from| from.span);
            let message = format!("{} is empty", self.scene.sources.name(file));
            Err(Diagnostic::new(span.unwrap_or_default(), message, "start it with `x,y,z`"))
        })?;
        let columns = self.columns(&header)?;
        let read = columns.read_by(&self.programs[kind].vars);
        Ok(Some(Roster { model: self, kind, sheet, header, columns, read }))
    }

    fn add_rows(
        &self,
        environment: &mut Environment,
        roster: &Roster<'_>,
        first_id: u32,
    ) -> Result<(), Diagnostic> {
        let (kind, columns, mut widest) = (roster.kind, &roster.columns, 0.0f32);
        if self.scene.kinds[kind].radius.is_some() || columns.by_name.contains_key("radius") {
            for (row, id) in roster.rows().zip(first_id..) {
                widest = widest.max(self.body_of(&row?, columns, kind, id)?.0.radius);
            }
        }
        let mut room = Room::new(environment, widest);
        for (row, id) in roster.rows().zip(first_id..) {
            let row = row?;
            let (mut body, velocity) = self.body_of(&row, columns, kind, id)?;
            body.position = place(environment.view(), kind, &body, &mut room)
                .map_err(|(message, hint)| row.error(columns.by_name["x"], message, hint))?;
            let given = self.vars_of(&row, roster)?;
            let herd = &mut environment.herds[kind];
            let me = Handle::new(kind, herd.ids.len());
            body.vars = self.vars(&body, me, 0, &given)?;
            herd.add(&body);
            velocity.inspect(|it| {
                herd.set_velocity(me.row(), it.as_vec3().clamp_length_max(body.max_speed))
            });
        }
        Ok(())
    }

    fn columns(&self, header: &Row<'_>) -> Result<Columns, Diagnostic> {
        let vars = self.programs.iter().flat_map(|program| &program.vars);
        let known: Vec<_> =
            OWN.map(String::from).into_iter().chain(vars.flat_map(headings)).collect();
        let mut columns = FxHashMap::default();
        for (column, text) in (0..header.width()).map(|column| (column, header.text(column))) {
            let lower = text.to_lowercase();
            let name =
                match [text, &lower].into_iter().find(|name| known.iter().any(|it| it == name)) {
                    Some(name) => name.to_owned(),
                    None if text.is_empty() => continue,
                    None if let Some(name) = unprefixed(text, &known) => name,
                    None => {
                        let hint = suggest_or_list(text, known.iter().map(String::as_str));
                        return Err(header.error(column, format!("unknown column `{text}`"), hint));
                    }
                };
            if columns.insert(name, column).is_some() {
                return Err(header.error(
                    column,
                    format!("there are two columns `{text}`"),
                    "remove one",
                ));
            }
        }
        match AXES[..self.scene.world.axes()].iter().find(|axis| !columns.contains_key(**axis)) {
            Some(axis) => Err(header.error(
                0,
                format!("there is no column `{axis}`"),
                "add it to the first row",
            )),
            None => Ok(Columns::new(columns)),
        }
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
        names().position(|name| name == text).map(|found| found == kind).ok_or_else(|| {
            row.error(column, format!("there is no kind `{text}`"), suggest_or_list(text, names()))
        })
    }

    /// The kind's own body with what the row says of it, and the velocity if it gives one.
    fn body_of(
        &self,
        row: &Row<'_>,
        columns: &Columns,
        kind: usize,
        id: u32,
    ) -> Result<(Body, Option<DVec3>), Diagnostic> {
        let (mut body, planar) = (self.body(kind, id)?, self.scene.world.planar);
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
        body.position = vector("")?.unwrap_or_default();
        let level = |vector| self.scene.kinds[kind].gait.level(vector);
        let (velocity, heading) = (vector("v")?.map(level), vector("h")?.map(level));
        let facing =
            heading.and_then(DVec3::try_normalize).or(velocity.and_then(DVec3::try_normalize));
        // One that is of length 1 to its last bits, as a run writes it, keeps them.
        let facing = heading.filter(|it| (it.length() - 1.0).abs() < 1e-6).or(facing);
        body.heading = facing.map_or(body.heading, |facing| facing.as_vec3());
        body.speed =
            velocity.map_or(body.speed, |velocity| velocity.length().min(f32::MAX.into()) as f32);
        for (name, own, least) in
            [("mass", &mut body.mass, f32::MIN_POSITIVE), ("radius", &mut body.radius, 0.0)]
        {
            let Some(column) = columns.filled(row, name) else { continue };
            *own = row.number(column)? as f32;
            if *own < least {
                return Err(row.error(
                    column,
                    format!("a {name} cannot be {own}"),
                    "give a positive one",
                ));
            }
        }
        self.admit_radius(kind, body.radius)?;
        Ok((body, velocity))
    }

    /// An empty cell leaves the var its first value. A cell that is for no var of this kind is an error.
    fn vars_of(
        &self,
        row: &Row<'_>,
        roster: &Roster<'_>,
    ) -> Result<Vec<(usize, Value)>, Diagnostic> {
        let (Roster { header, columns, read, .. }, kind) = (roster, roster.kind);
        let vars = &self.programs[kind].vars;
        if let Some(column) =
            (0..row.width()).find(|it| !read.contains(it) && !row.text(*it).is_empty())
        {
            return Err(match header.text(column) {
                "" => row.error(
                    column,
                    "this cell has no heading",
                    "if a number has a decimal comma, write a point",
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
            .map(|var| self.value_of(row, columns, var))
            .collect::<Result<Vec<_>, _>>()?;
        Ok((0..).zip(given).filter_map(|(var, value)| Some((var, value?))).collect())
    }

    fn value_of(
        &self,
        row: &Row<'_>,
        columns: &Columns,
        var: &Var,
    ) -> Result<Option<Value>, Diagnostic> {
        let single = |number: f64| f64::from(number as f32);
        if var.ty == Type::Vector {
            let vector = columns.vector(row, &format!("{}.", var.name))?;
            return Ok(vector.map(|vector| Value::Vector(vector.map(single))));
        }
        let Some(column) = headings(var).first().and_then(|name| columns.filled(row, name)) else {
            return Ok(None);
        };
        let (words, text) = (&self.vocabulary, row.text(column));
        let names: Vec<&str> = match var.ty {
            Type::Number => return Ok(Some(Value::Number(single(row.number(column)?)))),
            Type::Boolean => return Ok(Some(Value::Boolean(row.truth(column)?))),
            Type::Integer => {
                let ((low, high), number) =
                    (var.range.unwrap_or((i32::MIN, i32::MAX)), row.number(column)?);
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

impl Columns {
    fn new(by_name: FxHashMap<String, usize>) -> Self {
        let prefixes = by_name.keys().filter_map(|name| name.strip_suffix(['x', 'y', 'z']));
        let parts = |prefix| AXES.map(|axis| by_name.get(&format!("{prefix}{axis}")).copied());
        let vectors = prefixes.map(|prefix| (prefix.into(), parts(prefix))).collect();
        Self { by_name, vectors }
    }

    fn read_by(&self, vars: &[Var]) -> FxHashSet<usize> {
        let names = OWN.map(String::from).into_iter().chain(vars.iter().flat_map(headings));
        names.filter_map(|name| self.by_name.get(&name).copied()).collect()
    }

    pub fn filled(&self, row: &Row<'_>, name: &str) -> Option<usize> {
        self.by_name.get(name).copied().filter(|column| !row.text(*column).is_empty())
    }

    /// `None` if all its cells are empty. A part that has no column is zero.
    fn vector(&self, row: &Row<'_>, prefix: &str) -> Result<Option<DVec3>, Diagnostic> {
        let parts = self.vectors.get(prefix).copied().unwrap_or_default();
        if parts.iter().flatten().all(|column| row.text(*column).is_empty()) {
            return Ok(None);
        }
        let [x, y, z] = parts.map(|part| part.map_or(Ok(0.0), |column| row.number(column)));
        Ok(Some(DVec3::new(x?, y?, z?)))
    }
}

/// As a recorded table names a var's columns. A drawn param has none.
pub(super) fn headings(var: &Var) -> Vec<String> {
    match var.ty {
        _ if var.field.is_none() => Vec::new(),
        Type::Vector => AXES.map(|axis| format!("{}.{axis}", var.name)).into(),
        _ if OWN.contains(&&*var.name) => vec![format!("var.{}", var.name)],
        _ => vec![var.name.clone()],
    }
}

/// The known column that `var.NAME` or `var.2.NAME` stands for. A recorded table has these for a
/// name that differs from another in its capitals alone.
fn unprefixed(text: &str, known: &[String]) -> Option<String> {
    let rest = text.strip_prefix("var.")?;
    let numbered = rest.split_once('.').filter(|(number, _)| number.parse::<u32>().is_ok());
    let name = numbered.map_or(rest, |(_, name)| name);
    let name = if OWN.contains(&name) { format!("var.{name}") } else { name.into() };
    known.contains(&name).then_some(name)
}

fn place(
    view: View<'_>,
    kind: usize,
    body: &Body,
    room: &mut Room,
) -> Result<DVec3, (&'static str, &'static str)> {
    let point = view.world.wrap(body.position);
    let is_standing = view.solids.is_standing(point, body.radius.into());
    let position = if is_standing { Some(point) } else { view.footing(kind, point, body.radius) };
    match position.filter(|position| view.solids.is_clear(*position, body.radius.into())) {
        None => Err((
            "this actor is outside the world, in a solid or over no ground",
            "move it into the air",
        )),
        Some(position) if room.claim_exactly(view, position, body.radius) => Ok(position),
        Some(_) => Err(("this actor overlaps an earlier one", "move it, or make them smaller")),
    }
}
