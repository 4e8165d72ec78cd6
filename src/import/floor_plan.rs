//! Which cells of a floor plan are walls: from a picture, a MovingAI map, or a grid of numbers.

use super::raster::{self, Raster, Refusal, refusal};
use crate::base::files;
use crate::space::Cells;
use png::Transformations;

/// Which pixels of a picture are walls.
#[derive(Clone, Copy, Debug)]
pub struct Ink {
    pub is_light: bool,
    /// The brightness that parts walls from floor, from 0 for black to 1 for white.
    pub threshold: f64,
}

pub fn read(name: &str, bytes: &[u8], ink: Ink) -> Result<Cells<bool>, Refusal> {
    let ending = raster::ending(name);
    let Raster { size, values } = match &*ending {
        "png" => picture(bytes, ink)?,
        "map" => moving_ai(&files::text(bytes))?,
        "npy" | "asc" | "txt" => raster::read(name, bytes)?,
        _ => {
            let hint = "give a .png, a MovingAI .map, a .npy, or an ESRI ASCII grid as .asc";
            return Err(refusal("its name does not tell its format", hint));
        }
    };
    let is_wall = values.iter().map(|value| *value != 0.0 && !value.is_nan());
    let walls = Cells::new(raster::flat(size)?, is_wall.collect());
    let hint = match &*ending {
        "png" => {
            "walls are the pixels darker than `threshold`, or lighter with `walls = \"light\"`"
        }
        "map" => "write `@` for a wall, and `.` for the floor",
        _ => "write 1 for a wall, and 0 for the floor",
    };
    match walls.extremes() {
        [false, true] => Ok(walls),
        [true, _] => Err(refusal("it is all wall", hint)),
        _ => Err(refusal("it has no wall", hint)),
    }
}

/// What is transparent shows the floor.
fn picture(bytes: &[u8], Ink { is_light, threshold }: Ink) -> Result<Raster, Refusal> {
    raster::pixels(bytes, Transformations::normalize_to_color8(), |colour, opacity| {
        let [red, green, blue] = colour.map(|part| f64::from(part) / 255.0);
        let opacity = opacity.map_or(1.0, |it| f64::from(it) / 255.0);
        let own = 0.299 * red + 0.587 * green + 0.114 * blue;
        let brightness = opacity * own + (1.0 - opacity) * f64::from(!is_light);
        Some(f64::from(if is_light { brightness > threshold } else { brightness < threshold }))
    })
}

/// The first row is the highest y. Water is a wall, since nothing can enter it from the land.
fn moving_ai(text: &str) -> Result<Raster, Refusal> {
    const HEADER: &str = "begin it with the lines `type octile`, `height 30`, `width 40` and `map`";
    let at = |line: usize, cause: &str, hint| refusal(format!("line {line}: {cause}"), hint);
    let text = raster::with_line_feeds(text);
    let mut lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
    let mut sides = [None; 2];
    let start = loop {
        let Some((words, line)) = lines.next() else {
            return Err(refusal("it has no line `map`", HEADER));
        };
        let words = words.to_ascii_lowercase();
        match words.split_whitespace().collect::<Vec<_>>()[..] {
            ["map"] => break line,
            ["type", ..] => {}
            [side @ ("width" | "height"), count] => {
                let cause = format!("the {side} is not a whole number");
                let count = count.parse::<u64>().map_err(|_| at(line, &cause, HEADER))?;
                sides[usize::from(side == "height")] = Some(count);
            }
            _ if words.starts_with('#') => {}
            _ => return Err(at(line, "this is no part of a MovingAI map's header", HEADER)),
        }
    };
    let [Some(width), Some(height)] = sides else {
        return Err(at(start, "`width` and `height` must come before this", HEADER));
    };
    let size = raster::checked([width, height, 1])?;
    let fit = "make `height` and `width` fit the rows";
    let mut rows = Vec::new();
    for (row, line) in lines {
        if rows.len() == size[1] {
            return Err(at(line, &format!("it goes on after {height} rows"), fit));
        }
        let cell = |letter: char| match letter {
            '.' | 'G' | 'S' => Ok(0.0),
            '@' | 'O' | 'T' | 'W' => Ok(1.0),
            _ => Err(at(
                line,
                &format!("`{}` is no sort of cell", letter.escape_debug()),
                "write `.`, `G` or `S` for the floor, and `@`, `O`, `T` or `W` for a wall",
            )),
        };
        let cells = row.chars().take(size[0]).map(cell).collect::<Result<Vec<_>, _>>()?;
        let count = row.chars().count();
        if count != size[0] {
            return Err(at(line, &format!("this row has {count} cells, not {width}"), fit));
        }
        rows.push(cells);
    }
    if rows.len() < size[1] {
        return Err(refusal(format!("it ends after {} rows of {height}", rows.len()), fit));
    }
    Ok(Raster { size, values: rows.into_iter().rev().flatten().collect() })
}
