//! Routes through the voxels: the `planner` device, `plan`, `route` and `no_route`.

pub mod route;
mod sharing;

use super::arguments::{Amount, Between, Destination, PointOrRegion, arguments};
use super::device::{Budget, Declared, Device, Owner, Phase, Settles};
use super::port::{Act, Port, Report, Sense};
use super::reports::{number_lane, place_lanes, truth_lane};
use super::{Call, Outbox, Reports};
use crate::base::limits;
use crate::base::pool::Pool;
use crate::environment::{Handle, View};
use crate::lang::operation::Failure;
use crate::lang::{Record, RecordType, Type};
use crate::space::{Goal, NoRoute};
use route::{Route, RouteRequest};
use sharing::Fields;
pub use sharing::traveller;

pub static PORTS: &[Port] = &[
    Port::device::<Planner>(),
    Port::actuator::<Plan>(),
    Port::sensor::<Way>(),
    Port::sensor::<NoWay>(),
];

static WAY: RecordType = RecordType {
    name: "way along a route",
    fields: &[
        ("offset", Type::Vector),
        ("distance", Type::Number),
        ("remaining", Type::Number),
        ("length", Type::Number),
        ("searched", Type::Integer),
        ("searches", Type::Integer),
    ],
};

static REASON: RecordType = RecordType {
    name: "reason for no route",
    fields: &[("gave_up", Type::Boolean), ("searched", Type::Integer)],
};

arguments! {
    pub struct Planner {
        margin: Amount = 0.0,
        leg: Amount = 0.0,
        budget: Between<1, { limits::ROUTE_SEARCH }> = 1_000_000,
    }
}

impl Device for Planner {
    const NAME: &str = "planner";
    const PHASE: Phase = Phase::AfterMotion;
    const SETTLES: Settles<Self> = Settles::WhileItHasState;
    const BUDGET: Option<Budget<Route>> = Some(Budget {
        most: limits::ROUTE_POINTS,
        unit: "points",
        size: Route::size,
        hint: "let fewer actors plan, or use larger voxels",
    });

    type State = Route;
    type Request = RouteRequest;
    type Cache = Fields;

    fn settle(route: &mut Option<Route>, requests: &[RouteRequest], owner: &mut Owner<'_>) {
        if let Some(request) = requests.last() {
            *route = Some(Route::new(request.clone()));
        }
        if let Some(route) = route {
            route.update(traveller(owner.view, owner.me), owner.view.has_moving_solids());
        }
    }

    fn settle_together<'a>(
        routes: impl Iterator<Item = (Handle, &'a mut Route)>,
        fields: &mut Fields,
        view: View<'_>,
        pool: &Pool,
    ) {
        fields.settle(routes.collect(), view, pool);
    }
}

arguments! {
    struct Plan {
        pilot: Declared<Planner>,
        goal: PointOrRegion,
    }
}

impl Act for Plan {
    const NAME: &str = "plan";

    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure> {
        let Planner { margin, leg, budget } = self.pilot.settings;
        let world = call.view.world();
        let clearance = call.view.radius(call.me) + f64::from(margin);
        if clearance > limits::ROUTE_CLEARANCE_VOXELS * world.voxel {
            let most = limits::ROUTE_CLEARANCE_VOXELS;
            return Err(Failure::new(
                format!("its radius and the planner's `margin` come to over {most} voxels"),
                "use larger voxels, or a smaller margin",
            ));
        }
        let goal = match self.goal {
            Destination::Point(point) => Goal::Point(
                world.wrap(if world.planar { point.with_z(0.0) } else { point }.as_dvec3()),
            ),
            Destination::Named(name) => {
                Goal::Regions(call.view.regions(name).ok_or_else(|| {
                    Failure::new("this is not a region", "name one of the scene's `[regions]`")
                })?)
            }
        };
        let leg = (leg > 0.0).then_some(leg.into());
        outbox.ask_instead(call, &self.pilot, RouteRequest { goal, clearance, leg, budget });
        Ok(())
    }
}

arguments! {
    struct Way {
        pilot: Declared<Planner>,
    }
}

impl Sense for Way {
    const NAME: &str = "route";
    const REPORTS: Type = Type::Record(Record::Report(&WAY));

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        Ok(call.state(&self.pilot).and_then(|route| {
            let (point, beyond) = route.way()?;
            let offset = call.view.world().offset(call.view.position(call.me), point);
            let gait = call.view.population(call.me).info.gait;
            let lengths = [gait.level(offset).length() + beyond, route.length]
                .map(|metres| number_lane(metres as f32));
            let counts = [route.searched, route.searches];
            Some([reports.record(place_lanes(offset.as_vec3()).chain(lengths).chain(counts)), 0, 0])
        }))
    }
}

arguments! {
    struct NoWay {
        pilot: Declared<Planner>,
    }
}

impl Sense for NoWay {
    const NAME: &str = "no_route";
    const REPORTS: Type = Type::Record(Record::Report(&REASON));

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        Ok(call.state(&self.pilot).and_then(|route| {
            let gave_up = truth_lane(route.failure? == NoRoute::OverBudget);
            Some([reports.record([gave_up, route.searched]), 0, 0])
        }))
    }
}
