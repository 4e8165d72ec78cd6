use super::*;
use crate::base::math::Stream;
use crate::space::tests::{PLANE, UNBOUNDED, block, build, cases, sized};
use crate::space::{Boundary, World};
use crate::wind::Wind;
use crate::wind::tests::{air_of, among_rubble, fitted, openings_of, solved, winds, worlds};
use glam::IVec3;
use proptest::prelude::*;
use rustc_hash::FxHashMap;

struct Plume {
    solids: Solids,
    flow: Flow,
    filaments: Filaments,
}

impl Plume {
    fn new(solids: Solids, wind: Wind) -> Self {
        let flow = solved(&fitted(wind, solids.world()), &solids).flow;
        Self {
            filaments: Filaments::new(openings_of(solids.world()), true, Default::default()),
            flow,
            solids,
        }
    }

    fn release(&mut self, position: impl Into<DVec3>, width: f64) {
        let position = position.into();
        let release = Release { position, moles: 1.0, width, contributor: None, delay: 0.0 };
        self.filaments.release(&self.solids, release).unwrap();
    }

    fn run(&mut self, diffusivity: f64, growth: f64, steps: u32, pool: &Pool) {
        let physics = Physics { diffusivity, decay: 0.01, floor: 0.0 };
        let Self { solids, flow, filaments } = self;
        let key = Key::new(1, Stream::Filaments);
        for _ in 0..steps {
            let step = Step { physics: &physics, growth, flow, solids, seconds: 1.0, key };
            filaments.step(step, pool).unwrap();
        }
    }

    fn at(&self, point: impl Into<DVec3>) -> f64 {
        self.filaments.concentration(&self.solids, point.into()).into()
    }

    /// The plain twin: it asks every filament.
    fn plainly_at(&self, point: DVec3) -> f64 {
        let world = self.solids.world();
        let of_one = |filament: &Filament| {
            let Filament { position, variance, .. } = *filament;
            let offset = world.offset(position, point);
            let share = match filament.surroundings(&self.solids) {
                _ if offset.length() >= filament.reach() => 0.0,
                Some(surroundings) => surroundings.share(&self.solids, position, variance, offset),
                None => libm::exp(-0.5 * offset.length_squared() / variance),
            };
            filament.peak(world) * share
        };
        self.filaments.all.iter().map(of_one).sum()
    }

    /// The moles that noses would find in the whole world.
    fn integral(&self) -> f64 {
        let world = self.solids.world();
        let sum: f64 = air_of(&self.solids).map(|voxel| self.at(centre_of(world, voxel))).sum();
        sum * world.voxel * world.voxel * world.voxel
    }
}

fn centre_of(world: &World, voxel: IVec3) -> DVec3 {
    motion::point_in(world, voxel, DVec3::splat(0.5))
}

fn scattered(world: World, share: f64, wind: Wind, seed: u64) -> Plume {
    let mut plume = Plume::new(among_rubble(world, share, seed), wind);
    let air: Vec<_> = air_of(&plume.solids).collect();
    for number in 0..air.len().min(1200) as u64 {
        let key = Key::new(seed, Stream::Placement).with(number);
        let width = libm::exp2(-6.0 * key.with(0).fine_unit());
        plume.release(centre_of(&world, air[key.below(air.len())]), width);
    }
    plume
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn filaments_stay_in_the_air_close_the_ledger_and_are_found_as_by_brute_force(
        world in worlds(),
        share in proptest::sample::select(vec![0.0, 0.15]),
        wind in winds(),
        seed: u64,
    ) {
        let mut plume = scattered(world, share, wind, seed);
        plume.run(0.05, 0.001, 4, &Pool::serial());
        let Plume { solids, filaments, .. } = &plume;
        prop_assert!(filaments.all.iter().all(|it| solids.is_air(world.voxel_at(it.position))));
        let ledger = filaments.ledger();
        prop_assert!(ledger.drift() < 1e-12 && ledger.pruned == 0.0, "{ledger:?}");
        let drawn = filaments.voxels(solids).ledger().present;
        prop_assert!((drawn - ledger.present).abs() <= 1e-4 * ledger.present);
        for filament in filaments.all.iter().take(30) {
            let way = Key::new(seed, Stream::Placement).with(filament.serial).direction(world.planar);
            let point = world.wrap(filament.position + way * (0.4 * filament.reach()));
            let expected = plume.plainly_at(point);
            prop_assert!((plume.at(point) - expected).abs() <= 1e-5 * expected);
        }
    }
}

#[test]
fn a_filament_is_a_gaussian_that_widens_fades_and_goes_with_the_wind() {
    for (world, power) in [(UNBOUNDED, 1.5), (PLANE, 1.0)] {
        let wind = Wind { velocity: DVec3::new(0.3, -2.0, 0.0), ..Wind::default() };
        let mut plume = Plume::new(build(world, []), wind);
        plume.release([0.0; 3], 0.1);
        plume.run(0.0, 0.003, 10, &Pool::serial());
        let peak = libm::exp(-0.1) / libm::pow(std::f64::consts::TAU * 0.04, power);
        assert!((plume.at([3.0, -20.0, 0.0]) / peak - 1.0).abs() < 1e-6);
        assert!((plume.at([3.4, -20.0, 0.0]) / peak - libm::exp(-2.0)).abs() < 1e-6);
    }
}

#[test]
fn a_wall_hides_a_filament_and_gives_back_what_it_hides() {
    let world = sized([60, 30, 12], Boundary::Wall, 0.1);
    for width in [0.2, 0.5] {
        let solids = build(world, [block([0.1, 9.0, 9.0], [3.05, 0.0, 0.0])]);
        let mut plume = Plume::new(solids, Wind::default());
        plume.release([2.9, 0.3, 0.1], width);
        assert_eq!(plume.at([3.15, 0.3, 0.1]), 0.0);
        assert!((plume.integral() - 1.0).abs() < 0.01, "{}", plume.integral());
    }
}

#[test]
fn a_filament_wider_than_a_wrapped_world_fills_it_evenly() {
    let mut plume = Plume::new(build(sized([9, 7, 0], Boundary::Wrap, 1.0), []), Wind::default());
    plume.release([1.0, 1.0, 0.0], 20.0);
    assert!((63.0 * plume.at([5.0, 4.0, 0.0]) - 1.0).abs() < 1e-3);
}

#[test]
fn a_random_walk_in_a_stirred_box_neither_shuns_the_solids_nor_sticks_to_them() {
    let world = sized([12, 10, 0], Boundary::Wrap, 1.0);
    let wind = Wind { velocity: DVec3::new(1.0, 0.2, 0.0), ..Wind::default() };
    let mut plume = Plume::new(build(world, [block([2.0, 6.0, 1.0], [6.0, 5.0, 0.0])]), wind);
    (0..20_000).for_each(|_| plume.release([1.0, 1.0, 0.0], 0.01));
    plume.run(0.2, 0.0, 100, &Pool::new(2).unwrap());
    let mut counts = FxHashMap::<IVec3, f64>::default();
    for filament in &plume.filaments.all {
        *counts.entry(world.voxel_at(filament.position)).or_default() += 108.0 / 20_000.0;
    }
    assert_eq!(counts.len(), 108);
    assert!(counts.values().all(|share| (share - 1.0).abs() < 0.3), "{counts:?}");
}

#[test]
fn threads_change_no_bit() {
    let [one, three] = [1, 3].map(|threads| {
        let wind = Wind { velocity: DVec3::X, ..Wind::default() };
        let mut plume = scattered(sized([30, 20, 9], Boundary::Open, 1.0), 0.1, wind, 2);
        plume.run(0.1, 0.01, 5, &Pool::new(threads).unwrap());
        (plume.filaments.digest(), plume.filaments.ledger())
    });
    assert!(one == three && one.1.escaped > 0.0);
}

#[test]
fn a_piston_drives_filaments_before_it() {
    let world = sized([20, 4, 4], Boundary::Wall, 1.0);
    let piston = |x: f64| build(world, [block([1.0, 9.0, 9.0], [x + 0.5, 2.0, 2.0])]);
    let mut plume = Plume::new(piston(0.0), Wind::default());
    plume.release([3.5, 1.2, 2.7], 0.1);
    for x in 1..10 {
        let old = std::mem::replace(&mut plume.solids, piston(x.into()));
        plume.filaments.displace(&old, &plume.solids);
    }
    assert!(plume.filaments.all[0].position.distance([10.5, 1.2, 2.7].into()) < 1e-9);
}
