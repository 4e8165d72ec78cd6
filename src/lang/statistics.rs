//! Order statistics and distributions.

/// Between the two nearest values, as NumPy and R do by default. It reorders them.
pub fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let place = share * values.len().checked_sub(1)? as f64;
    let (_, low, above) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    let high = above.iter().copied().reduce(f64::min).unwrap_or(*low);
    Some(between(*low, high, place))
}

/// The quantile at a place among values in order, from the value before it and the one after.
pub fn between(low: f64, high: f64, place: f64) -> f64 {
    let weight = place.fract();
    (if high == low { high } else { low * (1.0 - weight) + high * weight }) + 0.0
}

/// Counts take their shares of the draw outwards from the likeliest, so the cost is the mean's root.
pub fn poisson(mean: f64, draw: f64) -> f64 {
    if !(0.0..=1e9).contains(&mean) {
        return f64::NAN;
    }
    let mode = mean.floor();
    let power = if mode == 0.0 { 0.0 } else { mode * libm::log(mean) };
    let likeliest = libm::exp(power - mean - libm::lgamma(mode + 1.0));
    let (mut above, mut below) = (likeliest, likeliest);
    let mut left = draw - likeliest;
    let mut step = 0.0;
    while left > 0.0 && above > 1e-20 {
        step += 1.0;
        above *= mean / (mode + step);
        left -= above;
        if left <= 0.0 {
            return mode + step;
        }
        below *= (mode - step + 1.0).max(0.0) / mean;
        left -= below;
        if left <= 0.0 {
            return mode - step;
        }
    }
    mode
}
