//! `[paths]`: lines through points that are listed, or read from a file.

use super::quantity::Rule;
use super::rasters::RasterFiles;
use super::reader::{Entry, Reader, Table};
use super::wind_field::Beside;
use crate::import::csv::Mark;
use crate::import::polyline::{self, Polyline, Reading};
use crate::space::{Path, Up};

const FILE_KEYS: [&str; 5] = ["up", "decimal_mark", "at", "rotate", "scale"];

impl Reader<'_> {
    /// Each with its place among the vocabulary's targets.
    pub fn paths(
        &mut self,
        top: &Table<'_>,
        beside: Beside<'_>,
        files: &mut RasterFiles,
    ) -> Vec<(u32, Path)> {
        let mut paths = Vec::new();
        for (name, entry) in self.named(top.get("paths")) {
            let target = self.new_target(name, "path");
            self.vocabulary.paths.push(target);
            paths.extend(self.path(entry, beside, files).map(|path| (target, path)));
        }
        paths
    }

    fn path(
        &mut self,
        entry: Entry<'_>,
        beside: Beside<'_>,
        files: &mut RasterFiles,
    ) -> Option<Path> {
        let own_keys = if entry.item.get("file").is_some() { &FILE_KEYS[..] } else { &[] };
        let table =
            self.table(Some(entry), &[&["points", "file", "closed", "smooth"], own_keys].concat());
        self.exclusive(&table, "points", "file");
        let source = table.get("file").or_else(|| self.required(&table, "points"))?;
        let line = match table.get("file") {
            Some(_) => self.path_in_file(&table, beside, files)?,
            None => {
                let points = self.list(Some(source)).into_iter();
                let points =
                    points.map(|point| self.vector(Some(point), Rule::Position(self.world)));
                Polyline { points: points.collect::<Option<_>>()?, is_closed: false }
            }
        };
        let is_closed = self.flag(table.get("closed")).unwrap_or(line.is_closed);
        let is_smooth = self.flag(table.get("smooth")).unwrap_or(false);
        let lay = if is_smooth { Path::curve_through } else { Path::through };
        lay(&line.points, is_closed, &self.world).or_else(|| {
            self.error(
                source.span(),
                "this path has no length",
                "give two or more different points",
            )
        })
    }

    fn path_in_file(
        &mut self,
        table: &Table<'_>,
        beside: Beside<'_>,
        files: &mut RasterFiles,
    ) -> Option<Polyline> {
        let name = self.text(table.get("file"))?;
        let up = self.choice(table.get("up"), "up axis", &["y", "z"]);
        let mark = self.choice(table.get("decimal_mark"), "decimal mark", &[".", ","]);
        let reading = Reading {
            up: up.map(|axis| [Up::Y, Up::Z][axis]),
            mark: mark.map(|mark| [Mark::Point, Mark::Comma][mark]),
            needs_z: !self.world.planar,
        };
        let line = self.raster(&name, beside, &mut files.polylines, reading, polyline::read)?;
        let placed = self.pose(table).transform();
        let world = self.world;
        let points = line.points.iter().map(|point| placed.transform_point3(*point));
        let points: Vec<_> =
            points.map(|it| if world.planar { it.with_z(0.0) } else { it }).collect();
        let is_outside = |point: &glam::DVec3| {
            world.size.is_some_and(|size| point.min_element() < 0.0 || point.cmpgt(size).any())
        };
        if let Some(stray) = points.iter().position(is_outside) {
            let place = points[stray].as_vec3();
            let message =
                format!("point {} of this path is at {place}, outside the world", stray + 1);
            return self.error(name.span, message, "place the path with `at`, `scale` and `up`");
        }
        Some(Polyline { points, is_closed: line.is_closed })
    }
}
