//! The ports that go by voxels: `vacant`, `hop` and `mark`.

use super::arguments::{Amount, ForLayer, Layer, arguments};
use super::port::{Act, Port, Report, Sense};
use super::reports::place_lanes;
use super::{Call, Outbox, Reports};
use crate::base::limits;
use crate::base::math::{Key, Stream};
use crate::environment::{self, Hop, Requests};
use crate::lang::operation::Failure;
use crate::lang::precision::from_halves;
use crate::lang::{
    Member, NOBODY, Parameter, Precision, Record, RecordType, Takes, Type, Value, VoxelField,
};
use glam::IVec3;

pub static PORTS: &[Port] = &[
    Port::sensor::<Vacant>().yielding(),
    Port::group_actuator("hop", &[RANKING], hop).yielding(),
    Port::actuator::<Mark>().yielding(),
];

/// A group that starts nowhere stands for any free voxel.
const RANKING: Parameter = Parameter {
    name: "ranking",
    takes: Takes::Ranking,
    default: Some(Value::Group { start: NOBODY, len: 0 }),
};

static VOXEL: RecordType =
    RecordType { name: "voxel", fields: &[("offset", Type::Vector), ("distance", Type::Number)] };

arguments! {
    struct Vacant {
        range: Amount,
    }
}

impl Sense for Vacant {
    const NAME: &str = "vacant";
    const GROWS_WITH_RANGE: bool = true;
    const REPORTS: Type = Type::Group(Member::Record(Record::Report(&VOXEL)));

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        let (world, solids) = (call.view.world(), call.view.solids());
        // A range of just so many voxels takes them in, whichever way it was rounded.
        let reach = f64::from(self.range) / world.voxel * (1.0 + 1e-6);
        let out = IVec3::splat(reach as i32).with_z(if world.planar { 0 } else { reach as i32 });
        let position = call.view.position(call.me);
        let own = world.voxel_at(position);
        let (mut low, mut high) = (-out, out);
        if let Some(size) = world.voxels() {
            // Along an axis that wraps, each voxel comes once, by the shorter way.
            let wraps = solids.wrap(size).cmpne(size);
            low = low.max(IVec3::select(wraps, -(size - 1) / 2, -own));
            high = high.min(IVec3::select(wraps, size / 2, size - 1 - own));
        }
        if (high.as_dvec3() - low.as_dvec3() + 1.0).element_product()
            > limits::MEMBERS_IN_A_TICK as f64
        {
            let what = format!(
                "a range of {} m takes in over {} voxels",
                self.range,
                limits::MEMBERS_IN_A_TICK
            );
            return Err(Failure::new(what, "shorten it; `hop!` alone goes to any free voxel"));
        }
        let occupancy = call.view.occupancy();
        let to_centre = world.centre_of(own) - position;
        let start = reports.mark();
        for z in low.z..=high.z {
            for y in low.y..=high.y {
                for step in (low.x..=high.x).map(|x| IVec3::new(x, y, z)) {
                    let is_in_range = step.as_dvec3().length_squared() <= reach * reach;
                    if step == IVec3::ZERO
                        || is_in_range
                            && occupancy.is_free(solids, solids.wrap(own.saturating_add(step)))
                    {
                        reports.add_member(place_lanes(
                            (to_centre + step.as_dvec3() * world.voxel).as_vec3(),
                        ));
                    }
                }
            }
        }
        Ok(reports.group_since(start))
    }
}

fn hop(
    call: Call<'_>,
    group: &[u32],
    reports: &Reports,
    requests: &mut Requests,
) -> Result<(), Failure> {
    let Call { view, me, .. } = call;
    let world = view.world();
    if view.radius(me) > 0.0 || view.population(me).info.gait.step_height.is_some() {
        let hint = "remove its `radius` and `walks`; `lattice = true` keeps actors apart";
        return Err(Failure::new("a body that has a radius or walks cannot hop", hint));
    }
    if group[0] == NOBODY {
        if world.size.is_none() {
            let hint = "give the world a `size`, or rank the voxels that `vacant` gives";
            return Err(Failure::new("a world without bounds has no end of free voxels", hint));
        }
        requests.hops.push(Hop { actor: me, choices: None });
        return Ok(());
    }
    let ties = Key::new(view.seed(), Stream::Hop).with(view.now()).with(view.id(me).into());
    let position = view.position(me);
    let choice = |record: &u32| {
        let lanes = &reports.records[*record as usize..][..8];
        let offset =
            Value::from_lanes(Type::Vector, Precision::Double, |lane| lanes[lane]).vector();
        let voxel = world.voxel_at(world.wrap(position + offset));
        let tie = voxel.to_array().into_iter().fold(ties, |key, part| key.with(part as u64));
        (from_halves(lanes[6], lanes[7]), tie, voxel)
    };
    let records = &reports.nearby.found.handles()[group[0] as usize..][..group[1] as usize];
    let mut choices: Vec<_> = records.iter().map(choice).collect();
    choices.sort_unstable_by(|one, other| other.0.total_cmp(&one.0).then(one.1.cmp(&other.1)));
    let first = requests.ranked.len();
    requests.ranked.extend(choices.into_iter().map(|(.., voxel)| voxel));
    requests.hops.push(Hop { actor: me, choices: Some(first..requests.ranked.len()) });
    Ok(())
}

arguments! {
    struct Mark {
        layer: Layer,
        value: ForLayer,
    }
}

impl Act for Mark {
    const NAME: &str = "mark";

    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure> {
        let Call { view, me, .. } = call;
        let VoxelField::Layer(layer) = VoxelField::from_index(self.layer) else {
            unreachable!("the type checker lets only a layer be marked")
        };
        let voxel = view.world().voxel_at(view.in_air(view.position(me)));
        outbox.requests.marks.push(environment::Mark {
            id: view.id(me),
            layer,
            voxel,
            lane: self.value,
        });
        Ok(())
    }
}
