//! What each target in fuzz/ does with its bytes. Each panics if Sillage breaks a promise, and says
//! whether the input was accepted. `cargo test` replays tests/data/fuzz/ through the same functions.

mod checkpoint;
mod claimants;
mod dice;
pub(crate) mod engines;
mod formal;
pub(crate) mod programs;
mod soundness;
#[cfg(test)]
mod tests;
mod worlds;

pub use checkpoint::checkpoint;
pub use formal::{act, aut, ccs, formula};
pub use worlds::{mesh, scene};

use crate::{Error, Vectors};

/// No such folder exists, so a path without a slash leads to no file.
const NOWHERE: &str = "no such folder";

/// A well-typed program gives the same states, or the same fault, compiled and interpreted.
pub fn program(bytes: &[u8]) -> bool {
    let [seed, choices @ ..] = bytes else { return false };
    let scene = programs::scene((*seed).into());
    let spec = programs::steered((*seed).into(), choices);
    let vectors = Vectors::ALL[usize::from(seed / 3) % Vectors::ALL.len()];
    engines::assert_engines_agree(&scene, &spec, vectors, 1);
    true
}

/// No run breaks a claim that was proved, or has a fault that the check passed.
pub fn claims(bytes: &[u8]) -> bool {
    let [seed, choices @ ..] = bytes else { return false };
    soundness::check_and_run((*seed).into(), choices, &mut soundness::Tally::default());
    true
}

/// An error can be shown, has something to say, and is no panic that was caught.
fn shown<T>(result: Result<T, Error>) -> Option<T> {
    let show = |error: Error| {
        let text = error.to_string();
        assert!(!error.problems().is_empty(), "an error with no problem");
        assert!(error.problems().iter().all(|it| !it.message.starts_with("a worker")), "{text}");
    };
    result.map_err(show).ok()
}

/// It also says where.
fn located<T>(result: Result<T, Error>) -> Option<T> {
    if let Err(error) = &result {
        assert!(error.problems().iter().all(|problem| problem.location.is_some()), "{error}");
    }
    shown(result)
}
