//! Scent: diffusion, decay, wind and the ledger.
