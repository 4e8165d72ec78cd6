mod displace;
mod saving;
mod wind;

use super::physics::Rates;
use super::{Overflow, Physics, ScentField};
use crate::base::math::{Key, Stream, Vectors};
use crate::base::pool::Pool;
use crate::space::tests::{PLANE, UNBOUNDED, block, build, cases, node, rubble, sized};
use crate::space::{Boundary, Node, Shape, Solids, World, chunk};
use crate::wind::tests::{fitted, openings_of, rough_field, winds, worlds};
use crate::wind::{Airflow, Flow, Wind};
use glam::{DVec3, IVec3, Vec3Swizzles};
use proptest::prelude::*;
use proptest::sample::select;
use std::f64::consts::PI;

fn still(diffusivity: f64) -> Physics {
    Physics { diffusivity, decay: 0.0, floor: Physics::DEFAULT_FLOOR }
}

struct Air {
    world: World,
    solids: Solids,
    field: ScentField,
    wind: Wind,
    airflow: Airflow,
    seconds: f64,
    pool: Pool,
    vectors: Vectors,
}

impl Air {
    fn new(world: World, roots: impl IntoIterator<Item = Node>) -> Self {
        let solids = build(world, roots);
        let field = ScentField::new(world, openings_of(&world), true);
        Self {
            world,
            solids,
            field,
            wind: Wind::default(),
            airflow: Airflow::new(false),
            seconds: 0.0,
            pool: Pool::serial(),
            vectors: Vectors::Widest,
        }
    }

    fn among_rubble(world: World, seed: u64) -> Self {
        Self::new(world, rubble(world, DVec3::ZERO, world.size.unwrap(), 0.15, seed))
    }

    fn release(&mut self, voxel: impl Into<IVec3>, moles: f64) {
        self.field.deposit(&self.solids, voxel.into(), moles, None).unwrap();
    }

    fn blow(&mut self, velocity: impl Into<DVec3>) {
        self.wind = fitted(Wind { velocity: velocity.into(), ..Wind::default() }, &self.world);
    }

    fn in_wind(self, wind: Wind) -> Self {
        Self { wind: fitted(wind, &self.world), ..self }
    }

    fn flow(&mut self) -> Flow {
        self.airflow.follow(&self.wind, 1, self.seconds, &self.solids, &self.pool).unwrap();
        self.airflow.flow.clone()
    }

    /// Ticks of one second. Returns the voxel updates of the last leg.
    fn run(&mut self, physics: &Physics, ticks: u32) -> u64 {
        (0..ticks).fold(0, |_, _| self.step(physics, 1.0).unwrap())
    }

    fn step(&mut self, physics: &Physics, dt: f64) -> Result<u64, Overflow> {
        let flow = self.flow();
        let legs = flow.legs(&self.world, dt).unwrap();
        let Self { field, solids, pool, vectors, .. } = self;
        self.seconds += dt;
        (0..legs).try_fold(0, |_, _| {
            field.step(physics, &flow, dt / f64::from(legs), solids, pool, vectors.level())
        })
    }

    fn at(&self, voxel: impl Into<IVec3>) -> f32 {
        self.field.concentration(voxel.into())
    }

    fn voxels(&self) -> impl Iterator<Item = IVec3> + use<> {
        chunk::coordinates(IVec3::ZERO, self.world.voxels().unwrap() - 1)
    }

    fn random_air(&self, seed: u64) -> impl Iterator<Item = IVec3> {
        let size = self.world.voxels().unwrap();
        let keys = (0..1000).map(move |number| Key::new(seed, Stream::Placement).with(number));
        let voxels = keys.map(move |key| {
            IVec3::from(
                [0, 1, 2].map(|axis| key.with(axis as u64).below(size[axis] as usize) as i32),
            )
        });
        voxels.filter(|voxel| self.solids.material_at(*voxel).is_none())
    }
}

/// One sub-step of every voxel, in the plainest way.
fn dense_step(air: &Air, old: &[f32], rates: &Rates) -> Vec<f32> {
    let size = air.world.voxels().unwrap();
    let across = |voxel: IVec3| {
        let voxel = IVec3::select(air.world.wrapping(), voxel.rem_euclid(size), voxel);
        if let Some(axis) = (0..3).find(|axis| !(0..size[*axis]).contains(&voxel[*axis])) {
            return (air.world.boundary[axis] == Boundary::Open).then_some(0.0);
        }
        air.solids
            .material_at(voxel)
            .is_none()
            .then(|| old[((voxel.z * size.y + voxel.y) * size.x + voxel.x) as usize])
    };
    let update = |voxel: IVec3| {
        let Some(centre) = across(voxel) else { return 0.0 };
        let flux = |low: f32, high: f32| {
            let carried = |amount: f32| (amount + (low + high)).next_down().max(low + high);
            carried(low * rates.spread) - carried(high * rates.spread)
        };
        let inflow = |axis: usize, step: i32| match across(voxel + IVec3::AXES[axis] * step) {
            None => 0.0,
            Some(other) if !rates.is_careful => other - centre,
            Some(other) if step < 0 => flux(other, centre),
            Some(other) => -flux(centre, other),
        };
        let gain: f32 = (0..air.world.axes()).map(|axis| inflow(axis, -1) + inflow(axis, 1)).sum();
        let moved = centre + if rates.is_careful { gain } else { gain * rates.spread };
        Some(moved - moved * rates.decay).filter(|kept| *kept >= rates.floor).unwrap_or(0.0)
    };
    air.voxels().map(update).collect()
}

fn physics() -> impl Strategy<Value = Physics> {
    (0.01..0.3, select(vec![0.0, 0.001, 0.2]), select(vec![0.0, Physics::DEFAULT_FLOOR, 1e-4]))
        .prop_map(|(diffusivity, decay, floor)| Physics { diffusivity, decay, floor })
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn the_fast_kernel_equals_a_dense_scalar_one_bit_for_bit(
        world in worlds(),
        physics in physics(),
        vectors in select(Vectors::ALL.to_vec()),
        seed: u64,
    ) {
        let mut air = Air { vectors, ..Air::among_rubble(world, seed) };
        let count = physics.sub_steps(&world, 1.0).unwrap();
        let rates = physics.rates(&world, 1.0 / f64::from(count));
        for source in air.random_air(seed).take(3).collect::<Vec<_>>() {
            air.release(source, 2.0);
            let mut dense: Vec<_> = air.voxels().map(|voxel| air.at(voxel)).collect();
            air.run(&physics, 12);
            for _ in 0..12 * count {
                dense = dense_step(&air, &dense, &rates);
            }
            for (voxel, expected) in air.voxels().zip(dense) {
                prop_assert_eq!(air.at(voxel).to_bits(), expected.to_bits(), "at {}", voxel);
            }
        }
    }

    #[test]
    fn the_ledger_closes_among_random_solids_and_no_scent_is_negative_or_in_a_solid(
        world in worlds(),
        physics in physics(),
        wind in winds(),
        seed: u64,
    ) {
        let mut air = Air::among_rubble(world, seed).in_wind(wind);
        for source in air.random_air(seed).take(4).collect::<Vec<_>>() {
            air.release(source, 3.0);
        }
        let ticks = 10_000u32.div_ceil(physics.sub_steps(&world, 1.0).unwrap().max(air.flow().legs(&world, 1.0).unwrap()));
        for ticks in [10, ticks - 10] {
            air.run(&physics, ticks);
            let ledger = air.field.ledger();
            prop_assert!(ledger.drift() <= 2e-5, "{} in {ledger:?}", ledger.drift());
            prop_assert_eq!(ledger.decayed > 0.0, physics.decay > 0.0);
            let is_sealed = !world.boundary.contains(&Boundary::Open)
                && (world.period().is_some() || air.wind.velocity == DVec3::ZERO);
            prop_assert!(ledger.escaped == 0.0 || !is_sealed);
            for voxel in air.voxels() {
                let most = air.solids.material_at(voxel).map_or(f32::MAX, |_| 0.0);
                prop_assert!((0.0..=most).contains(&air.at(voxel)));
            }
        }
    }
}

#[test]
fn a_steady_source_of_a_scent_that_stays_put_does_not_drift() {
    let mut air = Air::new(PLANE, []);
    for _ in 0..10_000 {
        air.release(IVec3::ZERO, 0.1);
        air.run(&still(0.0), 1);
    }
    assert!(air.field.ledger().drift() < 2e-6, "{:?}", air.field.ledger());
}

/// The worst error of a point release against the Gaussian, as a share of the peak.
fn gaussian_error(world: World, physics: &Physics, wind: DVec3, seconds: u32) -> f64 {
    let mut air = Air::new(world, []);
    air.blow(wind);
    air.release(IVec3::ZERO, 1.0);
    // The tick shrinks with the voxel's square, as the sub-step must.
    let dt = world.voxel * world.voxel;
    for _ in 0..(f64::from(seconds) / dt) as u32 {
        air.step(physics, dt).unwrap();
    }
    let time = f64::from(seconds);
    let mut worst = 0.0f64;
    let width = 4.0 * physics.diffusivity * time;
    let spread = PI * width * if world.planar { world.voxel } else { (PI * width).sqrt() };
    let peak = libm::exp(-physics.decay * time) / spread;
    air.field.for_each_voxel(|voxel, found| {
        let exact = peak
            * libm::exp(-(voxel.as_dvec3() * world.voxel).distance_squared(wind * time) / width);
        worst = worst.max((f64::from(found) - exact).abs() / peak);
    });
    assert!(air.field.ledger().drift() < 1e-6 && air.at(IVec3::ZERO) > 0.0);
    worst
}

#[test]
fn a_point_release_matches_the_gaussian_and_converges_as_the_voxel_halves() {
    let physics = Physics { decay: 0.01, floor: 1e-12, ..still(0.08) };
    for world in [UNBOUNDED, PLANE] {
        let [coarse, fine] = [1.0, 0.5]
            .map(|voxel| gaussian_error(World { voxel, ..world }, &physics, DVec3::ZERO, 120));
        assert!(coarse < 0.02 && fine < coarse / 3.0, "{coarse}, then {fine}");
    }
}

#[test]
fn a_puff_in_wind_matches_the_moving_gaussian() {
    let physics = Physics { floor: 1e-12, ..still(0.12) };
    let error = gaussian_error(UNBOUNDED, &physics, DVec3::new(0.0, -0.1, 0.0), 200);
    assert!(error < 0.02, "{error}");
}

#[test]
fn the_stability_limit_takes_one_sub_step_and_its_checkerboard_fades() {
    assert_eq!(still(1.0 / 6.0).sub_steps(&UNBOUNDED, 1.0), Some(1));
    assert_eq!(still(0.17).sub_steps(&UNBOUNDED, 1.0), Some(2));
    assert_eq!(still(1e6).sub_steps(&UNBOUNDED, 1.0), None);
    let mut air = Air::new(sized([8; 3], Boundary::Wrap, 1.0), []);
    air.release(IVec3::ZERO, 512.0);
    air.run(&still(1.0 / 6.0), 300);
    assert!(air.voxels().all(|voxel| (air.at(voxel) - 1.0).abs() < 0.01));
}

#[test]
fn a_hundred_times_the_stable_step_is_never_negative() {
    let mut air = Air::among_rubble(sized([30, 21, 18], Boundary::Open, 1.0), 5);
    let source = air.random_air(1).next().unwrap();
    for (physics, wind) in [
        (still(100.0 / 6.0), DVec3::ZERO),
        (Physics { decay: 100.0, ..still(1.0) }, DVec3::X * 100.0),
    ] {
        air.blow(wind);
        air.release(source, 1.0);
        air.run(&Physics { floor: 0.0, ..physics }, 1);
        // A negative concentration would be flushed, and so show in the ledger.
        let ledger = air.field.ledger();
        assert!(ledger.pruned.abs() < 1e-20 && ledger.drift() < 1e-6, "{ledger:?}");
        assert!(air.voxels().all(|voxel| (0.0..1.0).contains(&air.at(voxel))));
    }
}

#[test]
fn swapping_axes_swaps_the_field_across_chunk_seams_and_wrapped_edges() {
    assert_axes_swap(true, 0.0, 1e-5);
    assert_axes_swap(false, 1.0, 1e-5);
    // A wind that varies is taken an axis at a time, and their order leaves a trace.
    assert_axes_swap(true, 1.0, 2e-2);
}

fn assert_axes_swap(has_block: bool, wind: f64, tolerance: f32) {
    let swapped = |turns: usize, vector: DVec3| (0..turns).fold(vector, |vector, _| vector.yzx());
    let airs = [0, 1, 2].map(|turns| {
        let swap = |vector: [f64; 3]| swapped(turns, vector.into());
        let world = sized(swap([19.0, 16.0, 11.0]).as_ivec3().into(), Boundary::Wrap, 1.0);
        let solid = has_block.then(|| block(swap([4.0, 2.0, 6.0]), swap([0.0, 9.0, 1.0])));
        let mut air = Air::new(world, solid);
        air.release(swap([18.0, 7.0, 0.0]).as_ivec3(), 1.0);
        air.blow(wind * swap([0.1, -0.05, 0.3]));
        air.run(&still(0.1), 60);
        air
    });
    for (voxel, turns) in airs[0].voxels().flat_map(|voxel| [(voxel, 1), (voxel, 2)]) {
        let first = airs[0].at(voxel);
        let second = airs[turns].at(swapped(turns, voxel.as_dvec3()).as_ivec3());
        assert!((first - second).abs() <= tolerance * first, "{first} and {second} at {voxel}");
    }
    assert!(airs[0].at([1, 6, 10]) > 0.0 && airs[0].at([20, -10, -1]) == airs[0].at([1, 6, 10]));
}

#[test]
fn a_sealed_rotated_box_leaks_exactly_nothing() {
    let shell = node(Shape::Box { size: DVec3::splat(12.0) }, [16.0; 3], [20.0, 45.0, 30.0]);
    let inverse = shell.transform.inverse();
    let mut air =
        Air::new(sized([32; 3], Boundary::Open, 1.0), [Node { wall: Some(0.01), ..shell }]);
    air.release([16; 3], 1.0);
    air.blow(DVec3::new(0.05, 0.02, 0.0));
    air.run(&Physics { floor: 0.0, ..still(0.15) }, 1000);
    air.field.for_each_voxel(|voxel, _| {
        assert!(inverse.transform_point3(voxel.as_dvec3() + 0.5).abs().max_element() < 6.0)
    });
    let ledger = air.field.ledger();
    assert!(ledger.escaped == 0.0 && (ledger.present - 1.0).abs() < 1e-5, "{ledger:?}");
}

#[test]
fn wind_does_not_pile_scent_up_at_an_open_edge() {
    for (length, diffusivity) in [(24, 0.0), (21, 0.05), (24, 0.5)] {
        let mut air = Air::new(sized([length, 17, 17], Boundary::Open, 1.0), []);
        air.blow(DVec3::X * 0.5);
        for _ in 0..300 {
            air.release([4, 8, 8], 1.0);
            air.run(&still(diffusivity), 1);
        }
        assert!((8..length).all(|x| air.at([x, 8, 8]) <= air.at([x - 1, 8, 8]) * 1.00001));
        let ledger = air.field.ledger();
        assert!(ledger.escaped > 250.0 && ledger.drift() < 1e-6, "{ledger:?}");
    }
}

#[test]
fn chunks_come_as_scent_spreads_and_go_when_it_fades() {
    let mut air = Air::new(UNBOUNDED, []);
    let physics = Physics { decay: 0.1, floor: 1e-9, ..still(0.15) };
    air.release([-1_000_000_004; 3], 1.0);
    air.release([1_000_000_004; 3], 1.0);
    assert_eq!(air.run(&physics, 1), 2 * 512);
    assert!(air.run(&physics, 40) >= 2 * 27 * 512);
    assert_eq!(air.run(&physics, 200), 0);
    let ledger = air.field.ledger();
    assert!(ledger.present == 0.0 && ledger.pruned > 0.0 && ledger.drift() < 1e-6, "{ledger:?}");
}

#[test]
fn threads_and_vector_widths_change_no_bit() {
    let outcome = |threads, vectors, ticks| {
        let world = sized([110, 100, 50], Boundary::Open, 1.0);
        let mut air =
            Air { pool: Pool::new(threads).unwrap(), vectors, ..Air::among_rubble(world, 2) };
        for source in air.random_air(3).take(60).collect::<Vec<_>>() {
            air.release(source, 1.0);
        }
        air.run(&Physics { decay: 0.02, ..still(0.15) }, ticks);
        air.blow([0.3, -0.2, 0.1]);
        air.wind.field = Some(rough_field(1));
        air.run(&still(0.01), 2);
        (air.field.digest(), air.field.ledger())
    };
    let expected = outcome(1, Vectors::Baseline, 40);
    for (threads, vectors) in [(2, Vectors::Widest), (3, Vectors::Avx2), (8, Vectors::Widest)] {
        assert_eq!(outcome(threads, vectors, 40), expected);
    }
    assert_ne!(outcome(1, Vectors::Baseline, 41).0, expected.0);
}

#[test]
fn a_voxel_names_those_whose_scent_is_in_it_until_that_fades() {
    let mut air = Air::new(
        sized([30, 9, 0], Boundary::Wall, 1.0),
        [block([1.0, 20.0, 1.0], [20.5, 4.0, 0.0])],
    );
    let physics = Physics { decay: 0.1, floor: 1e-6, ..still(0.2) };
    for (id, x) in [(9, 5), (2, 10), (4, 22)] {
        air.field.deposit(&air.solids, IVec3::new(x, 4, 0), 1.0, Some(id)).unwrap();
    }
    air.run(&physics, 3);
    let named = |air: &Air, x| air.field.contributors(IVec3::new(x, 4, 0));
    assert_eq!([3, 8, 15, 21].map(|x| named(&air, x)), [vec![9], vec![2, 9], vec![], vec![4]]);
    for _ in 0..200 {
        air.field.deposit(&air.solids, IVec3::new(10, 4, 0), 1.0, Some(2)).unwrap();
        air.run(&physics, 1);
    }
    assert_eq!([8, 21].map(|x| named(&air, x)), [vec![2], vec![]]);
}

#[test]
fn filling_reaches_every_voxel_of_air_and_no_scent_enters_a_solid() {
    let mut air = Air::new(sized([20, 9, 3], Boundary::Wall, 0.5), [block([1.0; 3], [0.5; 3])]);
    air.field.fill(&air.solids, 4.0).unwrap();
    air.release(IVec3::ZERO, 7.0);
    assert_eq!(air.run(&still(0.01), 5), 540);
    let ledger = air.field.ledger();
    assert_eq!((ledger.emitted, ledger.present, ledger.pruned), (273.0, 266.0, 7.0));
    assert_eq!((air.at([1; 3]), air.at([19, 8, 2]), air.at([20, 8, 2])), (0.0, 4.0, 0.0));
}

#[test]
fn going_past_a_limit_is_an_error() {
    let mut air = Air::new(sized([100_000, 1000, 1000], Boundary::Wall, 1.0), []);
    let Air { solids, field, .. } = &mut air;
    assert_eq!(field.fill(solids, 1.0), Err(Overflow::Chunks));
    assert_eq!(field.deposit(solids, IVec3::MIN, 1.0, None), Err(Overflow::Distance));
    for moles in [f64::NAN, f64::INFINITY, -1.0, 1e39] {
        assert_eq!(field.deposit(solids, IVec3::ZERO, moles, None), Err(Overflow::Concentration));
    }
    assert_eq!(air.step(&still(1e9), 1.0), Err(Overflow::SubSteps));
}
