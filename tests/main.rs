//! Sillage as a user meets it. These are one program, since each more would be linked anew after every edit.

#![allow(clippy::disallowed_methods, reason = "expected values are compared within a tolerance")]

mod act;
mod ccs;
mod corridor;
mod crowds;
mod editor;
mod fish;
mod layers;
mod meshes;
mod places;
mod record;
mod robustness;
mod show;
mod simulation;
mod support;
mod trials;
mod walker;
