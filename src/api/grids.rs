//! The present state laid out whole: as a box of voxels, as a table, and as a picture.

use crate::base::diagnostic::Error;
use crate::lang::Type;
use crate::record::columns_of_actors;
use crate::runtime::{Array, Simulation, Values, place_among};
use crate::show::export::Grid;
use crate::show::{Moment, encode_png, still};

/// A scent or a layer in every voxel of a box.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// Indexed `[x, y, z]`, or `[x, y]` in a plane. A solid has zero.
    pub array: Array,
    /// The low corner of the first voxel, in metres.
    pub origin: [f64; 3],
    /// The edge of a voxel, in metres.
    pub voxel: f64,
}

/// A simulation as `sillage render` draws it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// In pixels.
    pub width: usize,
    /// In pixels.
    pub height: usize,
    /// Red, green and blue, by rows from the top.
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    /// The bytes of a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        encode_png(self.width as u32, self.height as u32, &self.pixels)
            .map_err(|cause| Error::input(format!("cannot make a PNG: {cause}"), "check its size"))
    }
}

impl Simulation {
    /// A scent's concentrations or a layer's values. The box is the whole world. If that has no
    /// bounds or is vast, it is the box around the solids, the scents and the layers.
    pub fn field(&self, name: &str) -> Result<Field, Error> {
        self.expect_whole()?;
        let words = &self.model().vocabulary;
        let names = words.layers.iter().map(|it| &*it.0).chain(words.scents.iter().map(|it| &**it));
        let place = place_among(names, "scent or layer", name)?;
        let moment = Moment::of(self);
        let grid = Grid::of(&moment)?;
        let (ty, numbers) = match words.layers.get(place) {
            Some((_, ty)) => (*ty, grid.values(self.layer_voxels(place), moment.solids)),
            None => {
                let scent = moment.scent(place - words.layers.len()).expect("a simulation has all");
                (Type::Number, grid.concentrations(scent).into_iter().map(f64::from).collect())
            }
        };
        // The grid has x running fastest.
        let [across, deep, high] = grid.size.as_usizevec3().to_array();
        let ordered = (0..numbers.len()).map(|at| {
            let (x, y, z) = (at / (deep * high), at / high % deep, at % high);
            numbers[x + across * (y + deep * z)]
        });
        let values = match ty {
            Type::Boolean => Values::Booleans(ordered.map(|it| it != 0.0).collect()),
            Type::Integer => Values::Integers(ordered.map(|it| it as i64).collect()),
            _ => Values::Numbers(ordered.collect()),
        };
        let shape = [across, deep, high][..self.dimensions()].to_vec();
        let placement = grid.placement(&moment);
        Ok(Field {
            array: Array { shape, values },
            origin: placement.origin,
            voxel: placement.voxel,
        })
    }

    /// The living of a kind or a tag, or else all of them, in the order of their ids. The columns
    /// are those of a run's `final.csv`. Where an actor has no value, a number is NaN and a name empty.
    pub fn table(&self, kind: Option<&str>) -> Result<Vec<(String, Values)>, Error> {
        self.expect_whole()?;
        Ok(columns_of_actors(self, kind.map(|kind| self.kinds_named(kind)).transpose()?))
    }

    /// The bodies, the solids, the scents, the layers and the links as they are now.
    pub fn picture(&self) -> Result<Picture, Error> {
        self.expect_whole()?;
        let image = still(self);
        Ok(Picture { width: image.width, height: image.height, pixels: image.pixels })
    }
}
