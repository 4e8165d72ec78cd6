//! What only pictures read: the shape of a kind, and `[cameras]`.

use super::document::Data;
use super::quantity::Rule;
use super::reader::{Entry, Reader, Table};
use crate::base::limits;
use glam::DVec3;
use std::f64::consts::PI;

const USUAL_ANGLE: f64 = 40.0 * PI / 180.0;
const WIDEST_ANGLE: f64 = 150.0 * PI / 180.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Dart,
    Ball,
    Butterfly,
    Fish,
    Bird,
    Walker,
    Cube,
}

const SHAPES: [(&str, Shape); 7] = [
    ("dart", Shape::Dart),
    ("ball", Shape::Ball),
    ("butterfly", Shape::Butterfly),
    ("fish", Shape::Fish),
    ("bird", Shape::Bird),
    ("walker", Shape::Walker),
    ("cube", Shape::Cube),
];

/// How the actors of a kind are drawn.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    pub shape: Shape,
    /// In metres. Without one, it suits the size of the scene.
    pub length: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct Viewpoint {
    pub name: String,
    /// Both are offsets from what it follows, if it follows anything.
    pub at: DVec3,
    pub towards: Option<DVec3>,
    /// From the top of the picture to the bottom, in radians.
    pub angle: f64,
    pub follow: Option<Followed>,
}

#[derive(Clone, Debug)]
pub enum Followed {
    Actor(u32),
    /// The mean position of these.
    Kinds(Vec<u32>),
}

pub(super) fn is_on_lattice(kind: &Table<'_>) -> bool {
    kind.get("lattice").is_some_and(|entry| matches!(entry.item.data, Data::Boolean(true)))
}

impl Reader<'_> {
    pub(super) fn look(&mut self, kind: &Table<'_>) -> Look {
        let telling = [
            ("swimming", Shape::Fish),
            ("flight", Shape::Bird),
            ("spec", Shape::Dart),
            ("replay", Shape::Dart),
        ];
        let told = telling.into_iter().find(|(key, _)| kind.get(key).is_some());
        let usual = told.map_or(Shape::Ball, |(_, shape)| shape);
        let usual = if is_on_lattice(kind) { Shape::Cube } else { usual };
        let chosen = self.choice(kind.get("shape"), "shape", &SHAPES.map(|shape| shape.0));
        Look {
            shape: chosen.map_or(usual, |index| SHAPES[index].1),
            length: self.number(kind.get("length"), Rule::Positive),
        }
    }

    pub fn cameras(&mut self, top: &Table<'_>) -> Vec<Viewpoint> {
        let entries = self.named(top.get("cameras")).into_iter();
        entries.filter_map(|(name, entry)| self.camera(&name.text, entry)).collect()
    }

    fn camera(&mut self, name: &str, entry: Entry<'_>) -> Option<Viewpoint> {
        let table = self.table(Some(entry), &["at", "towards", "angle", "follow"]);
        let angle = self.number(table.get("angle"), Rule::Positive).unwrap_or(USUAL_ANGLE);
        if angle > WIDEST_ANGLE {
            let hint = "angles are in radians; for degrees write `\"40deg\"`";
            return self.error(table.get("angle")?.span(), "this is wider than 150°", hint);
        }
        let follow = table.get("follow").and_then(|followed| self.followed(followed));
        let towards = self.vector(table.get("towards"), Rule::Triple);
        let at = self.required(&table, "at")?;
        let place = self.vector(Some(at), Rule::Triple)?;
        if Some(place) == towards.or(follow.as_ref().map(|_| DVec3::ZERO)) {
            return self.error(at.span(), "this camera stands where it looks", "move it back");
        }
        Some(Viewpoint { name: name.into(), at: place, towards, angle, follow })
    }

    fn followed(&mut self, entry: Entry<'_>) -> Option<Followed> {
        if matches!(entry.item.data, Data::Text(..)) {
            let target = self.kind_or_tag(Some(entry))?;
            return Some(Followed::Kinds(self.vocabulary.kinds_of(target).to_vec()));
        }
        self.count(Some(entry), limits::IDS.into()).map(|id| Followed::Actor(id as u32))
    }
}
