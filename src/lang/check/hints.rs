//! Hints for those who come from NetLogo, Mesa or NumPy.

use super::Checker;

/// Their names, and what to write here.
const FOREIGN: [(&[&str], &str); 24] = [
    (&["random_float", "rand", "random_uniform"], "write `uniform(0, x)`"),
    (&["randint", "randrange", "random_int"], "`random(n)` is an integer from 0 to n − 1"),
    (&["random_normal", "gauss", "randn"], "write `normal(mean, spread)`"),
    (&["random_exponential", "expovariate"], "write `exponential(mean)`"),
    (&["random_poisson"], "write `poisson(mean)`"),
    (&["choice", "n_of", "sample"], "`one_of(group)` picks a member by chance"),
    (&["len"], "`count(…)` gives the size of a group or an array"),
    (&["std", "stdev", "standard_deviation"], "write `sqrt(variance(…))`"),
    (&["average", "avg"], "write `mean(…)`"),
    (&["percentile"], "write `quantile(0.9, …)` for the 90th"),
    (&["min_one_of", "max_one_of"], "`argmin` and `argmax` pick a member by a value"),
    (&["range", "n_values", "zeros"], "write `array(0.0 for i in 0..9)`; a range counts both ends"),
    (&["item"], "write `w[i]`"),
    (&["ticks", "steps"], "`now` counts the ticks so far"),
    (&["who", "unique_id"], "an actor's number is its `id`"),
    (&["xcor", "ycor", "pxcor", "pycor", "pos"], "read `position`, or `position.x`"),
    (&["breed"], "read `kind`"),
    (&["myself"], "an actor is `self`"),
    (&["fd", "forward", "jump"], "`move!(heading * speed)` goes ahead"),
    (
        &["move_to", "move_agent", "move_to_empty", "setxy"],
        "`hop!` goes to a free voxel, and `move!` sets a velocity",
    ),
    (&["hatch", "sprout"], "`spawn!(kind)` gives birth"),
    (
        &["neighbors", "neighbors4", "get_neighbors", "in_radius", "turtles_here"],
        "`near(kind, range)?group` finds actors; in a layer's rule, `around` and `adjacent` add up voxels",
    ),
    (
        &["patch_here", "patch_at", "pcolor"],
        "a patch's variable is a layer: read it with `field(name, position)`",
    ),
    (
        &["link_neighbors", "create_link_with", "add_edge"],
        "write `linked(name)?group` or `link!(name, actor)`",
    ),
];

pub fn for_foreign(name: &str) -> Option<String> {
    FOREIGN.iter().find(|(names, _)| names.contains(&name)).map(|(_, hint)| (*hint).into())
}

impl Checker<'_> {
    /// For a `set` of what the world owns.
    pub(super) fn hint_for_setting(&self, name: &str) -> Option<String> {
        let hint = match name {
            "position" | "pos" | "xcor" | "ycor" => {
                "the world moves a body: ask with `move!(velocity)`, or go to a voxel with `hop!`"
            }
            "velocity" | "speed" => "ask for a velocity with `move!(velocity)`",
            "heading" => "turn with `steer!(direction)`",
            "id" | "kind" | "mass" | "radius" => {
                "a body keeps this for life; declare a var of another name"
            }
            _ => {
                let is_layer = self.vocabulary.layers.iter().any(|layer| layer.0 == name);
                return is_layer
                    .then(|| format!("set a layer's voxel with `mark!({name}, value)`"));
            }
        };
        Some(hint.into())
    }
}
