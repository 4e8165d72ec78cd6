//! VTK's XML formats, for ParaView: voxels as `.vti`, actors as `.vtp`, and a `.pvd` of both in time.

use super::grid::Grid;
use super::{Placement, Request, Written};
use crate::diagnostic::Error;
use crate::record::{make_folder, replace_file};
use crate::runtime::Simulation;
use crate::show::Playhead;
use crate::show::cast::rows_by_id;
use crate::show::plottable::{is_plottable, plotted};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::ZlibEncoder};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

const USUAL_FRAMES: u64 = 50;

/// The frames go in a folder beside the file: `run.pvd` has `run_frames/`.
pub fn write_series(
    playhead: &mut Playhead,
    request: &Request,
    path: &Path,
) -> Result<Written, Error> {
    let frames = request.selection.frames(playhead, USUAL_FRAMES)?;
    let folder = format!("{}_frames", path.file_stem().unwrap_or_default().display());
    make_folder(&path.with_file_name(&folder))?;
    let mut parts = Vec::new();
    let count = frames.each(playhead, |simulation, _| {
        let (environment, now) = (&simulation.environment, simulation.now());
        let mut part = |number: u32, name: &str, extension: &str| {
            let file = format!("{folder}/{name}_{now:07}.{extension}");
            let (time, quoted) = (now as f64 * simulation.model.scene.dt, escaped(&file));
            parts.push(format!(
                r#"<DataSet timestep="{time}" part="{number}" name="{name}" file="{quoted}"/>"#
            ));
            path.with_file_name(file)
        };
        write_actors(simulation, request.one_in, &part(0, "actors", "vtp"))?;
        if environment.air.fields.is_empty() && environment.solids.is_empty() {
            return Ok(());
        }
        write_image(simulation, &Grid::of(simulation)?, &part(1, "voxels", "vti"))
    })?;
    document(path, "Collection", "", |out| writeln!(out, "{}", parts.join("\n")))?;
    Ok(Written::of(frames, count))
}

/// Each voxel is a cell, with each scent's concentration and whether it is solid.
pub fn write_image(simulation: &Simulation, grid: &Grid, path: &Path) -> Result<(), Error> {
    let (environment, names) = (&simulation.environment, &simulation.model.vocabulary.scents);
    let Placement { origin: [x, y, z], voxel } = grid.placement(simulation);
    let extent = format!("0 {} 0 {} 0 {}", grid.size.x, grid.size.y, grid.size.z);
    let attributes = format!(
        r#" WholeExtent="{extent}" Origin="{x} {y} {z}" Spacing="{voxel} {voxel} {voxel}""#
    );
    document(path, "ImageData", &attributes, |out| {
        // No scent's name has a space.
        let shown = names.first().map_or("is solid", String::as_str);
        writeln!(out, "<Piece Extent=\"{extent}\">\n<CellData Scalars=\"{}\">", escaped(shown))?;
        for (name, field) in names.iter().zip(&environment.air.fields) {
            let values = grid.concentrations(field).into_iter();
            array(out, name, "Float32", 1, values.flat_map(f32::to_le_bytes))?;
        }
        let is_solid = |voxel| u8::from(environment.solids.material_at(voxel).is_some());
        array(out, "is solid", "UInt8", 1, grid.voxels().map(is_solid))?;
        writeln!(out, "</CellData>\n</Piece>")
    })
}

fn write_actors(simulation: &Simulation, one_in: u32, path: &Path) -> Result<(), Error> {
    let (herds, programs) = (&simulation.environment.herds, &simulation.model.programs);
    let of_herd = |herd| rows_by_id(herd, one_in).into_iter().map(move |row| (herd, row));
    let mut actors: Vec<_> = herds.iter().flat_map(of_herd).collect();
    actors.sort_by_key(|(herd, row)| herd.ids[*row]);
    let vars = programs.iter().flat_map(|program| &program.vars);
    let vars: BTreeSet<_> = vars.filter(|var| is_plottable(var)).map(|var| &var.name).collect();
    let (count, all) = (actors.len() as u32, || actors.iter().copied());
    let singles = |vector: glam::Vec3| vector.to_array().into_iter().flat_map(f32::to_le_bytes);
    document(path, "PolyData", "", |out| {
        writeln!(out, "<Piece NumberOfPoints=\"{count}\" NumberOfVerts=\"{count}\">\n<Points>")?;
        let positions = all().flat_map(|(herd, row)| herd.positions.get(row).to_array());
        array(out, "position", "Float64", 3, positions.flat_map(f64::to_le_bytes))?;
        writeln!(out, "</Points>\n<Verts>")?;
        array(out, "connectivity", "Int32", 1, (0..count).flat_map(u32::to_le_bytes))?;
        array(out, "offsets", "Int32", 1, (1..=count).flat_map(u32::to_le_bytes))?;
        writeln!(out, "</Verts>\n<PointData Vectors=\"heading\">")?;
        array(out, "id", "Int32", 1, all().flat_map(|(herd, row)| herd.ids[row].to_le_bytes()))?;
        array(out, "kind", "UInt8", 1, all().map(|(herd, _)| herd.kind as u8))?;
        array(
            out,
            "velocity",
            "Float32",
            3,
            all().flat_map(|(herd, row)| singles(herd.velocity(row))),
        )?;
        array(
            out,
            "heading",
            "Float32",
            3,
            all().flat_map(|(herd, row)| singles(herd.heading(row))),
        )?;
        array(
            out,
            "radius",
            "Float32",
            1,
            all().flat_map(|(herd, row)| herd.radius(row).to_le_bytes()),
        )?;
        for name in vars {
            let values = all().map(|(herd, row)| {
                let var = programs[herd.kind].vars.iter().position(|var| var.name == *name);
                var.map_or(f64::NAN, |var| plotted(herd.var(var, row)))
            });
            array(out, name, "Float64", 1, values.flat_map(f64::to_le_bytes))?;
        }
        writeln!(out, "</PointData>\n</Piece>")
    })
}

fn document(
    path: &Path,
    sort: &str,
    attributes: &str,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    replace_file(path, |out| {
        writeln!(out, r#"<?xml version="1.0"?>"#)?;
        let encoding =
            r#"byte_order="LittleEndian" header_type="UInt64" compressor="vtkZLibDataCompressor""#;
        writeln!(
            out,
            "<VTKFile type=\"{sort}\" version=\"1.0\" {encoding}>\n<{sort}{attributes}>"
        )?;
        fill(out)?;
        writeln!(out, "</{sort}>\n</VTKFile>")
    })
}

/// As one compressed block, after a header of the blocks' count and sizes.
fn array(
    out: &mut dyn Write,
    name: &str,
    sort: &str,
    parts: u8,
    bytes: impl Iterator<Item = u8>,
) -> io::Result<()> {
    let (bytes, mut packer) =
        (Vec::from_iter(bytes), ZlibEncoder::new(Vec::new(), Compression::fast()));
    packer.write_all(&bytes)?;
    let packed = packer.finish()?;
    let header =
        [1, bytes.len(), bytes.len(), packed.len()].map(|size| (size as u64).to_le_bytes());
    let [header, packed] = [header.as_flattened(), &packed].map(|it| BASE64_STANDARD.encode(it));
    let name = escaped(name);
    write!(
        out,
        r#"<DataArray Name="{name}" type="{sort}" NumberOfComponents="{parts}" format="binary">"#
    )?;
    writeln!(out, "{header}{packed}</DataArray>")
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
