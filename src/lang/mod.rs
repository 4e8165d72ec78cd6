//! Text to a typed program, and what that program means.
//!
//! `syntax` parses, `spec` gathers the files that a spec uses, and `check` gives a [`Program`].
//! `eval` is the meaning of an expression and `control` the meaning of a process.

mod addresses;
pub mod assertion;
pub mod ccs;
mod check;
pub mod control;
pub mod eval;
mod expr;
mod members;
mod mentions;
pub mod monitor;
pub mod operation;
pub mod precision;
mod program;
mod signature;
mod spec;
mod statistics;
pub mod syntax;
#[cfg(test)]
mod tests;
pub mod total;
mod types;
mod vocabulary;

pub use check::{
    BODY_FIELDS, Instance, VoxelInput, VoxelRule, check_field, check_formula, check_spec,
    check_voxel_rule,
};
pub use expr::{Binder, Cell, Draw, Expr, Field, Form, Local, Query, Reduction, Setting};
pub use mentions::Mentions;
pub use operation::Op;
pub use precision::Precision;
pub use program::{Action, Actuator, Address, Channel, Program, Sensor, Term, TermId, Var};
pub use signature::{Parameter, Role, Signature, Takes};
pub use spec::{LIBRARY, PRELUDE, Spec};
pub use statistics::{between, quantile};
pub use types::{Datum, Member, NOBODY, Record, RecordType, Type, Value, VoxelField};
pub use vocabulary::{Changing, ScalarField, Target, Vocabulary};
