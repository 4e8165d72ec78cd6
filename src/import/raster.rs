//! Grids of numbers, from NumPy's arrays, grey pictures and ESRI's ASCII grids.

use super::wind::npy::has_plain_header;
use crate::base::{files, limits};
use glam::DVec2;
use npyz::{DType, Endianness, NpyHeader, TypeChar};
use png::{ColorType, Transformations};
use std::borrow::Cow;
use std::io::Cursor;

#[derive(Clone, Debug, PartialEq)]
pub struct Raster {
    pub size: [usize; 3],
    /// By x fastest, then y, then z. One is NaN only where an ESRI grid has no data.
    pub values: Vec<f64>,
}

/// What is wrong, and what to change.
pub type Refusal = (String, String);

pub(super) fn refusal(cause: impl ToString, hint: impl ToString) -> Refusal {
    (cause.to_string(), hint.to_string())
}

/// The ending of the name tells the format.
pub fn read(name: &str, bytes: &[u8]) -> Result<Raster, Refusal> {
    match &*ending(name) {
        "npy" => array(bytes, f64::is_finite),
        "png" => picture(bytes),
        "asc" | "txt" => grid(&files::text(bytes)).map(|(raster, _)| raster),
        _ => Err(refusal(
            "its name does not tell its format",
            "give a .npy, a .png, or an ESRI ASCII grid as .asc or .txt",
        )),
    }
}

/// In small letters.
pub fn ending(name: &str) -> String {
    name.rsplit_once('.').map_or_else(String::new, |(_, ending)| ending.to_ascii_lowercase())
}

/// The size of one that must have a single value over each cell.
pub(super) fn flat([width, depth, layers]: [usize; 3]) -> Result<[usize; 2], Refusal> {
    let cause = || format!("its shape is [{width}, {depth}, {layers}]");
    (layers == 1)
        .then_some([width, depth])
        .ok_or_else(|| refusal(cause(), "give the shape (nx, ny)"))
}

/// Old Mac programs end a line with a carriage return alone.
pub(super) fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.contains('\n') { text.into() } else { text.replace('\r', "\n").into() }
}

/// Whatever can be exported as a `.npy` can be read back.
pub(super) fn checked(size: [u64; 3]) -> Result<[usize; 3], Refusal> {
    match size.into_iter().fold(1, u64::saturating_mul) {
        0 => Err(refusal("it has no cells", "give at least one along each axis")),
        cells if cells > limits::EXPORTED_VOXELS as u64 => Err(refusal(
            format!("it has over {} cells", limits::EXPORTED_VOXELS),
            "crop it, or make it coarser",
        )),
        _ => Ok(size.map(|side| side as usize)),
    }
}

/// The array is indexed by x, y and perhaps z.
pub(super) fn array(bytes: &[u8], is_allowed: fn(f64) -> bool) -> Result<Raster, Refusal> {
    const SAVE_AGAIN: &str = "save an array of floats, integers or booleans with `numpy.save`";
    let mut data = bytes;
    let header = (has_plain_header(bytes).then(|| NpyHeader::from_reader(&mut data).ok()))
        .flatten()
        .ok_or_else(|| refusal("it is not a .npy file of plain numbers", SAVE_AGAIN))?;
    let size = checked(match *header.shape() {
        [x, y] => [x, y, 1],
        [x, y, z] => [x, y, z],
        ref shape => {
            let hint = "give the shape (nx, ny), or (nx, ny, nz)";
            return Err(refusal(format!("its shape is {shape:?}"), hint));
        }
    })?;
    let dtype = header.dtype();
    let unknown = || refusal(format!("its type is {}", dtype.descr()), SAVE_AGAIN);
    let DType::Plain(plain) = &dtype else { return Err(unknown()) };
    let width = plain.size_field() as usize;
    let number: fn(u64) -> f64 = match (plain.type_char(), width) {
        (TypeChar::Bool, 1) => |bits| f64::from(bits != 0),
        (TypeChar::Uint, 1 | 2 | 4 | 8) => |bits| bits as f64,
        (TypeChar::Int, 1) => |bits| f64::from(bits as i8),
        (TypeChar::Int, 2) => |bits| f64::from(bits as i16),
        (TypeChar::Int, 4) => |bits| f64::from(bits as i32),
        (TypeChar::Int, 8) => |bits| bits as i64 as f64,
        (TypeChar::Float, 2) => half_float,
        (TypeChar::Float, 4) => |bits| f64::from(f32::from_bits(bits as u32)),
        (TypeChar::Float, 8) => f64::from_bits,
        (TypeChar::Float, _) => {
            let cause = "it holds long doubles, whose layout depends on the machine";
            return Err(refusal(cause, "save it after `astype(float)`"));
        }
        _ => return Err(unknown()),
    };
    let count = size.iter().product();
    if data.len() / width < count {
        return Err(refusal("it is cut short", "copy or save it again"));
    }
    let mut values = Vec::with_capacity(count);
    for index in 0..count {
        let cell = [index % size[0], index / size[0] % size[1], index / (size[0] * size[1])];
        let place: usize =
            cell.iter().zip(header.strides()).map(|(at, by)| at * *by as usize).sum();
        let own = data[place * width..][..width].iter();
        let append = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let value = number(match plain.endianness() {
            Endianness::Big => own.fold(0, append),
            _ => own.rfold(0, append),
        });
        if !is_allowed(value) {
            return Err(refusal(
                format!("it holds {value} at {:?}", &cell[..header.shape().len()]),
                "put a finite number there, as `numpy.nan_to_num` does",
            ));
        }
        values.push(value);
    }
    Ok(Raster { size, values })
}

/// A sign, 5 bits of exponent and 10 of fraction.
fn half_float(bits: u64) -> f64 {
    let fraction = (bits & 1023) as f64;
    let size = match (bits >> 10 & 31) as i32 {
        0 => libm::scalbn(fraction, -24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        exponent => libm::scalbn(1024.0 + fraction, exponent - 25),
    };
    if bits >> 15 == 0 { size } else { -size }
}

/// Each pixel gives its grey as it is stored, whatever its opacity. The top row is the highest y.
fn picture(bytes: &[u8]) -> Result<Raster, Refusal> {
    pixels(bytes, Transformations::IDENTITY, |[red, green, blue], _| {
        (red == green && green == blue).then_some(f64::from(red))
    })
}

/// `value` takes a pixel's colour and any opacity. It gives nothing for a colour that has no value.
pub(super) fn pixels(
    bytes: &[u8],
    transformations: Transformations,
    value: impl Fn([u16; 3], Option<u16>) -> Option<f64>,
) -> Result<Raster, Refusal> {
    let damaged = |why: String| refusal(format!("it is not a sound PNG: {why}"), "save it again");
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(transformations);
    let mut reader = decoder.read_info().map_err(|error| damaged(error.to_string()))?;
    let (width, height) = reader.info().size();
    let size = checked([width.into(), height.into(), 1])?;
    let length = reader.output_buffer_size().ok_or_else(|| damaged("it is too large".into()))?;
    let mut pixels = vec![0; length];
    let frame = reader.next_frame(&mut pixels).map_err(|error| damaged(error.to_string()))?;
    if (frame.width, frame.height) != (width, height) {
        return Err(damaged("its first frame does not fill it".into()));
    }
    let palette = reader.info().palette.as_deref().unwrap_or_default().as_chunks::<3>().0;
    let depth = frame.bit_depth as usize;
    let mut values = Vec::with_capacity(size[0] * size[1]);
    for (row, line) in pixels.chunks(frame.line_size).enumerate().rev() {
        for column in 0..size[0] {
            let sample = |channel: usize| {
                let bit = (column * frame.color_type.samples() + channel) * depth;
                match depth {
                    16 => u16::from_be_bytes([line[bit / 8], line[bit / 8 + 1]]),
                    _ => u16::from(line[bit / 8] << (bit % 8) >> (8 - depth)),
                }
            };
            let colour = match frame.color_type {
                ColorType::Grayscale | ColorType::GrayscaleAlpha => [sample(0); 3],
                ColorType::Rgb | ColorType::Rgba => [0, 1, 2].map(sample),
                ColorType::Indexed => (palette.get(usize::from(sample(0))))
                    .ok_or_else(|| damaged("a pixel is not in its palette".into()))?
                    .map(u16::from),
            };
            let channels = frame.color_type.samples();
            let opacity = channels.is_multiple_of(2).then(|| sample(channels - 1));
            let Some(value) = value(colour, opacity) else {
                return Err(refusal(
                    format!(
                        "the pixel {column} from the left and {row} from the top has a colour, \
                         so its value is ambiguous"
                    ),
                    "save the picture in shades of grey",
                ));
            };
            values.push(value);
        }
    }
    Ok(Raster { size, values })
}

/// Those for the corner and the centre place the grid on the Earth, and are not used.
const KEYS: [&str; 10] = [
    "ncols",
    "nrows",
    "nodata_value",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
];

/// With the sides of a cell, if it has them. The first row is the highest y. Rows need not end where
/// lines do.
pub(super) fn grid(text: &str) -> Result<(Raster, Option<DVec2>), Refusal> {
    let text = with_line_feeds(text);
    const HEADER: &str = "begin an ESRI ASCII grid with lines such as `ncols 40` and `nrows 30`";
    let at =
        |line: usize, cause: String, hint: &str| refusal(format!("line {line}: {cause}"), hint);
    let quoted =
        |word: &str| format!("`{}`", word.chars().take(40).collect::<String>().escape_debug());
    let mut words = (text.lines().zip(1..))
        .flat_map(|(words, line)| words.split_whitespace().map(move |word| (word, line)))
        .peekable();
    // ArcGIS writes the decimal mark of its locale, and never parts thousands.
    let number = |word: &str| word.parse::<f64>().or_else(|_| word.replace(',', ".").parse()).ok();
    let mut header = [None; KEYS.len()];
    let is_key = |word: &str| word.starts_with(char::is_alphabetic) && word.parse::<f64>().is_err();
    while let Some((word, line)) = words.next_if(|(word, _)| is_key(word)) {
        let Some(key) = KEYS.iter().position(|key| key.eq_ignore_ascii_case(word)) else {
            let hint = format!("use only {}", KEYS.join(", "));
            return Err(at(line, format!("{} is no key of an ESRI grid", quoted(word)), &hint));
        };
        let value = (words.next_if(|(_, own)| *own == line))
            .and_then(|(value, _)| number(value))
            .ok_or_else(|| at(line, format!("`{word}` has no number"), HEADER))?;
        if header[key].replace((value, line)).is_some() {
            return Err(at(line, format!("`{word}` is given twice"), "remove one"));
        }
    }
    let first_line = words.peek().map_or(1, |(_, line)| *line);
    let side = |key: usize| match header[key] {
        Some((count, _)) if count >= 1.0 && count.fract() == 0.0 => Ok(count as u64),
        Some((count, line)) => {
            Err(at(line, format!("`{}` is {count}", KEYS[key]), "give a whole number from 1 up"))
        }
        None => Err(at(first_line, format!("no `{}` comes before this", KEYS[key]), HEADER)),
    };
    let size = checked([side(0)?, side(1)?, 1])?;
    let count = size[0] * size[1];
    let misfit = |line: usize, cause: &str| {
        let cause = format!("{cause} {} rows of {} numbers", size[1], size[0]);
        at(line, cause, "make `nrows` and `ncols` fit the numbers")
    };
    let is_missing = |value: f64| {
        header[2].is_some_and(|(missing, _)| value == missing || value.is_nan() && missing.is_nan())
    };
    let mut values = Vec::new();
    for (word, line) in words {
        if values.len() == count {
            return Err(misfit(line, "it goes on after"));
        }
        values.push(match number(word) {
            Some(value) if is_missing(value) => f64::NAN,
            Some(value) if value.is_finite() => value,
            _ => {
                let hint = "write a number such as 1.5, or the header's `NODATA_value`";
                return Err(at(line, format!("{} is not a finite number", quoted(word)), hint));
            }
        });
    }
    if values.len() < count {
        return Err(misfit(text.lines().count(), "it ends before"));
    }
    values.reverse();
    values.chunks_mut(size[0]).for_each(<[f64]>::reverse);
    let [.., square, dx, dy] = header.map(|entry| entry.map(|(value, _)| value));
    let cell = dx.or(square).zip(dy.or(square)).map(DVec2::from).filter(|it| it.is_finite());
    Ok((Raster { size, values }, cell))
}

#[cfg(test)]
mod tests {
    use super::*;
    use png::BitDepth;

    fn npy(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
        let header =
            format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': ({shape}), }}\n");
        [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
            .concat()
    }

    /// Two pixels each way.
    fn png(colour: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 2, 2);
        encoder.set_color(colour);
        encoder.set_depth(depth);
        if colour == ColorType::Indexed {
            encoder.set_palette(&[9, 9, 9, 70, 70, 70, 255, 0, 0][..]);
        }
        encoder.write_header().unwrap().write_image_data(data).unwrap();
        bytes
    }

    fn assert_refused(name: &str, bytes: &[u8], cause: &str) {
        let (found, _) = read(name, bytes).unwrap_err();
        assert!(found.contains(cause), "{found}");
    }

    #[test]
    fn an_array_is_indexed_by_x_first_in_either_order() {
        let expected = Raster { size: [2, 3, 1], values: vec![0.0, 3.0, 1.0, 4.0, 2.0, 5.0] };
        for (fortran, data) in [("False", [0, 1, 2, 3, 4, 5]), ("True", [0, 3, 1, 4, 2, 5])] {
            assert_eq!(read("a.NPY", &npy("|u1", fortran, "2, 3", &data)).unwrap(), expected);
        }
        let volume = read("a.npy", &npy("|u1", "False", "2, 1, 2", &[0, 1, 2, 3])).unwrap();
        assert_eq!(volume, Raster { size: [2, 1, 2], values: vec![0.0, 2.0, 1.0, 3.0] });
    }

    #[test]
    fn an_array_may_hold_any_plain_numbers() {
        let cases: [(&str, &[u8], f64); 10] = [
            ("|b1", &[1], 1.0),
            ("|i1", &[254], -2.0),
            (">i2", &(-300i16).to_be_bytes(), -300.0),
            ("<i4", &(-70_000i32).to_le_bytes(), -70_000.0),
            ("<i8", &(-5i64).to_le_bytes(), -5.0),
            (">u4", &u32::MAX.to_be_bytes(), 4_294_967_295.0),
            ("<f2", &0xc100u16.to_le_bytes(), -2.5),
            ("<f2", &1u16.to_le_bytes(), 1.0 / 16_777_216.0),
            (">f4", &1.5f32.to_be_bytes(), 1.5),
            ("<f8", &0.1f64.to_le_bytes(), 0.1),
        ];
        for (descr, data, value) in cases {
            assert_eq!(read("a.npy", &npy(descr, "False", "1, 1", data)).unwrap().values, [value]);
        }
    }

    #[test]
    fn a_bad_array_is_refused() {
        let gap = [1.0, f32::NAN].map(f32::to_le_bytes).concat();
        for (descr, shape, data, cause) in [
            ("<f4", "1, 2", &gap[..], "NaN at [0, 1]"),
            ("<f2", "1, 1", &[0, 0x7c], "inf at [0, 0]"),
            ("<f4", "2, 2", &gap, "cut short"),
            ("<f4", "2,", &gap, "shape is [2]"),
            ("<f4", "0, 2", &[], "no cells"),
            ("<f4", "100000, 100000", &[], "over 134217728 cells"),
            ("<c8", "1, 1", &gap, "<c8"),
        ] {
            assert_refused("a.npy", &npy(descr, "False", shape, data), cause);
        }
        assert_refused("a.npy", b"ncols 1", "not a .npy");
        assert_refused("a.tif", b"", "format");
    }

    #[test]
    fn a_picture_gives_its_stored_greys_from_the_bottom_up() {
        let cases: [(_, _, &[u8], _); 6] = [
            (ColorType::Grayscale, BitDepth::One, &[0x80, 0x40], [0, 1, 1, 0]),
            (ColorType::Grayscale, BitDepth::Four, &[0x12, 0x3f], [3, 15, 1, 2]),
            (ColorType::Grayscale, BitDepth::Sixteen, &[1, 0, 0, 2, 0, 3, 0, 4], [3, 4, 256, 2]),
            (ColorType::GrayscaleAlpha, BitDepth::Eight, &[1, 9, 2, 9, 3, 9, 4, 9], [3, 4, 1, 2]),
            (ColorType::Rgb, BitDepth::Eight, &[1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4], [3, 4, 1, 2]),
            (ColorType::Indexed, BitDepth::Two, &[0x10, 0x50], [70, 70, 9, 70]),
        ];
        for (colour, depth, data, greys) in cases {
            let expected = Raster { size: [2, 2, 1], values: greys.map(f64::from).into() };
            assert_eq!(read("a.png", &png(colour, depth, data)).unwrap(), expected);
        }
    }

    #[test]
    fn a_coloured_or_damaged_picture_is_refused() {
        let indexed = |data| png(ColorType::Indexed, BitDepth::Eight, data);
        assert_refused("a.png", &indexed(&[0, 2, 0, 0]), "1 from the left and 0 from the top");
        assert_refused("a.png", &indexed(&[0, 3, 0, 0]), "palette");
        assert_refused("a.png", &indexed(&[0; 4])[..60], "not a sound PNG");
    }

    #[test]
    fn a_grid_has_its_first_row_on_top_and_may_lack_data() {
        for missing in ["-9999", "nan"] {
            let text = format!(
                "\u{feff}NROWS 2\r\ncellsize 0,5\r\nNoData_Value {missing}\r\nncols 3\r\n\
                 {missing} 2 3\r\n4 5,0\r\n6e0\r\n"
            );
            let Raster { size, values } = read("a.Asc", text.as_bytes()).unwrap();
            assert_eq!(format!("{size:?} {values:?}"), "[3, 2, 1] [4.0, 5.0, 6.0, NaN, 2.0, 3.0]");
        }
    }

    #[test]
    fn a_bad_grid_is_refused_by_its_line() {
        for (text, cause) in [
            ("ncols 2\n1 2", "line 2: no `nrows`"),
            ("ncols 2\nrows 1\n1 2", "line 2: `rows` is no key"),
            ("ncols\n2", "line 1: `ncols` has no number"),
            ("ncols 2\nncols 2", "line 2: `ncols` is given twice"),
            ("ncols 2.5\nnrows 1", "line 1: `ncols` is 2.5"),
            ("ncols 1e30\nnrows 1e30", "over 134217728 cells"),
            ("ncols 2\nnrows 1\n1 x", "line 3: `x` is not"),
            ("ncols 2\nnrows 1\n1 inf", "line 3: `inf` is not"),
            ("ncols 2\nnrows 2\n1 2\n3", "line 4: it ends before"),
            ("ncols 2\nnrows 1\n1 2\n3", "line 4: it goes on after"),
        ] {
            assert_refused("a.txt", text.as_bytes(), cause);
        }
    }
}
