//! Tests a scene from Rust, with proptest and insta: `cargo test --example test_a_scene`.

use sillage::{Error, Options, Simulation};

/// Runs a small meadow, and checks its claims, its `[expect]` and the built-in invariants at every tick.
fn meadow(seed: u64, wolves: u32) -> Result<Simulation, Error> {
    let options = Options::new()
        .seed(seed)
        .ticks(100)
        .monitor()
        .set(format!("actors.wolf.count={wolves}"))
        .set("expect.finally=[]");
    let mut simulation = Simulation::load("scenes/wolf-sheep.toml", &options)?;
    simulation.run_checked()?;
    Ok(simulation)
}

fn main() -> Result<(), Error> {
    println!("{:?}", meadow(1, 30)?.summary().kinds);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::meadow;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_animal_lives_on_without_energy(seed in any::<u64>(), wolves in 0..100u32) {
            for actor in meadow(seed, wolves)?.actors() {
                let energy = actor.var("energy").and_then(|energy| energy.as_number());
                prop_assert!(energy.is_none_or(|energy| energy > -1.0));
            }
        }
    }

    #[test]
    fn the_populations_stay_as_recorded() {
        insta::assert_snapshot!(format!("{:?}", meadow(1, 30).unwrap().summary().kinds));
    }
}
