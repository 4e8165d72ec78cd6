//! A GIF in which each frame holds only the pixels that have changed, with a palette for those alone.

use crate::show::picture::Image;
use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use xxhash_rust::xxh3::xxh3_64;

/// A pixel is drawn again once a channel has moved by more than this.
const TOLERANCE: u8 = 5;
/// The last entry of each palette is clear.
const CLEAR: u8 = 255;
/// Colours that the quantiser is shown, to learn from.
const LESSON: usize = 30_000;

pub struct Animation {
    encoder: Option<Encoder<Vec<u8>>>,
    /// The true colour of each pixel when it was last drawn.
    shown: Vec<[u8; 3]>,
    /// In hundredths of a second. Browsers slow down anything under 2.
    delay: u16,
}

impl Animation {
    pub fn new(fps: f64) -> Self {
        Self { encoder: None, shown: Vec::new(), delay: ((100.0 / fps).round() as u16).max(2) }
    }

    pub fn add(&mut self, image: &Image) -> Result<(), EncodingError> {
        let (width, height) = (image.width as u16, image.height as u16);
        let is_first = self.encoder.is_none();
        let mut encoder = self.encoder.take().map_or_else(|| begin(width, height), Ok)?;
        self.shown.resize(image.pixels.len(), [0; 3]);
        let change = |(old, new): (&mut [u8; 3], &[u8; 3])| {
            let has_moved = (0..3).any(|channel| old[channel].abs_diff(new[channel]) > TOLERANCE);
            (is_first || has_moved).then(|| *old = *new).map(|()| *new)
        };
        let changes: Vec<_> = self.shown.iter_mut().zip(&image.pixels).map(change).collect();
        let (mut palette, places) = quantise(changes.iter().flatten().copied().collect());
        palette.resize(3 * 256, 0);
        encoder.write_frame(&Frame {
            delay: self.delay,
            dispose: DisposalMethod::Keep,
            transparent: Some(CLEAR),
            width,
            height,
            palette: Some(palette),
            buffer: changes.iter().map(|new| new.map_or(CLEAR, |new| places[&new])).collect(),
            ..Frame::default()
        })?;
        self.encoder = Some(encoder);
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<u8>, EncodingError> {
        self.encoder.map_or(Ok(Vec::new()), Encoder::into_inner)
    }
}

fn begin(width: u16, height: u16) -> Result<Encoder<Vec<u8>>, EncodingError> {
    let mut encoder = Encoder::new(Vec::new(), width, height, &[])?;
    encoder.set_repeat(Repeat::Infinite).map(|()| encoder)
}

/// A palette, and each colour's place in it. Every colour counts once, however much of the picture
/// it covers, so that a small actor keeps its own.
fn quantise(colours: BTreeSet<[u8; 3]>) -> (Vec<u8>, FxHashMap<[u8; 3], u8>) {
    let mut colours: Vec<_> = colours.into_iter().collect();
    if colours.len() <= CLEAR.into() {
        return (colours.concat(), colours.into_iter().zip(0..=CLEAR).collect());
    }
    colours.sort_by_cached_key(|colour| xxh3_64(colour));
    let opaque = |&[red, green, blue]: &[u8; 3]| [red, green, blue, 255];
    let lesson: Vec<_> = colours.iter().cycle().take(LESSON).flat_map(opaque).collect();
    let network = NeuQuant::new(1, CLEAR.into(), &lesson);
    let place = |colour: &[u8; 3]| (*colour, network.index_of(&opaque(colour)) as u8);
    (network.color_map_rgb(), colours.iter().map(place).collect())
}
