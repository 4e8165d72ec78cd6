//! The reader of `.ccs` files.
