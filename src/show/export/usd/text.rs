//! USD's way of writing names and values.

use crate::show::export::animation::{stood_on_y, turned_on_y};
use glam::{Quat, Vec3};
use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};

/// Every version of USD takes ASCII letters, digits and `_`, with no digit first. Such a name is kept.
pub fn prim_names<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let mut taken: BTreeSet<_> = names.clone().map(String::from).collect();
    let prim_name = |name: &str| {
        let mut plain = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        if !plain.starts_with(|first: char| !first.is_ascii_digit()) {
            plain.insert(0, '_');
        }
        while plain != name && !taken.insert(plain.clone()) {
            plain.push('_');
        }
        plain
    };
    names.map(prim_name).collect()
}

pub fn triple(vector: Vec3, is_y_up: bool) -> String {
    let Vec3 { x, y, z } = if is_y_up { stood_on_y(vector) } else { vector };
    format!("({x}, {y}, {z})")
}

pub fn list(out: &mut dyn Write, items: impl Iterator<Item = impl Display>) -> io::Result<()> {
    write!(out, "[")?;
    for (place, item) in items.enumerate() {
        write!(out, "{}{item}", if place == 0 { "" } else { ", " })?;
    }
    write!(out, "]")
}

pub fn upright(turn: Quat, is_y_up: bool) -> Quat {
    if is_y_up { turned_on_y(turn) } else { turn }
}

pub fn quoted(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ")
    )
}
