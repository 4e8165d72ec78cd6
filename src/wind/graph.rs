//! Poisson's equation on cells of air, as a graph of conductances, and coarser graphs of the same.

use glam::IVec3;
use std::ops::Range;

pub(super) const NONE: u32 = u32::MAX;

/// Nodes are numbered as on a chessboard, all the white before all the black.
#[derive(Default)]
pub(super) struct Graph {
    pub whites: usize,
    /// Where each node's edges end.
    ends: Vec<u32>,
    others: Vec<u32>,
    /// Empty if all are 1.
    weights: Vec<f32>,
    /// Each node's conductance to a pressure of zero.
    pub grounds: Vec<f32>,
}

pub(super) fn is_white(cell: IVec3) -> bool {
    (cell.x ^ cell.y ^ cell.z) & 1 == 0
}

impl Graph {
    pub fn with_room(whites: usize, nodes: usize, edges: usize) -> Self {
        Self {
            whites,
            ends: Vec::with_capacity(nodes),
            others: Vec::with_capacity(edges),
            weights: Vec::new(),
            grounds: Vec::with_capacity(nodes),
        }
    }

    /// Gives the node that is being added an edge of conductance 1.
    #[inline]
    pub fn join(&mut self, other: u32) {
        self.others.push(other);
    }

    #[inline]
    pub fn finish_node(&mut self, ground: f32) {
        self.ends.push(self.others.len() as u32);
        self.grounds.push(ground);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn has_edges(&self) -> bool {
        !self.others.is_empty()
    }

    #[inline(always)]
    fn span(&self, node: usize) -> Range<usize> {
        let start = if node == 0 { 0 } else { self.ends[node - 1] };
        start as usize..self.ends[node] as usize
    }

    #[inline(always)]
    pub fn neighbours(&self, node: usize) -> &[u32] {
        &self.others[self.span(node)]
    }

    fn edges(&self, node: usize) -> impl Iterator<Item = (usize, f32)> {
        let weight = |edge: usize| self.weights.get(edge).copied().unwrap_or(1.0);
        self.span(node).map(move |edge| (self.others[edge] as usize, weight(edge)))
    }

    /// The sum of a node's conductances.
    pub fn diagonal(&self, node: usize) -> f32 {
        self.edges(node).fold(self.grounds[node], |sum, (_, weight)| sum + weight)
    }

    /// The sum of its neighbours' values, each times its conductance.
    #[inline(always)]
    pub fn pull(&self, node: usize, values: &[f32]) -> f32 {
        let value = |other: &u32| values[*other as usize];
        match self.neighbours(node) {
            [a, b, c, d, e, f] if self.weights.is_empty() => {
                (value(a) + value(b)) + (value(c) + value(d)) + (value(e) + value(f))
            }
            others if self.weights.is_empty() => others.iter().map(value).sum(),
            others => {
                let weights = &self.weights[self.span(node)];
                others.iter().zip(weights).map(|(other, weight)| weight * value(other)).sum()
            }
        }
    }

    /// What these pressures drive out of a node, in a graph whose edges are all 1.
    #[inline(always)]
    pub fn outflow(&self, node: usize, pressures: &[f64]) -> f64 {
        let own = pressures[node];
        let drops = self.neighbours(node).iter().map(|other| own - pressures[*other as usize]);
        drops.fold(f64::from(self.grounds[node]) * own, |sum, drop| sum + drop)
    }

    /// Whether every edge joins a white node to a black one. Only an odd seam breaks that.
    pub fn alternates(&self) -> bool {
        (self.whites..self.len())
            .all(|node| self.neighbours(node).iter().all(|other| (*other as usize) < self.whites))
    }

    /// For each node, the lowest that it is joined to by the edges that `counts`.
    pub fn roots(&self, counts: impl Fn(usize, usize) -> bool) -> Vec<u32> {
        let mut roots: Vec<u32> = (0..self.len() as u32).collect();
        let find = |roots: &mut [u32], mut node: usize| {
            while roots[node] as usize != node {
                roots[node] = roots[roots[node] as usize];
                node = roots[node] as usize;
            }
            node
        };
        for node in 0..self.len() {
            for other in self.neighbours(node).iter().map(|other| *other as usize) {
                if other < node && counts(node, other) {
                    let first = find(&mut roots, node);
                    let second = find(&mut roots, other);
                    roots[first.max(second)] = first.min(second) as u32;
                }
            }
        }
        (0..self.len()).for_each(|node| roots[node] = roots[roots[node] as usize]);
        roots
    }

    /// Merges the nodes that are joined within each cube of 2³ cells, so never across a wall. It gives
    /// the new graph, its cells, and each node's parent. A node with no edge has none.
    pub fn coarsened(&self, cells: &[IVec3]) -> (Self, Vec<IVec3>, Vec<u32>) {
        let roots = self.roots(|node, other| cells[node] >> 1 == cells[other] >> 1);
        let is_root = |node: &usize| roots[*node] as usize == *node && !self.span(*node).is_empty();
        let (mut heads, blacks): (Vec<_>, Vec<_>) =
            (0..self.len()).filter(is_root).partition(|node| is_white(cells[*node] >> 1));
        let mut coarse = Self { whites: heads.len(), ..Self::default() };
        heads.extend(blacks);
        let mut parents = vec![NONE; self.len()];
        (0..).zip(&heads).for_each(|(parent, head)| parents[*head] = parent);
        // Each parent's children are a list, which starts at its head.
        let mut siblings = vec![NONE; self.len()];
        for (node, root) in roots.iter().map(|root| *root as usize).enumerate() {
            if node != root {
                parents[node] = parents[root];
                siblings[node] = std::mem::replace(&mut siblings[root], node as u32);
            }
        }
        for (parent, head) in (0..).zip(&heads) {
            let next =
                |child: &usize| Some(siblings[*child] as usize).filter(|it| *it != NONE as usize);
            let first = coarse.others.len();
            let mut ground = 0.0;
            for child in std::iter::successors(Some(*head), next) {
                ground += self.grounds[child];
                for (other, weight) in self.edges(child).filter(|it| parents[it.0] != parent) {
                    coarse.add_to_edge(first, parents[other], weight);
                }
            }
            coarse.finish_node(ground);
        }
        (coarse, heads.iter().map(|head| cells[*head] >> 1).collect(), parents)
    }

    /// The edges of the node that is being added start at `first`.
    fn add_to_edge(&mut self, first: usize, other: u32, weight: f32) {
        match self.others[first..].iter().position(|known| *known == other) {
            Some(edge) => self.weights[first + edge] += weight,
            None => {
                self.others.push(other);
                self.weights.push(weight);
            }
        }
    }
}
