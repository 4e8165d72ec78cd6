//! Wavefront OBJ.

use super::{Companions, Flaw, Soup, file, mtl};
use crate::base::limits;
use glam::DVec3;

/// Statements that add no surface. Any other is refused, lest it be a damaged vertex or face.
const IGNORED: [&str; 30] = [
    "vt",
    "vn",
    "vp",
    "vc",
    "p",
    "l",
    "g",
    "o",
    "s",
    "mg",
    "usemtl",
    "mtllib",
    "usemap",
    "maplib",
    "lod",
    "bevel",
    "c_interp",
    "d_interp",
    "shadow_obj",
    "trace_obj",
    "ctech",
    "stech",
    "cstype",
    "deg",
    "bmat",
    "step",
    "curv",
    "curv2",
    "parm",
    "end",
];

pub fn read(bytes: &[u8], companions: &mut Companions, soup: &mut Soup) -> Result<(), Flaw> {
    let text = file::text(bytes);
    let (geometry, vertices) = geometry(&text)?;
    let mut unread = geometry.as_bytes();
    let no_materials = |_: &std::path::Path| Ok(Default::default());
    let (models, _) = tobj::load_obj_buf(&mut unread, &tobj::LoadOptions::default(), no_materials)
        .map_err(|cause| {
            if cause == tobj::LoadError::FaceVertexOutOfBounds {
                return Flaw::damaged(format!(
                    "a face uses a vertex that is not among its {vertices}"
                ));
            }
            let lines = geometry[..geometry.len() - unread.len()].lines().count();
            Flaw::not_a_number(lines, text.lines().nth(lines.saturating_sub(1)).unwrap_or(""))
        })?;

    let mut corners = Vec::new();
    let mut colours = mtl::face_colours(&text, companions).into_iter();
    for tobj::Mesh { positions, indices, face_arities, .. } in
        models.iter().map(|model| &model.mesh)
    {
        let points = positions.as_chunks::<3>().0;
        let mut indices = indices.iter();
        // There are no arities if every face is a triangle.
        let mut arities = face_arities.iter();
        while indices.len() > 0 {
            let face = indices.by_ref().take(arities.next().map_or(3, |arity| *arity as usize));
            corners.clear();
            corners.extend(face.map(|index| DVec3::from(points[*index as usize])));
            soup.colour = colours.next().flatten();
            soup.add_face(&corners)?;
        }
    }
    Ok(())
}

/// Positions and faces alone, each on the line where it ended, and the number of positions. So
/// nothing about colours, textures or materials can fail the import.
fn geometry(text: &str) -> Result<(String, usize), Flaw> {
    let mut geometry = String::new();
    let mut vertices = 0;
    let mut triangles = 0;
    let mut words = Vec::new();
    let mut is_newest_used = true;
    for (number, line) in text.lines().enumerate() {
        let line = line.split('#').next().unwrap_or(line).trim_end();
        let room = limits::FACE_CORNERS + 2 - words.len();
        words.extend(line.trim_end_matches('\\').split_whitespace().take(room));
        if line.ends_with('\\') {
            geometry.push('\n');
            continue;
        }
        let slashes = |corner: &str| corner.matches('/').count();
        match words[..] {
            ["v", x, y, z, ..] => {
                geometry.extend(["v ", x, " ", y, " ", z]);
                vertices += 1;
                is_newest_used = false;
            }
            ["f", first, _, .., last] if slashes(last) >= slashes(first) => {
                geometry.push('f');
                for corner in &words[1..] {
                    let index = corner.split('/').next().unwrap_or(corner);
                    is_newest_used =
                        is_newest_used || index == "-1" || index.parse() == Ok(vertices);
                    geometry.extend([" ", index]);
                }
                triangles += words.len() - 3;
            }
            ["v" | "f", ..] => return Err(Flaw::at_line(number + 1, "is incomplete", line)),
            ["surf", ..] => {
                let message = format!("line {} is a free-form surface", number + 1);
                return Err(Flaw::new(message, "export it as polygons"));
            }
            [keyword, ..] if !IGNORED.contains(&keyword) => {
                return Err(Flaw::at_line(number + 1, "is not an OBJ statement", line));
            }
            _ => {}
        }
        if triangles.max(vertices / 3) > limits::TRIANGLES {
            return Err(Flaw::too_many(limits::TRIANGLES, "triangles"));
        }
        geometry.push('\n');
        words.clear();
    }
    // The format has no count and no end mark, so these are the only signs of a cut.
    if !words.is_empty() || (!is_newest_used && !text.ends_with('\n')) {
        return Err(Flaw::unfinished());
    }
    Ok((geometry, vertices))
}
