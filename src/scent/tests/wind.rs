use super::*;
use crate::scent::Puffs;
use crate::scent::carry::carry;

/// What crosses a face beyond what would if each voxel's scent were even.
fn sharpening(behind: f64, ahead: f64, drift: f64) -> f64 {
    let curved = drift * (1.0 - drift) * ((2.0 - drift) * ahead + (1.0 + drift) * behind) / 6.0;
    let most = (drift * ahead.abs()).min((1.0 - drift) * behind.abs());
    if behind * ahead > 0.0 { curved.abs().min(most).copysign(ahead) } else { 0.0 }
}

/// One sweep of every voxel, in the plainest way, in double precision.
fn dense_sweep(air: &Air, axis: usize, seconds: f64) -> Vec<f64> {
    let world = air.world;
    let step = IVec3::AXES[axis];
    let flow = air.wind.flow(1, 0.0);
    let size = world.voxels().unwrap();
    let fit = |voxel: IVec3| world.voxel_period().map_or(voxel, |period| voxel.rem_euclid(period));
    let held = |voxel: IVec3| {
        if fit(voxel).min_element() < 0 || fit(voxel).cmpge(size).any() {
            return (world.boundary == Boundary::Open).then_some(0.0);
        }
        air.solids.material_at(voxel).is_none().then(|| f64::from(air.at(voxel)))
    };
    let given = |voxel: IVec3, way: i32| {
        let (Some(own), Some(next)) = (held(voxel), held(voxel + step * way)) else { return 0.0 };
        let behind = own - held(voxel - step * way).unwrap_or(own);
        let ahead = next - own;
        let face = (fit(voxel).as_dvec3() + 0.5 + 0.5 * (step * way).as_dvec3()) * world.voxel;
        let drift = (flow.at(&world, face)[axis] * f64::from(way) * seconds / world.voxel).max(0.0);
        drift * own + sharpening(behind, ahead, drift)
    };
    let net = |voxel: IVec3, way: i32| given(voxel + step * way, -way) - given(voxel, way);
    air.voxels().map(|voxel| f64::from(air.at(voxel)) + net(voxel, -1) + net(voxel, 1)).collect()
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn the_fast_sweep_equals_a_dense_scalar_one(world in worlds(), wind in winds(), seed: u64) {
        let mut air = Air { wind, ..Air::among_rubble(world, seed) };
        for source in air.random_air(seed).take(20).collect::<Vec<_>>() {
            air.release(source, 1.0);
        }
        air.run(&still(0.1), 6);
        let seconds = 1.0 / f64::from(air.wind.legs(&world, 1.0).unwrap());
        for axis in 0..world.axes() {
            let expected = dense_sweep(&air, axis, seconds);
            let peak = expected.iter().copied().fold(0.0, f64::max);
let cloud = &mut air.field.whole;
let flow = air.wind.flow(1, 0.0);
            cloud.spread(&air.solids, &air.pool, usize::MAX).unwrap();
            carry(cloud, flow, axis, seconds, &air.pool, air.vectors.level());
            for (voxel, expected) in air.voxels().zip(expected) {
                let found = f64::from(air.at(voxel));
                prop_assert!(expected >= -1e-12 * peak && found >= 0.0);
                prop_assert!((found - expected).abs() <= 2e-6 * peak, "{found} for {expected} at {voxel}");
            }
        }
    }
}

#[test]
fn a_puff_that_does_not_diffuse_keeps_its_peak_in_a_slanting_wind() {
    let mut air = Air::new(PLANE, []);
    for voxel in chunk::coordinates(IVec3::new(-12, -12, 0), IVec3::new(12, 12, 0)) {
        air.release(voxel, libm::exp(-f64::from(voxel.length_squared()) / 18.0));
    }
    air.wind = Wind::steady(DVec3::new(0.4, -0.3, 0.0));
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
            drift * own + slope * sharpening(own - before, after - own, drift)
        };
        for (index, amount) in (1..).zip(line.array_windows().map(given).collect::<Vec<_>>()) {
            (line[index], line[index + 1]) = (line[index] - amount, line[index + 1] + amount);
        }
    }
    line[20 + (200.0 * drift).round() as usize]
}

#[test]
fn gusts_and_meander_are_smooth_fill_their_bounds_and_follow_the_seed() {
    let wind = Wind {
        gusts: Some(Swing { most: 0.25, interval: 3.0 }),
        meander: Some(Swing { most: 0.5, interval: 7.0 }),
        ..Wind::steady(DVec3::X * 2.0)
    };
    let history = |seed| -> Vec<_> {
        let at = |step| wind.flow(seed, 0.1 * f64::from(step)).at(&UNBOUNDED, DVec3::ZERO);
        (-20_000..20_000).map(at).collect()
    };
    let winds = history(1);
    assert!(winds.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.08));
    let spans = |measure: fn(&DVec3) -> f64, low: f64, high: f64| {
        let least = winds.iter().map(measure).fold(f64::MAX, f64::min);
        let most = winds.iter().map(measure).fold(f64::MIN, f64::max);
        (low..low + 0.02).contains(&least) && (high - 0.02..high).contains(&most)
    };
    assert!(spans(|wind| wind.length(), 1.5, 2.5));
    assert!(spans(|wind| libm::atan2(wind.y, wind.x), -0.5, 0.5));
    assert_ne!(winds, history(2));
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
