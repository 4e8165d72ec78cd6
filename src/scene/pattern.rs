//! `pattern`: bricks, windows and doors, painted on the sides of a solid.

use super::quantity::Rule;
use super::reader::{Entry, Reader, Table};
use glam::{DAffine3, DVec2, DVec3};
use std::hash::{Hash, Hasher};

const STYLES: [(&str, Style); 3] =
    [("brick", Style::Brick), ("windows", Style::Windows), ("door", Style::Door)];
/// The thickness of mortar, as a share of a brick's height.
const MORTAR: f64 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Brick,
    Windows,
    Door,
}

/// Each pair is along the wall, and up it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pattern {
    pub style: Style,
    /// Of the mortar, the panes or the door.
    pub colour: [u8; 3],
    pub size: DVec2,
    /// From one window to the next.
    pub spacing: DVec2,
    pub offset: DVec2,
}

/// The patterns of one node, each over those before it.
#[derive(Clone, Debug, PartialEq)]
pub struct Facade {
    /// From the world to the node's frame, with its origin at the node's foot.
    to_wall: DAffine3,
    patterns: Vec<Pattern>,
}

/// Its numbers are finite.
impl Eq for Facade {}

impl Hash for Facade {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.to_wall.translation.to_array().map(|part| (part + 0.0).to_bits()).hash(hasher);
    }
}

impl Pattern {
    pub fn usual(style: Style) -> Self {
        let (colour, size) = match style {
            Style::Brick => ([215, 210, 200], [0.6, 0.3]),
            Style::Windows => ([50, 70, 100], [1.2, 1.4]),
            Style::Door => ([90, 55, 35], [1.2, 2.2]),
        };
        Self { style, colour, size: size.into(), spacing: DVec2::splat(3.0), offset: DVec2::ZERO }
    }

    #[inline]
    fn covers(&self, point: DVec2) -> bool {
        let point = point - self.offset;
        let size = self.size;
        match self.style {
            Style::Brick => {
                let course = floor(point.y / size.y);
                let along = fraction(point.x / size.x + course / 2.0) * size.x;
                along.min(point.y - course * size.y) < MORTAR * size.y
            }
            Style::Windows => {
                let within = (point / self.spacing).map(fraction) - 0.5;
                (within * self.spacing).abs().cmplt(size / 2.0).all()
            }
            Style::Door => point.x.abs() < size.x / 2.0 && (0.0..size.y).contains(&point.y),
        }
    }
}

/// Without SSE4, which the portable build cannot assume, `f64::floor` is a call.
#[inline]
fn floor(number: f64) -> f64 {
    let whole = number as i64 as f64;
    whole - f64::from(u8::from(whole > number))
}

#[inline]
fn fraction(number: f64) -> f64 {
    number - floor(number)
}

impl Facade {
    /// For a node that `frame` puts in the world, and that reaches `depth` below its own origin.
    pub fn new(frame: DAffine3, depth: f64, patterns: Vec<Pattern>) -> Option<Self> {
        let to_wall = DAffine3::from_translation(DVec3::Z * depth) * frame.inverse();
        (!patterns.is_empty() && to_wall.is_finite()).then_some(Self { to_wall, patterns })
    }

    /// At a point of a face with this normal. Tops and bottoms are bare.
    #[inline]
    pub fn colour_at(&self, point: DVec3, normal: DVec3) -> Option<[u8; 3]> {
        let point = self.to_wall.transform_point3(point);
        let along = match self.to_wall.transform_vector3(normal).abs().max_position() {
            0 => point.y,
            1 => point.x,
            _ => return None,
        };
        let top = self.patterns.iter().rfind(|pattern| pattern.covers(DVec2::new(along, point.z)));
        top.map(|pattern| pattern.colour)
    }
}

impl Reader<'_> {
    pub fn patterns(&mut self, entry: Entry<'_>) -> Vec<Pattern> {
        let entries = self.one_or_more(Some(entry));
        if let Some(extra) = entries.get(crate::base::limits::PATTERNS) {
            let message = format!("a solid has at most {} patterns", crate::base::limits::PATTERNS);
            self.error::<()>(extra.span(), message, "give the rest to a child");
        }
        entries.into_iter().filter_map(|entry| self.pattern(entry)).collect()
    }

    /// A style's name, or a table.
    fn pattern(&mut self, entry: Entry<'_>) -> Option<Pattern> {
        let names = STYLES.map(|style| style.0);
        if entry.item.text().is_some() {
            return Some(Pattern::usual(STYLES[self.choice(Some(entry), "pattern", &names)?].1));
        }
        let table = self.table(Some(entry), &["style", "colour", "size", "spacing", "offset"]);
        let style = self.required(&table, "style");
        let usual = Pattern::usual(STYLES[self.choice(style, "pattern", &names)?].1);
        if let Some(spacing) = table.get("spacing").filter(|_| usual.style != Style::Windows) {
            return self.error(spacing.span(), "only windows have a `spacing`", "remove it");
        }
        Some(Pattern {
            style: usual.style,
            colour: self.colour(&table).unwrap_or(usual.colour),
            size: self.pair(&table, "size", Rule::Positive).unwrap_or(usual.size),
            spacing: self.pair(&table, "spacing", Rule::Positive).unwrap_or(usual.spacing),
            offset: self.pair(&table, "offset", Rule::Number).unwrap_or(usual.offset),
        })
    }

    fn pair(&mut self, table: &Table<'_>, key: &str, rule: Rule) -> Option<DVec2> {
        let entry = table.get(key)?;
        if entry.item.items().len() != 2 {
            return self.error(entry.span(), "this needs two numbers", "write `[along, up]`");
        }
        let parts = self.list(Some(entry));
        Some(DVec2::new(self.number(Some(parts[0]), rule)?, self.number(Some(parts[1]), rule)?))
    }
}
