//! The wind: what a scene asks for, and the flow round its solids that conserves the air.

mod airflow;
mod background;
mod faces;
mod field;
mod flow;
mod graph;
mod multigrid;
mod openings;
mod part;
mod projection;
mod region;
mod settings;
#[cfg(test)]
pub mod tests;

pub use airflow::Airflow;
pub use field::{Series, WindField};
pub use flow::Flow;
pub use openings::{Draught, Openings, Patch, Vent};
pub use part::Remark;
pub use settings::{Meander, Swing, Wind};
