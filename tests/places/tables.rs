//! Actors from one frame of a table of tracks.

use super::{assert_refused, load, positions};
use crate::support::{assert_near, numbers};
use sillage::{Error, Simulation};

const NAMED: &str = "columns = { id = 'ID', frame = 'Frame', x = 'X (m)', y = 'y' }, frame = 2000";
const NUMBERED: &str = "columns = { id = 0, frame = 1, x = 2, y = 3 }, frame = 2000";
const ROWS: &str =
    "1,1999,1.25,2,0.9\n1,2000,1.5,2.25,0.9\n2,2000,7,3,0.8\n3,2000,NaN,NaN,0\n2,2001,8,3,0.7\n";
const SPEC: &[u8] = b"var person = 0\nvar sure = 0.0\nRest = tick.Rest";

fn within(world: &str, from: &str, table: &str) -> Result<Simulation, Error> {
    let scene =
        format!("[actors.ant]\nspec = 'a.act'\nfrom = {{ file = 't.csv', {from} }}\n{world}");
    load(&scene, &[("t.csv", table.as_bytes()), ("a.act", SPEC)])
}

fn start(from: &str, table: &str) -> Result<Simulation, Error> {
    within("[world]\nsize = [10, 10]", from, table)
}

#[test]
fn a_frame_is_read_however_the_table_is_laid_out() {
    let parted = |by: &str| ROWS.replace(',', by);
    let plain = "columns = { id = 'id', frame = 'frame', x = 'x/m', y = 'y/m' }, frame = 2000";
    for (from, table) in [
        (NAMED, format!("ID,Frame,X (m),y,score\n{ROWS}")),
        (NAMED, format!("Run 4\n\nid;frame;x (m);Y;score\n{}", parted(";").replace('.', ","))),
        (plain, format!("#raw\n# rate: 25\n# id frame x/m y/m z/m\n{}", parted("\t"))),
        (plain, format!("#id\tframe\tx/m\ty/m\tz/m\n{}#end", parted(" "))),
        ("frame = 2000", format!("ID,Frame,X,Y,Z\n{ROWS}")),
        (NUMBERED, ROWS.into()),
        (NUMBERED, format!("ID,Frame,x,y,score\n{ROWS}")),
        (
            NUMBERED,
            format!("# 1 2 3 4\n{}", parted("  \t ").replace('\n', "\r\n  #2 2000 1 1 1\r\n  ")),
        ),
        (NUMBERED, parted(" ").replace('.', ",")),
        (NUMBERED, parted("\t").replace("NaN", "")),
        ("columns = { time = 1, x = 2, y = 3 }, time = 2000", parted(", ")),
    ] {
        let found = start(from, &table).unwrap_or_else(|error| panic!("{table}\n{error}"));
        assert_eq!(positions(&found), [[1.5, 2.25, 0.0], [7.0, 3.0, 0.0]], "{table}");
    }
}

#[test]
fn the_scale_comes_before_the_offset_and_applies_to_every_length() {
    let from = "scale = [0.01, -0.01], offset = [1, 9]";
    let found = start(from, "x,y,vx,vy,radius,mass\n200,300,50,100,25,70").unwrap();
    let actor = found.actors().next().unwrap();
    assert_eq!(
        (actor.position(), actor.velocity(), actor.radius()),
        ([3.0, 6.0, 0.0], [0.5, -1.0, 0.0], 0.25)
    );
}

#[test]
fn an_actor_faces_along_its_track_and_moves_along_it_if_asked_to() {
    let table = "id,frame,x,y\n1,0,9,9\n1,1,1,1\n1,2,1,2\n1,5,4,5\n2,2,5,5\n2,3,5,4\n3,2,8,8";
    let motion = |keys: &str| {
        let found = start(&format!("frame = 2, scale = 0.5, frame_rate = 4{keys}"), table).unwrap();
        found.actors().map(|it| (it.heading(), it.velocity())).unzip::<_, _, Vec<_>, Vec<_>>()
    };
    let (headings, velocities) = motion("");
    assert_eq!(
        (&headings[..2], velocities),
        (&[[0.6, 0.8, 0.0], [0.0, -1.0, 0.0]][..], vec![[0.0; 3]; 3])
    );
    assert_eq!(
        motion(", moving = true"),
        (headings, vec![[1.5, 2.0, 0.0], [0.0, -2.0, 0.0], [0.0; 3]])
    );
    assert_refused(
        start("frame = 2, moving = true", table),
        "how many frames there are in a second",
    );
}

#[test]
fn a_body_that_does_not_fit_where_it_was_seen_is_nudged_but_never_through_a_wall() {
    let world = "radius = 0.5\n[world]\nsize = [10, 10]\nvoxel = 0.1\n\
                 [[solids]]\nshape = 'box'\nsize = [0.1, 10]\nat = [8.05, 5]\n";
    let found = within(world, "scale = 1", "x,y\n2,2\n2.75,2\n7.75,5").unwrap();
    for (found, [x, y]) in positions(&found).into_iter().zip([[2.0, 2.0], [3.0, 2.0], [7.5, 5.0]]) {
        assert_near(found, [x, y, 0.0]);
    }
    let slot = format!("{world}[[solids]]\nshape = 'box'\nsize = [1, 10]\nat = [7, 5]");
    assert_refused(within(&slot, "scale = 1", "x,y\n7.9,5"), "in a solid");
    assert_refused(
        within(world, "scale = 1", &format!("x,y\n{}", "3,3\n".repeat(9))),
        "overlaps an earlier one",
    );
}

#[test]
fn a_var_can_take_any_column() {
    let found = start(&NUMBERED.replace("id = 0", "id = 0, person = 0, sure = 4"), ROWS).unwrap();
    assert_eq!([numbers(&found, "person"), numbers(&found, "sure")], [[1.0, 2.0], [0.9, 0.8]]);
}

#[test]
fn with_no_z_a_body_rests_on_the_floor_and_a_walker_on_the_ground() {
    let world = "[world]\nsize = [10, 10, 9]\n[[solids]]\nshape = 'box'\nsize = [4, 10, 3]\nat = [7, 5, 1.5]";
    let heights = |keys: &str, from: &str| {
        let found = within(&format!("radius = 0.25\n{keys}{world}"), from, ROWS).unwrap();
        positions(&found).iter().map(|at| (at[2] * 100.0).round()).collect::<Vec<_>>()
    };
    assert_eq!(heights("walks = true\n", NUMBERED), [25.0, 325.0]);
    assert_eq!(heights("", &format!("{NUMBERED}, offset = [0, 0, 4]")), [425.0, 425.0]);
}

#[test]
fn what_is_doubtful_is_refused() {
    let headed = format!("ID,Frame,X (m),y,score\n{ROWS}");
    for (from, table, words) in [
        (NAMED.replace("2000", "2005"), &*headed, "run from 1999 to 2001, and the nearest is 2001"),
        (NAMED.replace(", frame = 2000", ""), &headed, "has the frames 1999 to 2001"),
        (NAMED.replace("'Frame'", "'Frames'"), &headed, "did you mean `Frame`"),
        (NAMED.replace("frame = 'Frame',", ""), &headed, "no column is read as the `frame`"),
        (NAMED.replace("id =", "idd ="), &headed, "cannot read `idd`"),
        (NAMED.replace("'ID'", "0"), &headed, "some by number"),
        (NAMED.into(), ROWS, "give its number from 0"),
        ("frame = 2000".into(), ROWS, "no column headed `x`"),
        (
            "columns = { id = 1, frame = 2, x = 3, y = 4 }, frame = 2000".into(),
            &ROWS.replace("1.25", "9.5"),
            "count from 0",
        ),
        (NUMBERED.replace("y = 3", "y = 5"), ROWS, "no row of"),
        (NUMBERED.replace("y = 3", "y = 3, z = 4"), ROWS, "a plane has no `z`"),
        (NUMBERED.replace("id = 0", "id = 7"), ROWS, "only 5 columns"),
        (format!("{NUMBERED}, scale = 100"), ROWS, "put it at [150.0, 225.0]"),
        (NUMBERED.into(), &ROWS.replace("2,2000", "1,2000"), "the ids repeat"),
        (NUMBERED.into(), &ROWS.replace("2.25", "2,25"), "has 6 cells, and the first 5"),
        (NUMBERED.into(), "1 2000 1.5m 2\n2 2000 3 3", "`1.5m` is not a number"),
        (NUMBERED.into(), &format!("0,1,2,3,4\n{ROWS}"), "the numbers of the columns"),
    ] {
        assert_refused(start(&from, table), words);
    }
    let plain =
        load("world.size = [9, 9]\nactors.ant.from = 't.csv'", &[("t.csv", ROWS.as_bytes())]);
    assert_refused(plain, "say which column is which");
}
