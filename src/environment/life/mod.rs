//! Who is born, who is eaten and who dies.

pub mod contests;
pub mod events;
