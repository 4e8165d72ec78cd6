use super::*;
use crate::support::*;
use proptest::prelude::*;

/// Alive at first where a hash of the voxel says so.
const SEEDED: &str = "let (x: floor(position.x), y: floor(position.y), z: floor(position.z))
                      (3 * x * x + 5 * y * y + 7 * x * y + 11 * z * x + x + z) % 1021 % 3 == 0";

/// Life by the book, in a box with a solid block from 2 to 5 along each axis if it `has_block`.
fn life_by_hand(size: [i64; 3], wraps: [bool; 3], has_block: bool, ticks: u64) -> Vec<[i64; 3]> {
    let is_solid = |it: &[i64; 3]| {
        has_block && (0..3).all(|axis| size[axis] == 1 || (2..5).contains(&it[axis]))
    };
    let within = |size: [i64; 3]| {
        (0..size.iter().product())
            .map(move |at: i64| [at % size[0], at / size[0] % size[1], at / size[0] / size[1]])
    };
    let air: Vec<_> = within(size).filter(|it| !is_solid(it)).collect();
    let is_seeded = |[x, y, z]: &[i64; 3]| {
        (3 * x * x + 5 * y * y + 7 * x * y + 11 * z * x + x + z) % 1021 % 3 == 0
    };
    let mut alive: std::collections::BTreeSet<_> = air.iter().copied().filter(is_seeded).collect();
    for _ in 0..ticks {
        let next = |voxel: &[i64; 3]| {
            let steps = within([3; 3]).filter(|it| *it != [1; 3] && (size[2] > 1 || it[2] == 1));
            let beside = steps.map(|step| {
                [0, 1, 2].map(|axis| {
                    (voxel[axis] + step[axis] - 1).rem_euclid(if wraps[axis] {
                        size[axis]
                    } else {
                        999
                    })
                })
            });
            let count = beside.filter(|it| alive.contains(it)).count();
            count == 3 || count == 2 && alive.contains(voxel)
        };
        alive = air.iter().copied().filter(next).collect();
    }
    alive.into_iter().collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn life_is_exact_at_every_edge_and_among_solids(
        (x, y, z) in (6..45i64, 6..20i64, prop_oneof![Just(1i64), 6..11i64]),
        wraps: [bool; 3],
        has_block: bool,
    ) {
        let axes = if z == 1 { 2 } else { 3 };
        let boundary = wraps.map(|it| if it { "wrap" } else { "wall" });
        let block = format!("[[solids]]\nshape = 'box'\nat = {:?}\nsize = {:?}", &[3.5; 3][..axes], &[3; 3][..axes]);
        let scene = format!(
            "world = {{ size = {:?}, boundary = {:?} }}
             layers.life = {{ initial = {SEEDED:?}, next = 'around(life) == 3 or (life and around(life) == 2)' }}
             layers.place = {{ next = 'if life then floor(position.x) + 64 * floor(position.y) + 4096 * floor(position.z) else 0' }}
             metrics = {{ cells = 'total(life)', places = 'total(place)' }}\n{}",
            &[x, y, z][..axes], &boundary[..axes], if has_block { &block } else { "" }
        );
        let ran = run(5, &scene, "");
        let alive = |ticks| life_by_hand([x, y, z], wraps, has_block, ticks);
        prop_assert_eq!(metric(&ran, "cells"), alive(5).len() as f64);
        let places: i64 = alive(4).iter().map(|[x, y, z]| x + 64 * y + 4096 * z).sum();
        prop_assert_eq!(metric(&ran, "places"), places as f64);
    }
}

const FOREST: &str = "
layers.tree = { initial = true, next = 'tree and not fire' }
layers.fire.next = 'tree and not fire and adjacent(fire) > 0 and chance(1)'
actors.spark = { spec = 'spec.act', at = [31.5, 15.5] }
metrics = { burning = 'total(fire)', left = 'total(tree)' }";
const SPARK: &str = "Spark = mark!(fire, true).0";

#[test]
fn a_fire_in_a_forest_too_large_to_visit_costs_its_front() {
    let side = 100_000_000i64;
    let ran = run(12, &format!("world.size = [{side}, {side}]{FOREST}"), SPARK);
    assert_eq!(metric(&ran, "burning"), 4.0 * 12.0);
    assert_eq!(ran.metric("left").unwrap(), Value::Integer(side * side - (2 * 11 * 12 + 1)));
}

#[test]
fn a_layer_spreads_through_the_origin_of_a_world_without_bounds() {
    let scene = "world.dimensions = 2
                 layers.wet.next = 'wet or around(wet) > 0'
                 actors.drop = { spec = 'spec.act', at = [0.5, 0.5] }
                 metrics = { area = 'total(wet)', far = 'field(wet, [-6.5, -6.5])' }";
    let ran = run(7, scene, "Drop = mark!(wet, true).0");
    assert_eq!([metric(&ran, "area"), metric(&ran, "far")], [225.0, 1.0]);
    assert_refused("layers.grass.next = 'grass + 1'", "", "the world has no bounds");
}

#[test]
fn a_voxel_at_rest_wakes_for_the_clock_a_draw_a_scent_a_metric_and_an_event() {
    let scene = "params.level = 0
        world.size = [70, 40]
        scents.smoke = { diffusivity = 0, decay = 30 }
        layers.late.next = 'now == 4'
        layers.lucky.next = 'lucky or chance(0.0005)'
        layers.smoky.next = 'smoke > 1e-15'
        layers.set_to.next = 'level'
        layers.told.next = 'last.clock >= 3'
        sources = [{ scent = 'smoke', at = [50, 30], amount = 1 }]
        events = [{ at = 3, set.params.level = 2 }]
        [metrics]
        clock = 'now'
        all = 'array(total(late), total(set_to), total(told), total(smoky))'
        was_smoky = 'ever(total(smoky) == 1)'";
    let ran = run(5, scene, "");
    assert_eq!(elements(ran.metric("all").ok()), [2800.0, 5600.0, 2800.0, 0.0]);
    assert_eq!(metric(&ran, "was_smoky"), 1.0);
}

#[test]
fn langtons_ant_marks_the_voxel_that_it_read() {
    let scene = "world.dimensions = 2\nlayers.black = {}\nactors.ant = { spec = 'spec.act', at = [0.5, 0.5] }
                 metrics.black = 'total(black)'";
    let spec = "var way = [0, 1]
                Ant = let (here: field(black, position))
                      set(way: if here then [-way.y, way.x] else [way.y, -way.x]).mark!(black, not here).move!(way).tick.Ant";
    let mut black = std::collections::BTreeSet::new();
    let (mut at, mut way) = ([0, 0], [0, 1]);
    for _ in 0..700 {
        way = if black.insert(at) {
            [way[1], -way[0]]
        } else {
            black.remove(&at);
            [-way[1], way[0]]
        };
        at = [at[0] + way[0], at[1] + way[1]];
    }
    let ran = run(700, scene, spec);
    assert_eq!(metric(&ran, "black"), black.len() as f64);
    assert_eq!(
        ran.actors().next().unwrap().position(),
        [f64::from(at[0]) + 0.5, f64::from(at[1]) + 0.5, 0.0]
    );
}

#[test]
fn eaters_share_what_a_voxel_holds_and_a_layer_widens_for_fractions() {
    let scene = "world.size = [4, 4]\nlayers = { food.initial = 3, steps = {}, dust.initial = 0 }
                 actors.ant = { spec = 'spec.act', count = 4, at = [1.5, 1.5] }
                 metrics = { food = 'total(food)', steps = 'total(steps)', dust = 'total(dust)' }";
    let spec = "var got = 0.0\nA = absorb!(food, 1).emit!(steps, 2).emit!(dust, 0.25).tick.absorbed(food)?x.set(got: x).0";
    let ran = run(2, scene, spec);
    assert_eq!(numbers(&ran, "got"), [0.75; 4]);
    assert_eq!([metric(&ran, "food"), metric(&ran, "dust")], [45.0, 1.0]);
    assert_eq!(ran.metric("steps").unwrap(), Value::Integer(8));
}

#[test]
fn of_several_marks_a_draw_picks_one() {
    let scene = "world.size = [4, 4]\nlayers.owner = {}\nactors.ant = { spec = 'spec.act', count = 3, at = [1.5, 1.5] }";
    let spec = "var wins = 0\nA = mark!(owner, id).tick.set(wins: wins + if field(owner, position) == id then 1 else 0).A";
    let wins = numbers(&run(601, scene, spec), "wins");
    assert!(
        wins.iter().sum::<f64>() == 600.0 && wins.iter().all(|it| (160.0..240.0).contains(it)),
        "{wins:?}"
    );
}

#[test]
fn a_slope_is_right_beside_a_wall_and_a_solid() {
    let scene = "world = { size = [8, 8], voxel = 0.5 }
        fields.hill = '3 * position.x - position.y ^ 2'
        layers.ramp.initial = '100 + 2 * position.x - position.y'
        solids = [{ shape = 'box', at = [4.5, 4], size = [1, 2] }]
        [metrics]
        open = 'slope(ramp, [2.2, 2.2])'
        corner = 'slope(ramp, [0.1, 7.9])'
        beside = 'slope(ramp, [3.9, 4])'
        formula = 'slope(hill, [1, 2])'";
    let ran = run(0, scene, "");
    for (name, slope) in [
        ("open", [2.0, -1.0]),
        ("corner", [2.0, -1.0]),
        ("beside", [2.0, -1.0]),
        ("formula", [3.0, -4.0]),
    ] {
        let Ok(Value::Vector(found)) = ran.metric(name) else { panic!("{name}") };
        assert_near(found, [slope[0], slope[1], 0.0]);
    }
}

#[test]
fn a_first_value_can_read_a_later_layer_and_actors_can_read_it() {
    let scene =
        ants(3, "layers = { twice.initial = '2 * once', once.initial = 'floor(position.x)' }");
    let ran = run(0, &scene, "var under = field(twice, position)\nA = 0");
    let expected: Vec<_> = ran.actors().map(|it| 2.0 * it.position()[0].floor()).collect();
    assert_eq!(numbers(&ran, "under"), expected);
}

#[test]
fn mistakes_with_layers_are_located() {
    let idle = "A = 0";
    for (layers, spec, words) in [
        ("layers.a.next = '1 / a'", idle, "in the voxel at [0.5, 0.5]: division by zero"),
        ("layers.a.initial = 'position'", idle, "found a vector"),
        ("layers = { a.initial = 'b', b.initial = 'a' }", idle, "needs its own first value"),
        ("layers.a.next = 'around(a > 1)'", idle, "a layer of its own"),
        (
            "layers.a.initial = 2000000000\nlayers.b.next = 'around(a)'",
            idle,
            "integer grew too large",
        ),
        ("layers.a = {}\nscents.a = {}", idle, "is a scent already"),
        ("layers.a.initial = true", "A = emit!(a, 1).0", "holds booleans"),
        ("layers.a.initial = true", "A = mark!(a, 1).0", "expected a boolean"),
        ("layers.a = {}", "A = mark!(b, 1).0", "no layer `b`"),
        ("layers.a = {}", "sensor nose = olfaction(a)\nA = 0", "read a layer with `field`"),
        ("layers.a = {}", "A = when (a > 0) tick.A", "`field(name, position)`"),
        ("layers.a = {}", "A = when (total(a) > 0) tick.A", "only in a metric"),
        (
            "layers.a = {}\nwind.velocity = '[field(a, [1, 1]), 0]'",
            idle,
            "before any voxel has a value",
        ),
    ] {
        assert_refused(&ants(1, layers), spec, words);
    }
}

#[test]
fn a_layer_has_its_first_values_under_a_solid_that_then_moves_away() {
    let scene = "world.size = [20, 1]\nlayers.lit.initial = 'if position.x > 0 then 1 else 0'\n\
        metrics.bare = 'field(lit, [4.5, 0.5])'\n[[solids]]\nshape = 'box'\nsize = [2, 4]\n\
        keyframes = [{ time = 0, at = [5, 0.5] }, { time = 5, at = [15, 0.5] }]";
    assert_eq!([0, 10].map(|ticks| metric(&after(ticks, scene, ""), "bare")), [0.0, 1.0]);
}

#[test]
fn an_actor_gets_just_what_a_layer_loses_however_much_that_holds() {
    let spec = "var got = 0.0\nA = absorb!(grass, 0.001).tick.B\nB = absorbed(grass)?some.set(got: got + some).A else A";
    for held in [0.25, 1000.0, 50_000.0] {
        let scene = format!(
            "world.size = [1, 1]\nlayers.grass.initial = {held:?}\nmetrics.left = 'total(grass)'\n{}",
            kind("cow", "A", "")
        );
        let mut simulation = after(100, &scene, spec);
        let lost = held - metric(&simulation, "left");
        simulation.step().unwrap();
        let got = numbers(&simulation, "got")[0];
        assert!((got - lost).abs() < 1e-7 && got <= 0.100_001, "{got} and {lost} of {held}");
        assert!(held > 1000.0 || got > 0.09, "{got} of {held}");
    }
}
