//! One shape, placed on the grid. Places here are in voxels.

use super::convex::Convex;
use super::imported::Imported;
use super::mesh::Mesh;
use super::probe::{Probe, Span, overlap};
use crate::base::math::Key;
use crate::space::{Bounds, Gridded, World};
use glam::{DAffine3, DMat3, DVec3};
use std::ops::ControlFlow;
use std::sync::Arc;

/// The least share of the world's floor that a mesh covers, if it is terrain.
const TERRAIN_COVER: f64 = 0.75;

/// A shape in its own frame.
#[derive(Clone)]
pub enum Form {
    Convex {
        outer: Convex,
        cavity: Option<Convex>,
    },
    Mesh {
        mesh: Arc<Mesh>,
        wall: Option<f64>,
    },
    Imported(Imported),
    Gridded(Arc<dyn Gridded>),
    /// From the origin along x. It has no inside: it takes each voxel that it passes through.
    Segment {
        length: f64,
    },
}

pub struct Primitive {
    pub form: Form,
    /// Keeps each voxel with this chance.
    pub thinning: Option<(Key, f64)>,
    pub transform: DAffine3,
    pub bounds: Bounds,
    inverse: DMat3,
}

impl Form {
    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Convex { outer, .. } => outer.bounds(),
            Self::Mesh { mesh, .. } => mesh.bounds(),
            Self::Imported(mesh) => mesh.triangles.bounds(),
            Self::Gridded(shape) => shape.bounds(),
            Self::Segment { length } => Bounds { low: DVec3::ZERO, high: DVec3::X * length },
        }
    }
}

impl Primitive {
    /// `None` if the numbers are too large or too small to work with.
    pub fn new(form: Form, transform: DAffine3) -> Option<Self> {
        let inverse = transform.matrix3.try_inverse()?;
        let bounds = form.bounds().mapped(transform.matrix3).moved(transform.translation);
        let is_finite = inverse.is_finite() && bounds.size().length_squared().is_finite();
        is_finite.then_some(Self { form, thinning: None, transform, bounds, inverse })
    }

    pub fn segment(from: DVec3, to: DVec3) -> Option<Self> {
        let along = (to - from).normalize_or(DVec3::X);
        let (across, up) = along.any_orthonormal_pair();
        let form = Form::Segment { length: from.distance(to) };
        Self::new(form, DAffine3::from_cols(along, across, up, from))
    }

    /// False only if the block is clear of the shape.
    pub fn meets(&self, block: Bounds) -> bool {
        self.bounds.meets(block) && {
            let own = self.own(block);
            match &self.form {
                Form::Convex { outer, cavity } => {
                    outer.meets(own) && !cavity.is_some_and(|cavity| cavity.swallows(own))
                }
                Form::Mesh { mesh, wall } => mesh.meets(own, *wall),
                Form::Imported(mesh) => {
                    mesh.triangles.meets(self.transform, block)
                        || self.holds(mesh, block) != Some(false)
                }
                Form::Gridded(shape) => shape.meets(own),
                Form::Segment { .. } => self.form.bounds().meets(own),
            }
        }
    }

    /// True only if the whole block is inside the shape.
    pub fn swallows(&self, block: Bounds) -> bool {
        self.thinning.is_none()
            && self.bounds.meets(block)
            && match &self.form {
                Form::Convex { outer, cavity: None } => outer.swallows(self.own(block)),
                Form::Gridded(shape) => shape.swallows(self.own(block)),
                Form::Imported(mesh) if mesh.filled => {
                    !mesh.triangles.meets(self.transform, block)
                        && self.holds(mesh, block) == Some(true)
                }
                _ => false,
            }
    }

    /// Whether nothing of it can hide between the voxels' centres, so that one axis finds them all.
    pub fn is_coarse(&self) -> bool {
        let across = self.transform.x_axis.length().min(self.transform.y_axis.length());
        matches!(&self.form, Form::Gridded(shape) if shape.grain() * across > 0.999)
    }

    pub fn imported(&self) -> Option<&Imported> {
        if let Form::Imported(mesh) = &self.form { Some(mesh) } else { None }
    }

    /// Whether a block that is clear of a mesh's surface is solid, if that can be told.
    fn holds(&self, mesh: &Imported, block: Bounds) -> Option<bool> {
        if !mesh.filled {
            return Some(false);
        }
        mesh.triangles.holds(self.own(block).centre(), self.inverse.x_axis.length())
    }

    /// Whether it is the ground itself, with nothing meant to be under it.
    pub fn is_terrain(&self, world: &World) -> bool {
        let mesh = match &self.form {
            Form::Imported(mesh) => mesh,
            Form::Gridded(shape) => return shape.is_terrain() && !world.planar,
            _ => return false,
        };
        let plan =
            |bounds: Bounds| bounds.size().truncate().max(glam::DVec2::ZERO).element_product();
        let covers_the_floor = world.size.is_none_or(|size| {
            let whole = Bounds { low: DVec3::ZERO, high: size / world.voxel };
            plan(whole.intersection(self.bounds)) >= TERRAIN_COVER * plan(whole)
        });
        !world.planar
            && !mesh.filled
            && covers_the_floor
            && mesh.triangles.is_height_field(self.transform.matrix3)
    }

    /// Where the probe first crosses the surface within `range`, for the forms that can tell that
    /// sooner than [`Self::spans`].
    pub fn first_crossing(&self, probe: &Probe, range: f64) -> Option<Option<f64>> {
        let own @ Probe { origin, direction, .. } = self.own_probe(probe);
        match &self.form {
            Form::Convex { outer, cavity: None } => {
                Some(outer.span(&own).map(|span| span.0).filter(|it| (0.0..=range).contains(it)))
            }
            Form::Imported(mesh) => Some(mesh.triangles.first_crossing(origin, direction, range)),
            Form::Gridded(shape) => match shape.first_hit(origin, direction, range) {
                // It starts inside, so its first entry comes later.
                Some(hit) if hit.normal == DVec3::ZERO => None,
                hit => Some(hit.map(|hit| hit.distance)),
            },
            _ => None,
        }
    }

    /// The normal at a point of its surface, if it is a plain box.
    pub fn normal_of_box(&self, point: DVec3) -> Option<DVec3> {
        let Form::Convex { outer: Convex::Box { half }, cavity: None } = self.form else {
            return None;
        };
        let own = self.inverse * (point - self.transform.translation);
        let axis = (own.abs() - half).max_position();
        Some(self.inverse.row(axis).normalize() * own[axis].signum())
    }

    fn own_probe(&self, probe: &Probe) -> Probe {
        let origin = self.inverse * (probe.origin - self.transform.translation);
        Probe { origin, direction: self.inverse * probe.direction, ..*probe }
    }

    /// Fills `spans` with the stretches of the probe that are inside the shape.
    pub fn spans(&self, probe: &Probe, spans: &mut Vec<Span>) {
        spans.clear();
        let own = self.own_probe(probe);
        match &self.form {
            Form::Convex { outer, cavity } => {
                let Some(whole) = outer.span(&own) else { return };
                let empty = cavity.and_then(|cavity| cavity.span(&own));
                match empty.filter(|empty| overlap(*empty, whole).is_some()) {
                    Some(empty) => spans.extend(
                        [(whole.0, empty.0), (empty.1, whole.1)]
                            .into_iter()
                            .filter(|(start, end)| start <= end),
                    ),
                    None => spans.push(whole),
                }
            }
            Form::Mesh { mesh, wall } => mesh.spans(&own, *wall, spans),
            Form::Imported(mesh) => mesh.spans(&own, spans),
            Form::Gridded(shape) => gridded_spans(&**shape, &own, spans),
            Form::Segment { .. } => {}
        }
        if let Some((key, share)) = self.thinning {
            let is_kept = |middle: f64| {
                let [x, y, z] = probe.at(middle).floor().as_i64vec3().to_array();
                key.with(x as u64).with(y as u64).with(z as u64).fine_unit() < share
            };
            let whole = spans.len();
            for index in 0..whole {
                spans.extend(probe.pieces(spans[index], is_kept));
            }
            spans.drain(..whole);
        }
    }

    fn own(&self, block: Bounds) -> Bounds {
        block.moved(-self.transform.translation).mapped(self.inverse)
    }
}

fn gridded_spans(shape: &dyn Gridded, probe: &Probe, spans: &mut Vec<Span>) {
    let mut entry = None;
    let length = f64::from(probe.length) + 3.0;
    let _ = shape.hits(probe.at(-1.0), probe.direction, length, &mut |hit| {
        match entry.take() {
            Some(start) => spans.push((start, hit.distance - 1.0)),
            None => entry = Some(hit.distance - 1.0),
        }
        ControlFlow::Continue(())
    });
}
