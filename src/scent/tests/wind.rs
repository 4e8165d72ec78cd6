use super::*;
use crate::scent::Puffs;
use crate::scent::carry::carry;
use crate::scent::carry_around::{Leg, carry_around};
use crate::space::step_across;

/// What crosses a face beyond what would if each voxel's scent were even. `kept` is the share of the
/// voxel's air that stays in it.
fn sharpening(behind: f64, ahead: f64, drift: f64, kept: f64) -> f64 {
    let curved = drift * (1.0 - drift) * ((2.0 - drift) * ahead + (1.0 + drift) * behind) / 6.0;
    let most = (drift * ahead.abs()).min(kept * behind.abs());
    if behind * ahead > 0.0 { curved.abs().min(most).copysign(ahead) } else { 0.0 }
}

/// The last of a leg's sweeps, for every voxel, in the plainest way and in double precision. `beyond`
/// is what a voxel sees past the world's edge, if that shapes the scent within it.
fn dense_sweep(air: &Air, leg: &Leg<'_>, beyond: Option<f64>) -> Vec<f64> {
    let solids = &air.solids;
    let (axis, earlier) = leg.axes.split_last().unwrap();
    let drift = |voxel: IVec3, side: usize| {
        let mut velocities = vec![0.0; air.world.chunk_volume()];
        let scale = f64::from(crate::space::outward(side)) * leg.seconds / air.world.voxel;
        leg.flow.on_side(&mut velocities, scale, solids, chunk::holding(voxel), side);
        f64::from(velocities[chunk::index_of(voxel)])
    };
    let lost = |voxel, axis: usize| drift(voxel, 2 * axis) + drift(voxel, 2 * axis + 1);
    let volume = |voxel| 1.0 - earlier.iter().map(|axis| lost(voxel, *axis)).sum::<f64>();
    let held = |voxel| solids.is_air(voxel).then(|| f64::from(air.at(voxel))).or(beyond);
    let given = |voxel: IVec3, side: usize| {
        if !solids.is_air(voxel) {
            return 0.0;
        }
        let voxel = solids.wrap(voxel);
        let own = f64::from(air.at(voxel));
        let [on, back] = [side, side ^ 1].map(|side| drift(voxel, side).max(0.0) / volume(voxel));
        let behind = own - held(voxel - step_across(side)).unwrap_or(own);
        let ahead = held(voxel + step_across(side)).unwrap_or(own) - own;
        volume(voxel) * (on * own + sharpening(behind, ahead, on, 1.0 - on - back))
    };
    let after = |voxel: IVec3| {
        let net = |side: usize| given(voxel + step_across(side), side ^ 1) - given(voxel, side);
        let moles = volume(voxel) * f64::from(air.at(voxel)) + net(2 * axis) + net(2 * axis + 1);
        moles / (volume(voxel) - lost(voxel, *axis))
    };
    air.voxels().map(|voxel| if solids.is_air(voxel) { after(voxel) } else { 0.0 }).collect()
}

impl Air {
    fn with_wisps(mut self, seed: u64) -> Self {
        for source in self.random_air(seed).take(20).collect::<Vec<_>>() {
            self.release(source, 1.0);
        }
        self.run(&still(0.1), 6);
        self
    }

    fn assert_holds(&self, expected: Vec<f64>) {
        let peak = expected.iter().copied().fold(0.0, f64::max);
        for (voxel, expected) in self.voxels().zip(expected) {
            let found = f64::from(self.at(voxel));
            assert!(
                found >= 0.0 && (found - expected).abs() <= 5e-6 * peak,
                "{found} for {expected} at {voxel}"
            );
        }
    }
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn the_sweep_of_an_even_wind_equals_a_dense_scalar_one(
        world in worlds().prop_filter("it needs a way out", |it| !it.boundary[..it.axes()].contains(&Boundary::Wall)),
        velocity in proptest::array::uniform3(-0.6..0.6),
        seed: u64,
    ) {
        let mut air = Air::new(world, []);
        air.blow(velocity);
        let mut air = air.with_wisps(seed);
        let flow = air.flow();
        for (axis, speed) in velocity.into_iter().enumerate().take(world.axes()) {
            let leg = Leg { flow: &flow, solids: &air.solids, axes: &[axis], seconds: 1.0 };
            let expected = dense_sweep(&air, &leg, Some(0.0));
            let cloud = &mut air.field.whole;
            cloud.spread(&air.solids, &air.pool, usize::MAX).unwrap();
            carry(cloud, axis, (speed / world.voxel) as f32, &air.pool, air.vectors.level());
            air.assert_holds(expected);
        }
    }

    #[test]
    fn the_sweep_among_solids_equals_a_dense_scalar_one(world in worlds(), wind in winds(), seed: u64) {
        let mut air = Air::among_rubble(world, seed).in_wind(wind).with_wisps(seed);
        let flow = air.flow();
        let seconds = 1.0 / f64::from(flow.legs(&world, 1.0).unwrap());
        for last in 0..world.axes() {
            let leg = Leg { flow: &flow, solids: &air.solids, axes: &[0, 1, 2][..=last], seconds };
            let expected = dense_sweep(&air, &leg, None);
            let cloud = &mut air.field.whole;
            cloud.spread(&air.solids, &air.pool, usize::MAX).unwrap();
            carry_around(cloud, &leg, &air.pool, air.vectors.level());
            air.assert_holds(expected);
        }
    }
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn among_random_solids_even_air_stays_even_nothing_exceeds_what_came_in_and_the_ledger_closes(
        world in worlds(),
        wind in winds(),
        diffusivity in select(vec![0.0, 1e-5, 0.1]),
        seed: u64,
    ) {
        let mut air = Air::among_rubble(world, seed).in_wind(wind);
        air.field.fill(&air.solids, 1.0).unwrap();
        let air_voxels: Vec<_> = air.voxels().filter(|voxel| air.solids.is_air(*voxel)).collect();
        for _ in 0..60 {
            air.run(&still(diffusivity), 1);
            // Air that comes in by a face is clean.
            let least = if air.field.ledger().escaped == 0.0 { 1.0 - 1e-4 } else { 0.0 };
            for voxel in &air_voxels {
                prop_assert!((least..=1.0 + 1e-4).contains(&air.at(*voxel)), "{}", air.at(*voxel));
            }
        }
        let ledger = air.field.ledger();
        prop_assert!(ledger.drift() < 1e-5 && ledger.pruned.abs() <= 1e-9 * ledger.emitted, "{ledger:?}");
        let is_sealed = world.period().is_some() && !world.boundary.contains(&Boundary::Open);
        prop_assert!(ledger.escaped == 0.0 || !is_sealed);
    }
}

#[test]
fn a_puff_that_does_not_diffuse_keeps_its_peak_in_a_slanting_wind() {
    let mut air = Air::new(PLANE, []);
    for voxel in chunk::coordinates(IVec3::new(-12, -12, 0), IVec3::new(12, 12, 0)) {
        air.release(voxel, libm::exp(-f64::from(voxel.length_squared()) / 18.0));
    }
    air.blow([0.4, -0.3, 0.0]);
    air.run(&still(0.0), 200);
    let [sloped, flat] =
        [1.0, 0.0].map(|slope| peak_on_a_line(0.4, slope) * peak_on_a_line(0.3, slope));
    let found = f64::from(air.at([80, -60, 0]));
    assert!(
        (found - sloped).abs() < 1e-4 && found > 0.7 && flat < 0.2,
        "{found}, {sloped}, {flat}"
    );
}

/// What is left of the same puff's peak in one dimension. With no slope, it is the upwind scheme.
fn peak_on_a_line(drift: f64, slope: f64) -> f64 {
    let mut line: Vec<_> = (-20..130).map(|x| libm::exp(-f64::from(x * x) / 18.0)).collect();
    for _ in 0..200 {
        let given = |&[before, own, after]: &[f64; 3]| {
            drift * own + slope * sharpening(own - before, after - own, drift, 1.0 - drift)
        };
        for (index, amount) in (1..).zip(line.array_windows().map(given).collect::<Vec<_>>()) {
            (line[index], line[index + 1]) = (line[index] - amount, line[index + 1] + amount);
        }
    }
    line[20 + (200.0 * drift).round() as usize]
}

#[test]
fn puffs_give_off_the_mean_rate_however_time_is_cut() {
    for (duration, jitter, dt) in
        [(0.0, 0.0, 0.1), (0.0, 1.0, 0.1), (0.1, 0.5, 0.025), (0.2, 1.0, 3.0)]
    {
        let puffs = Puffs { interval: 0.3, duration, jitter };
        let key = Key::new(1, Stream::Puffs);
        let half = (30.0 / dt) as i32;
        let parts: Vec<_> = (-half..half)
            .map(|tick| puffs.released(key, f64::from(tick) * dt, f64::from(tick + 1) * dt))
            .collect();
        assert!((parts.iter().sum::<f64>() - 60.0).abs() < 1e-6);
        let blanks = parts.iter().filter(|part| **part == 0.0).count();
        assert_eq!(blanks > parts.len() / 2, dt < 0.3);
        let is_regular = parts.chunks(3).all(|three| three == [0.3, 0.0, 0.0]);
        assert_eq!(is_regular, jitter == 0.0);
    }
}
