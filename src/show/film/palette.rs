//! The colours of a GIF's frame. Learning them is slow, so they serve for as long as they suit.

use color_quant::NeuQuant;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

/// The last entry of each palette is clear.
pub const CLEAR: u8 = 255;
/// Colours that the quantiser is shown, to learn from.
const LESSON: usize = 30_000;
/// A palette suits while its mean error, and its worst, are under this many times what they first were.
const WORSENING: f64 = 2.0;

type Colour = [u8; 3];

pub struct Palette {
    pub colours: Vec<Colour>,
    places: FxHashMap<Colour, u8>,
    /// There is none if the colours were so few that each has its own place.
    network: Option<NeuQuant>,
    first_errors: [f64; 2],
}

pub fn error(shown: Colour, real: Colour) -> u32 {
    shown.into_iter().zip(real).map(|(shown, real)| u32::from(shown.abs_diff(real)).pow(2)).sum()
}

fn opaque([red, green, blue]: Colour) -> [u8; 4] {
    [red, green, blue, 255]
}

impl Palette {
    /// Half of the lesson goes by area, so that a wide glow has no bands. In the other half each colour
    /// counts once, so that a small actor keeps its own.
    pub fn new(pixels: &[Colour]) -> Self {
        let mut colours = Vec::from_iter(pixels.iter().copied().collect::<FxHashSet<_>>());
        colours.sort_by_cached_key(|colour| (xxh3_64(colour), *colour));
        if colours.len() <= CLEAR.into() {
            let places = colours.iter().copied().zip(0..=CLEAR).collect();
            return Self { colours, places, network: None, first_errors: [0.0; 2] };
        }
        let by_area = |draw: usize| pixels[xxh3_64(&draw.to_le_bytes()) as usize % pixels.len()];
        let pairs = (0..LESSON / 2).map(|draw| [by_area(draw), colours[draw % colours.len()]]);
        let network =
            NeuQuant::new(1, CLEAR.into(), &pairs.flatten().flat_map(opaque).collect::<Vec<_>>());
        let mut palette = Self {
            colours: network.color_map_rgb().as_chunks().0.to_vec(),
            places: FxHashMap::default(),
            network: Some(network),
            first_errors: [0.0; 2],
        };
        palette.first_errors = palette.errors(pixels);
        palette
    }

    pub fn if_it_suits(mut self, pixels: &[Colour]) -> Option<Self> {
        self.network.as_ref()?;
        let mut errors = self.errors(pixels).into_iter().zip(self.first_errors);
        errors.all(|(now, first)| now <= WORSENING * first).then_some(self)
    }

    /// For a colour of the pixels that it was made for, or that it suits.
    pub fn place_of(&mut self, colour: Colour) -> u8 {
        let nearest = || self.network.as_ref().map_or(0, |it| it.index_of(&opaque(colour)) as u8);
        *self.places.entry(colour).or_insert_with(nearest)
    }

    /// The mean and the worst.
    fn errors(&mut self, pixels: &[Colour]) -> [f64; 2] {
        let mut sum = 0.0;
        let mut worst = 0.0;
        for pixel in pixels {
            let place = self.place_of(*pixel);
            let error = f64::from(error(self.colours[usize::from(place)], *pixel));
            sum += error;
            worst = error.max(worst);
        }
        [sum / pixels.len().max(1) as f64, worst]
    }
}
