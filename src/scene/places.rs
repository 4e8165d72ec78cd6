//! A solid's `plan` or `terrain`.

use super::document::Data;
use super::quantity::Rule;
use super::rasters::RasterFiles;
use super::reader::{Reader, Table};
use super::wind_field::Beside;
use crate::import::floor_plan::{self, Ink};
use crate::import::height_map::{self, Reading};
use crate::import::raster;
use crate::lang::syntax::Name;
use crate::space::{Bounds, FloorPlan, Gridded, Shape, Terrain};
use glam::{DAffine3, DVec2, DVec3};

pub const PLAN_KEYS: &[&str] = &["cell", "height", "walls", "threshold"];
pub const TERRAIN_KEYS: &[&str] = &["cell", "z_scale", "no_data", "fill"];

/// A file's cell that is smaller than this is a hundredth of a degree sooner than a centimetre.
const LEAST_CELL: f64 = 0.01;

/// Where a node stands, and where its file is found.
pub struct Site<'a> {
    pub beside: Beside<'a>,
    pub files: &'a mut RasterFiles,
    /// From the node's frame to the world.
    pub frame: DAffine3,
    /// Whether it is a mistake for it to miss the world. One that moves or cuts may.
    pub must_show: bool,
}

impl Reader<'_> {
    pub fn plan(&mut self, table: &Table<'_>, site: Site<'_>) -> Option<Shape> {
        let name = self.text(table.get("plan"))?;
        let ink = self.ink(table, &name)?;
        let cell = self.cell(table).unwrap_or(DVec2::splat(self.world.voxel));
        let height = match self.world_within(site.frame) {
            _ if table.get("height").is_some() => {
                self.number(table.get("height"), Rule::Positive)?
            }
            _ if self.world.planar => self.world.voxel,
            Some(world) => world.high.z.max(self.world.voxel),
            None => self.required(table, "height").and(None)?,
        };
        let walls =
            self.raster(&name, site.beside, &mut site.files.plans, ink, floor_plan::read)?;
        let plan = FloorPlan { walls, cell, height };
        self.expect_in_the_world(&name, "its walls stand", plan.bounds(), &site)?;
        Some(Shape::Plan(plan))
    }

    pub fn terrain(&mut self, table: &Table<'_>, site: Site<'_>) -> Option<Shape> {
        let name = self.text(table.get("terrain"))?;
        if raster::ending(&name.text) == "png" && table.get("z_scale").is_none() {
            let hint = "add `z_scale`, the metres for each step of grey. If white in 16 bits is 200 m \
                        above black, write `z_scale = \"200 / 65535\"`";
            return self.error(name.span, "a picture does not say how high its greys are", hint);
        }
        let reading = Reading {
            z_scale: self.number(table.get("z_scale"), Rule::Positive).unwrap_or(1.0),
            no_data: self.number(table.get("no_data"), Rule::Number),
            fill: self.number(table.get("fill"), Rule::Number),
        };
        let cache = &mut site.files.height_maps;
        let map = self.raster(&name, site.beside, cache, reading, height_map::read)?;
        let cell = match (self.cell(table), map.cell) {
            (Some(cell), _) => cell,
            (None, Some(cell)) if cell.min_element() < LEAST_CELL => {
                let message = format!("its cells are {} across, which may be in degrees", cell.x);
                let hint = "give their sides in metres, as in `cell = [21.8, 30.9]`, or export the \
                            map in a projection such as UTM";
                return self.error(name.span, message, hint);
            }
            (None, own) => own.unwrap_or(DVec2::splat(self.world.voxel)),
        };
        let lowest = map.heights.extremes()[0];
        let voxel = self.world.voxel / site.frame.z_axis.length();
        let bottom = match self.world_within(site.frame).map(|world| world.low.z) {
            // Any deeper, and it would come back in through the top.
            Some(floor) if self.world.wraps(2) && floor < lowest => floor,
            floor => floor.map_or(lowest, |floor| floor.min(lowest)) - voxel,
        };
        let terrain = Terrain { heights: map.heights.clone(), cell, bottom };
        let surface = Bounds { low: DVec3::Z * lowest, ..terrain.bounds() };
        self.expect_in_the_world(&name, "its ground lies", surface, &site)?;
        Some(Shape::Terrain(terrain))
    }

    fn ink(&mut self, table: &Table<'_>, name: &Name) -> Option<Ink> {
        let given = table.get("walls").or(table.get("threshold"));
        if let Some(entry) = given.filter(|_| raster::ending(&name.text) != "png") {
            return self.error(
                entry.span(),
                "only a picture has dark and light",
                "remove this key",
            );
        }
        let is_light = self.choice(table.get("walls"), "shade", &["dark", "light"]) == Some(1);
        match self.number(table.get("threshold"), Rule::Positive).unwrap_or(0.5) {
            threshold if threshold < 1.0 => Some(Ink { is_light, threshold }),
            _ => self.error(
                table.get("threshold")?.span(),
                "a threshold lies between 0, for black, and 1, for white",
                "for a grey of 200, write `\"200 / 255\"`",
            ),
        }
    }

    /// One side, or one for x and one for y.
    fn cell(&mut self, table: &Table<'_>) -> Option<DVec2> {
        let entry = table.get("cell")?;
        if !matches!(entry.item.data, Data::List(_)) {
            return self.number(Some(entry), Rule::Positive).map(DVec2::splat);
        }
        let [x, y] = self.list(Some(entry))[..] else {
            return self.error(
                entry.span(),
                "a cell has two sides",
                "write `[x, y]`, or one number",
            );
        };
        Some(DVec2::new(
            self.number(Some(x), Rule::Positive)?,
            self.number(Some(y), Rule::Positive)?,
        ))
    }

    /// A box round the world in a node's frame, if the world has bounds.
    fn world_within(&self, frame: DAffine3) -> Option<Bounds> {
        let world = Bounds { low: DVec3::ZERO, high: self.world.size? };
        Some(world.moved(-frame.translation).mapped(frame.matrix3.try_inverse()?))
    }

    fn expect_in_the_world(
        &mut self,
        name: &Name,
        what: &str,
        own: Bounds,
        site: &Site<'_>,
    ) -> Option<()> {
        let Some(size) = self.world.size.filter(|_| site.must_show) else { return Some(()) };
        let placed = own.mapped(site.frame.matrix3).moved(site.frame.translation);
        let world = Bounds { low: DVec3::ZERO, high: size }.grown(DVec3::splat(1e-6));
        let misses = |axis: &usize| {
            (*axis == 2 || !self.world.wraps(*axis))
                && (placed.low[*axis] > world.high[*axis] || placed.high[*axis] < world.low[*axis])
        };
        let Some(axis) = (0..3).find(misses) else { return Some(()) };
        let [low, high] = [placed.low, placed.high].map(|corner| corner[axis] as f32);
        let letter = ["x", "y", "z"][axis];
        let message = format!("{what} from {letter} = {low} to {high}, outside the world");
        let hint = match axis {
            2 if self.world.planar => {
                "a plane holds what is solid at z = 0; move it with `at`, or \
                                       make the world a volume"
                    .into()
            }
            _ => format!(
                "the world has {letter} from 0 to {}; add {} to the {letter} of `at`",
                size[axis], -low
            ),
        };
        self.error(name.span, message, hint)
    }
}
