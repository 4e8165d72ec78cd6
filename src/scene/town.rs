//! `shape = "town"`: a grid of streets between houses, drawn from a seed.

use super::pattern::{Pattern, Style};
use super::quantity::Rule;
use super::reader::{Reader, Table};
use crate::base::limits;
use crate::base::math::{Key, Stream};
use crate::space::Shape;
use glam::{DVec2, DVec3};

pub const KEYS: &[&str] = &["crossings", "street", "plot", "alike", "seed"];
/// Plots along a block, give or take one.
const PLOTS: i32 = 3;
const GROUND: [u8; 3] = [105, 105, 110];

pub struct Town {
    /// Along each side.
    crossings: usize,
    street: f64,
    /// The width of a house.
    plot: f64,
    is_alike: bool,
    key: Key,
}

/// The ground, a house or a roof.
pub struct Part {
    pub shape: Shape,
    pub at: DVec3,
    pub colour: [u8; 3],
    pub patterns: Vec<Pattern>,
}

/// A band across the whole town.
#[derive(Clone, Copy)]
struct Band {
    low: f64,
    width: f64,
    usage: Usage,
}

#[derive(Clone, Copy, PartialEq)]
enum Usage {
    /// The houses that close the town in.
    Rim,
    Street,
    Frontage,
    /// Between two frontages.
    Middle,
}

impl Reader<'_> {
    pub fn town(&mut self, table: &Table<'_>) -> Option<Town> {
        if self.world.planar {
            let hint = "give the world three dimensions";
            return self.error(table.span(), "a town cannot stand in a plane", hint);
        }
        let seed = self.count(table.get("seed"), 1 << f64::MANTISSA_DIGITS).unwrap_or(self.seed);
        let crossings = self.interval(table.get("crossings"), limits::TOWN_CROSSINGS);
        Some(Town {
            crossings: crossings.unwrap_or(5) as usize,
            street: self.number(table.get("street"), Rule::Positive).unwrap_or(8.0),
            plot: self.number(table.get("plot"), Rule::Positive).unwrap_or(8.0),
            is_alike: self.flag(table.get("alike")).unwrap_or(false),
            key: Key::new(seed, Stream::Town),
        })
    }
}

impl Town {
    /// The middle crossing is at the origin, and the ground's top at z = 0.
    pub fn parts(&self) -> Vec<Part> {
        let [columns, rows] = [0, 1].map(|axis| self.bands(self.key.with(axis)));
        let low = DVec2::new(columns[0].low, rows[0].low);
        let high = DVec2::new(columns[columns.len() - 1].low, rows[rows.len() - 1].low) + self.plot;
        let mut parts = vec![Part {
            shape: Shape::Box { size: (high - low).extend(1.0) },
            at: low.midpoint(high).extend(-0.5),
            colour: GROUND,
            patterns: Vec::new(),
        }];
        let plots = rows.iter().flat_map(|row| columns.iter().map(move |column| [*column, *row]));
        for (number, [column, row]) in (0..).zip(plots) {
            let is = |usage| column.usage == usage || row.usage == usage;
            if is(Usage::Rim) || is(Usage::Frontage) && !is(Usage::Street) {
                let size = DVec2::new(column.width, row.width);
                let key = self.key.with(2).with(if self.is_alike { 0 } else { number });
                parts.extend(house(DVec2::new(column.low, row.low) + size / 2.0, size, key));
            }
        }
        parts
    }

    /// Each street is at most a plot from where it would be in an even grid.
    fn bands(&self, key: Key) -> Vec<Band> {
        let middle = self.crossings / 2;
        let mut shifts = vec![0; self.crossings];
        let outward = (middle + 1..self.crossings).map(|street| (street, street - 1));
        for (street, inner) in outward.chain((0..middle).rev().map(|street| (street, street + 1))) {
            let least = (shifts[inner] - 1).max(-1);
            let most = (shifts[inner] + 1).min(1);
            shifts[street] =
                least + key.with(street as u64).below((most - least + 1) as usize) as i32;
        }
        let mut usages = vec![Usage::Rim, Usage::Street];
        for pair in shifts.windows(2) {
            usages.push(Usage::Frontage);
            usages.extend((2..PLOTS + pair[1] - pair[0]).map(|_| Usage::Middle));
            usages.extend([Usage::Frontage, Usage::Street]);
        }
        usages.push(Usage::Rim);
        let plots_before = f64::from(PLOTS * middle as i32 - shifts[0] + 1);
        let mut high = -plots_before * self.plot - (middle as f64 + 0.5) * self.street;
        let band = |usage| {
            let low = high;
            let width = if usage == Usage::Street { self.street } else { self.plot };
            high += width;
            Band { low, width, usage }
        };
        usages.into_iter().map(band).collect()
    }
}

/// Its walls and its roof.
fn house(centre: DVec2, size: DVec2, key: Key) -> [Part; 2] {
    let mut draws = (0..).map(|part| key.with(part).fine_unit());
    let mut draw = |low: f64, high: f64| low + (high - low) * draws.next().unwrap_or(0.0);
    let hue = draw(0.0, 1.0);
    let height = draw(4.0, 11.0).round();
    let saturation = draw(0.2, 0.7);
    let value = draw(0.5, 1.0);
    let brick =
        Pattern { colour: hsv(hue, saturation / 2.0, value), ..Pattern::usual(Style::Brick) };
    let spacing = DVec2::new(size.min_element() / draw(1.5, 4.5).round(), draw(2.4, 3.4));
    let windows = Pattern {
        colour: hsv(draw(0.1, 0.7), 0.35, if draw(0.0, 1.0) < 0.7 { 0.25 } else { 1.0 }),
        size: spacing * DVec2::new(draw(0.35, 0.7), draw(0.35, 0.6)),
        spacing,
        offset: DVec2::X * spacing.x * draw(0.0, 1.0).round() / 2.0,
        ..Pattern::usual(Style::Windows)
    };
    let door = Pattern {
        colour: hsv(draw(0.0, 1.0), 0.8, draw(0.3, 0.8)),
        offset: DVec2::X * size.min_element() * draw(-0.3, 0.3),
        ..Pattern::usual(Style::Door)
    };
    let walls = Part {
        shape: Shape::Box { size: size.extend(height) },
        at: centre.extend(height / 2.0),
        colour: hsv(hue, saturation, value),
        patterns: (draw(0.0, 1.0) < 0.5)
            .then_some(brick)
            .into_iter()
            .chain([windows, door])
            .collect(),
    };
    let eaves = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
    let eaves = eaves.map(|corner| (size * DVec2::from(corner)).extend(0.0));
    let slopes = (0..4).map(|side| vec![side, (side + 1) % 4, 4]);
    let roof = Part {
        shape: Shape::Polyhedron {
            points: eaves.into_iter().chain([DVec3::Z * draw(2.0, 4.0)]).collect(),
            faces: slopes.chain([vec![3, 2, 1, 0]]).collect(),
        },
        at: centre.extend(height),
        colour: hsv(draw(0.0, 0.1), draw(0.1, 0.7), draw(0.35, 0.7)),
        patterns: Vec::new(),
    };
    [walls, roof]
}

/// From a hue, a saturation and a value, each from 0 to 1.
fn hsv(hue: f64, saturation: f64, value: f64) -> [u8; 3] {
    [5.0, 3.0, 1.0].map(|channel: f64| {
        let sector = (channel + 6.0 * hue) % 6.0;
        (255.0 * value * (1.0 - saturation * sector.min(4.0 - sector).clamp(0.0, 1.0))) as u8
    })
}
