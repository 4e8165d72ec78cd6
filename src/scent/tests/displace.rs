use super::*;

impl Air {
    fn rearrange(&mut self, roots: impl IntoIterator<Item = Node>) {
        let new = build(self.world, roots);
        self.field.displace(&self.solids, &new).unwrap();
        self.solids = new;
        self.airflow.notice_moved_solids();
    }

    fn sum_where(&self, counts: impl Fn(IVec3) -> bool) -> f64 {
        self.voxels().filter(|voxel| counts(*voxel)).map(|voxel| f64::from(self.at(voxel))).sum()
    }
}

fn slab(thickness: f64, west: f64) -> Node {
    block([thickness, 40.0, 40.0], [west + thickness / 2.0, 0.0, 0.0])
}

#[test]
fn a_piston_drives_all_the_scent_before_it_and_none_through_a_wall() {
    for (depth, thickness, stride) in [(0, 1.0, 1), (10, 1.0, 1), (10, 3.0, 3)] {
        let solids = |x: i32| [slab(thickness, f64::from(x)), slab(1.0, 23.0)];
        let mut air = Air::new(sized([30, 10, depth], Boundary::Wall, 1.0), solids(1));
        air.field.deposit(&air.solids, IVec3::new(6, 5, 0), 9.0, Some(7)).unwrap();
        for x in (1..=19).step_by(stride) {
            air.rearrange(solids(x));
            air.run(&still(0.1), 3);
        }
        let ahead = |voxel: IVec3| (19 + thickness as i32..23).contains(&voxel.x);
        assert_eq!(air.sum_where(|voxel| !ahead(voxel)), 0.0);
        assert!((air.sum_where(ahead) - 9.0).abs() < 1e-5, "{:?}", air.field.ledger());
        assert_eq!(air.field.contributors(IVec3::new(22, 5, 0)), [7]);
    }
}

#[test]
fn scent_goes_through_a_door_once_it_opens() {
    let mut air = Air::new(sized([24, 8, 8], Boundary::Wall, 1.0), [slab(1.0, 8.0)]);
    air.release([7, 4, 4], 1.0);
    air.run(&still(0.1), 40);
    assert_eq!(air.sum_where(|voxel| voxel.x >= 8), 0.0);
    air.rearrange([]);
    air.run(&still(0.1), 40);
    assert!(air.sum_where(|voxel| voxel.x >= 8) > 0.1 && air.field.ledger().drift() < 1e-6);
}

#[test]
fn scent_with_no_way_ahead_goes_behind_and_with_none_at_all_is_counted() {
    let mut air = Air::new(sized([9, 4, 0], Boundary::Wall, 1.0), [slab(1.0, 1.0)]);
    air.release([0, 2, 0], 2.0);
    air.rearrange([slab(1.0, 0.0), slab(1.0, 2.0)]);
    assert_eq!(air.at([1, 2, 0]), 2.0);
    air.rearrange([slab(3.0, 0.0)]);
    let ledger = air.field.ledger();
    assert_eq!((ledger.present, ledger.pruned), (0.0, 2.0));
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn a_paddle_in_any_wind_loses_no_scent(world in worlds(), wind in winds(), seed: u64) {
        let paddle = |turn: u32| {
            let middle = world.size.unwrap() / 2.0;
            let size = DVec3::new(12.0, 1.0, 6.0).min(world.size.unwrap() / 3.0);
            let size = size.max(DVec3::splat(0.1));
            [node(Shape::Box { size }, middle, [0.0, 0.0, 25.0 * f64::from(turn)])]
        };
        let mut air = Air::new(world, paddle(0)).in_wind(wind);
        air.field.fill(&air.solids, 1.0).unwrap();
        for source in air.random_air(seed).take(4).collect::<Vec<_>>() {
            air.release(source, 30.0);
        }
        for turn in 1..20 {
            let before = air.field.ledger();
            air.rearrange(paddle(turn));
            let after = air.field.ledger();
            prop_assume!(air.random_air(seed).next().is_some());
            prop_assert_eq!(after.pruned, before.pruned);
            prop_assert!((after.present - before.present).abs() <= 1e-6 * before.present);
            prop_assert_eq!(air.sum_where(|voxel| air.solids.material_at(voxel).is_some()), 0.0);
            air.run(&still(0.05), 2);
            prop_assert!(air.field.ledger().drift() < 1e-5);
        }
    }
}
