//! Points and velocities from VTK's unstructured grid.

use super::{Refusal, Samples, names, refusal};
use glam::DVec3;
use vtkio::model::{Attribute, DataArray, DataSet, IOBuffer, Piece, UnstructuredGridPiece};

const SAVE_AGAIN: &str = "save it again from ParaView as a .vtu file, with the data mode Binary";

fn damaged() -> Refusal {
    refusal("it is damaged", SAVE_AGAIN)
}

pub(super) fn read(bytes: &[u8], array: Option<&str>) -> Result<Samples, Refusal> {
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
