//! The files of layers, floor plans, height maps and paths. Each is read once.

use super::reader::Reader;
use super::wind_field::Beside;
use crate::base::{files, limits};
use crate::import::height_map::HeightMap;
use crate::import::polyline::Polyline;
use crate::import::raster::{Raster, Refusal};
use crate::lang::syntax::Name;
use crate::space::Cells;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct RasterFiles {
    pub layers: Cache<Raster>,
    pub plans: Cache<Cells<bool>>,
    pub height_maps: Cache<HeightMap>,
    pub polylines: Cache<Polyline>,
}

pub struct Cache<T> {
    /// By the file's path, and the way in which it was read.
    read: BTreeMap<(PathBuf, String), Arc<T>>,
    is_closed: bool,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self { read: BTreeMap::new(), is_closed: false }
    }
}

impl<T> Clone for Cache<T> {
    fn clone(&self) -> Self {
        Self { read: self.read.clone(), is_closed: self.is_closed }
    }
}

impl<T> Cache<T> {
    fn closed(&self) -> Self {
        Self { is_closed: true, ..self.clone() }
    }

    fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.read.keys().map(|(path, _)| path.clone())
    }
}

impl RasterFiles {
    /// The same rasters, and no other: this one never touches the disk.
    pub fn closed(&self) -> Self {
        Self {
            layers: self.layers.closed(),
            plans: self.plans.closed(),
            height_maps: self.height_maps.closed(),
            polylines: self.polylines.closed(),
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.layers
            .paths()
            .chain(self.plans.paths())
            .chain(self.height_maps.paths())
            .chain(self.polylines.paths())
    }
}

impl Reader<'_> {
    pub fn raster<T, How: Debug>(
        &mut self,
        name: &Name,
        Beside(sources, scene): Beside<'_>,
        cache: &mut Cache<T>,
        how: How,
        read: impl FnOnce(&str, &[u8], How) -> Result<T, Refusal>,
    ) -> Option<Arc<T>> {
        let key = (sources.beside(scene, &name.text), format!("{how:?}"));
        if let Some(known) = cache.read.get(&key) {
            return Some(known.clone());
        }
        if cache.is_closed {
            let message = "a run cannot take on a new raster or path, or read one in a new way";
            return self.error(
                name.span,
                message,
                "name it from the start, and leave its keys alone",
            );
        }
        let bytes = files::read(&key.0, limits::WIND_FILE_BYTES).map_err(|error| {
            (error.to_string(), "the path starts from the folder of the scene".into())
        });
        match bytes.and_then(|bytes| read(&name.text, &bytes, how)) {
            Ok(raster) => Some(cache.read.entry(key).or_insert(raster.into()).clone()),
            Err((cause, hint)) => {
                self.error(name.span, format!("cannot read {}: {cause}", key.0.display()), hint)
            }
        }
    }
}
