use super::*;
use crate::base::archive::{Restorer, Saver};
use crate::base::math::{Key, Stream};
use crate::base::pool::Pool;
use crate::space::tests::{PLANE, UNBOUNDED, block, boundaries, build, cases, node, rubble, sized};
use crate::space::{Boundary, Bounds, Node, Shape, Solids, World, chunk, outward, step_across};
use glam::{DVec3, IVec3};
use proptest::prelude::*;
use proptest::sample::select;
use rustc_hash::FxHashMap;

const WEST_TO_EAST: [bool; 6] = [true, true, false, false, false, false];

pub fn worlds() -> impl Strategy<Value = World> {
    let side = || prop_oneof![3 => 1..28, 1 => Just(8), 1 => Just(16)];
    (side(), 3..20, prop_oneof![1 => Just(0), 3 => side()], boundaries(), select(vec![1.0, 0.7]))
        .prop_map(|(x, y, z, boundary, voxel)| {
            sized([x, y, z], Boundary::Wall, voxel).bounded_by(boundary)
        })
}

/// Every cell blows its own way, so as given it would pile air up and tear it apart.
pub fn rough_field(seed: u64) -> Series {
    let frame = |frame: u64| {
        WindField::on_grid(IVec3::new(5, 4, 3), |cell| {
            let key = Key::new(seed, Stream::Placement).with(frame);
            key.with(cell.dot(IVec3::new(1, 5, 20)) as u64).direction(false).as_vec3() * 0.5
        })
    };
    Series { frames: [frame(0), frame(1)].into(), interval: Some(30.0), repeats: true }
}

/// They must be given to [`fitted`].
pub fn winds() -> impl Strategy<Value = Wind> {
    let swing = |most| Swing { most, interval: 9.0 };
    let field = proptest::option::of(any::<u64>().prop_map(rough_field));
    let meanders = [None, Some(None), Some(Some(12.0))];
    let meander = meanders.map(|it| it.map(|length| Meander { angle: swing(2.0), length }));
    let gusts = proptest::option::of(Just(swing(0.6)));
    let moving = (proptest::array::uniform3(-0.9..0.9), field, gusts, select(meander.to_vec()));
    let moving = moving.prop_map(|(velocity, field, gusts, meander)| Wind {
        velocity: velocity.into(),
        field,
        gusts,
        meander,
        ..Wind::default()
    });
    prop_oneof![1 => Just(Wind::default()), 5 => moving]
}

pub fn openings_of(world: &World) -> Openings {
    Openings::of_sides(world.open_sides())
}

/// As a scene with a scent would have it.
pub fn fitted(wind: Wind, world: &World) -> Wind {
    let velocity = if world.planar { wind.velocity.with_z(0.0) } else { wind.velocity };
    Wind { velocity, openings: openings_of(world), carries_scent: true, ..wind }
}

pub fn among_rubble(world: World, share: f64, seed: u64) -> Solids {
    build(world, rubble(world, DVec3::ZERO, world.size.unwrap(), share, seed))
}

pub fn solved(wind: &Wind, solids: &Solids) -> Airflow {
    let mut airflow = Airflow::new(true);
    airflow.follow(wind, 1, 4.0, solids, &Pool::serial()).unwrap();
    airflow
}

pub fn air_of(solids: &Solids) -> impl Iterator<Item = IVec3> {
    let all = chunk::coordinates(IVec3::ZERO, solids.world().voxels().unwrap() - 1);
    all.filter(|voxel| solids.is_air(*voxel))
}

/// The most that any of these voxels gains or loses, in m/s through one face. It takes the faces as
/// scent does.
fn worst_gain(flow: &Flow, solids: &Solids, chunks: impl Iterator<Item = IVec3>) -> f32 {
    let mut worst = 0f32;
    for coordinate in chunks {
        let mut gains = vec![0.0; solids.world().chunk_volume()];
        let mut velocities = gains.clone();
        for side in solids.world().sides() {
            flow.on_side(&mut velocities, outward(side).into(), solids, coordinate, side);
            gains.iter_mut().zip(&velocities).for_each(|(gain, out)| *gain -= out);
        }
        solids.air_in(coordinate).for_each(|index| worst = worst.max(gains[index].abs()));
    }
    worst
}

fn all_chunks(world: &World) -> impl Iterator<Item = IVec3> {
    chunk::coordinates(IVec3::ZERO, chunk::holding(world.voxels().unwrap() - 1))
}

/// What crosses the plane at the low side of so many voxels along x, in m/s through one face.
fn flux_at(flow: &Flow, solids: &Solids, x: i32) -> f64 {
    air_of(solids).filter(|voxel| voxel.x == x).map(|it| -flow.outflow(solids, it, 0)).sum()
}

/// The plain twin: a potential that rises by 1 a voxel at the west face and is zero on the east one,
/// by over-relaxation. It has no value where air cannot reach the east face.
fn plain_potential(solids: &Solids) -> FxHashMap<IVec3, f64> {
    let last = solids.world().voxels().unwrap().x - 1;
    let around = |voxel: IVec3| solids.world().sides().map(move |side| voxel + step_across(side));
    let mut reached: Vec<_> = air_of(solids).filter(|voxel| voxel.x == last).collect();
    let mut potential: FxHashMap<_, _> = reached.iter().map(|voxel| (*voxel, 0.0)).collect();
    let mut visited = 0;
    while let Some(&voxel) = reached.get(visited) {
        let next = around(voxel).filter(|other| solids.is_air(*other));
        reached.extend(next.filter(|other| potential.insert(*other, 0.0).is_none()));
        visited += 1;
    }
    loop {
        let mut greatest = 0f64;
        for voxel in &reached {
            let others = || around(*voxel).filter_map(|other| potential.get(&other));
            let conductance = others().count() as f64 + if voxel.x == last { 2.0 } else { 0.0 };
            let balanced = (others().sum::<f64>() + f64::from(voxel.x == 0)) / conductance;
            let change = 1.8 * (balanced - potential[voxel]);
            potential.insert(*voxel, potential[voxel] + change);
            greatest = greatest.max(change.abs());
        }
        if greatest < 1e-9 {
            return potential;
        }
    }
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn no_air_passes_a_solid_and_none_is_gained_or_lost(
        world in worlds(),
        wind in winds(),
        share in select(vec![0.0, 0.05, 0.4]),
        seed: u64,
    ) {
        let solids = among_rubble(world, share, seed);
        let flow = solved(&fitted(wind, &world), &solids).flow;
        prop_assert!(worst_gain(&flow, &solids, all_chunks(&world)) < 1e-5);
        for (voxel, side) in air_of(&solids).flat_map(|it| world.sides().map(move |side| (it, side))) {
            let other = voxel + step_across(side);
            let outflow = flow.outflow(&solids, voxel, side);
            if solids.material_at(other).is_some() {
                prop_assert_eq!(outflow, 0.0);
            } else if solids.is_air(other) {
                prop_assert!((outflow + flow.outflow(&solids, solids.wrap(other), side ^ 1)).abs() < 1e-5);
            }
        }
    }

    #[test]
    fn multigrid_finds_the_wind_that_plain_relaxation_does(
        size in (2..14, 1..12, 0..10),
        share in 0.0..0.5,
        seed: u64,
    ) {
        let world = sized(size.into(), Boundary::Wall, 0.5);
        let solids = among_rubble(world, share, seed);
        let flow = solved(&Wind::steady(DVec3::X, Openings::of_sides(WEST_TO_EAST)), &solids).flow;
        let potential = plain_potential(&solids);
        for (voxel, side) in air_of(&solids).flat_map(|it| world.sides().map(move |side| (it, side))) {
            let other = voxel + step_across(side);
            if solids.is_air(other) {
                let expected = potential.get(&voxel).map_or(0.0, |own| own - potential[&other]);
                let found = flow.outflow(&solids, voxel, side);
                prop_assert!((found - expected).abs() < 1e-4, "{found} for {expected} at {voxel}");
            }
        }
    }
}

/// The speeds are those that pyamg 5 gives for the same cube.
#[test]
fn the_wind_round_a_block_is_that_of_another_solver() {
    let solids = build(sized([64; 3], Boundary::Wall, 1.0), [block([16.0; 3], [32.0; 3])]);
    let airflow = solved(&Wind::steady(DVec3::X, Openings::of_sides(WEST_TO_EAST)), &solids);
    for (point, speed) in
        [([16.0, 32.0, 32.0], 0.7414), ([32.0, 44.0, 32.0], 1.1538), ([44.0, 36.0, 32.0], 0.5619)]
    {
        let found = airflow.flow.at(&solids, point.into()).length();
        assert!((found / speed - 1.0).abs() < 0.002, "{found} for {speed}");
    }
    assert!(airflow.iterations() < 25, "{}", airflow.iterations());
}

#[test]
fn round_a_far_ball_in_a_world_without_bounds_the_wind_is_the_potential_flow() {
    for (world, radius) in [(UNBOUNDED, 8.0), (PLANE, 20.0)] {
        let centre = DVec3::new(-1e6, 3e5, 0.0);
        let solids = build(world, [node(Shape::Sphere { radius }, centre, [0.0; 3])]);
        let wind = DVec3::new(1.2, -1.6, 0.0);
        let flow = solved(&Wind::steady(wind, Openings::default()), &solids).flow;
        let axes = world.axes() as f64;
        for number in 0..200 {
            let way = Key::new(1, Stream::Placement).with(number).direction(world.planar);
            let distance = 1.5 + 0.1 * number as f64;
            let dipole = (wind - way * (axes * way.dot(wind))) / (axes - 1.0);
            let exact = wind + dipole * libm::pow(distance, -axes);
            let found = flow.at(&solids, centre + way * (distance * radius));
            assert!(found.distance(exact) < 0.03 * wind.length(), "{found} for {exact}");
        }
        let home = chunk::holding(world.voxel_at(centre));
        let reach = IVec3::new(40, 40, 0);
        assert!(worst_gain(&flow, &solids, chunk::coordinates(home - reach, home + reach)) < 1e-5);
    }
}

#[test]
fn a_huge_world_with_a_field_conserves_air_near_its_solids_and_far_from_them() {
    let world = sized([5000, 3001, 403], Boundary::Open, 1.0);
    let solids = build(world, [block([10.0, 12.0, 14.0], [100.0, 100.0, 7.0])]);
    let wind = Wind { field: Some(rough_field(3)), velocity: DVec3::X, ..Wind::default() };
    let flow = solved(&fitted(wind, &world), &solids).flow;
    let last = chunk::holding(world.voxels().unwrap() - 1);
    let near = chunk::coordinates(IVec3::new(0, 10, 0), IVec3::new(30, 14, 12));
    assert!(worst_gain(&flow, &solids, near.chain(chunk::coordinates(last - 3, last))) < 1e-5);
    assert_eq!(flow.outflow(&solids, IVec3::new(94, 100, 5), 1), 0.0);
}

#[test]
fn a_slanting_wind_follows_a_wrapped_corridor_and_goes_round_a_post_on_the_seam() {
    // The second is too long to solve whole.
    for length in [30, 300_001] {
        let world = sized([length, 11, 0], Boundary::Wall, 1.0);
        let world = world.bounded_by([Boundary::Wrap, Boundary::Wall, Boundary::Wall]);
        let wind = fitted(Wind { velocity: DVec3::new(1.0, 0.4, 0.0), ..Wind::default() }, &world);
        assert_eq!(solved(&wind, &build(world, [])).flow.even(), Some(DVec3::X));
        let solids = build(world, [block([4.0, 3.0, 1.0], [0.0, 5.5, 0.0])]);
        let flow = solved(&wind, &solids).flow;
        assert!(worst_gain(&flow, &solids, all_chunks(&world)) < 1e-5);
        let [seam, middle] = [0, 15].map(|x| flux_at(&flow, &solids, x));
        assert!(seam > 9.0 && (seam - middle).abs() < 1e-3, "{seam} and {middle}");
        assert!(flow.at(&solids, DVec3::new(0.0, 2.0, 0.0)).x > 1.1);
    }
}

#[test]
fn a_sealed_room_is_still_in_any_wind_that_comes_from_outside() {
    let shell = node(Shape::Box { size: DVec3::splat(12.0) }, [16.0; 3], [20.0, 45.0, 30.0]);
    let [wall, open, wrap] = [Boundary::Wall, Boundary::Open, Boundary::Wrap];
    for boundary in [[wall; 3], [open; 3], [wrap; 3], [wrap, wrap, wall], [wrap, open, wall]] {
        let world = sized([32; 3], wall, 1.0).bounded_by(boundary);
        let solids = build(world, [Node { wall: Some(0.01), ..shell.clone() }]);
        for length in [None, Some(10.0)] {
            let meander = Some(Meander { angle: Swing { most: 1.0, interval: 3.0 }, length });
            let wind = Wind { velocity: DVec3::new(3.0, 1.0, 0.5), meander, ..Wind::default() };
            let flow = solved(&fitted(wind, &world), &solids).flow;
            let inside = flow.at(&solids, DVec3::new(17.3, 15.2, 16.1));
            assert_eq!(inside, DVec3::ZERO, "{boundary:?}, {length:?}");
            assert!(flow.at(&solids, DVec3::splat(2.0)).length() > 1.0);
        }
    }
}

#[test]
fn what_an_inlet_blows_in_passes_a_door_and_leaves_by_the_outlet() {
    let world = sized([30, 20, 0], Boundary::Wall, 0.1);
    let solids = build(world, [block([0.1, 3.2, 1.0], [1.55, 0.0, 0.0])]);
    let vent = |x: f64, from: f64, to: f64, draught| {
        let patch = Bounds { low: DVec3::new(x, from, 0.0), high: DVec3::new(x, to, 0.0) };
        Vent { patch: Patch::Box(patch), draught }
    };
    let with = |vents: &[Vent]| {
        let openings = Openings { sides: [false; 6], vents: vents.into() };
        solved(&Wind::steady(DVec3::ZERO, openings), &solids)
    };
    let inlet = vent(0.0, 2.0, 7.0, Draught::Speed(2.0));
    let blown = with(&[inlet.clone(), vent(30.0, 0.0, 3.0, Draught::Free)]);
    let sucked =
        with(&[vent(0.0, 2.0, 7.0, Draught::Free), vent(30.0, 0.0, 2.0, Draught::Speed(-5.0))]);
    for airflow in [blown, sucked] {
        assert_eq!(airflow.remarks().count(), 0);
        assert!((0..30).all(|x| (flux_at(&airflow.flow, &solids, x) - 10.0).abs() < 1e-4));
    }
    let stalled = with(&[inlet]);
    assert_eq!(stalled.remarks().collect::<Vec<_>>(), [Remark::Stalled]);
    assert_eq!(flux_at(&stalled.flow, &solids, 3), 0.0);
}

fn bits(flow: &Flow, solids: &Solids) -> Vec<[u64; 3]> {
    let at = |voxel: IVec3| flow.at(solids, voxel.as_dvec3() + 0.3).to_array().map(f64::to_bits);
    air_of(solids).step_by(7).map(at).collect()
}

#[test]
fn threads_change_no_bit() {
    let world = sized([70, 61, 50], Boundary::Open, 1.0);
    let solids = among_rubble(world, 0.1, 4);
    let wind = fitted(Wind { velocity: DVec3::new(1.0, 0.3, 0.0), ..Wind::default() }, &world);
    let [one, three] = [1, 3].map(|threads| {
        let mut airflow = Airflow::new(false);
        airflow.follow(&wind, 1, 0.0, &solids, &Pool::new(threads).unwrap()).unwrap();
        bits(&airflow.flow, &solids)
    });
    assert!(one == three);
}

#[test]
fn after_a_small_move_the_solver_starts_from_the_last_wind_and_so_does_a_restored_one() {
    let world = sized([200, 120, 0], Boundary::Open, 1.0);
    let with_cart = |x: f64| {
        build(world, [block([30.0, 60.0, 1.0], [100.0, 60.0, 0.0]), block([1.0; 3], [x, 9.5, 0.0])])
    };
    let wind = fitted(Wind { velocity: DVec3::X, ..Wind::default() }, &world);
    let mut airflow = solved(&wind, &with_cart(20.5));
    let moved = with_cart(21.5);
    airflow.notice_moved_solids();
    let restored = |airflow: &Airflow| {
        let mut saver = Saver::default();
        airflow.save(&mut saver);
        let mut twin = Airflow::new(true);
        twin.restore(&mut Restorer(&saver.0)).unwrap();
        twin.follow(&wind, 1, 0.0, &moved, &Pool::serial()).unwrap();
        bits(&twin.flow, &moved)
    };
    let before = restored(&airflow);
    airflow.follow(&wind, 1, 0.0, &moved, &Pool::serial()).unwrap();
    assert!(airflow.iterations() < solved(&wind, &moved).iterations());
    assert!(before == bits(&airflow.flow, &moved) && before == restored(&airflow));
}

#[test]
fn gusts_and_meander_are_smooth_fill_their_bounds_and_follow_the_seed() {
    let solids = build(UNBOUNDED, []);
    let history = |seed, length, point| -> Vec<_> {
        let wind = Wind {
            gusts: Some(Swing { most: 0.25, interval: 3.0 }),
            meander: Some(Meander { angle: Swing { most: 0.5, interval: 7.0 }, length }),
            ..Wind::steady(DVec3::X * 2.0, Openings::default())
        };
        let mut airflow = Airflow::new(false);
        let at = |step| {
            airflow.follow(&wind, seed, 0.1 * f64::from(step), &solids, &Pool::serial()).unwrap();
            airflow.flow.at(&solids, point)
        };
        (-20_000..20_000).map(at).collect()
    };
    let winds = history(1, None, DVec3::ZERO);
    assert!(winds.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.08));
    let angle = |wind: &DVec3| libm::atan2(wind.y, wind.x);
    let spans = |measure: &dyn Fn(&DVec3) -> f64, low: f64, high: f64| {
        let least = winds.iter().map(measure).fold(f64::MAX, f64::min);
        let most = winds.iter().map(measure).fold(f64::MIN, f64::max);
        (low..low + 0.02).contains(&least) && (high - 0.02..high).contains(&most)
    };
    assert!(spans(&|wind| wind.length(), 1.5, 2.5) && spans(&angle, -0.5, 0.5));
    assert_ne!(winds, history(2, None, DVec3::ZERO));

    let [here, near, far] = [0.0, 1.0, 15.0].map(|x| history(1, Some(40.0), DVec3::X * x));
    let overlap = |first: &[DVec3], second: &[DVec3]| {
        first.iter().zip(second).map(|(first, second)| angle(first) * angle(second)).sum::<f64>()
    };
    let own = overlap(&here, &here);
    assert!(overlap(&here, &near) > 0.9 * own && overlap(&here, &far) < 0.2 * own);
    assert!((0.5..1.2).contains(&(own / overlap(&winds, &winds))));
}
