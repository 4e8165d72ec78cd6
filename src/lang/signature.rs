//! What the language is told about the ports.

use super::types::{Type, Value};

#[derive(Debug)]
pub struct Signature {
    pub name: &'static str,
    pub role: Role,
    pub parameters: &'static [Parameter],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// An input, offered when there is something to report.
    Sensor(Type),
    /// A sensor that is not offered again in a tick once it has been read.
    Notice(Type),
    Actuator,
    /// A bundle of settings that `sensor NAME = …` names, and that sensors take.
    Device,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub takes: Takes,
    pub default: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Takes {
    Value(Type),
    /// A number above zero.
    Positive,
    /// A number above zero and at most a full turn.
    Angle,
    /// An integer between these two.
    Integer(i32, i32),
    /// A kind or a tag, but not the name of a solid.
    Actors,
    /// A declared device. The port is given the device's own arguments in its place.
    Device(&'static str),
    /// Any number of `var: value`. The port is given each var's field index, then its value.
    Vars,
}

impl Takes {
    pub fn ty(self) -> Type {
        match self {
            Self::Value(ty) => ty,
            Self::Positive | Self::Angle => Type::Number,
            Self::Integer(..) => Type::Integer,
            Self::Actors => Type::Kind,
            Self::Device(_) | Self::Vars => Type::Unknown,
        }
    }
}

impl Parameter {
    pub const fn required(name: &'static str, takes: Takes) -> Self {
        Self { name, takes, default: None }
    }

    pub const fn optional(name: &'static str, takes: Takes, default: Value) -> Self {
        Self { name, takes, default: Some(default) }
    }
}
