use super::*;
use crate::base::math::{Key, Stream, Vectors};
use crate::base::pool::Pool;
use crate::space::tests::boundaries;
use crate::space::{Boundary, World};
use proptest::{prelude::*, test_runner::RngSeed};

fn torus(x: f64, y: f64) -> World {
    World {
        planar: true,
        size: Some(DVec3::new(x, y, 0.0)),
        boundary: [Boundary::Wrap; 3],
        voxel: 1.0,
    }
}

fn scattered(world: &World, count: usize, seed: u64) -> Vec<DVec3> {
    let point = |index: usize| {
        let key = Key::new(seed, Stream::Placement).with(index as u64);
        let unit = DVec3::from_array([0, 1, 2].map(|axis| key.with(axis).fine_unit()));
        // Without bounds: two clumps, far from each other and from the origin.
        let point =
            world.size.map_or(unit * 9.0 + 1e9 * (index % 2) as f64 - 3e6, |size| unit * size);
        point.with_z(if world.planar { 0.0 } else { point.z })
    };
    (0..count).map(point).collect()
}

fn sorted(world: &World, places: &[DVec3], hint: Option<f64>, pool: &Pool) -> (Grid, Vec<u32>) {
    let mut grid = Grid::default();
    let mut order = Vec::new();
    let points = &columns(world, places);
    let unsorted = Unsorted { world, points, left_out: &[], radii: hint.as_slice() };
    Sorter::default().sort(&unsorted, &mut grid, &mut order, pool, Vectors::Widest.level());
    (grid, order)
}

fn columns(world: &World, places: &[DVec3]) -> Points {
    let mut points = Points::default();
    places.iter().for_each(|place| points.push(*place, world.axes()));
    points
}

fn assert_equals_brute_force(world: &World, places: &[DVec3], radius: f32, hint: Option<f64>) {
    let (grid, order) = sorted(world, places, hint, &Pool::serial());
    let places: Vec<_> = order.iter().map(|row| places[*row as usize]).collect();
    let points = &columns(world, &places);
    for vectors in Vectors::ALL {
        let mut candidates = Candidates::default();
        let mut found = Found::default();
        for (except, &centre) in (0..).zip(&places) {
            let source =
                PointSet { world, grid: &grid, points, first_handle: 0, handles: &[], fields: &[] };
            source.search(vectors.level(), centre, radius, except, &mut candidates, &mut found);
            let all = (0..)
                .zip(&places)
                .map(|(handle, other)| (handle, world.offset(centre, *other).as_vec3()));
            let near = all.filter(|(handle, offset)| {
                *handle != except && offset.length_squared() <= radius * radius
            });
            assert_eq!(found.split_off(0), near.collect::<Vec<_>>());
        }
    }
}

/// Each point of the first kind searches all the kinds, with a radius of its own.
fn assert_bulk_equals_brute_force(world: &World, counts: &[usize], radii: &[f32], fields: usize) {
    let value = |handle: u32, column: usize| handle * 8 + column as u32;
    let mut kinds = Vec::new();
    let mut all = Vec::new();
    for (seed, &count) in (0..).zip(counts) {
        let places = scattered(world, count, seed);
        let (grid, order) = sorted(world, &places, Some(radii[0].abs().into()), &Pool::serial());
        let places: Vec<_> = order.iter().map(|row| places[*row as usize]).collect();
        let handles = all.len() as u32..(all.len() + count) as u32;
        let column = |column| handles.clone().map(|handle| value(handle, column)).collect();
        let values: Vec<Vec<u32>> = (0..fields).map(column).collect();
        kinds.push((grid, columns(world, &places), handles.start, values));
        all.extend(places);
    }
    let slices: Vec<Vec<_>> =
        kinds.iter().map(|(.., values)| values.iter().map(Vec::as_slice).collect()).collect();
    let mut sources = Vec::new();
    for ((grid, points, first_handle, _), fields) in kinds.iter().zip(&slices) {
        sources.push(PointSet {
            world,
            grid,
            points,
            first_handle: *first_handle,
            handles: &[],
            fields,
        });
    }
    let radii: Vec<_> = radii.iter().cycle().take(counts[0]).map(|it| it.to_bits()).collect();
    let except: Vec<_> = (0..counts[0] as u32).collect();
    let centres = kinds[0].1.0.each_ref().map(Vec::as_slice);

    for (vectors, keeps_handles) in
        Vectors::ALL.into_iter().flat_map(|it| [(it, true), (it, false)])
    {
        let mut candidates = Candidates::default();
        let mut found = Found::default();
        let [mut starts, mut lengths] = [0; 2].map(|_| except.clone());
        Searches { centres, radii: &radii, except: &except, keeps_handles }.run(
            vectors.level(),
            &sources,
            &mut candidates,
            &mut found,
            [&mut starts, &mut lengths],
            usize::MAX,
        );
        for (me, radius) in radii.iter().map(|bits| f32::from_bits(*bits)).enumerate() {
            let offset = |handle: u32| world.offset(all[me], all[handle as usize]).as_vec3();
            let is_near = |handle: &u32| {
                *handle != me as u32
                    && radius >= 0.0
                    && offset(*handle).length_squared() <= radius * radius
            };
            let near: Vec<_> = (0..all.len() as u32).filter(is_near).collect();
            let group = starts[me] as usize..(starts[me] + lengths[me]) as usize;
            assert_eq!((group.start % BLOCK, group.len()), (0, near.len()));
            if keeps_handles {
                assert_eq!(found.handles()[group.clone()], near);
            }
            for (at, handle) in group.zip(near) {
                for axis in 0..world.axes() {
                    assert_eq!(
                        found.column(ColumnIndex::offset(axis))[at],
                        offset(handle)[axis].to_bits()
                    );
                }
                for column in 0..fields {
                    assert_eq!(found.column(ColumnIndex::field(column))[at], value(handle, column));
                }
            }
        }
    }
}

#[test]
fn a_crowded_cell_keeps_its_order() {
    for count in [7, 128, 129, 1000] {
        let world = torus(9.0, 9.0);
        let places = vec![DVec3::new(1.0, 2.0, 0.0); count];
        let (_, order) = sorted(&world, &places, Some(1.0), &Pool::serial());
        assert!(order.into_iter().eq(0..count as u32), "{count} points");
    }
}

#[test]
fn neighbours_equal_brute_force_at_awkward_radii() {
    for (side, radius) in [(10.0, 5.0), (10.0, 10.0), (10.0, 20.0), (1.0, 0.05), (3.1, 1.0)] {
        for world in [
            torus(side, side),
            torus(side, 2.3 * side),
            torus(side, side).bounded_by([Boundary::Wall; 3]),
            torus(side, side).bounded_by([Boundary::Wrap, Boundary::Wall, Boundary::Wall]),
            torus(side, side).bounded_by([Boundary::Open, Boundary::Wrap, Boundary::Wall]),
        ] {
            assert_equals_brute_force(
                &world,
                &scattered(&world, 300, 1),
                radius,
                Some(radius.into()),
            );
        }
    }
}

#[test]
fn a_lattice_finds_neighbours_at_exactly_the_radius() {
    let lattice: Vec<_> =
        (0..49).map(|index| DVec3::new((index % 7).into(), (index / 7).into(), 0.0)).collect();
    assert_equals_brute_force(&torus(7.0, 7.0), &lattice, 1.0, Some(1.0));
}

#[test]
fn the_order_does_not_depend_on_the_threads() {
    let world = torus(500.0, 300.0);
    let places = scattered(&world, 70_000, 2);
    let [one, five] =
        [1, 5].map(|threads| sorted(&world, &places, Some(3.0), &Pool::new(threads).unwrap()));
    assert!(one.1 == five.1 && one.0.starts == five.0.starts);
}

#[test]
fn the_way_across_a_torus_is_the_short_one() {
    let world = torus(100.0, 100.0);
    let offset =
        |from: f64, to: f64| world.offset(DVec3::new(from, from, 0.0), DVec3::new(to, to, 0.0));
    assert_eq!(offset(51.0, 49.0), DVec3::new(-2.0, -2.0, 0.0));
    assert_eq!(offset(1.0, 99.0), DVec3::new(-2.0, -2.0, 0.0));
}

#[test]
fn the_way_across_the_seam_is_rounded_once() {
    let world = torus(100.0, 100.0);
    let last = 100f64.next_down();
    let places = [DVec3::new(last, 1.0, 0.0), DVec3::new(1e-15, 1.0, 0.0)];
    let way = (100.0 - last) + 1e-15;
    assert_eq!(
        [world.offset(places[0], places[1]).x, world.offset(places[1], places[0]).x],
        [way, -way]
    );
    // The crowd makes the cells small, so a short radius has a narrow window.
    let places = [&places[..], &scattered(&world, 400, 3)].concat();
    for radius in [5.0, 40.0] {
        assert_equals_brute_force(&world, &places, radius, Some(radius.into()));
    }
}

#[test]
fn a_wrapped_axis_of_ten_radii_has_ten_cells() {
    let world = torus(150.0, 150.0);
    let (grid, _) = sorted(&world, &scattered(&world, 400, 1), Some(15.0), &Pool::serial());
    assert_eq!(grid.buckets, [10, 10, 1]);
}

#[test]
fn edge_positions_wrap_into_the_world() {
    for edge in [100.0, -0.0, -1e-17] {
        assert_eq!(
            torus(100.0, 100.0).wrap(DVec3::new(edge, 1.0, 0.0)).x.to_bits(),
            0f64.to_bits()
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn neighbours_equal_brute_force(
        (planar, sides) in (any::<bool>(), prop::option::weighted(0.8, [0.5..40.0, 0.5..40.0, 0.5..40.0f64])),
        boundary in boundaries(),
        (count, seed) in (0..150usize, any::<u64>()),
        radius in 0.0..25.0f32,
        hint in prop::option::of(prop_oneof![0.001..0.5, 0.5..20.0f64]),
    ) {
        let size = sides.map(|[x, y, z]| DVec3::new(x, y, if planar { 0.0 } else { z }));
        let world = World { planar, size, boundary, voxel: 1.0 }.bounded_by(boundary);
        assert_equals_brute_force(&world, &scattered(&world, count, seed), radius, hint);
    }

    #[test]
    fn searches_in_bulk_equal_brute_force_with_their_cargo(
        (planar, sides) in (any::<bool>(), prop::option::weighted(0.8, [0.5..40.0, 0.5..40.0, 0.5..40.0f64])),
        boundary in boundaries(),
        (first, others) in (1..150usize, prop::collection::vec(0..60usize, 0..3)),
        radii in prop::collection::vec(-1.0..15.0f32, 1..3),
        fields in 0..=MOST_FIELDS,
    ) {
        let size = sides.map(|[x, y, z]| DVec3::new(x, y, if planar { 0.0 } else { z }));
        let world = World { planar, size, boundary, voxel: 1.0 }.bounded_by(boundary);
        assert_bulk_equals_brute_force(&world, &[vec![first], others].concat(), &radii, fields);
    }
}
