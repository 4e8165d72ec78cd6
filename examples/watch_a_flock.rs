//! Loads a scene, steps it, and looks inside: `cargo run --release --example watch_a_flock`.

use sillage::{Error, Options, Simulation};

fn main() -> Result<(), Error> {
    let options = Options::new().seed(7).set("params.birds=1000");
    let mut flock = Simulation::load("scenes/flocking.toml", &options)?;
    while flock.now() < 1000 {
        flock.advance(200)?;
        println!("tick {:4}: polarisation {}", flock.now(), flock.metric("polarisation")?);
    }
    for bird in flock.actors().take(3) {
        println!("{} {} is in {} at {:.1?}", bird.kind(), bird.id(), bird.state(), bird.position());
    }
    println!("the state's hash is {}", flock.state_hash());
    Ok(())
}
