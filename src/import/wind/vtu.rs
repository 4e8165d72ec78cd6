//! Points and velocities from VTK's unstructured grid.

use super::{Refusal, Samples, names, refusal};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use glam::DVec3;
use std::borrow::Cow;
use vtkio::model::{Attribute, DataArray, DataSet, IOBuffer, Piece, UnstructuredGridPiece};

const SAVE_AGAIN: &str =
    "save it again from ParaView as a .vtu file, with the data mode Binary and the compressor ZLib";

fn damaged() -> Refusal {
    refusal("it is damaged", SAVE_AGAIN)
}

pub(super) fn read(bytes: &[u8], array: Option<&str>) -> Result<Samples, Refusal> {
    let bytes = &with_sizes_of_last_blocks(bytes)[..];
    // The reader takes the offsets in a file on trust.
    let parsed =
        std::panic::catch_unwind(|| vtkio::Vtk::parse_xml(bytes)).map_err(|_| damaged())?;
    let file = parsed.map_err(|cause| match cause.to_string() {
        cause if cause.contains("`raw`") => refusal("its data is appended raw", SAVE_AGAIN),
        cause => refusal(cause.chars().take(200).collect::<String>(), SAVE_AGAIN),
    })?;
    let DataSet::UnstructuredGrid { pieces, .. } = file.data else {
        return Err(refusal("it is not an unstructured grid", SAVE_AGAIN));
    };
    let mut samples = Samples::default();
    for piece in pieces {
        let Piece::Inline(piece) = piece else {
            return Err(refusal("its pieces are in other files", SAVE_AGAIN));
        };
        add(*piece, array, &mut samples)?;
    }
    Ok(samples)
}

/// A compressed array begins with its number of blocks, their size, and the size of the last. VTK writes
/// 0 for a last block that is full, and vtkio 0.7 then leaves that block out.
fn with_sizes_of_last_blocks(bytes: &[u8]) -> Cow<'_, [u8]> {
    let mut mended = Cow::from(bytes);
    let Some(text) = str::from_utf8(bytes).ok().filter(|it| it.contains("compressor=")) else {
        return mended;
    };
    let word = if attribute(text, "header_type") == Some("UInt64") { 8 } else { 4 };
    let appended =
        text.find("<AppendedData").and_then(|tag| Some(tag + text[tag..].find('_')? + 1));
    let start_of = |tag: usize| {
        let (head, rest) = text[tag..].split_once('>')?;
        match attribute(head, "format")? {
            "binary" => Some(text.len() - rest.trim_start().len()),
            "appended" => appended?.checked_add(attribute(head, "offset")?.trim().parse().ok()?),
            _ => None,
        }
    };
    for start in text.match_indices("<DataArray").filter_map(|(tag, _)| start_of(tag)) {
        let letters = bytes.get(start..).and_then(|rest| rest.get(..4 * word));
        if let Some(mut words) = letters.and_then(|it| BASE64_STANDARD.decode(it).ok())
            && words.get(2 * word..) == Some(&[0; 8][..word])
            && words[..word] != [0; 8][..word]
        {
            words.copy_within(word..2 * word, 2 * word);
            let letters = BASE64_STANDARD.encode(words);
            mended.to_mut()[start..][..4 * word].copy_from_slice(letters.as_bytes());
        }
    }
    mended
}

/// The value of the first with this name.
fn attribute<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.split_once(&format!("{name}="))?.1.get(1..)?.split(['"', '\'']).next()
}

/// A finite-volume solver's own values are those of its cells, so they come before those of corners.
fn add(
    piece: UnstructuredGridPiece,
    array: Option<&str>,
    samples: &mut Samples,
) -> Result<(), Refusal> {
    let of_cells = vectors_among(&piece.data.cell);
    let all = [&of_cells[..], &vectors_among(&piece.data.point)].concat();
    let chosen =
        names::velocity(&all.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), array)?;
    let velocities = triples(&all[chosen].data)?;
    let mut points = triples(&piece.points)?;
    if chosen < of_cells.len() {
        let (corners, ends) = piece.cells.cell_verts.into_xml();
        points = centres(&points, &corners, &ends).ok_or_else(damaged)?;
    }
    if points.len() != velocities.len() {
        return Err(damaged());
    }
    samples.points.extend(points);
    samples.velocities.extend(velocities.into_iter().map(DVec3::as_vec3));
    Ok(())
}

fn vectors_among(attributes: &[Attribute]) -> Vec<&DataArray> {
    let vectors = attributes.iter().filter_map(|attribute| match attribute {
        Attribute::DataArray(array) if array.num_comp() == 3 => Some(array),
        _ => None,
    });
    vectors.collect()
}

fn triples(numbers: &IOBuffer) -> Result<Vec<DVec3>, Refusal> {
    let numbers = numbers.cast_into::<f64>().ok_or_else(damaged)?;
    Ok(numbers.as_chunks().0.iter().copied().map(DVec3::from_array).collect())
}

/// The mean of each cell's corners. `ends` says where each cell's end among all.
fn centres(points: &[DVec3], corners: &[u64], ends: &[u64]) -> Option<Vec<DVec3>> {
    let centre = |(start, end): (&u64, &u64)| {
        let own = corners.get(*start as usize..*end as usize).filter(|own| !own.is_empty())?;
        let sum: Option<DVec3> = own.iter().map(|corner| points.get(*corner as usize)).sum();
        Some(sum? / own.len() as f64)
    };
    [0].iter().chain(ends).zip(ends).map(centre).collect()
}
