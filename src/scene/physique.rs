//! A kind's richer body: limits on acceleration, banking, flight and swimming.

use super::quantity::Rule;
use super::reader::{Entry, Reader, Table};
use std::f64::consts::{FRAC_PI_2, FRAC_PI_3, FRAC_PI_6, PI, TAU};

pub(super) const KEYS: [&str; 6] =
    ["max_acceleration", "max_turn_acceleration", "max_bank", "max_roll", "flight", "swimming"];

const GRAVITY: f64 = 9.81;
/// The two constants of Gray's equation, as Kim, Jeong and Kang print it.
const GRAY: [f64; 2] = [TAU, 2.0 * TAU];

/// It is the same for all of a kind. A limit that is not given is infinite.
#[derive(Clone, Copy, Debug)]
pub struct Physique {
    pub max_acceleration: f64,
    pub max_turn_acceleration: f64,
    /// Zero if it does not bank.
    pub max_bank: f64,
    pub max_roll: f64,
    pub gravity: f64,
    /// In newtons.
    pub thrust: f64,
    /// Newtons at one metre a second. It grows with the square of the speed.
    pub drag: f64,
    pub medium: Medium,
}

#[derive(Clone, Copy, Debug)]
pub enum Medium {
    None,
    Air {
        /// The most that the wings give at one metre a second, in newtons.
        lift: f64,
        /// Without one, it follows from each body's speed of stall.
        min_speed: Option<f64>,
    },
    Water {
        /// The upthrust over the weight.
        buoyancy: f64,
        /// The metres swum in one beat of the tail.
        stride: f64,
        max_pitch: f64,
    },
}

impl Reader<'_> {
    /// Nothing for a kind that uses none of [`KEYS`].
    pub fn physique(&mut self, kind: &Table<'_>) -> Option<Physique> {
        KEYS.iter().find_map(|key| kind.get(key))?;
        self.exclusive(kind, "flight", "swimming");
        self.exclusive(kind, "walks", "flight");
        self.exclusive(kind, "walks", "swimming");
        let flight = kind.get("flight");
        let swimming = kind.get("swimming");
        let own = match flight {
            Some(_) => self.table(flight, &["lift", "thrust", "drag", "gravity", "min_speed"]),
            None => self.table(
                swimming,
                &[
                    "buoyancy",
                    "thrust",
                    "drag",
                    "gravity",
                    "wavelength",
                    "amplitude",
                    "gray",
                    "max_pitch",
                ],
            ),
        };
        let medium = match (flight, swimming) {
            (Some(_), _) => self.air(&own),
            (_, Some(_)) => self.water(&own),
            _ => None,
        };
        if flight.is_none() && kind.get("max_roll").is_some() {
            self.required(kind, "max_bank");
        }
        let usual_bank = if flight.is_some() { FRAC_PI_3 } else { 0.0 };
        let max_bank = self.shared(kind.get("max_bank"), Rule::NotNegative).unwrap_or(usual_bank);
        if max_bank >= FRAC_PI_2 {
            let hint = "give less than a quarter turn, in radians or as in `\"60deg\"`";
            return self.error(kind.get("max_bank")?.span(), "no body banks this far", hint);
        }
        let usual_roll = if flight.is_some() { PI } else { f64::INFINITY };
        let max_roll = self.shared(kind.get("max_roll"), Rule::NotNegative).unwrap_or(usual_roll);
        let mut limit = |entry| self.shared(entry, Rule::NotNegative).unwrap_or(f64::INFINITY);
        Some(Physique {
            max_acceleration: limit(kind.get("max_acceleration")),
            max_turn_acceleration: limit(kind.get("max_turn_acceleration")),
            max_roll,
            thrust: limit(own.get("thrust")),
            max_bank,
            gravity: self.shared(own.get("gravity"), Rule::Positive).unwrap_or(GRAVITY),
            drag: self.shared(own.get("drag"), Rule::NotNegative).unwrap_or(0.0),
            medium: medium.unwrap_or(Medium::None),
        })
    }

    fn air(&mut self, flight: &Table<'_>) -> Option<Medium> {
        if self.world.planar {
            let hint = "make the world a volume, or give the kind only a `max_bank`";
            return self.error(flight.span(), "a plane has no height to fly in", hint);
        }
        let lift = self.required(flight, "lift");
        let min_speed = self.shared(flight.get("min_speed"), Rule::NotNegative);
        Some(Medium::Air { lift: self.shared(lift, Rule::NotNegative)?, min_speed })
    }

    fn water(&mut self, swimming: &Table<'_>) -> Option<Medium> {
        let buoyancy = self.shared(swimming.get("buoyancy"), Rule::NotNegative).unwrap_or(1.0);
        if self.world.planar && buoyancy != 1.0 {
            let span = swimming.get("buoyancy")?.span();
            let hint = "make the world a volume";
            return self.error(span, "nothing rises or sinks in a plane", hint);
        }
        let wavelength = self.shared(swimming.get("wavelength"), Rule::Positive).unwrap_or(1.0);
        let amplitude = self.shared(swimming.get("amplitude"), Rule::Positive);
        let (mut gray, given) = (GRAY, self.list(swimming.get("gray")));
        if let [first, second] = given[..] {
            gray[0] = self.shared(Some(first), Rule::Positive)?;
            gray[1] = self.shared(Some(second), Rule::NotNegative)?;
        } else if let Some(entry) = swimming.get("gray") {
            let hint = "write `[\"2 * pi\", \"4 * pi\"]`";
            return self.error(entry.span(), "Gray's equation has two constants", hint);
        }
        let steepness = amplitude.map_or(0.2, |amplitude| amplitude / wavelength);
        let squared = steepness * steepness;
        let stride = wavelength * gray[0] * squared / (1.0 + gray[1] * squared);
        let max_pitch =
            self.shared(swimming.get("max_pitch"), Rule::NotNegative).unwrap_or(FRAC_PI_6);
        if max_pitch > 1.0001 * FRAC_PI_2 {
            let hint = "give at most a quarter turn, in radians or as in `\"45deg\"`";
            return self.error(swimming.get("max_pitch")?.span(), "no body pitches this far", hint);
        }
        Some(Medium::Water { buoyancy, stride, max_pitch })
    }

    /// A kind's other numbers are drawn for each actor, so a draw here would mislead.
    fn shared(&mut self, entry: Option<Entry<'_>>, rule: Rule) -> Option<f64> {
        match self.quantity(entry, rule)?.fixed() {
            Some(value) => Some(value.number()),
            None => self.error(
                entry?.span(),
                "this is the same for a whole kind, so it cannot be drawn",
                "give a number; draw the kind's `mass` to make its actors differ",
            ),
        }
    }
}
