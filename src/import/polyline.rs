//! A line through points: the rows of a table, or the lines of an OBJ, as Blender exports a curve.

use super::csv::{CsvTable, Mark};
use super::raster::{Refusal, ending};
use crate::base::diagnostic::{Diagnostic, Sources};
use crate::base::{files, limits};
use crate::space::Up;
use glam::DVec3;
use std::collections::BTreeMap;

pub struct Polyline {
    /// With z up.
    pub points: Vec<DVec3>,
    /// In the file it ends where it began. That last point is left out.
    pub is_closed: bool,
}

#[derive(Debug)]
pub struct Reading {
    /// Without one, the format decides.
    pub up: Option<Up>,
    pub mark: Option<Mark>,
    pub needs_z: bool,
}

pub fn read(name: &str, bytes: &[u8], reading: Reading) -> Result<Polyline, Refusal> {
    let text = files::text(bytes);
    let (mut points, usual_up) = match ending(name).as_str() {
        "obj" => (obj_points(&text)?, Up::Y),
        _ => (table_points(&text, &reading)?, Up::Z),
    };
    let upright = reading.up.unwrap_or(usual_up).upright();
    points.iter_mut().for_each(|point| *point = upright.transform_point3(*point));
    let is_closed = points.len() > 2 && points.first() == points.last();
    points.pop_if(|_| is_closed);
    Ok(Polyline { points, is_closed })
}

fn refusal<T>(cause: impl Into<String>, hint: &str) -> Result<T, Refusal> {
    Err((cause.into(), hint.into()))
}

fn too_many<T>() -> Result<T, Refusal> {
    let cause = format!("it has over {} points", limits::PATH_POINTS);
    refusal(cause, "keep fewer, and write `smooth = true`")
}

fn table_points(text: &str, reading: &Reading) -> Result<Vec<DVec3>, Refusal> {
    let mut sources = Sources::default();
    let file = sources.add("", text);
    let located = |Diagnostic { span, message, hint }| {
        let hint: String = hint.replace("the kind", "the path");
        (format!("in line {}, {message}", sources.line(span)), hint)
    };
    let headings =
        "give a .csv with the columns `x`, `y` and, in a volume, `z`; or an .obj of a curve";
    let Some((mut table, header)) = CsvTable::open(&sources, file).map_err(located)? else {
        return refusal("it is empty", headings);
    };
    let mut columns = Vec::new();
    for axis in ["x", "y", "z"] {
        let headed = (0..header.width()).filter(|at| header.text(*at).eq_ignore_ascii_case(axis));
        match headed.collect::<Vec<_>>()[..] {
            [column] => columns.push(column),
            [] if axis == "z" && !reading.needs_z && reading.up != Some(Up::Y) => {}
            [] => return refusal(format!("it has no column `{axis}`"), headings),
            _ => return refusal(format!("two of its columns are `{axis}`"), "remove one"),
        }
    }
    let mut in_order = columns.clone();
    in_order.sort_unstable();
    table.settle_marks(reading.mark, &in_order);
    let mut points = Vec::new();
    for row in table.rows() {
        let row = row.map_err(located)?;
        if (header.width()..row.width()).any(|column| !row.text(column).is_empty()) {
            let message =
                format!("there are {} cells, and the header has {}", row.width(), header.width());
            return Err(located(row.error(0, message, "give each column a heading")));
        }
        let mut point = DVec3::ZERO;
        for (axis, column) in columns.iter().enumerate() {
            point[axis] = row.number(*column).map_err(located)?;
        }
        points.push(point);
        if points.len() > limits::PATH_POINTS {
            return too_many();
        }
    }
    Ok(points)
}

/// Along its `l` statements, which may come in any order.
fn obj_points(text: &str) -> Result<Vec<DVec3>, Refusal> {
    let mut vertices = Vec::new();
    let mut edges = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let unsound =
            || (format!("line {number} is incomplete or damaged"), "export it again".into());
        let mut words = line.split('#').next().unwrap_or(line).split_whitespace();
        match words.next() {
            Some("v") => {
                let mut part = || {
                    words.next()?.parse().ok().filter(|it: &f64| it.abs() < limits::MESH_COORDINATE)
                };
                let mut vertex = || Some(DVec3::new(part()?, part()?, part()?));
                vertices.push(vertex().ok_or_else(unsound)?);
            }
            Some("l") => {
                let ends = words.map(|word| vertex_of(word, vertices.len()));
                let ends = ends.collect::<Option<Vec<_>>>().ok_or_else(unsound)?;
                edges.extend(ends.array_windows::<2>().copied());
            }
            _ => {}
        }
        if vertices.len().max(edges.len()) > limits::PATH_POINTS {
            return too_many();
        }
    }
    if edges.is_empty() {
        return refusal(
            "it holds no line",
            "export a curve with no bevel, or a mesh of edges alone",
        );
    }
    match chain(&edges) {
        Some(order) => Ok(order.into_iter().map(|vertex| vertices[vertex]).collect()),
        None => refusal("its line branches, or is in several pieces", "export one curve to a file"),
    }
}

fn vertex_of(word: &str, count: usize) -> Option<usize> {
    let index: isize = word.split('/').next()?.parse().ok()?;
    let place = if index < 0 {
        count.checked_add_signed(index)
    } else {
        index.unsigned_abs().checked_sub(1)
    };
    place.filter(|place| *place < count)
}

/// The vertices in order, if the edges make one line. It starts at the end that the file has first.
fn chain(edges: &[[usize; 2]]) -> Option<Vec<usize>> {
    let mut neighbours = BTreeMap::<usize, Vec<usize>>::new();
    for &[from, to] in edges {
        neighbours.entry(from).or_default().push(to);
        neighbours.entry(to).or_default().push(from);
    }
    neighbours.values().all(|all| all.len() <= 2).then_some(())?;
    let is_end = |vertex: &&usize| neighbours[*vertex].len() == 1;
    let mut order = vec![*edges.as_flattened().iter().find(is_end).unwrap_or(&edges[0][0])];
    for _ in edges {
        let here = order[order.len() - 1];
        let next = *neighbours[&here].first()?;
        neighbours.get_mut(&here)?.remove(0);
        neighbours.get_mut(&next)?.retain(|other| *other != here);
        order.push(next);
    }
    Some(order)
}
