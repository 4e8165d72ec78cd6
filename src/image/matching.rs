//! Template matching by normalised cross-correlation. The sums are of integers, and so exact.

use super::{Frame, Landmark, Landmarks};

/// With every setting off, it is equation 1 of Mukai, Hayashi and Chang.
#[derive(Clone, Copy)]
pub struct Matcher {
    pub is_zero_mean: bool,
    pub is_in_colour: bool,
    /// Pixels that a landmark may move to either side. It may move half as far up or down.
    pub slide: i32,
}

/// Over the values of a template, t, and of the image under it, i.
#[derive(Default)]
struct Sums {
    count: i64,
    t: i64,
    i: i64,
    tt: i64,
    ii: i64,
    ti: i64,
}

impl Matcher {
    /// The mean of the four landmarks' scores, weighted by their pixels, if that reaches `least`.
    pub fn score(&self, landmarks: &Landmarks, frame: &Frame, least: f64) -> Option<f64> {
        let size = [frame.lens.width, frame.lens.height];
        if landmarks.size.map(usize::from) != size || landmarks.pixels() == 0 {
            return None;
        }
        // Each part can only lower it, so most wrong views are given up after one.
        landmarks.parts.iter().try_fold(1.0, |score, part| {
            let weight = part.colours.len() as f64 / landmarks.pixels() as f64;
            Some(score - weight * (1.0 - self.best_fit(part, frame))).filter(|left| *left >= least)
        })
    }

    fn best_fit(&self, part: &Landmark, frame: &Frame) -> f64 {
        let across = -self.slide..=self.slide;
        let down = -self.slide / 2..=self.slide / 2;
        let shifts = down.flat_map(|down| across.clone().map(move |across| [across, down]));
        shifts.filter_map(|shift| self.fit(part, frame, shift)).fold(0.0, f64::max)
    }

    /// `None` if under half of the landmark is then in the frame.
    fn fit(&self, part: &Landmark, frame: &Frame, [across, down]: [i32; 2]) -> Option<f64> {
        let within = |first: i32, length: usize, room: usize| {
            (-first).max(0) as usize..length.min((room as i32 - first).max(0) as usize)
        };
        let width = usize::from(part.width);
        let left = i32::from(part.first_column) + across;
        let columns = within(left, width, frame.lens.width);
        let rows = within(down, part.height(), frame.lens.height);
        if part.colours.is_empty() || 2 * columns.len() * rows.len() < part.colours.len() {
            return None;
        }
        // A template that slides is tried so often that it uses every other row.
        let mut sums = Sums::default();
        for row in rows.step_by(if self.slide > 0 { 2 } else { 1 }) {
            let start = (row as i32 + down) as usize * frame.lens.width;
            let image = &frame.colours[start + left.max(0) as usize..][..columns.len()];
            let template = &part.colours[row * width..][columns.clone()];
            if self.is_in_colour {
                let values = template.as_flattened().iter().zip(image.as_flattened());
                sums.add(values.map(|(t, i)| (*t, *i)));
            } else {
                sums.add(template.iter().zip(image).map(|(t, i)| (grey(*t), grey(*i))));
            }
        }
        Some(sums.correlation(self.is_zero_mean))
    }
}

/// By the weights of ITU-R BT.601, in 256ths.
#[inline]
fn grey(colour: [u8; 3]) -> u8 {
    let [red, green, blue] = colour.map(u32::from);
    ((77 * red + 150 * green + 29 * blue) >> 8) as u8
}

impl Sums {
    /// One row, whose sums fit 32 bits at any width of a camera. Unchecked, they can use vectors.
    #[inline]
    fn add(&mut self, values: impl ExactSizeIterator<Item = (u8, u8)>) {
        self.count += values.len() as i64;
        let row = values.fold([0u32; 5], |sums, (t, i)| {
            let t = u32::from(t);
            let i = u32::from(i);
            let terms = [t, i, t * t, i * i, t * i];
            std::array::from_fn(|sum| sums[sum].wrapping_add(terms[sum]))
        });
        let totals = [&mut self.t, &mut self.i, &mut self.tt, &mut self.ii, &mut self.ti];
        totals.into_iter().zip(row).for_each(|(total, sum)| *total += i64::from(sum));
    }

    /// One mean serves all three channels, so that a hue counts and a brightness does not.
    /// A blank image is like no other.
    fn correlation(&self, is_zero_mean: bool) -> f64 {
        let product = |both: i64, first: i64, second: i64| {
            (if is_zero_mean { self.count * both - first * second } else { both }) as f64
        };
        let spread = product(self.tt, self.t, self.t) * product(self.ii, self.i, self.i);
        if spread > 0.0 { (product(self.ti, self.t, self.i) / spread.sqrt()).min(1.0) } else { 0.0 }
    }
}
