//! From the scene graph to a list of placed shapes, each with the cuts that apply to it.

use super::convex::Convex;
use super::imported::Imported;
use super::mesh::Mesh;
use super::primitive::{Form, Primitive};
use super::{Cause, Refusal, paint::TRIM};
use crate::base::limits;
use crate::base::math::{Key, Stream};
use crate::space::{Bounds, Node, Shape, World};
use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;
use std::{iter, sync::Arc};

/// A point this many voxels from z = 0 is in a planar world.
const IN_PLANE: f64 = 1e-6;

pub struct Piece {
    pub primitive: Primitive,
    pub material: u16,
    /// Whether it is the same along any line. Some shapes have a meaning only as voxels.
    pub is_exact: bool,
    /// The first of the chain of cutters that apply to it.
    first_cutter: Option<usize>,
}

#[derive(Default)]
pub struct Pieces {
    /// In the order of the scene, each with the number of its root.
    pub solid: Vec<(usize, Piece)>,
    /// Each with the next in its chain. Pieces under one parent share a chain's tail.
    cutters: Vec<(Piece, Option<usize>)>,
}

impl Pieces {
    pub fn new(world: World, roots: &[Arc<Node>]) -> Result<Self, Refusal> {
        let mut walk = Walk {
            world,
            pieces: Self::default(),
            meshes: FxHashMap::default(),
            shapes: 0,
            triangles: 0,
        };
        let to_voxels = DAffine3::from_scale(DVec3::splat(1.0 / world.voxel));
        for (root, node) in roots.iter().enumerate().filter(|(_, node)| !node.cut) {
            let mut found = Vec::new();
            walk.visit(node, to_voxels, None, 0, &mut found)
                .ok_or(Refusal { root, cause: Cause::TooLarge })?;
            if walk.triangles > limits::PLACED_TRIANGLES {
                return Err(Refusal { root, cause: Cause::TooManyTriangles });
            }
            walk.pieces.solid.extend(found.into_iter().rev().map(|piece| (root, piece)));
        }
        Ok(walk.pieces)
    }

    pub fn cutters_of(&self, piece: &Piece) -> impl Iterator<Item = &Piece> {
        iter::successors(piece.first_cutter, |index| self.cutters[*index].1)
            .map(|index| &self.cutters[index].0)
    }
}

impl Piece {
    pub fn is_whole(&self) -> bool {
        self.first_cutter.is_none()
    }
}

struct Walk {
    world: World,
    pieces: Pieces,
    /// By the address of the node, so that a group's copies share one.
    meshes: FxHashMap<*const Node, Arc<Mesh>>,
    shapes: usize,
    triangles: usize,
}

impl Walk {
    /// Adds a node's pieces to `found`, the last first. `None` is past a limit.
    fn visit(
        &mut self,
        node: &Node,
        parent: DAffine3,
        mut first_cutter: Option<usize>,
        depth: usize,
        found: &mut Vec<Piece>,
    ) -> Option<()> {
        self.shapes +=
            if let Shape::Line { points } = &node.shape { points.len().max(1) } else { 1 };
        if self.shapes > limits::SHAPES || depth > 2 * limits::NESTING {
            return None;
        }
        let transform = parent * node.transform;
        for child in node.children.iter().rev() {
            if child.cut {
                let mut cutters = Vec::new();
                self.visit(child, transform, None, depth + 1, &mut cutters)?;
                for mut cutter in cutters {
                    let next = first_cutter.replace(self.pieces.cutters.len());
                    // The first of a chain speaks for all of it.
                    cutter.is_exact &= next.is_none_or(|it| self.pieces.cutters[it].0.is_exact);
                    self.pieces.cutters.push((cutter, next));
                }
            } else {
                self.visit(child, transform, first_cutter, depth + 1, found)?;
            }
        }
        let primitives = self.primitives(node, transform)?.into_iter();
        let is_exact = match node.shape {
            Shape::Line { .. } | Shape::Scatter { .. } => false,
            Shape::Polygon { .. } | Shape::Polyhedron { .. } => node.wall.is_none(),
            _ => true,
        };
        let is_exact = is_exact && first_cutter.is_none_or(|it| self.pieces.cutters[it].0.is_exact);
        found.extend(primitives.map(|primitive| Piece {
            primitive,
            is_exact,
            material: node.material,
            first_cutter,
        }));
        Some(())
    }

    fn primitives(&mut self, node: &Node, transform: DAffine3) -> Option<Vec<Primitive>> {
        let place = |point: &DVec3| transform.transform_point3(*point);
        if let Shape::Line { points } = &node.shape {
            return self.segments(points.windows(2).map(|pair| (place(&pair[0]), place(&pair[1]))));
        }
        if let Shape::Mesh { triangles, up, filled } = &node.shape {
            self.triangles = self.triangles.saturating_add(triangles.count());
            let mesh = Imported { triangles: Arc::clone(triangles), up: *up, filled: *filled };
            return Some(vec![Primitive::new(Form::Imported(mesh), transform * up.upright())?]);
        }
        let Some(form) = self.form(node, transform).filter(|form| !form.bounds().is_empty()) else {
            return Some(Vec::new());
        };
        let mut primitive = Primitive::new(form, transform)?;
        let mut primitives = Vec::new();
        if let Shape::Scatter { share, seed, .. } = node.shape {
            primitive.thinning = Some((Key::new(seed, Stream::Scene), share));
        } else {
            primitives = self.segments(spine(&primitive))?;
        }
        primitives.push(primitive);
        Some(primitives)
    }

    fn form(&mut self, node: &Node, transform: DAffine3) -> Option<Form> {
        let planar = self.world.planar;
        let lies_in_plane = |points: &[DVec3]| {
            planar
                && points.iter().all(|point| transform.transform_point3(*point).z.abs() < IN_PLANE)
        };
        // A flat shape in a planar world is drawn out into a prism, whose lids no wall reaches.
        let tall = 4.0 * node.wall.unwrap_or(0.0) + 1.0 / transform.z_axis.length();
        let is_level = lies_in_plane(&[DVec3::ZERO, DVec3::X, DVec3::Y]);
        let thick = |height: f64| if is_level && height == 0.0 { tall } else { height };
        let outer = match &node.shape {
            Shape::Group | Shape::Line { .. } | Shape::Mesh { .. } => return None,
            Shape::Box { size } | Shape::Scatter { size, .. } => {
                Convex::Box { half: 0.5 * size.with_z(thick(size.z)) }
            }
            Shape::Plan(plan) => return Some(Form::Gridded(Arc::new(plan.clone()))),
            Shape::Terrain(terrain) => return Some(Form::Gridded(Arc::new(terrain.clone()))),
            Shape::Sphere { radius } => Convex::Sphere { radius: *radius },
            Shape::Cylinder { radius, height } => Convex::cylinder(*radius, thick(*height)),
            Shape::Cone { radius, height } => Convex::cone(*radius, *height),
            Shape::Circle { radius } => Convex::cylinder(*radius, thick(0.0)),
            Shape::Polygon { points } if lies_in_plane(points) => {
                let up = transform.matrix3.row(2).normalize_or_zero();
                return Some(Form::Mesh {
                    mesh: Arc::new(Mesh::prism(points, tall * up)),
                    wall: node.wall,
                });
            }
            Shape::Polygon { points } => {
                return Some(self.shared(node, || Mesh::new([points.clone()], false)));
            }
            Shape::Polyhedron { points, faces } => {
                let corners = |face: &Vec<usize>| face.iter().map(|index| points[*index]).collect();
                return Some(self.shared(node, || Mesh::new(faces.iter().map(corners), true)));
            }
        };
        // A wall of no thickness is given a little, so that rounding cannot lose it.
        let thinnest = 1e-9 * outer.bounds().size().max_element();
        Some(Form::Convex {
            outer,
            cavity: node.wall.and_then(|wall| outer.cavity(wall.max(thinnest))),
        })
    }

    fn shared(&mut self, node: &Node, build: impl FnOnce() -> Mesh) -> Form {
        let mesh = self.meshes.entry(node).or_insert_with(|| Arc::new(build()));
        Form::Mesh { mesh: Arc::clone(mesh), wall: node.wall }
    }

    /// In a planar world, only what lies in the plane or crosses it.
    fn segments(&self, ends: impl IntoIterator<Item = (DVec3, DVec3)>) -> Option<Vec<Primitive>> {
        let slice = |(from, to): (DVec3, DVec3)| {
            if !self.world.planar || from.z.abs().max(to.z.abs()) < IN_PLANE {
                return Some((from, to));
            }
            let crossing = from.lerp(to, from.z / (from.z - to.z));
            (from.z * to.z <= 0.0).then_some((crossing, crossing))
        };
        ends.into_iter().filter_map(slice).map(|(from, to)| Primitive::segment(from, to)).collect()
    }
}

/// The long axis of a rod or a speck, which is thin enough to slip between the probes.
fn spine(primitive: &Primitive) -> Option<(DVec3, DVec3)> {
    let (own, transform): (Bounds, _) = (primitive.form.bounds(), primitive.transform);
    let sides = [0, 1, 2].map(|axis| transform.matrix3.col(axis) * own.size()[axis]);
    let lengths = DVec3::from_array(sides.map(DVec3::length));
    let longest = lengths.max_position();
    let is_thin = (0..3).all(|axis| axis == longest || lengths[axis] < 1.0);
    let half = sides[longest].normalize_or_zero() * (0.5 * lengths[longest] - TRIM).max(0.0);
    let centre = transform.transform_point3(own.centre());
    is_thin.then_some((centre - half, centre + half))
}
