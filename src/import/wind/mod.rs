//! Wind fields from NumPy's arrays, and from the tables and meshes of fluid solvers.

mod names;
pub(super) mod npy;
mod table;
mod vtu;

use crate::base::{files, limits};
use crate::space::{Bounds, World};
use crate::wind::WindField;
use glam::{DVec3, Vec3};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Points must span this share of the world along each axis.
const LEAST_COVER: f64 = 0.4;

/// How to read a field's files.
#[derive(Clone, PartialEq)]
pub struct Reading {
    /// Whether it changes in time, so that an array may have an axis for that.
    pub is_series: bool,
    /// The name of the velocity, among several vectors.
    pub array: Option<String>,
    /// A point is multiplied by `scale`, and then moved by `offset`.
    pub scale: f64,
    pub offset: DVec3,
}

pub struct Refusal {
    pub cause: String,
    pub hint: String,
}

fn refusal(cause: impl ToString, hint: impl ToString) -> Refusal {
    Refusal { cause: cause.to_string(), hint: hint.to_string() }
}

/// Points and the velocities at them, as a file has them.
#[derive(Default)]
struct Samples {
    points: Vec<DVec3>,
    velocities: Vec<Vec3>,
}

/// The frames of all the files, in order. A refusal comes with its file.
pub fn read<'a>(
    paths: &'a [PathBuf],
    reading: &Reading,
    world: &World,
) -> Result<Vec<WindField>, (&'a Path, Refusal)> {
    let mut frames = Vec::new();
    let mut bytes_left = limits::WIND_FILE_BYTES;
    for path in paths {
        let more = bytes_of(path, &mut bytes_left)
            .and_then(|bytes| frames_of(path, &bytes, reading, world, frames.last()));
        frames.extend(more.map_err(|refusal| (path.as_path(), refusal))?);
    }
    Ok(frames)
}

fn bytes_of(path: &Path, bytes_left: &mut u64) -> Result<Vec<u8>, Refusal> {
    let most = limits::WIND_FILE_BYTES;
    let bytes = files::read(path, most).map_err(|cause| match cause.kind() {
        ErrorKind::FileTooLarge => refusal(cause, "use a coarser grid"),
        _ => refusal(cause, "check the path and the file"),
    })?;
    *bytes_left = bytes_left.checked_sub(bytes.len() as u64).ok_or_else(|| {
        refusal(format!("with it, the series is over {} MiB", most >> 20), "use fewer files")
    })?;
    Ok(bytes)
}

fn frames_of(
    path: &Path,
    bytes: &[u8],
    reading: &Reading,
    world: &World,
    earlier: Option<&WindField>,
) -> Result<Vec<WindField>, Refusal> {
    let array = reading.array.as_deref();
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let samples = match &*extension {
        "csv" | "tsv" | "txt" | "dat" if !bytes.starts_with(npy::MAGIC) => {
            table::read(bytes, array, world.axes())?
        }
        "vtu" => vtu::read(bytes, array)?,
        _ if array.is_some() || reading.scale != 1.0 || reading.offset != DVec3::ZERO => {
            let cause = "only a .csv or a .vtu file has named arrays and points of its own";
            return Err(refusal(cause, "remove `array`, `scale` and `offset`"));
        }
        _ => return npy::read(bytes, world.axes(), reading.is_series),
    };
    let Samples { points, velocities } = samples.placed(reading, world)?;
    Ok(vec![WindField::at_points(&points, velocities, earlier)])
}

impl Samples {
    /// In the world's metres. Points in other units, or from another origin, would blow a wrong wind.
    fn placed(mut self, reading: &Reading, world: &World) -> Result<Self, Refusal> {
        if self.points.is_empty() {
            return Err(refusal(
                "it has no point",
                "save it again, with its points and velocities",
            ));
        }
        self.points.iter_mut().for_each(|point| *point = *point * reading.scale + reading.offset);
        let is_finite = self.points.iter().all(|it| it.as_vec3().is_finite())
            && self.velocities.iter().all(|it| it.is_finite());
        if !is_finite {
            return Err(refusal(
                "it holds a number that is not finite",
                "save a solution that has converged",
            ));
        }
        if world.planar {
            self.flatten(world)?;
        }
        let bounds = Bounds::of(self.points.iter().copied());
        let size = world.size.unwrap_or_default();
        let whole = Bounds { low: DVec3::ZERO, high: size };
        let inside = self.points.iter().filter(|point| whole.nearest(**point) == **point).count();
        let covered = bounds.intersection(whole).size();
        if inside < self.points.len().min(2 << world.axes())
            || (0..world.axes()).any(|axis| covered[axis] < LEAST_COVER * size[axis])
        {
            let [low, high, size] = [bounds.low, bounds.high, size]
                .map(|it| format!("{:?}", &it.as_vec3().to_array()[..world.axes()]));
            return Err(refusal(
                format!(
                    "its points lie from {low} to {high}, and the world from the origin to {size}"
                ),
                "make them fit, in metres: `field = { files = …, scale = …, offset = […] }`",
            ));
        }
        Ok(self)
    }

    /// A solver's plane is one layer of cells, which has two layers of corners.
    fn flatten(&mut self, world: &World) -> Result<(), Refusal> {
        let Bounds { low, high } = Bounds::of(self.points.iter().copied());
        let is_between =
            |point: &DVec3| (point.z - low.z).min(high.z - point.z) > 1e-3 * world.voxel;
        if self.points.iter().any(is_between) {
            let cause = "its points fill a volume, and the world is a plane";
            return Err(refusal(cause, "save a slice across z, or give the world a third side"));
        }
        self.points.iter_mut().for_each(|point| point.z = 0.0);
        self.velocities.iter_mut().for_each(|velocity| velocity.z = 0.0);
        Ok(())
    }
}
