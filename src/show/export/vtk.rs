//! VTK's XML formats, for ParaView: voxels as `.vti`, actors as `.vtp`, and a `.pvd` of both in time.

use super::grid::Grid;
use super::{Placement, Request, Written};
use crate::base::diagnostic::Error;
use crate::base::math::Clock;
use crate::lang::{Type, Var};
use crate::record::{LONGEST_ARRAY, make_folder, remove_file, replace_file};
use crate::show::Playhead;
use crate::show::moment::{Group, Moment};
use crate::show::plottable::is_one_number;
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::ZlibEncoder};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const USUAL_FRAMES: u64 = 50;
/// The name and the extension of the file that each part has at each time.
const PARTS: [(&str, &str); 2] = [("actors", "vtp"), ("voxels", "vti")];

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
    let mut files = BTreeSet::new();
    let walked = frames.each(playhead, |moment, _| {
        let mut part = |number: usize| {
            let (name, extension) = PARTS[number];
            let file = format!("{folder}/{name}_{:07}.{extension}", moment.tick);
            let time = Clock::new(moment.model.scene.dt).at(moment.tick);
            let quoted = escaped(&file);
            parts.push(format!(
                r#"<DataSet timestep="{time}" part="{number}" name="{name}" file="{quoted}"/>"#
            ));
            files.insert(path.with_file_name(&file));
            path.with_file_name(file)
        };
        write_actors(moment, request.one_in, &part(0))?;
        if moment.scents.is_empty()
            && moment.model.scene.layers.is_empty()
            && moment.solids.is_empty()
        {
            return Ok(());
        }
        write_image(moment, &Grid::of(moment)?, &part(1))
    });
    // They may be of a replay that has turned out not to be the stored run.
    walked.inspect_err(|_| files.iter().for_each(|file| _ = remove_file(file)))?;
    document(path, "Collection", "", |out| writeln!(out, "{}", parts.join("\n")))?;
    // ParaView also opens a folder's numbered files as one series.
    let mut stale = frames_in(&path.with_file_name(folder)).filter(|file| !files.contains(file));
    stale.try_for_each(|file| remove_file(&file))?;
    Ok(Written::of(&frames))
}

/// The files of a folder that are named as frames are.
fn frames_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_frame = |path: &PathBuf| {
        let file = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let tick = file.split(['_', '.']).nth(1).and_then(|digits| digits.parse::<u64>().ok());
        tick.is_some_and(|tick| {
            PARTS.iter().any(|(name, extension)| file == format!("{name}_{tick:07}.{extension}"))
        })
    };
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(is_frame)
}

/// Each voxel is a cell, with each scent and each layer that is known, and whether it is solid.
pub fn write_image(moment: &Moment<'_>, grid: &Grid, path: &Path) -> Result<(), Error> {
    let scents = moment.model.vocabulary.scents.iter().enumerate();
    let scents: Vec<_> = scents.filter_map(|(at, name)| Some((name, moment.scent(at)?))).collect();
    let Placement { origin: [x, y, z], voxel } = grid.placement(moment);
    let extent = format!("0 {} 0 {} 0 {}", grid.size.x, grid.size.y, grid.size.z);
    let attributes = format!(
        r#" WholeExtent="{extent}" Origin="{x} {y} {z}" Spacing="{voxel} {voxel} {voxel}""#
    );
    document(path, "ImageData", &attributes, |out| {
        let layers = || moment.model.vocabulary.layers.iter().zip(moment.layers());
        let names = scents.iter().map(|(name, _)| *name);
        // No scent's or layer's name has a space.
        let shown =
            names.chain(layers().map(|((name, _), _)| name)).next().map_or("is solid", |it| it);
        writeln!(out, "<Piece Extent=\"{extent}\">\n<CellData Scalars=\"{}\">", escaped(shown))?;
        for (name, field) in scents {
            let values = grid.concentrations(field).into_iter();
            array(out, name, "Float32", 1, values.flat_map(f32::to_le_bytes))?;
        }
        for ((name, ty), layer) in layers() {
            let values = grid.values(layer, moment.solids).into_iter();
            match ty {
                Type::Boolean => array(out, name, "UInt8", 1, values.map(|it| it as u8)),
                Type::Integer => {
                    array(out, name, "Int32", 1, values.flat_map(|it| (it as i32).to_le_bytes()))
                }
                _ => {
                    array(out, name, "Float32", 1, values.flat_map(|it| (it as f32).to_le_bytes()))
                }
            }?;
        }
        let is_solid = |voxel| u8::from(moment.solids.material_at(voxel).is_some());
        array(out, "is solid", "UInt8", 1, grid.voxels().map(is_solid))?;
        writeln!(out, "</CellData>\n</Piece>")
    })
}

fn write_actors(moment: &Moment<'_>, one_in: u32, path: &Path) -> Result<(), Error> {
    let programs = &moment.model.programs;
    let groups = moment.groups.iter().copied();
    let mut actors: Vec<(Group<'_>, usize)> = groups
        .flat_map(|group| group.rows_by_id(one_in).into_iter().map(move |row| (group, row)))
        .collect();
    actors.sort_by_key(|(group, row)| group.ids()[*row]);
    let vars = programs.iter().flat_map(|program| &program.vars);
    let vars: BTreeSet<_> = vars.flat_map(columns).collect();
    let count = actors.len() as u32;
    let all = || actors.iter().copied();
    let singles = |vector: glam::Vec3| vector.to_array().into_iter().flat_map(f32::to_le_bytes);
    document(path, "PolyData", "", |out| {
        writeln!(out, "<Piece NumberOfPoints=\"{count}\" NumberOfVerts=\"{count}\">\n<Points>")?;
        let positions = all().flat_map(|(group, row)| group.position(row).to_array());
        array(out, "position", "Float64", 3, positions.flat_map(f64::to_le_bytes))?;
        writeln!(out, "</Points>\n<Verts>")?;
        array(out, "connectivity", "Int32", 1, (0..count).flat_map(u32::to_le_bytes))?;
        array(out, "offsets", "Int32", 1, (1..=count).flat_map(u32::to_le_bytes))?;
        writeln!(out, "</Verts>\n<PointData Vectors=\"heading\">")?;
        array(
            out,
            "id",
            "Int32",
            1,
            all().flat_map(|(group, row)| group.ids()[row].to_le_bytes()),
        )?;
        array(out, "kind", "UInt8", 1, all().map(|(group, _)| group.kind as u8))?;
        array(
            out,
            "velocity",
            "Float32",
            3,
            all().flat_map(|(group, row)| singles(group.velocity(row))),
        )?;
        array(
            out,
            "heading",
            "Float32",
            3,
            all().flat_map(|(group, row)| singles(group.heading(row))),
        )?;
        array(
            out,
            "radius",
            "Float32",
            1,
            all().flat_map(|(group, row)| group.radius(row).to_le_bytes()),
        )?;
        for (name, element) in vars {
            let has_it = |var: &Var| match element {
                Some(_) => columns(var).any(|column| column == (name, element)),
                None => var.name == *name && !var.ty.is_array(),
            };
            let places: Vec<_> =
                programs.iter().map(|it| it.vars.iter().position(has_it)).collect();
            let values = all().map(|(group, row)| {
                places[group.kind].map_or(f64::NAN, |var| group.var(var, element.unwrap_or(0), row))
            });
            let name = element.map_or(name.clone(), |index| format!("{name}[{index}]"));
            array(out, &name, "Float64", 1, values.flat_map(f64::to_le_bytes))?;
        }
        writeln!(out, "</PointData>\n</Piece>")
    })
}

/// A var that is one number, or each element of a short array of such.
fn columns(var: &Var) -> impl Iterator<Item = (&String, Option<usize>)> {
    let (ty, len) = var.ty.elements();
    let is_exported = var.field.is_some() && is_one_number(ty) && len <= LONGEST_ARRAY;
    (0..if is_exported { len } else { 0 })
        .map(|index| (&var.name, var.ty.is_array().then_some(index)))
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
    let bytes = Vec::from_iter(bytes);
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::fast());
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
