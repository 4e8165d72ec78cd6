//! The scale of each scent, along the bottom of a picture.

use super::glow::{DECADES, Glow};
use super::scenery::BACKDROP;
use super::{Image, Picture, colour};
use embedded_graphics::mono_font::{MonoTextStyle, iso_8859_1::FONT_6X10};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use embedded_graphics::text::{Alignment, Text};
use std::convert::Infallible;

/// In dots, each of which is a pixel or, in a large picture, several.
const PANEL: Size = Size::new(172, 36);
const BAR: Rectangle = Rectangle::new(Point::new(16, 14), Size::new(140, 8));
/// A picture gets one more pixel to a dot at each multiple of this width.
const WIDE: usize = 900;
/// The characters of a name that fit beside its unit.
const LONGEST_NAME: usize = 19;
const INK: Rgb888 = Rgb888::new(200, 208, 225);

/// Where the scales go in a picture.
pub struct Layout {
    /// Pixels along the side of a dot.
    dot: usize,
    columns: usize,
    rows: usize,
}

impl Layout {
    /// They take at most a quarter of its height, and a picture that is too small gets none.
    pub fn new(width: usize, height: usize, scents: usize) -> Self {
        let dot = (width / WIDE).max(1);
        let columns = width / dot / PANEL.width as usize;
        let most = if columns < 2 { 0 } else { height / dot / 4 / PANEL.height as usize };
        Self { dot, columns, rows: scents.div_ceil(columns.max(1)).min(most) }
    }

    /// In pixels.
    pub fn height(&self) -> usize {
        self.rows * self.dot * PANEL.height as usize
    }
}

pub fn add(image: &mut Image, picture: &Picture, glows: &[Glow]) {
    let Layout { dot, columns, rows } = Layout::new(image.width, image.height, glows.len());
    let mut sheet = Sheet { image, dot };
    let bottom = sheet.size().height as i32;
    let unit = if picture.world.planar { "mol/m³" } else { "mol/m²" };
    let shown = picture.scents.iter().zip(glows).filter(|(_, glow)| glow.brightest > 0.0);
    for (place, (scent, glow)) in shown.take(rows * columns).enumerate() {
        let [column, row] = [place % columns, place / columns + 1].map(|it| it as i32);
        let corner = Point::new(column * PANEL.width as i32, bottom - row * PANEL.height as i32);
        let name: String = scent.name.chars().take(LONGEST_NAME).collect();
        let Ok(()) = scale(&mut sheet.translated(corner), &format!("{name}, {unit}"), glow);
    }
}

fn scale<Panel: DrawTarget<Color = Rgb888>>(
    panel: &mut Panel,
    title: &str,
    glow: &Glow,
) -> Result<(), Panel::Error> {
    let rgb = |light| {
        let [red, green, blue] = colour::to_bytes(light);
        Rgb888::new(red, green, blue)
    };
    let style = MonoTextStyle::new(&FONT_6X10, INK);
    panel.fill_solid(&Rectangle::new(Point::zero(), PANEL), rgb(BACKDROP))?;
    Text::new(title, Point::new(4, 9), style).draw(panel)?;
    let width = BAR.size.width as f32;
    let brightness = |point: Point| (point.x - BAR.top_left.x + 1) as f32 / width;
    panel.fill_contiguous(&BAR, BAR.points().map(|it| rgb(glow.lit(BACKDROP, brightness(it)))))?;
    let top = libm::log10(glow.brightest) as f32;
    for power in (top - DECADES).ceil() as i32..=top.floor() as i32 {
        let along = width * (1.0 - (top - power as f32) / DECADES);
        let foot = BAR.top_left + Point::new(along as i32, BAR.size.height as i32);
        panel.fill_solid(&Rectangle::new(foot, Size::new(1, 3)), INK)?;
        let label = if (0..4).contains(&power) {
            10u32.pow(power as u32).to_string()
        } else {
            format!("1e{power}")
        };
        Text::with_alignment(&label, foot + Point::new(0, 11), style, Alignment::Center)
            .draw(panel)?;
    }
    Ok(())
}

struct Sheet<'a> {
    image: &'a mut Image,
    /// Pixels along the side of a dot.
    dot: usize,
}

impl OriginDimensions for Sheet<'_> {
    fn size(&self) -> Size {
        Size::new((self.image.width / self.dot) as u32, (self.image.height / self.dot) as u32)
    }
}

impl DrawTarget for Sheet<'_> {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<Dots: IntoIterator<Item = Pixel<Rgb888>>>(
        &mut self,
        dots: Dots,
    ) -> Result<(), Infallible> {
        let bounds = self.bounding_box();
        for Pixel(point, colour) in dots.into_iter().filter(|dot| bounds.contains(dot.0)) {
            let [x, y] = [point.x, point.y].map(|it| it as usize * self.dot);
            for row in y..y + self.dot {
                let start = row * self.image.width + x;
                self.image.pixels[start..start + self.dot].fill([
                    colour.r(),
                    colour.g(),
                    colour.b(),
                ]);
            }
        }
        Ok(())
    }
}
