//! What only pictures read: the shape of a kind, and `[water]`.

use super::document::Data;
use super::quantity::Rule;
use super::reader::{Entry, Reader, Table};
use super::wind_field::Beside;
use crate::import::mesh::Library;
use crate::space::{Triangles, Up};
use glam::{DMat3, DVec3};
use std::sync::Arc;

const AXES: [(&str, DVec3); 6] = [
    ("x", DVec3::X),
    ("-x", DVec3::NEG_X),
    ("y", DVec3::Y),
    ("-y", DVec3::NEG_Y),
    ("z", DVec3::Z),
    ("-z", DVec3::NEG_Z),
];
const SEA: [u8; 3] = [18, 92, 130];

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
#[derive(Clone, Debug)]
pub struct Look {
    /// With a mesh, it says only how that stands and moves.
    pub shape: Shape,
    pub mesh: Option<OwnMesh>,
    /// In metres. Without one, it suits the size of the scene.
    pub length: Option<f64>,
}

/// A mesh file that stands for a kind.
#[derive(Clone, Debug)]
pub struct OwnMesh {
    pub triangles: Arc<Triangles>,
    /// From the file's axes to those of a figure: x ahead, y to the left and z up.
    pub turn: DMat3,
    /// The scene gives the kind's colour, which then covers the mesh's own.
    pub is_painted: bool,
}

/// It fills the world up to a level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Water {
    /// The z of its surface, in metres.
    pub level: f64,
    pub colour: [u8; 3],
    /// The metres through which a thing keeps half its contrast.
    pub visibility: f64,
    /// From trough to crest, in metres.
    pub waves: f64,
}

pub(super) fn is_on_lattice(kind: &Table<'_>) -> bool {
    kind.get("lattice").is_some_and(|entry| matches!(entry.item.data, Data::Boolean(true)))
}

impl Reader<'_> {
    pub(super) fn look(
        &mut self,
        kind: &Table<'_>,
        beside: Beside<'_>,
        library: &mut Library,
    ) -> Look {
        let telling = [
            ("swimming", Shape::Fish),
            ("flight", Shape::Bird),
            ("spec", Shape::Dart),
            ("replay", Shape::Dart),
        ];
        let told = telling.into_iter().find(|(key, _)| kind.get(key).is_some());
        let usual = told.map_or(Shape::Ball, |(_, shape)| shape);
        let usual = if is_on_lattice(kind) { Shape::Cube } else { usual };
        let length = self.number(kind.get("length"), Rule::Positive);
        if let Some(entry) = kind.get("shape").filter(names_a_mesh) {
            let walks =
                kind.get("walks").is_some_and(|it| matches!(it.item.data, Data::Boolean(true)));
            let mesh = self.own_mesh(entry, kind.get("colour").is_some(), beside, library);
            return Look { shape: if walks { Shape::Walker } else { usual }, mesh, length };
        }
        let chosen = self.choice(kind.get("shape"), "shape", &SHAPES.map(|shape| shape.0));
        Look { shape: chosen.map_or(usual, |index| SHAPES[index].1), mesh: None, length }
    }

    fn own_mesh(
        &mut self,
        entry: Entry<'_>,
        is_painted: bool,
        Beside(sources, scene): Beside<'_>,
        library: &mut Library,
    ) -> Option<OwnMesh> {
        let is_table = matches!(entry.item.data, Data::Table(_));
        let table = self.table(is_table.then_some(entry), &["mesh", "up", "ahead"]);
        let file = if is_table { self.required(&table, "mesh")? } else { entry };
        let file = self.text(Some(file))?;
        // A finished run has no copy of a mesh that `--set` gives it now.
        let is_given_later = sources.were_admitted && file.span.file != scene;
        let found = library.get(sources.beside(scene, &file.text)).or_else(|flaw| {
            if is_given_later { library.get(file.text.as_str().into()) } else { Err(flaw) }
        });
        let mesh = match found {
            Ok(mesh) => mesh,
            Err(flaw) => return self.error(file.span, flaw.message, flaw.hint),
        };
        if mesh.triangles().bounds().size() == DVec3::ZERO {
            return self.error(file.span, "this mesh has no size", "export it at a larger scale");
        }
        let [up, ahead] = ["up", "ahead"].map(|key| {
            self.choice(table.get(key), "axis", &AXES.map(|axis| axis.0)).map(|at| AXES[at].1)
        });
        let up = up.unwrap_or(if mesh.up() == Up::Y { DVec3::Y } else { DVec3::Z });
        // A model's front is toward z in glTF, and toward -y in Blender.
        let ahead = ahead.unwrap_or(if up.z == 0.0 { DVec3::Z } else { DVec3::NEG_Y });
        if up.dot(ahead) != 0.0 {
            let hint = "give `up` and `ahead` as two different axes of the file";
            return self.error(entry.span(), "this mesh would face straight up or down", hint);
        }
        let turn = DMat3::from_cols(ahead, up.cross(ahead), up).transpose();
        Some(OwnMesh { triangles: Arc::clone(mesh.triangles()), turn, is_painted })
    }

    pub fn body_of_water(&mut self, top: &Table<'_>) -> Option<Water> {
        let entry = top.get("water")?;
        let table = self.table(Some(entry), &["level", "colour", "visibility", "waves"]);
        if self.world.planar {
            let hint = "remove it, or give the world a height";
            return self.error(
                entry.span(),
                "a world of two dimensions has no room for water",
                hint,
            );
        }
        let size = self.world.size;
        let level =
            if size.is_some() { table.get("level") } else { self.required(&table, "level") };
        let level = self.number(level, Rule::Number).or(size.map(|size| size.z))?;
        let across = size.map_or(30.0, DVec3::max_element);
        Some(Water {
            level,
            colour: self.colour(&table).unwrap_or(SEA),
            visibility: self.number(table.get("visibility"), Rule::Positive).unwrap_or(across),
            waves: self.number(table.get("waves"), Rule::NotNegative).unwrap_or(across / 150.0),
        })
    }
}

/// No shape's name has a dot in it.
fn names_a_mesh(shape: &Entry<'_>) -> bool {
    match &shape.item.data {
        Data::Text(text, _) => text.contains('.'),
        other => matches!(other, Data::Table(_)),
    }
}
