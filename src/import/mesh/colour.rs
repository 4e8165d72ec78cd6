//! The colours of a mesh's faces, and the textures that they are taken from.

use crate::base::limits;
use glam::{DVec2, DVec3};
use png::Transformations;
use std::io::Cursor;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::{colorspace::ColorSpace, options::DecoderOptions};

/// From a screen's values, of 0 to 1, to amounts of light.
pub fn linear(colour: DVec3) -> DVec3 {
    colour.map(|level| match level {
        ..=0.04045 => level / 12.92,
        _ => libm::pow((level + 0.055) / 1.055, 2.4),
    })
}

pub fn linear_of_bytes(bytes: [u8; 3]) -> DVec3 {
    linear(DVec3::from(bytes.map(f64::from)) / 255.0)
}

/// From amounts of light to a screen's bytes.
pub fn to_bytes(light: DVec3) -> [u8; 3] {
    let level = |light: f64| match light {
        ..=0.003_130_8 => light * 12.92,
        _ => 1.055 * libm::pow(light, 1.0 / 2.4) - 0.055,
    };
    light.to_array().map(|light| (255.0 * level(light)).round() as u8)
}

/// That of a face's corners, if each has one.
pub fn mean(corners: impl ExactSizeIterator<Item = Option<DVec3>>) -> Option<DVec3> {
    let count = corners.len() as f64;
    corners.sum::<Option<DVec3>>().map(|sum| sum / count)
}

/// A material's colour, tinted by a texture and by vertices. There is none if all three lack one.
pub fn product(parts: [Option<DVec3>; 3]) -> Option<[u8; 3]> {
    parts.into_iter().flatten().reduce(|one, other| one * other).map(to_bytes)
}

/// A texture is cut down to this many pixels a side, since a face takes only its mean.
const KEPT_SIDE: usize = 1024;

pub struct Texture {
    width: usize,
    /// By rows, from the top.
    pixels: Vec<[u8; 3]>,
}

impl Texture {
    /// A PNG or a JPEG.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (width, channels, values) = png_values(bytes).or_else(|| jpeg_values(bytes))?;
        let height = values.len().checked_div(width * channels).filter(|height| *height > 0)?;
        let step = width.max(height).div_ceil(KEPT_SIDE);
        let rows = values.chunks_exact(width * channels).step_by(step);
        let pixels = rows.flat_map(|row| row.chunks_exact(channels).step_by(step));
        let colour = |pixel: &[u8]| pixel.first_chunk().copied().unwrap_or([pixel[0]; 3]);
        Some(Self { width: width.div_ceil(step), pixels: pixels.map(colour).collect() })
    }

    /// The mean light of some points within a face. Places are from the top left, and repeat.
    pub fn over(&self, corners: &[DVec2]) -> DVec3 {
        let middle = corners.iter().sum::<DVec2>() / corners.len() as f64;
        let places = corners.iter().map(|corner| corner.midpoint(middle)).chain([middle]);
        places.map(|place| self.at(place)).sum::<DVec3>() / (corners.len() + 1) as f64
    }

    fn at(&self, place: DVec2) -> DVec3 {
        let along = |share: f64, count: usize| {
            ((share.rem_euclid(1.0) * count as f64) as usize).min(count - 1)
        };
        let row = along(place.y, self.pixels.len() / self.width);
        linear_of_bytes(self.pixels[row * self.width + along(place.x, self.width)])
    }
}

/// Its width, its channels, and a byte for each channel of each pixel.
fn png_values(bytes: &[u8]) -> Option<(usize, usize, Vec<u8>)> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().ok()?;
    let (width, height) = reader.info().size();
    (width.max(height) as usize <= limits::TEXTURE_SIDE).then_some(())?;
    let mut values = vec![0; reader.output_buffer_size()?];
    let frame = reader.next_frame(&mut values).ok()?;
    Some((frame.width as usize, frame.color_type.samples(), values))
}

fn jpeg_values(bytes: &[u8]) -> Option<(usize, usize, Vec<u8>)> {
    let options = DecoderOptions::default()
        .set_max_width(limits::TEXTURE_SIDE)
        .set_max_height(limits::TEXTURE_SIDE)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(Cursor::new(bytes), options);
    let values = decoder.decode().ok()?;
    Some((decoder.dimensions()?.0, decoder.output_colorspace()?.num_components(), values))
}
