//! The triangles read so far. Every format adds through here, so each meets the same checks.

use super::Flaw;
use crate::base::limits;
use crate::space::{Triangle, Triangles};
use glam::{DAffine3, DVec3};

#[derive(Default)]
pub struct Soup {
    /// That of the faces which are added from now on.
    pub colour: Option<[u8; 3]>,
    triangles: Vec<Triangle>,
    /// By triangle, as far as the last that has one.
    colours: Vec<Option<[u8; 3]>>,
}

impl Soup {
    /// Makes room for a number of triangles that the file is known to hold.
    pub fn reserve(&mut self, more: usize) -> Result<(), Flaw> {
        if more > limits::TRIANGLES - self.triangles.len() {
            return Err(Flaw::too_many(limits::TRIANGLES, "triangles"));
        }
        self.triangles.reserve(more);
        Ok(())
    }

    pub fn add(&mut self, triangle: Triangle) -> Result<(), Flaw> {
        self.reserve(1)?;
        check(&triangle)?;
        if self.colour.is_some() {
            self.colours.resize(self.triangles.len(), None);
            self.colours.push(self.colour);
        }
        self.triangles.push(triangle);
        Ok(())
    }

    /// A face of any number of corners. It may be concave.
    pub fn add_face(&mut self, corners: &[DVec3]) -> Result<(), Flaw> {
        match *corners {
            [] | [_] | [_, _] => return Err(Flaw::damaged("a face has fewer than 3 corners")),
            [first, second, third] => return self.add([first, second, third]),
            _ if corners.len() > limits::FACE_CORNERS => {
                return Err(Flaw::too_many(limits::FACE_CORNERS, "corners in one face"));
            }
            _ => check(corners)?,
        }
        let hub = corners[0];
        let fan = || corners[1..].windows(2).map(|pair| [hub, pair[0], pair[1]]);
        let area = |[_, from, to]: Triangle| (from - hub).cross(to - hub);
        let normal: DVec3 = fan().map(area).sum();
        if fan().all(|triangle| area(triangle).dot(normal) >= 0.0) {
            return fan().try_for_each(|triangle| self.add(triangle));
        }
        // The fan folds over itself, so it would cover what the face does not.
        let axis = normal.abs().max_position();
        let flat =
            corners.iter().map(|corner| [1, 2].map(|turn| (corner - hub)[(axis + turn) % 3]));
        let mut places: Vec<u32> = Vec::new();
        earcut::Earcut::new().earcut(flat, &[], &mut places);
        let ears = places.as_chunks::<3>().0;
        ears.iter().try_for_each(|ear| self.add(ear.map(|place| corners[place as usize])))
    }

    pub fn count(&self) -> usize {
        self.triangles.len()
    }

    /// Adds a copy of other triangles, with their colours.
    pub fn add_placed(&mut self, other: &Self, placed: DAffine3) -> Result<(), Flaw> {
        other.triangles.iter().enumerate().try_for_each(|(number, triangle)| {
            self.colour = other.colours.get(number).copied().flatten();
            self.add(triangle.map(|corner| placed.transform_point3(corner)))
        })
    }

    pub fn finish(self, name: String) -> Result<Triangles, Flaw> {
        if self.triangles.is_empty() {
            return Err(Flaw::new(
                "it holds no surface",
                "export its faces too; points and lines are not read",
            ));
        }
        Ok(Triangles::new(name, self.triangles).coloured(self.colours))
    }
}

fn check(corners: &[DVec3]) -> Result<(), Flaw> {
    let is_sound =
        |corner: &&DVec3| corner.abs().cmple(DVec3::splat(limits::MESH_COORDINATE)).all();
    corners.iter().find(|corner| !is_sound(corner)).map_or(Ok(()), |corner| {
        Err(Flaw::damaged(format!("a corner is at {:?}", corner.to_array())))
    })
}
