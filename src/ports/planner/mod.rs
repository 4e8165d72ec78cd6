//! Routes through the voxels: the `planner` device, `plan`, `route` and `no_route`.

use super::reports::{number_lane, place_lanes, truth_lane};
use super::{Call, Port, Report, Reports, Work};
use crate::base::limits;
use crate::environment::{DeviceKey, Requests, Route, RouteRequest};
use crate::lang::operation::Failure;
use crate::lang::{Parameter, Record, RecordType, Role, Signature, Takes, Type, Value};
use crate::space::NoRoute;

/// The lanes of a planner's settings and its serial number.
const PLANNER_LANES: usize = 4;
const PILOT: Parameter = Parameter::required("pilot", Takes::Device("planner"));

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

pub(super) static PLANNER: Port = Port {
    signature: Signature {
        name: "planner",
        role: Role::Device,
        parameters: &[
            Parameter::optional("margin", Takes::Amount, Value::Number(0.0)),
            Parameter::optional("leg", Takes::Amount, Value::Number(0.0)),
            Parameter::optional(
                "budget",
                Takes::Integer(1, limits::ROUTE_SEARCH),
                Value::Integer(100_000),
            ),
        ],
    },
    work: Work::None,
};

pub(super) static PLAN: Port = Port {
    signature: Signature {
        name: "plan",
        role: Role::Actuator,
        parameters: &[PILOT, Parameter::required("goal", Takes::Value(Type::Vector))],
    },
    work: Work::Act(plan),
};

pub(super) static ROUTE: Port = Port {
    signature: Signature {
        name: "route",
        role: Role::Sensor(Type::Record(Record::Report(&WAY))),
        parameters: &[PILOT],
    },
    work: Work::Sense { read: route, casts_rays: false, searches: None },
};

pub(super) static NO_ROUTE: Port = Port {
    signature: Signature {
        name: "no_route",
        role: Role::Sensor(Type::Record(Record::Report(&REASON))),
        parameters: &[PILOT],
    },
    work: Work::Sense { read: no_route, casts_rays: false, searches: None },
};

fn organ(call: Call<'_>) -> DeviceKey {
    DeviceKey { actor: call.view.id(call.me), serial: call.arguments[PLANNER_LANES - 1] }
}

fn itinerary(call: Call<'_>) -> Option<&Route> {
    call.view.itinerary(organ(call))
}

fn plan(call: Call<'_>, requests: &mut Requests) -> Result<(), Failure> {
    let world = &call.view.world;
    let goal = call.vector(PLANNER_LANES).as_dvec3();
    let clearance = call.view.radius(call.me) + f64::from(call.amount(0, "margin")?);
    if clearance > limits::ROUTE_CLEARANCE_VOXELS * world.voxel {
        let most = limits::ROUTE_CLEARANCE_VOXELS;
        return Err(Failure::new(
            format!("its radius and the planner's `margin` come to over {most} voxels"),
            "use larger voxels, or a smaller margin",
        ));
    }
    let errand = RouteRequest {
        goal: world.wrap(if world.planar { goal.with_z(0.0) } else { goal }),
        clearance,
        leg: Some(call.amount(1, "leg")?.into()).filter(|leg| *leg > 0.0),
        budget: call.arguments[2],
    };
    requests.errands.insert(organ(call), errand);
    Ok(())
}

fn route(call: Call<'_>, reports: &mut Reports) -> Report {
    Ok(itinerary(call).and_then(|itinerary| {
        let (point, beyond, length) = itinerary.way()?;
        let offset = call.view.world.offset(call.view.position(call.me), point);
        let lengths = [offset.length() + beyond, length].map(|metres| number_lane(metres as f32));
        let counts = [itinerary.searched, itinerary.searches];
        Some([reports.record(place_lanes(offset.as_vec3()).chain(lengths).chain(counts)), 0, 0])
    }))
}

fn no_route(call: Call<'_>, reports: &mut Reports) -> Report {
    Ok(itinerary(call).and_then(|itinerary| {
        let gave_up = truth_lane(itinerary.failure? == NoRoute::OverBudget);
        Some([reports.record([gave_up, itinerary.searched]), 0, 0])
    }))
}
