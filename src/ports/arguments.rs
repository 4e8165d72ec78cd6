//! A port's arguments, declared once: what the type checker is told, and how they are decoded.
//!
//! Kernels hand arguments over as lanes of 32 bits, in the order of the declaration.

use crate::environment::Handle;
use crate::lang::operation::Failure;
use crate::lang::{NOBODY, Parameter, Takes, Type, Value};
use glam::Vec3;

/// Declares a struct with a field for each argument, as `name: Sort` or `name: Sort = default`.
macro_rules! arguments {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$remark:meta])* $field:ident: $sort:ty $(= $default:expr)?),* $(,)?
        }
    ) => {
        $(#[$attribute])*
        $visibility struct $name {
            $($(#[$remark])* pub $field: <$sort as $crate::ports::arguments::Sort>::Value),*
        }

        impl $crate::ports::arguments::Arguments for $name {
            const PARAMETERS: &'static [$crate::lang::Parameter] = &[$($crate::lang::Parameter {
                name: stringify!($field),
                takes: <$sort as $crate::ports::arguments::Sort>::TAKES,
                default: arguments!(@default $($default)?),
            }),*];

            #[inline]
            fn decode(
                _lanes: &mut &[u32],
            ) -> Result<Self, $crate::lang::operation::Failure> {
                Ok(Self {$(
                    $field: <$sort as $crate::ports::arguments::Sort>::decode(stringify!($field), _lanes)?
                ),*})
            }
        }
    };
    (@default) => { None };
    (@default $default:expr) => { Some($crate::ports::arguments::Literal($default).value()) };
}
pub(super) use arguments;

/// What [`arguments!`] implements.
pub trait Arguments: Sized {
    const PARAMETERS: &'static [Parameter];

    /// Takes its own lanes from the front.
    fn decode(lanes: &mut &[u32]) -> Result<Self, Failure>;
}

/// A sort of argument.
pub trait Sort {
    /// What the port gets.
    type Value;
    const TAKES: Takes;

    /// Takes its own lanes from the front. `name` is for the message, if the value will not do.
    fn decode(name: &str, lanes: &mut &[u32]) -> Result<Self::Value, Failure>;
}

#[inline(always)]
pub fn next_lane(lanes: &mut &[u32]) -> u32 {
    *lanes.split_off_first().expect("the type checker gives each argument its lanes")
}

#[inline(always)]
fn next_number(lanes: &mut &[u32]) -> f32 {
    f32::from_bits(next_lane(lanes))
}

#[inline(always)]
fn next_vector(lanes: &mut &[u32]) -> Vec3 {
    Vec3::new(next_number(lanes), next_number(lanes), next_number(lanes))
}

/// Kernels have tested every other range already.
#[inline(always)]
fn check(takes: Takes, name: &str, lanes: &[u32]) -> Result<(), Failure> {
    match takes {
        Takes::Amount | Takes::Share => {
            takes.refusal(name, f32::from_bits(lanes[0]).into()).map_or(Ok(()), Err)
        }
        _ => Ok(()),
    }
}

macro_rules! sorts {
    ($($(#[$remark:meta])* $name:ident($takes:expr) -> $value:ty = $decode:expr;)*) => {$(
        $(#[$remark])*
        pub struct $name;

        impl Sort for $name {
            type Value = $value;
            const TAKES: Takes = $takes;

            #[inline(always)]
            fn decode(name: &str, lanes: &mut &[u32]) -> Result<$value, Failure> {
                check(Self::TAKES, name, lanes)?;
                let decode: fn(&mut &[u32]) -> $value = $decode;
                Ok(decode(lanes))
            }
        }
    )*};
}

sorts! {
    Number(Takes::Value(Type::Number)) -> f32 = next_number;
    /// Above zero. A default of zero stands for "not given".
    Positive(Takes::Positive) -> f32 = next_number;
    /// Zero or more.
    Amount(Takes::Amount) -> f32 = next_number;
    /// From 0 to 1.
    Share(Takes::Share) -> f32 = next_number;
    Angle(Takes::Angle) -> f32 = next_number;
    Integer(Takes::Value(Type::Integer)) -> i32 = |lanes| next_lane(lanes).cast_signed();
    Boolean(Takes::Value(Type::Boolean)) -> bool = |lanes| next_lane(lanes) != 0;
    Vector(Takes::Value(Type::Vector)) -> Vec3 = next_vector;
    Actor(Takes::Value(Type::Actor)) -> Handle = |lanes| Handle(next_lane(lanes));
    /// By its place among the scene's scents.
    Scent(Takes::Value(Type::Scent)) -> u32 = next_lane;
    /// As the index of a `VoxelField`.
    ScentOrLayer(Takes::VoxelField) -> u32 = next_lane;
    /// Likewise.
    Layer(Takes::Named(Type::Layer)) -> u32 = next_lane;
    /// As that layer holds it.
    ForLayer(Takes::ForLayer) -> u32 = next_lane;
    /// By its place among the scene's links.
    Link(Takes::Named(Type::Link)) -> u32 = next_lane;
    /// A kind, a tag or the name of a solid, by its place among the vocabulary's targets.
    Target(Takes::Value(Type::Kind)) -> u32 = next_lane;
    /// A target that is a kind or a tag.
    Kinds(Takes::Actors) -> u32 = next_lane;
    /// A target that is one of the scene's paths.
    PathName(Takes::Path) -> u32 = next_lane;
    PointOrRegion(Takes::Goal) -> Destination = |lanes| match (next_lane(lanes), next_vector(lanes)) {
        (NOBODY, point) => Destination::Point(point),
        (name, _) => Destination::Named(name),
    };
    /// All that is left: for each var its place among the vocabulary's fields, then its lanes.
    Vars(Takes::Vars) -> Vec<u32> = |lanes| std::mem::take(lanes).to_vec();
}

pub enum Destination {
    Point(Vec3),
    /// By its place among the vocabulary's targets.
    Named(u32),
}

/// An integer from `LOW`, which is not negative, to `HIGH`.
pub struct Between<const LOW: i32, const HIGH: i32>;

impl<const LOW: i32, const HIGH: i32> Sort for Between<LOW, HIGH> {
    type Value = u32;
    const TAKES: Takes = Takes::Integer(LOW, HIGH);

    #[inline(always)]
    fn decode(_: &str, lanes: &mut &[u32]) -> Result<u32, Failure> {
        Ok(next_lane(lanes))
    }
}

/// A default, as it is written.
pub struct Literal<T>(pub T);

impl Literal<f64> {
    pub const fn value(self) -> Value {
        Value::Number(self.0)
    }
}

impl Literal<i32> {
    pub const fn value(self) -> Value {
        Value::Integer(self.0 as i64)
    }
}

impl Literal<bool> {
    pub const fn value(self) -> Value {
        Value::Boolean(self.0)
    }
}

impl Literal<Value> {
    pub const fn value(self) -> Value {
        self.0
    }
}
