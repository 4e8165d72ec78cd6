//! A scene's fields and paths.

use super::*;
use crate::support::*;

#[test]
fn a_field_reads_the_same_in_a_spec_and_a_metric() {
    let scene = "[params]\nsun = 3\n[fields]\ndepth = '10 - position.z + time'\n\
                 warmth = 'sun * position.x - field(depth, position + [0, 0, 1])'\n\
                 [metrics]\nthere = 'field(warmth, [5, 0, 2])'\n"
        .to_owned()
        + &kind("one", "A", "at = [4, 0, 2]")
        + "[[events]]\nat = 2\nset = { params.sun = 4 }";
    let spec =
        "var felt = 0.0\nA = let (time: 99) set(felt: field(warmth, position + [1, 0, 0])).tick.A";
    let before = after(1, &scene, spec);
    let later = after(3, &scene, spec);
    assert_eq!((numbers(&before, "felt"), metric(&before, "there")), (vec![8.0], 7.0));
    assert_eq!((numbers(&later, "felt"), metric(&later, "there")), (vec![11.0], 10.0));
}

#[test]
fn a_path_gives_its_nearest_point_and_one_further_on() {
    let spec = "var near = [0, 0]\nvar on = [0, 0]\nvar left = 0.0\n\
                A = path(lap, ahead: 5)?way.set(near: way.offset, on: way.ahead, left: way.remaining).0";
    let read = |world: &str, path: &str, at: &str| {
        let scene = format!("[world]\nsize = [20, 20]\n{world}\n[paths.lap]\n{path}\n");
        let now = after(1, &(scene + &kind("one", "A", &format!("at = {at}"))), spec);
        (vector(&now, "near"), vector(&now, "on"), numbers(&now, "left")[0])
    };
    let square = "points = [[2, 2], [10, 2], [10, 2], [10, 10], [2, 10]]";
    assert_eq!(read("", square, "[8, 1]"), ([0.0, 1.0, 0.0], [2.0, 4.0, 0.0], 18.0));
    assert_eq!(read("", square, "[1, 9]"), ([1.0, 1.0, 0.0], [1.0, 1.0, 0.0], 0.0));
    let closed = format!("{square}\nclosed = true");
    assert_eq!(read("", &closed, "[1, 4]"), ([1.0, 0.0, 0.0], [4.0, -2.0, 0.0], 2.0));
    let across = read("boundary = 'wrap'", "points = [[16, 5], [4, 5]]", "[1, 6]");
    assert_eq!(across, ([0.0, -1.0, 0.0], [3.0, -1.0, 0.0], 3.0));
}

#[test]
fn wrong_fields_and_paths_are_refused() {
    let lap = "[paths.lap]\npoints = [[0, 0, 0], [1, 0, 0]]";
    for (scene, spec, words) in [
        ("[fields]\nheat = 1", "A = move!([field(heet, position), 0]).0", "`heat`"),
        ("[fields]\nheat = 1", "A = move!([field(heat), 0]).0", "takes 2 arguments"),
        ("[fields]\nheat = 'field(heat, position)'", "A = 0", "there is no field `heat`"),
        ("[fields]\nheat = 'uniform(0, 1)'", "A = 0", "cannot draw"),
        ("[fields]\nheat = 'position'", "A = 0", "a vector"),
        ("[fields]\nheat = 'mass'", "A = 0", "not defined"),
        (lap, "A = path(lop)?.0", "the scene has `lap`"),
        (lap, "A = path(one)?.0", "not the name of a path"),
        (lap, "A = near(lap, 1)?.0", "names a path"),
        ("[paths.lap]\npoints = [[1, 1, 1], [1, 1, 1]]", "A = 0", "no length"),
        ("[paths.one]\npoints = [[1, 1, 1], [2, 1, 1]]", "A = 0", "a kind or a tag already"),
    ] {
        assert_refused(&format!("{scene}\n{}", kind("one", "A", "")), spec, words);
    }
}
