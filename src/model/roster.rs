//! A kind's `from`: its first actors, a row of a CSV file each.

use super::Model;
use crate::diagnostic::{Diagnostic, Error, suggest_or_list};
use crate::environment::{Body, Environment, Handle, Patches, Room, View};
use crate::lang::{NOBODY, Type, Value, Var};
use crate::scene::{Row, Sheet};
use glam::DVec3;
use rustc_hash::FxHashMap;

/// The columns that are no var's. `id` serves only references, and every actor starts at its process.
pub const OWN: [&str; 14] =
    ["id", "kind", "state", "x", "y", "z", "vx", "vy", "vz", "hx", "hy", "hz", "mass", "radius"];
const AXES: [&str; 3] = ["x", "y", "z"];

/// Vars that name an actor by its `id` in a file. They are set once everybody is there.
#[derive(Default)]
pub struct References {
    /// By the file's path and the id in it, the id in this run. `None` if several actors had that one.
    ids: FxHashMap<(String, String), Option<u32>>,
    /// An actor's id, its var, whom that names, and the error if nobody has that id.
    wanted: Vec<(u32, usize, (String, String), Diagnostic)>,
}

/// The place in the file of each column, by its name.
struct Columns(FxHashMap<String, usize>);

impl Model {
    /// Adds the actors of a kind that has a `from`.
    pub fn enrol(
        &self,
        environment: &mut Environment,
        kind: usize,
        references: &mut References,
    ) -> Result<(), Error> {
        let Some(file) = self.rosters[kind] else { return Ok(()) };
        let (sources, fail) = (&self.scene.sources, |error| self.scene.sources.error(vec![error]));
        let (sheet, path) = (Sheet::new(sources.text(file), file), sources.name(file));
        let mut rows = sheet.rows();
        let header = rows.next().ok_or_else(|| {
            let span = self.scene.kinds[kind].from.as_ref().map(|from| from.span);
            fail(Diagnostic::new(
                span.unwrap_or_default(),
                format!("{path} is empty"),
                "start it with `x,y,z`",
            ))
        })?;
        let columns = self.columns(&header).map_err(fail)?;
        let (mut bodies, mut widest) = (Vec::new(), 0.0f32);
        for row in rows {
            if self.is_of_kind(&row, &columns, kind).map_err(fail)? {
                let id = self.reserve_ids(environment, 1)?;
                let body = self.body_of(&row, &columns, kind, id).map_err(fail)?;
                widest = widest.max(body.0.radius);
                bodies.push(body);
            }
        }
        let mut room = Room::new(environment, widest);
        let ours =
            sheet.rows().skip(1).filter(|row| self.is_of_kind(row, &columns, kind) == Ok(true));
        for (row, (mut body, velocity)) in ours.zip(bodies) {
            body.position = place(environment.view(), kind, &body, &mut room)
                .map_err(|(message, hint)| fail(row.error(columns.0["x"], message, hint)))?;
            let given = self.vars_of(&row, &header, &columns, kind).map_err(fail)?;
            let herd = &mut environment.herds[kind];
            let me = Handle::new(kind, herd.ids.len());
            body.vars = self.vars(&body, me, 0, &given).map_err(fail)?;
            herd.add(&body);
            velocity.inspect(|it| {
                herd.set_velocity(me.row(), it.as_vec3().clamp_length_max(body.max_speed))
            });
            references.note(path, &row, &columns, body.id, &self.programs[kind].vars);
        }
        Ok(())
    }

    /// The vars of a kind that have a column in its file. A bad header is for `enrol` to report.
    pub(super) fn listed_vars(&self, kind: usize) -> Vec<usize> {
        let Some(file) = self.rosters.get(kind).copied().flatten() else { return Vec::new() };
        let sheet = Sheet::new(self.scene.sources.text(file), file);
        let columns = sheet.rows().next().and_then(|header| self.columns(&header).ok());
        let has = |name: &String| columns.as_ref().is_some_and(|it| it.0.contains_key(name));
        let vars = &self.programs[kind].vars;
        (0..vars.len()).filter(|var| headings(&vars[*var]).iter().any(has)).collect()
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
            None => Ok(Columns(columns)),
        }
    }

    fn is_of_kind(
        &self,
        row: &Row<'_>,
        columns: &Columns,
        kind: usize,
    ) -> Result<bool, Diagnostic> {
        let Some(&column) = columns.0.get("kind") else { return Ok(true) };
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
                let column = columns.0[&format!("{prefix}z")];
                return Err(row.error(
                    column,
                    "the world is a plane, so this must be 0",
                    "clear it",
                ));
            }
            Ok(found)
        };
        row.number(columns.0["x"])?;
        body.position = vector("")?.unwrap_or_default();
        let level = |vector| self.scene.kinds[kind].gait.level(vector);
        let (velocity, heading) = (vector("v")?.map(level), vector("h")?.map(level));
        let facing =
            heading.and_then(DVec3::try_normalize).or(velocity.and_then(DVec3::try_normalize));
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
        header: &Row<'_>,
        columns: &Columns,
        kind: usize,
    ) -> Result<Vec<(usize, Value)>, Diagnostic> {
        let vars = &self.programs[kind].vars;
        let mut is_read = vec![false; row.width().max(header.width())];
        let names = OWN.map(String::from).into_iter().chain(vars.iter().flat_map(headings));
        names.filter_map(|name| columns.0.get(&name)).for_each(|column| is_read[*column] = true);
        if let Some(column) = (0..row.width()).find(|it| !is_read[*it] && !row.text(*it).is_empty())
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
    fn filled(&self, row: &Row<'_>, name: &str) -> Option<usize> {
        self.0.get(name).copied().filter(|column| !row.text(*column).is_empty())
    }

    /// `None` if all its cells are empty. A part that has no column is zero.
    fn vector(&self, row: &Row<'_>, prefix: &str) -> Result<Option<DVec3>, Diagnostic> {
        let parts = AXES.map(|axis| self.0.get(&format!("{prefix}{axis}")).copied());
        if parts.iter().flatten().all(|column| row.text(*column).is_empty()) {
            return Ok(None);
        }
        let [x, y, z] = parts.map(|part| part.map_or(Ok(0.0), |column| row.number(column)));
        Ok(Some(DVec3::new(x?, y?, z?)))
    }
}

impl References {
    fn note(&mut self, path: &str, row: &Row<'_>, columns: &Columns, id: u32, vars: &[Var]) {
        // Pandas writes 3 as 3.0 in a column that has empty cells.
        let key = |column| {
            let text = row.text(column);
            let whole =
                text.split_once(['.', ',']).filter(|(_, rest)| rest.bytes().all(|it| it == b'0'));
            (path.to_owned(), whole.map_or(text, |(whole, _)| whole).to_owned())
        };
        if let Some(column) = columns.filled(row, "id") {
            self.ids.entry(key(column)).and_modify(|known| *known = None).or_insert(Some(id));
        }
        for (index, var) in vars.iter().enumerate().filter(|(_, var)| var.ty == Type::Actor) {
            if let Some(column) = headings(var).first().and_then(|name| columns.filled(row, name)) {
                let message = format!("no actor was read with the id {}", row.text(column));
                let error = row.error(
                    column,
                    message,
                    "give its kind this file as `from`, or clear the cell",
                );
                self.wanted.push((id, index, key(column), error));
            }
        }
    }

    pub fn settle(self, model: &Model, environment: &mut Environment) -> Result<(), Error> {
        let herds = environment.herds.iter().filter(|_| !self.wanted.is_empty());
        let handles: FxHashMap<_, _> = herds
            .flat_map(|herd| {
                (0..herd.living()).map(|row| (herd.ids[row], Handle::new(herd.kind, row)))
            })
            .collect();
        for (id, var, key, error) in self.wanted {
            let other = match self.ids.get(&key) {
                Some(Some(other)) => Ok(other),
                Some(None) => Err(Diagnostic::new(
                    error.span,
                    format!("several actors were read with the id {}", key.1),
                    "give each row an `id` of its own, and a `kind` if several kinds read the file",
                )),
                None => Err(error),
            };
            let other = other.map_err(|error| model.scene.sources.error(vec![error]))?;
            let (me, mut patch) = (handles[&id], Patches::default());
            let herd = &mut environment.herds[me.kind()];
            patch.push(herd.var_lane(var), me.row(), &[handles[other].0]);
            herd.publish(&patch);
        }
        Ok(())
    }
}

/// As a recorded table names a var's columns. A drawn param has none.
fn headings(var: &Var) -> Vec<String> {
    match var.ty {
        _ if var.field.is_none() => Vec::new(),
        Type::Vector => AXES.map(|axis| format!("{}.{axis}", var.name)).into(),
        _ if OWN.contains(&&*var.name) => vec![format!("var.{}", var.name)],
        _ => vec![var.name.clone()],
    }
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
