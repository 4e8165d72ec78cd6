//! A skinned mesh is placed by its joints, and its own node's transform does not count.

use super::buffers::Buffers;
use super::schema::{Attributes, Root, Whole};
use super::{find, orphans, placements};
use crate::import::mesh::Flaw;
use glam::{DAffine3, DMat4, DVec3};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Joints in each set of a vertex's.
const SET: usize = 4;

/// What each joint of a skin does to a vertex. They are worked out when first needed.
#[derive(Default)]
pub struct Skins {
    nodes: FxHashMap<usize, DAffine3>,
    joints: FxHashMap<usize, Rc<[DAffine3]>>,
}

/// Which joints move each vertex of a primitive, and how much.
pub struct Weights<'a> {
    joints: &'a [DAffine3],
    sets: Vec<[Rc<[f64]>; 2]>,
}

impl Skins {
    pub fn joints(
        &mut self,
        root: &Root,
        index: Whole,
        buffers: &mut Buffers,
    ) -> Result<Rc<[DAffine3]>, Flaw> {
        if let Some(joints) = self.joints.get(&index.0) {
            return Ok(joints.clone());
        }
        if self.nodes.is_empty() {
            self.nodes = placements(root, &orphans(root))?.into_iter().collect();
        }
        let skin = find(&root.skins, index, "skin")?;
        let inverses = skin.inverse_bind_matrices.map(|it| buffers.numbers(it, 16)).transpose()?;
        let joint = |(place, node): (usize, &Whole)| {
            let inverse = match &inverses {
                Some(numbers) => DMat4::from_cols_array(numbers.as_chunks().0.get(place)?),
                None => DMat4::IDENTITY,
            };
            Some(*self.nodes.get(&node.0)? * DAffine3::from_mat4(inverse))
        };
        let joints: Option<Rc<[_]>> = skin.joints.iter().enumerate().map(joint).collect();
        let lacking = || Flaw::damaged(format!("skin {} lacks a joint or its matrix", index.0));
        let joints = joints.ok_or_else(lacking)?;
        self.joints.insert(index.0, joints.clone());
        Ok(joints)
    }
}

impl<'a> Weights<'a> {
    pub fn read(
        joints: &'a [DAffine3],
        attributes: &Attributes,
        buffers: &mut Buffers,
    ) -> Result<Self, Flaw> {
        let mut sets = Vec::new();
        while let [Some(which), Some(weights)] =
            ["JOINTS", "WEIGHTS"].map(|name| attributes.get(&format!("{name}_{}", sets.len())))
        {
            sets.push([buffers.numbers(*which, SET)?, buffers.numbers(*weights, SET)?]);
        }
        Ok(Self { joints, sets })
    }

    /// A vertex that no joint moves stays where it is.
    pub fn place(&self, vertex: usize, point: DVec3) -> Result<DVec3, Flaw> {
        let lacking = || Flaw::damaged(format!("vertex {vertex} lacks a joint or a weight"));
        let mut sum = DVec3::ZERO;
        let mut total = 0.0;
        for [which, weights] in &self.sets {
            for place in vertex * SET..(vertex + 1) * SET {
                let weight = *weights.get(place).ok_or_else(lacking)?;
                if weight != 0.0 {
                    let joint = which.get(place).and_then(|joint| self.joints.get(*joint as usize));
                    sum += weight * joint.ok_or_else(lacking)?.transform_point3(point);
                    total += weight;
                }
            }
        }
        Ok(if total == 0.0 { point } else { sum / total })
    }
}
