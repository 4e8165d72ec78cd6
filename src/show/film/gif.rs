//! A GIF in which each frame holds only the pixels that have changed, with a palette for those alone.

use crate::show::picture::Image;
use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::io::Write;
use xxhash_rust::xxh3::xxh3_64;

/// A pixel is drawn again once a channel is out by more than 1, and one part in this many.
const TOLERANCE: u8 = 20;
/// The last entry of each palette is clear.
const CLEAR: u8 = 255;
/// Colours that the quantiser is shown, to learn from.
const LESSON: usize = 30_000;
/// Frames a second. Browsers slow down a GIF that is any faster.
pub const FASTEST: f64 = 50.0;

pub struct GifWriter<Out: Write> {
    /// The first frame gives the size, and the encoder then takes this over.
    out: Option<Out>,
    encoder: Option<Encoder<Out>>,
    /// What a player has on its screen.
    shown: Vec<[u8; 3]>,
    fps: f64,
    /// Those so far.
    frames: u32,
}

impl<Out: Write> GifWriter<Out> {
    /// `fps` is at most [`FASTEST`].
    pub fn new(out: Out, fps: f64) -> Self {
        Self { out: Some(out), encoder: None, shown: Vec::new(), fps, frames: 0 }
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
        let is_stale = |(old, new): (&[u8; 3], &[u8; 3])| {
            is_first || (0..3).any(|at| old[at].abs_diff(new[at]) > 1 + new[at] / TOLERANCE)
        };
        let stale: Vec<_> = self.shown.iter().zip(&image.pixels).map(is_stale).collect();
        let wanted = image.pixels.iter().zip(&stale).filter(|(_, is_stale)| **is_stale);
        let (mut palette, places) = quantise(&wanted.map(|it| *it.0).collect::<Vec<_>>());
        let draw = |((old, new), is_stale): ((&mut [u8; 3], &[u8; 3]), bool)| {
            let place = is_stale.then(|| places[new])?;
            let drawn = palette.as_chunks().0[usize::from(place)];
            (is_first || error(drawn, *new) < error(*old, *new)).then(|| {
                *old = drawn;
                place
            })
        };
        let pixels = self.shown.iter_mut().zip(&image.pixels).zip(stale).map(draw);
        let buffer = pixels.map(|place| place.unwrap_or(CLEAR)).collect();
        palette.resize(3 * 256, 0);
        let frame = Frame {
            delay: self.next_delay(),
            dispose: DisposalMethod::Keep,
            transparent: Some(CLEAR),
            width,
            height,
            palette: Some(palette),
            buffer,
            ..Frame::default()
        };
        self.encoder.as_mut().map_or(Ok(()), |encoder| encoder.write_frame(&frame))
    }

    pub fn finish(self) -> Result<(), EncodingError> {
        self.encoder.map_or(Ok(()), |encoder| encoder.into_inner().map(drop))
    }
}

fn error(shown: [u8; 3], real: [u8; 3]) -> u32 {
    shown.into_iter().zip(real).map(|(shown, real)| u32::from(shown.abs_diff(real)).pow(2)).sum()
}

/// A palette, and each colour's place in it. Half of the lesson goes by area, so that a wide glow
/// has no bands. In the other half each colour counts once, so that a small actor keeps its own.
fn quantise(pixels: &[[u8; 3]]) -> (Vec<u8>, FxHashMap<[u8; 3], u8>) {
    let mut colours = Vec::from_iter(pixels.iter().copied().collect::<BTreeSet<_>>());
    if colours.len() <= CLEAR.into() {
        return (colours.concat(), colours.into_iter().zip(0..=CLEAR).collect());
    }
    colours.sort_by_cached_key(|colour| xxh3_64(colour));
    let opaque = |&[red, green, blue]: &[u8; 3]| [red, green, blue, 255];
    let by_area = |draw: usize| &pixels[xxh3_64(&draw.to_le_bytes()) as usize % pixels.len()];
    let pairs = (0..LESSON / 2).map(|draw| [by_area(draw), &colours[draw % colours.len()]]);
    let lesson: Vec<_> = pairs.flatten().flat_map(opaque).collect();
    let network = NeuQuant::new(1, CLEAR.into(), &lesson);
    let place = |colour: &[u8; 3]| (*colour, network.index_of(&opaque(colour)) as u8);
    (network.color_map_rgb(), colours.iter().map(place).collect())
}
