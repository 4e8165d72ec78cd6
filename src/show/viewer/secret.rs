//! What keeps the other accounts of a machine out of the viewer.

use crate::base::diagnostic::Error;
use std::fmt;

/// It is compared as one number, so the time that a refusal takes says nothing of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Secret(u128);

impl Secret {
    pub fn new() -> Result<Self, Error> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|cause| {
            let message = format!("the system gives no random numbers for the address: {cause}");
            Error::fault(message, "export a .html page instead")
        })?;
        Ok(Self(u128::from_le_bytes(bytes)))
    }

    pub fn parse(text: &str) -> Option<Self> {
        u128::from_str_radix(text, 16).ok().map(Self)
    }
}

impl fmt::Display for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:032x}", self.0)
    }
}
