//! The shape of a [`Unfolded`], for those who explain a move and do not only make it.

use super::choose::Move;
use super::config::rename;
use super::unfolded::{Shape, Unfolded};
use crate::lang::program::{Channel, TermId};
use std::ops::Range;

/// An operand of an `else`.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    pub node: usize,
    /// The node of the `else`.
    pub of: usize,
    /// From 0.
    pub place: usize,
}

impl Move {
    /// The nodes that move.
    pub fn nodes(&self) -> Vec<usize> {
        match self {
            Self::Alone(node) => vec![*node],
            Self::Handshake(first, second) => vec![*first, *second],
            Self::Tick(nodes) => nodes.clone(),
        }
    }
}

impl Unfolded {
    pub fn all_nodes(&self) -> Range<usize> {
        0..self.nodes.len()
    }

    pub fn children(&self, node: usize) -> &[usize] {
        &self.nodes[node].children
    }

    /// The node, and then each one above it.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| self.nodes[*node].parent)
    }

    pub fn is_component(&self, node: usize) -> bool {
        self.nodes[node].component.is_some()
    }

    /// Whether the other half of a handshake is there at all, ready or not.
    pub fn has_possible_partner(&self, node: usize) -> bool {
        !self.nodes[node].partners.is_empty()
    }

    pub fn is_guard(&self, node: usize) -> bool {
        matches!(self.nodes[node].shape, Shape::When)
    }

    /// Of a node inside a component.
    pub fn term(&self, node: usize) -> TermId {
        self.text(node).0
    }

    /// The terms that a component passes through on its way to a node, innermost first.
    pub fn terms_down_to(&self, node: usize) -> impl Iterator<Item = TermId> {
        self.lineage(node).map_while(|node| Some(self.nodes[node].text.as_ref()?.0))
    }

    /// Of the component that a node is in.
    pub fn slot(&self, node: usize) -> u8 {
        self.text(node).1.slot
    }

    pub fn as_branch(&self, node: usize) -> Option<Branch> {
        let of =
            self.nodes[node].parent.filter(|of| matches!(self.nodes[*of].shape, Shape::Else))?;
        Some(Branch { node, of, place: self.children(of).binary_search(&node).ok()? })
    }

    /// The branches that a node is in, innermost first.
    pub fn branches(&self, node: usize) -> impl Iterator<Item = Branch> {
        self.lineage(node).filter_map(|node| self.as_branch(node))
    }

    /// What the channel of half a handshake is called outside the actor, unless it is restricted.
    pub fn outer_channel(&self, node: usize) -> Option<Channel> {
        self.lineage(node).try_fold(self.half(node)?.0, |name, node| {
            match &self.nodes[node].shape {
                Shape::Scope(renaming) => rename(renaming, name),
                _ => Some(name),
            }
        })
    }
}
