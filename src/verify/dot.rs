//! A transition system as a Graphviz drawing.

use super::graph::TAU;
use super::lts::Lts;
use std::io::{self, Write};

/// The first state has a double ring, a state with no move is filled, and `tau` is dashed.
pub fn write(lts: &Lts, out: &mut impl Write) -> io::Result<()> {
    // Graphviz reads backslash escapes and HTML entities in a label.
    let escape = |name: &str| name.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let names: Vec<String> = lts.labels.names().map(escape).collect();
    writeln!(out, "digraph {{\n  rankdir=LR;\n  node [shape=circle];\n  0 [peripheries=2];")?;
    for state in lts.graph.states() {
        if lts.graph.edges(state).is_empty() {
            writeln!(out, "  {state} [style=filled];")?;
        }
        for edge in lts.graph.edges(state) {
            let style = if edge.label == TAU { ", style=dashed" } else { "" };
            let name = &names[edge.label as usize];
            writeln!(out, "  {state} -> {} [label=\"{name}\"{style}];", edge.target)?;
        }
    }
    writeln!(out, "}}")
}
