//! A GIF in which each frame holds only the pixels that have changed, with a palette that suits those.

use super::palette::{CLEAR, Palette, error};
use crate::show::picture::Image;
use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};
use std::io::Write;

/// A pixel is drawn again once a channel is out by more than 1, and one part in this many.
const TOLERANCE: u8 = 20;
/// Pixels that are tested at once, since most runs have none that has changed.
const RUN: usize = 32;
/// Frames a second. Browsers slow down a GIF that is any faster.
pub const FASTEST: f64 = 50.0;

pub struct GifWriter<Out: Write> {
    /// The first frame gives the size, and the encoder then takes this over.
    out: Option<Out>,
    encoder: Option<Encoder<Out>>,
    /// What a player has on its screen.
    shown: Vec<[u8; 3]>,
    palette: Option<Palette>,
    fps: f64,
    /// Those so far.
    frames: u32,
}

impl<Out: Write> GifWriter<Out> {
    /// `fps` is at most [`FASTEST`].
    pub fn new(out: Out, fps: f64) -> Self {
        Self { out: Some(out), encoder: None, shown: Vec::new(), palette: None, fps, frames: 0 }
    }

    /// A GIF counts in hundredths of a second. Each frame starts at the one nearest its true time.
    fn next_delay(&mut self) -> u16 {
        let start = |frame: u32| (100.0 * f64::from(frame) / self.fps).round();
        let delay = start(self.frames + 1) - start(self.frames);
        self.frames += 1;
        delay as u16
    }

    pub fn add(&mut self, image: &Image) -> Result<(), EncodingError> {
        let width = image.width as u16;
        let height = image.height as u16;
        let is_first = self.encoder.is_none();
        if let Some(out) = self.out.take() {
            let encoder = self.encoder.insert(Encoder::new(out, width, height, &[])?);
            encoder.set_repeat(Repeat::Infinite)?;
        }
        self.shown.resize(image.pixels.len(), [0; 3]);
        let stale = self.stale_pixels(image, is_first);
        let wanted: Vec<_> = stale.iter().map(|index| image.pixels[*index]).collect();
        let known = self.palette.take().and_then(|palette| palette.if_it_suits(&wanted));
        let palette = self.palette.insert(known.unwrap_or_else(|| Palette::new(&wanted)));
        let mut buffer = vec![CLEAR; image.pixels.len()];
        for (index, new) in stale.into_iter().zip(wanted) {
            let place = palette.place_of(new);
            let drawn = palette.colours[usize::from(place)];
            if is_first || error(drawn, new) < error(self.shown[index], new) {
                self.shown[index] = drawn;
                buffer[index] = place;
            }
        }
        let mut palette = palette.colours.concat();
        palette.resize(3 * 256, 0);
        let frame = Frame {
            delay: self.next_delay(),
            dispose: DisposalMethod::Keep,
            transparent: Some(CLEAR),
            width,
            height,
            palette: Some(palette),
            buffer: buffer.into(),
            ..Frame::default()
        };
        self.encoder.as_mut().map_or(Ok(()), |encoder| encoder.write_frame(&frame))
    }

    /// The places of the pixels that are to be drawn again.
    fn stale_pixels(&self, image: &Image, is_first: bool) -> Vec<usize> {
        let is_out = |(old, new): (&u8, &u8)| old.abs_diff(*new) > 1 + new / TOLERANCE;
        let any_is_out = |old: &[u8], new: &[u8]| {
            is_first || old.iter().zip(new).fold(false, |any, it| any | is_out(it))
        };
        let runs = self.shown.chunks(RUN).zip(image.pixels.chunks(RUN)).enumerate();
        let runs =
            runs.filter(|(_, (old, new))| any_is_out(old.as_flattened(), new.as_flattened()));
        let pixels = runs.flat_map(|(run, (old, new))| (run * RUN..).zip(old.iter().zip(new)));
        pixels.filter(|(_, (old, new))| any_is_out(*old, *new)).map(|(index, _)| index).collect()
    }

    pub fn finish(self) -> Result<(), EncodingError> {
        self.encoder.map_or(Ok(()), |encoder| encoder.into_inner().map(drop))
    }
}
