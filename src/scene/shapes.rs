//! One node of the scene graph: its shape and its pose.

use super::document::Data;
use super::quantity::Rule;
use super::reader::{Entry, Reader, Table};
use super::town;
use super::track::Pose;
use crate::space::Shape;
use glam::DVec3;

/// Each shape, with the keys that it adds.
pub const SHAPES: [(&str, &[&str]); 10] = [
    ("box", &["size", "wall"]),
    ("sphere", &["radius", "wall"]),
    ("cylinder", &["radius", "height", "wall"]),
    ("cone", &["radius", "height", "wall"]),
    ("circle", &["radius", "wall"]),
    ("line", &["points"]),
    ("polygon", &["points"]),
    ("polyhedron", &["points", "faces", "wall"]),
    ("scatter", &["size", "share"]),
    ("town", town::KEYS),
];

impl Reader<'_> {
    pub fn degrees(&mut self, table: &Table<'_>) -> Option<DVec3> {
        if let Some(entry) =
            table.get("rotate").filter(|entry| self.is_in_radians(&entry.item.data))
        {
            let message = "`rotate` is in degrees, and `deg` has turned this into radians";
            return self.error(
                entry.span(),
                message,
                "leave out `deg`, as in `rotate = 90`, or divide by `1deg`",
            );
        }
        match table.get("rotate") {
            Some(about_each) if is_list(&about_each) => self.vector(Some(about_each), Rule::Triple),
            about_z => self.number(about_z, Rule::Number).map(|degrees| DVec3::Z * degrees),
        }
    }

    /// Whether it has an angle such as `90deg`, or a param that is one, and nothing that could turn that
    /// into degrees or into a plain number.
    pub fn is_in_radians(&self, data: &Data) -> bool {
        let Data::Text(text, _) = data else {
            return matches!(data, Data::List(items) if items.iter().any(|it| self.is_in_radians(&it.data)));
        };
        let is_angle = |word: &str| {
            let is_literal =
                word.starts_with(|it: char| it.is_ascii_digit()) && word.ends_with("deg");
            is_literal || self.angles.iter().any(|it| it == word)
        };
        let converts = |word: &str| {
            ["pi", "sin", "cos", "tan", "if"].contains(&word)
                || word.starts_with("57.")
                || word.starts_with("3.14")
        };
        let divides_by_one =
            text.split('/').skip(1).filter_map(|it| words(it).next()).any(is_angle);
        words(text).any(is_angle) && !words(text).any(converts) && !divides_by_one
    }

    pub fn pose(&mut self, table: &Table<'_>) -> Pose {
        let degrees = self.degrees(table).unwrap_or_default();
        let scale = match table.get("scale") {
            Some(by_axis) if is_list(&by_axis) => self
                .extent(Some(by_axis))
                .map(|scale| if self.world.planar { scale.with_z(1.0) } else { scale }),
            evenly => self.number(evenly, Rule::Positive).map(DVec3::splat),
        };
        let at = self.vector(table.get("at"), Rule::Vector).unwrap_or_default();
        Pose { at, degrees, scale: scale.unwrap_or(DVec3::ONE) }
    }

    /// A size that is above zero along each of the world's axes.
    fn extent(&mut self, entry: Option<Entry<'_>>) -> Option<DVec3> {
        let size = self.vector(entry, Rule::Size)?;
        if size.to_array()[..self.world.axes()].contains(&0.0) {
            return self.error(
                entry?.span(),
                "a part of this is zero",
                "give a positive number for each axis; a `polygon` is flat",
            );
        }
        Some(size)
    }

    fn length(&mut self, table: &Table<'_>, key: &str) -> Option<f64> {
        let entry = self.required(table, key);
        self.number(entry, Rule::Positive)
    }

    pub fn shape(&mut self, name: &str, table: &Table<'_>) -> Option<Shape> {
        Some(match name {
            "box" | "scatter" => {
                let size = self.required(table, "size");
                let size = self.extent(size)?;
                if name == "box" { Shape::Box { size } } else { self.scatter(size, table)? }
            }
            "town" => Shape::Group,
            "sphere" => Shape::Sphere { radius: self.length(table, "radius")? },
            "circle" => Shape::Circle { radius: self.length(table, "radius")? },
            "cylinder" => Shape::Cylinder {
                radius: self.length(table, "radius")?,
                height: self.length(table, "height")?,
            },
            "cone" => Shape::Cone {
                radius: self.length(table, "radius")?,
                height: self.length(table, "height")?,
            },
            "line" => Shape::Line { points: self.points(table, 2)? },
            "polygon" => Shape::Polygon { points: self.points(table, 3)? },
            _ => {
                let points = self.points(table, 4)?;
                let faces = self
                    .at_least(table, "faces", 4)?
                    .into_iter()
                    .map(|face| self.face(face, points.len()))
                    .collect::<Option<_>>()?;
                Shape::Polyhedron { points, faces }
            }
        })
    }

    fn scatter(&mut self, size: DVec3, table: &Table<'_>) -> Option<Shape> {
        let entry = self.required(table, "share")?;
        match self.number(Some(entry), Rule::NotNegative)? {
            share if share <= 1.0 => {
                Some(Shape::Scatter { size, share, seed: self.seed ^ entry.site })
            }
            _ => self.error(entry.span(), "a share is at most 1", "for 5%, write 0.05"),
        }
    }

    fn at_least<'e>(
        &mut self,
        table: &Table<'e>,
        key: &str,
        fewest: usize,
    ) -> Option<Vec<Entry<'e>>> {
        let list = self.required(table, key)?;
        Some(self.list(Some(list))).filter(|entries| entries.len() >= fewest).or_else(|| {
            self.error(list.span(), format!("this shape needs at least {fewest} {key}"), "add more")
        })
    }

    fn points(&mut self, table: &Table<'_>, fewest: usize) -> Option<Vec<DVec3>> {
        self.at_least(table, "points", fewest)?
            .into_iter()
            .map(|point| self.vector(Some(point), Rule::Vector))
            .collect()
    }

    fn face(&mut self, face: Entry<'_>, points: usize) -> Option<Vec<usize>> {
        let corners = self.list(Some(face));
        if corners.len() < 3 {
            return self.error(
                face.span(),
                "a face needs at least 3 corners",
                "list places in `points`, from 0",
            );
        }
        corners
            .into_iter()
            .map(|corner| self.count(Some(corner), points as u64 - 1).map(|index| index as usize))
            .collect()
    }
}

fn is_list(entry: &Entry<'_>) -> bool {
    matches!(entry.item.data, Data::List(_))
}

/// Its names and numbers.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '.')
        .filter(|it| !it.is_empty())
}
