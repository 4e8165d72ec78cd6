//! Both sides of the limits, under the cap on memory and time that `Home` sets.

mod commands;
mod crowds;
mod files;
mod partial;
mod runs;
mod table;
mod vast;

use super::{Home, RUN};

/// `within` must be accepted, and `past` refused with `words`. `prepare` gives the command.
#[track_caller]
fn both_sides(within: u64, past: u64, words: &str, prepare: impl Fn(&Home, u64) -> String) {
    both_sides_in(&Home::new(), [within, past], words, prepare);
}

#[track_caller]
fn both_sides_in(
    home: &Home,
    [within, past]: [u64; 2],
    words: &str,
    prepare: impl Fn(&Home, u64) -> String,
) {
    let (status, said) = home.ask(&prepare(home, within));
    assert_eq!(status, 0, "{within}: {said:.900}");
    let (status, said) = home.ask(&prepare(home, past));
    assert!((1..=3).contains(&status) && said.contains(words), "{past}: {status}: {said:.900}");
}

fn scene(text: impl Fn(u64) -> String) -> impl Fn(&Home, u64) -> String {
    move |home, size| {
        home.write("a.toml", text(size));
        format!("{RUN} --ticks 1")
    }
}

fn spec(text: impl Fn(u64) -> String) -> impl Fn(&Home, u64) -> String {
    move |home, size| {
        home.write("a.act", text(size));
        scene(|_| "world.size = [9, 9]\nactors.ant.spec = 'a.act'".into())(home, size)
    }
}

fn file(name: &str, command: &str, text: impl Fn(u64) -> String) -> impl Fn(&Home, u64) -> String {
    move |home, size| {
        home.write(name, text(size));
        format!("{command} {name}")
    }
}

fn each(count: u64, text: impl Fn(u64) -> String) -> String {
    (0..count).map(text).collect()
}

fn nested(depth: u64, open: &str, inner: &str, close: &str) -> String {
    format!("{}{inner}{}", open.repeat(depth as usize), close.repeat(depth as usize))
}

/// `most` must be accepted, and one more refused in words that name it.
#[track_caller]
fn up_to(most: u64, prepare: impl Fn(&Home, u64) -> String) {
    both_sides(most, most + 1, &most.to_string(), prepare);
}
