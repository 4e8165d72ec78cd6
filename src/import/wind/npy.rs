//! A wind field from a NumPy file.

use super::{Refusal, refusal};
use crate::wind::WindField;
use glam::{IVec3, Vec3};
use npyz::NpyFile;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
const SAVE_AGAIN: &str = "save an array of float32 or float64 with `numpy.save`";

/// The array is indexed by x, y and, in a volume, z, and last by the velocity's part. That of a series
/// may be indexed first by time.
pub(super) fn read(bytes: &[u8], axes: usize, is_series: bool) -> Result<Vec<WindField>, Refusal> {
    let damaged = || match bytes.starts_with(MAGIC) {
        true => refusal("it is not a .npy file of plain numbers", SAVE_AGAIN),
        false => refusal("it is not a .npy file", "give a .npy, a .csv or a .vtu file"),
    };
    if !has_plain_header(bytes) {
        return Err(damaged());
    }
    let file = NpyFile::new(bytes).map_err(|_| damaged())?;
    let mut shape = file.shape().to_vec();
    let mut strides = file.strides().to_vec();
    let has_time = is_series && shape.len() == axes + 2;
    if shape.len() != axes + 1 + usize::from(has_time)
        || shape.last() != Some(&(axes as u64))
        || shape.contains(&0)
    {
        let hint = match axes {
            2 => "a plane takes the shape (nx, ny, 2), or with an `interval` (nt, nx, ny, 2)",
            _ => {
                "a volume takes the shape (nx, ny, nz, 3), or with an `interval` (nt, nx, ny, nz, 3)"
            }
        };
        return Err(refusal(format!("its shape is {shape:?}"), hint));
    }
    let (times, time_stride) = if has_time { (shape.remove(0), strides.remove(0)) } else { (1, 0) };
    let numbers: Result<Vec<f32>, _> = match file.try_data::<f32>() {
        Ok(singles) => singles.collect(),
        Err(file) => (file.data::<f64>())
            .map_err(|_| refusal("its numbers are neither float32 nor float64", SAVE_AGAIN))?
            .map(|number| number.map(|number| number as f32))
            .collect(),
    };
    let numbers = numbers.map_err(|_| refusal("it is cut short", "copy or save it again"))?;
    if !numbers.iter().all(|number| number.is_finite()) {
        let hint = "put zero where there is no wind, as `numpy.nan_to_num` does";
        return Err(refusal("it holds a number that is not finite", hint));
    }
    let cells = [0, 1, 2].map(|axis| if axis < axes { shape[axis] as i32 } else { 1 });
    let velocity = |time: u64, cell: IVec3| {
        let first: u64 = (0..axes).map(|axis| cell[axis] as u64 * strides[axis]).sum();
        let part = |axis: usize| {
            numbers[(time * time_stride + first + axis as u64 * strides[axes]) as usize]
        };
        Vec3::new(part(0), part(1), if axes == 3 { part(2) } else { 0.0 })
    };
    Ok((0..times)
        .map(|time| WindField::on_grid(cells.into(), |cell| velocity(time, cell)))
        .collect())
}

/// The reader trusts a header's length, its nesting and the product of its shape. So the header must
/// be short, hold one dictionary and one tuple, and have only decimal numbers with a small product.
pub(in crate::import) fn has_plain_header(bytes: &[u8]) -> bool {
    let header = match bytes.get(6..) {
        Some([1, _, low, high, rest @ ..] | [2 | 3, _, low, high, 0, 0, rest @ ..]) => {
            rest.get(..usize::from(u16::from_le_bytes([*low, *high])))
        }
        _ => None,
    };
    header.and_then(|header| str::from_utf8(header).ok()).is_some_and(|header| {
        let words = header.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let product: Option<f64> = words
            .filter(|word| word.starts_with(|letter: char| letter.is_ascii_digit()))
            .map(|number| number.parse::<u64>().ok().map(|number| number.max(1) as f64))
            .product();
        header.matches(['(', '[', '{']).count() <= 2 && product.is_some_and(|count| count < 1e18)
    })
}
