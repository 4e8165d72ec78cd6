//! Small pictures that are set pixel by pixel: a camera's buffers, and the sheet for a survey map.

use crate::image::Frame;
use glam::IVec2;

/// The digits, each five rows of three bits.
const DIGITS: [u16; 10] =
    [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71222, 0o75757, 0o75717];

pub struct Bitmap {
    size: IVec2,
    /// By rows, from the top.
    pixels: Vec<[u8; 3]>,
}

impl Bitmap {
    pub fn frame_buffer(frame: &Frame) -> Self {
        let size = IVec2::new(frame.lens.width as i32, frame.lens.height as i32);
        Self { size, pixels: frame.colours.clone() }
    }

    /// White at the camera, and evenly darker to black at its range.
    pub fn depth_buffer(frame: &Frame) -> Self {
        let range = frame.lens.range;
        let grey = |depth: &f32| [(255.0 * (1.0 - f64::from(*depth) / range)).round() as u8; 3];
        Self { pixels: frame.depths.iter().map(grey).collect(), ..Self::frame_buffer(frame) }
    }

    pub fn to_png(&self) -> Vec<u8> {
        encode_png(self.size.x as u32, self.size.y as u32, &self.pixels)
            .expect("it has pixels, and goes to memory")
    }

    pub(super) fn blank(size: IVec2, colour: [u8; 3]) -> Self {
        Self { size, pixels: vec![colour; size.element_product() as usize] }
    }

    /// Colours a rectangle. `colour` is given a place within it, and may leave that as it is.
    pub(super) fn fill(
        &mut self,
        low: IVec2,
        size: IVec2,
        colour: impl Fn(IVec2) -> Option<[u8; 3]>,
    ) {
        let first = low.max(IVec2::ZERO);
        let end = (low + size).min(self.size);
        for y in first.y..end.y {
            for x in first.x..end.x {
                let pixel = &mut self.pixels[(y * self.size.x + x) as usize];
                *pixel = colour(IVec2::new(x, y) - low).unwrap_or(*pixel);
            }
        }
    }

    pub(super) fn disc(&mut self, centre: IVec2, radius: i32, colour: [u8; 3]) {
        let is_inside = |at: IVec2| (at - radius).length_squared() <= radius * (radius + 1);
        self.fill(centre - radius, IVec2::splat(2 * radius + 1), |at| {
            is_inside(at).then_some(colour)
        });
    }

    pub(super) fn line(&mut self, from: IVec2, to: IVec2, radius: i32, colour: [u8; 3]) {
        let steps = (to - from).abs().max_element().max(1);
        (0..=steps).for_each(|step| self.disc(from + (to - from) * step / steps, radius, colour));
    }

    /// Each dot of a digit is `dot` pixels wide.
    pub(super) fn number(&mut self, centre: IVec2, number: u32, dot: i32, colour: [u8; 3]) {
        let text = number.to_string().into_bytes();
        let size = IVec2::new(4 * text.len() as i32 - 1, 5) * dot;
        self.fill(centre - size / 2, size, |at| {
            let digit = text[(at.x / dot / 4) as usize] - b'0';
            let at = at / dot;
            let row = DIGITS[usize::from(digit)] >> (3 * (4 - at.y)) & 7;
            (row & 4 >> (at.x % 4) != 0).then_some(colour)
        });
    }
}

/// The pixels go by rows, from the top.
pub fn encode_png(
    width: u32,
    height: u32,
    pixels: &[[u8; 3]],
) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}
