//! The command `voxelize`.

use super::output::{Output, Status};
use super::run::means;
use crate::base::diagnostic::Error;
use crate::import::mesh::{Mesh, explain, span_in_words};
use crate::record::Guard;
use crate::show::preview;
use crate::space::{Boundary, Bounds, Node, Shape, Solids, Up, World};
use glam::{DAffine3, DVec3};
use indicatif::HumanBytes;
use serde::Serialize;
use std::{path::PathBuf, sync::Arc};

/// Turn a mesh into voxels as a scene would, and report on them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sillage voxelize scenes/maze.obj --voxel 0.25 -o maze.png
  sillage voxelize part.stl --scale 0.001 --voxel 0.002 --fill --json")]
pub struct Command {
    /// An .obj, .stl, .ply, .gltf, .glb or .vox file
    mesh: PathBuf,
    /// The edge of a voxel, in metres
    #[arg(long, value_name = "SIZE", value_parser = positive, allow_negative_numbers = true)]
    voxel: f64,
    /// Make the inside solid, keeping cavities
    #[arg(long)]
    fill: bool,
    /// The file's axis that points up [default: y for OBJ and glTF, otherwise z]
    #[arg(long, value_parser = ["y", "z"])]
    up: Option<String>,
    /// Metres in one unit of the file
    #[arg(long, default_value_t = 1.0, value_parser = positive, allow_negative_numbers = true)]
    scale: f64,
    /// Draw the voxels to this PNG file
    #[arg(short, long, value_name = "FILE", value_parser = png_path)]
    out: Option<PathBuf>,
    /// Worker threads; results are the same for any number [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

#[derive(Serialize)]
struct Report {
    triangles: usize,
    /// In metres, with z up.
    bounds: [[f64; 3]; 2],
    /// The sides of the box around the solid voxels.
    grid: [u32; 3],
    solid_voxels: u64,
    /// The outside is one.
    air_regions: usize,
    /// What the voxels take in a run.
    memory_bytes: usize,
    /// Of this process, before it draws, where the system tells.
    peak_memory_bytes: Option<u64>,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_normal() && *number > 0.0);
    number.ok_or("give a number above zero")
}

fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_png = text.to_lowercase().ends_with(".png");
    is_png.then(|| text.into()).ok_or("the preview is a PNG, so end its name in .png")
}

impl Command {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        let pool = means(self.threads).pool()?;
        self.out.iter().try_for_each(|out| Guard::of_file(&self.mesh).admit(out))?;
        let mesh = Mesh::read(&self.mesh)?;
        let up = self.up.map(|axis| if axis == "y" { Up::Y } else { Up::Z });
        let shape = mesh.shape(up, self.fill)?;
        let Shape::Mesh { triangles, up, .. } = &shape else { unreachable!("a mesh is a mesh") };
        let bounds = up.upright_bounds(triangles.bounds());
        let transform = DAffine3::from_scale(DVec3::splat(self.scale));
        let node =
            Node { shape, wall: None, transform, cut: false, material: 0, children: Vec::new() };
        let world =
            World { planar: false, size: None, boundary: [Boundary::Wall; 3], voxel: self.voxel };
        let solids = Solids::build(world, &[Arc::new(node)], &pool)
            .map_err(|refusal| explain(&refusal.cause, world))?;
        let report = Report {
            triangles: mesh.triangle_count(),
            bounds: [bounds.low, bounds.high].map(|corner| (corner * self.scale + 0.0).into()),
            grid: solids.extent().size().as_uvec3().into(),
            solid_voxels: solids.voxel_count(),
            air_regions: solids.air_regions(),
            memory_bytes: solids.memory_bytes(),
            peak_memory_bytes: peak_memory_bytes(),
        };
        self.out.map(|path| preview(world, &solids, &path, &pool)).transpose()?;
        output.result(&report, &report.in_words());
        Ok(Status::Done)
    }
}

fn peak_memory_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<u64>().ok()? << 10)
}

impl Report {
    fn in_words(&self) -> String {
        let [low, high] = self.bounds.map(DVec3::from);
        let [x, y, z] = self.grid;
        let air = match self.air_regions - 1 {
            0 => "1 (nothing is sealed off)".into(),
            sealed => format!("{} (the outside, and {sealed} sealed off)", self.air_regions),
        };
        [
            format!("triangles     {}", self.triangles),
            format!("bounds        {} m, z up", span_in_words(Bounds { low, high })),
            format!("solid voxels  {} in a box of {x} × {y} × {z}", self.solid_voxels),
            format!("air regions   {air}"),
            format!("memory        {}", HumanBytes(self.memory_bytes as u64)),
        ]
        .join("\n")
    }
}
