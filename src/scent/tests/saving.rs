use super::*;
use crate::base::archive::{Restorer, Saver};

#[test]
fn a_saved_scent_that_points_outside_its_chunks_does_not_fit() {
    let fits_after = |damage: fn(&mut ScentField)| {
        let mut air = Air::new(PLANE, []);
        let mut saver = Saver::default();
        air.field.deposit(&air.solids, IVec3::ZERO, 1.0, Some(7)).unwrap();
        air.run(&still(0.1), 3);
        damage(&mut air.field);
        air.field.save(&mut saver);
        let mut new = Air::new(PLANE, []).field;
        new.restore(&mut Restorer(&saver.0), &air.solids, &Default::default()).is_ok()
            && air.field.blocks().all(|it| new.add_block(&mut Restorer(&it), &air.solids).is_ok())
    };
    assert!(fits_after(|_| {}));
    assert!(!fits_after(|field| field.whole.sites[1].coordinate = field.whole.sites[0].coordinate));
    assert!(!fits_after(|field| field.chunks_in_shares = 0));
    assert!(!fits_after(|field| field.whole.sites[0].coordinate.x = i32::MIN));
}
