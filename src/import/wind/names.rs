//! What fluid solvers and ParaView call points and velocities.

use super::{Refusal, refusal};
use crate::base::diagnostic::suggest_or_list;

const POSITIONS: [&str; 9] = [
    "points",
    "",
    "point",
    "coordinate",
    "coordinates",
    "position",
    "cellcenters",
    "centroid",
    "c",
];
const VELOCITIES: [&str; 5] = ["u", "velocity", "v", "vel", "wind"];

/// One part of a vector, as a column of a table.
pub(super) struct Part {
    /// The vector's name, as it is written.
    pub vector: String,
    pub axis: usize,
}

/// Reads `U:0`, `U_0`, `Ux`, `x-velocity`, `Velocity u [ m s^-1 ]`, `Velocity[i] (m/s)`, `x` and `u`.
pub(super) fn part(heading: &str) -> Option<Part> {
    let is_mark = |letter: char| ":_-. [".contains(letter);
    let axis_of = |letter: char, names: &[&str]| {
        names.iter().find_map(|axes| axes.find(letter.to_ascii_lowercase()))
    };
    let without_unit = heading.split('(').next()?.split(" [").next()?;
    let name = without_unit.trim().trim_end_matches(']');
    let (before, last) = name.char_indices().last().map(|(at, last)| (&name[..at], last))?;
    let (vector, axis) = match name.split_once(['-', '_', ' ']) {
        Some((first, rest)) if ["x", "y", "z", "X", "Y", "Z"].contains(&first) => {
            (rest, axis_of(first.chars().next()?, &["xyz"]))
        }
        _ if before.is_empty() && axis_of(last, &["uvw"]).is_some() => {
            ("u", axis_of(last, &["uvw"]))
        }
        _ if before.ends_with(is_mark) => (before, axis_of(last, &["012", "xyz", "uvw", "ijk"])),
        _ => (before, axis_of(last, &["xyz"])),
    };
    Some(Part { vector: vector.trim_end_matches(is_mark).into(), axis: axis? })
}

/// How likely a vector of this name is to be the points, if at all. The least is the likeliest.
pub(super) fn position_rank(vector: &str) -> Option<usize> {
    POSITIONS.iter().position(|known| known.eq_ignore_ascii_case(vector))
}

/// The place of the velocity among a file's vectors: the one that is asked for, or has a usual name.
pub(super) fn velocity(vectors: &[&str], asked: Option<&str>) -> Result<usize, Refusal> {
    let named = |name: &str| {
        let exactly = vectors.iter().position(|vector| *vector == name);
        exactly.or_else(|| vectors.iter().position(|vector| vector.eq_ignore_ascii_case(name)))
    };
    match (asked, vectors) {
        (_, []) => {
            Err(refusal("it has no velocity", "save it with the velocity, which is often `U`"))
        }
        (Some(name), _) => named(name).ok_or_else(|| {
            refusal(
                format!("it has no vector `{name}`"),
                suggest_or_list(name, vectors.iter().copied()),
            )
        }),
        (None, [first, ..]) => VELOCITIES.into_iter().find_map(named).ok_or_else(|| {
            refusal(
                format!("none of its vectors is plainly the velocity: `{}`", vectors.join("`, `")),
                format!("name it, as in `field = {{ files = …, array = \"{first}\" }}`"),
            )
        }),
    }
}

/// The metres a second in the unit that a velocity's heading names. With none, that is the unit.
pub(super) fn speed_unit(heading: &str) -> Result<f64, Refusal> {
    let Some((_, unit)) = heading.split_once('(').or_else(|| heading.split_once(" [")) else {
        return Ok(1.0);
    };
    let letters: String = unit.chars().filter(|it| it.is_alphabetic()).collect();
    match &*letters.to_lowercase() {
        "" | "ms" | "msec" | "mps" => Ok(1.0),
        "cms" => Ok(0.01),
        "mms" => Ok(0.001),
        "kmh" => Ok(1.0 / 3.6),
        "fts" => Ok(0.3048),
        _ => Err(refusal(
            format!("the unit of `{heading}` is none that is known"),
            "give the velocities in m/s, cm/s, mm/s, km/h or ft/s",
        )),
    }
}
