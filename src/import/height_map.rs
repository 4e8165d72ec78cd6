//! The heights of the ground, from a grid of numbers that may have gaps.

use super::raster::{self, Raster, Refusal, refusal};
use crate::base::files;
use crate::space::Cells;
use glam::DVec2;
use std::sync::Arc;

/// What surveys and GIS programs write for a gap, where the format has no way to say so.
const USUAL_GAPS: [f64; 5] = [-9999.0, -99_999.0, -999_999.0, -32_767.0, -32_768.0];

#[derive(Clone, Copy, Debug)]
pub struct Reading {
    /// Metres for each unit of the file's values.
    pub z_scale: f64,
    /// A value that marks a gap, beside those that the file declares.
    pub no_data: Option<f64>,
    /// The height in a gap, in the file's units. Without one, gaps are filled from their rims.
    pub fill: Option<f64>,
}

pub struct HeightMap {
    pub heights: Arc<Cells<f64>>,
    /// The sides of a cell, if the file has them.
    pub cell: Option<DVec2>,
}

pub fn read(name: &str, bytes: &[u8], reading: Reading) -> Result<HeightMap, Refusal> {
    let (Raster { size, mut values }, cell) = match &*raster::ending(name) {
        "asc" | "txt" => raster::grid(&files::text(bytes))?,
        "npy" => (raster::array(bytes, |value| !value.is_infinite())?, None),
        _ => (raster::read(name, bytes)?, None),
    };
    let size = raster::flat(size)?;
    for value in &mut values {
        // A file of 32-bit numbers has the mark only to that precision.
        if reading.no_data.is_some_and(|mark| mark as f32 == *value as f32) || value.abs() > 1e30 {
            *value = f64::NAN;
        }
    }
    let lowest = values.iter().copied().fold(f64::NAN, f64::min);
    if lowest.is_nan() {
        return Err(refusal("none of its cells has a height", "export a part that has data"));
    }
    if reading.no_data.is_none() && USUAL_GAPS.contains(&lowest) {
        return Err(refusal(
            format!("it holds {lowest}, which usually marks a cell with no data"),
            format!("add `no_data = {lowest}`; if it is a real depth, give another `no_data`"),
        ));
    }
    match reading.fill {
        Some(fill) => values.iter_mut().filter(|it| it.is_nan()).for_each(|it| *it = fill),
        None => fill_from_the_rims(size, &mut values),
    }
    values.iter_mut().for_each(|value| *value *= reading.z_scale);
    Ok(HeightMap { heights: Arc::new(Cells::new(size, values)), cell })
}

/// Ring by ring, each cell of a gap takes the mean of the cells round it that have a height.
fn fill_from_the_rims([width, depth]: [usize; 2], values: &mut [f64]) {
    let around = move |at: usize| {
        let near = |own: usize, count: usize| own.saturating_sub(1)..count.min(own + 2);
        near(at / width, depth)
            .flat_map(move |y| near(at % width, width).map(move |x| y * width + x))
    };
    let mut ring: Vec<_> = (0..values.len()).filter(|at| values[*at].is_nan()).collect();
    ring.retain(|at| around(*at).any(|other| !values[other].is_nan()));
    while !ring.is_empty() {
        let mean = |at: &usize| {
            let known = around(*at).map(|other| values[other]).filter(|it| !it.is_nan());
            let (sum, count) = known.fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
            sum / count
        };
        let means: Vec<f64> = ring.iter().map(mean).collect();
        ring.iter().zip(means).for_each(|(at, mean)| values[*at] = mean);
        ring = ring.into_iter().flat_map(around).filter(|at| values[*at].is_nan()).collect();
        ring.sort_unstable();
        ring.dedup();
    }
}
