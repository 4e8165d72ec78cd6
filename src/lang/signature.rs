//! What the language is told about the ports.

use super::operation::Failure;
use super::types::{Type, Value};

#[derive(Debug)]
pub struct Signature {
    pub name: &'static str,
    pub role: Role,
    pub parameters: &'static [Parameter],
    /// It is offered at a longer `range` whenever it is at a shorter one.
    pub grows_with_range: bool,
    /// A spec may give its name to a signal or a channel.
    pub yields: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// An input, offered when there is something to report.
    Sensor(Type),
    /// A sensor that is not offered again in a tick once it has been read.
    Notice(Type),
    Actuator,
    /// A bundle of settings that `sensor NAME = …` names, and that ports take. After its
    /// parameters comes its serial number in the spec, under which an actor keeps any state of it.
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
    /// A number that is not negative. The port tests one that is not a constant.
    Amount,
    /// A number from 0 to 1, tested likewise.
    Share,
    /// A number above zero and at most a full turn.
    Angle,
    /// An integer between these two.
    Integer(i32, i32),
    /// A kind or a tag, but not the name of a solid.
    Actors,
    /// The name of one of the scene's paths.
    Path,
    /// A point, or the name of a region. The port is given a name, or `nobody`, and then a point.
    Goal,
    /// A declared device. The port is given the device's own arguments in its place.
    Device(&'static str),
    /// A scent or a layer.
    VoxelField,
    /// A layer or a sort of link, by a name that is fixed.
    Named(Type),
    /// A value for the layer that comes before it.
    ForLayer,
    /// `score for cell in cells`. The port is given a group of records, each an offset and a score.
    Ranking,
    /// Any number of `var: value`. The port is given each var's field index, then its value.
    Vars,
}

impl Takes {
    pub fn ty(self) -> Type {
        match self {
            Self::Value(ty) | Self::Named(ty) => ty,
            Self::VoxelField => Type::Scent,
            Self::Goal => Type::Vector,
            Self::Ranking => Type::Group(super::Member::Actor),
            Self::Positive | Self::Amount | Self::Share | Self::Angle => Type::Number,
            Self::Integer(..) => Type::Integer,
            Self::Actors | Self::Path => Type::Kind,
            Self::Device(_) | Self::ForLayer | Self::Vars => Type::Unknown,
        }
    }

    /// Why a number will not do as an amount or a share.
    #[inline]
    pub fn refusal(self, name: &str, number: f64) -> Option<Failure> {
        let hint = match self {
            Self::Amount if number < 0.0 => "give 0 or more",
            Self::Share if !(0.0..=1.0).contains(&number) => "give a share from 0 to 1",
            _ => return None,
        };
        Some(Failure::new(format!("`{name}` cannot be {}", number as f32), hint))
    }
}

impl Parameter {
    pub const fn required(name: &'static str, takes: Takes) -> Self {
        Self { name, takes, default: None }
    }
}
