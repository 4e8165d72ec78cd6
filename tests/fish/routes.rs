//! A* against a plain Dijkstra that shares no code with it.

use super::*;
use crate::support::*;
use glam::{BVec3, IVec3};
use std::collections::{BTreeSet, HashMap, HashSet};

const TRAVEL: &str = "
    param goal = [0, 0, 0]  param leg = 0.0  param budget = 100000  param margin = 0.0  param pace = 0.0
    var length = -1.0  var searched = 0  var searches = 0  var gave_up = false
    sensor pilot = planner(margin: margin, leg: leg, budget: budget)
    A = plan!(pilot, goal).tick.Go
    Go = route(pilot)?way.set(length: way.length, searched: way.searched, searches: way.searches)
            .move!(limit(way.offset, pace)).tick.Go
    else no_route(pilot)?why.set(length: -1, gave_up: why.gave_up, searched: why.searched).move!([0, 0, 0]).0";

fn cells(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    (low.z..=high.z).flat_map(move |z| {
        (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec3::new(x, y, z)))
    })
}

fn draw(state: &mut u64, count: usize) -> usize {
    *state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    (*state >> 33) as usize % count
}

struct Maze {
    size: IVec3,
    wraps: BVec3,
    walls: HashSet<IVec3>,
    radius: f64,
    ends: [IVec3; 2],
}

impl Maze {
    /// Rubble, on so many voxels in a hundred.
    fn rubble(seed: u64, size: IVec3, percent: usize, radius: f64, wraps: BVec3) -> Self {
        let mut state = seed;
        let walls =
            cells(IVec3::ZERO, size - 1).filter(|_| draw(&mut state, 100) < percent).collect();
        let mut maze = Self { size, wraps, walls, radius, ends: [IVec3::ZERO; 2] };
        let free: Vec<_> = cells(IVec3::ZERO, size - 1).filter(|at| maze.fits(*at)).collect();
        let quarter = free.len() / 4;
        maze.ends =
            [free[draw(&mut state, quarter)], free[free.len() - 1 - draw(&mut state, quarter)]];
        maze
    }

    /// Corridors dug depth first, with some more doors.
    fn corridors(seed: u64, side: i32, doors: usize) -> Self {
        let size = IVec3::new(side, side, 1);
        let start = IVec3::new(1, 1, 0);
        let mut state = seed;
        let mut walls: HashSet<_> =
            cells(IVec3::ZERO, size - 1).filter(|at| *at != start).collect();
        let mut trail = vec![start];
        while let Some(&at) = trail.last() {
            let steps = [IVec3::X, IVec3::Y, IVec3::NEG_X, IVec3::NEG_Y].into_iter();
            let ways: Vec<_> = steps.filter(|step| walls.contains(&(at + 2 * step))).collect();
            if ways.is_empty() {
                trail.pop();
                continue;
            }
            let step = ways[draw(&mut state, ways.len())];
            walls.remove(&(at + step));
            walls.remove(&(at + 2 * step));
            trail.push(at + 2 * step);
        }
        for _ in 0..doors {
            let mut any = || draw(&mut state, side as usize) as i32;
            walls.remove(&IVec3::new(any(), any(), 0));
        }
        let ends = [start, IVec3::new(side - 2, side - 2, 0)];
        Self { size, wraps: BVec3::FALSE, walls, radius: 0.3, ends }
    }

    fn reach(&self, side: i32) -> IVec3 {
        IVec3::new(side, side, if self.size.z > 1 { side } else { 0 })
    }

    fn fits(&self, at: IVec3) -> bool {
        cells(-self.reach(1), self.reach(1)).all(|step| {
            let other = at + step;
            let gap = 0.5 * step.as_dvec3().length();
            let inside = other.rem_euclid(self.size);
            gap > self.radius
                || (self.wraps | inside.cmpeq(other)).all() && !self.walls.contains(&inside)
        })
    }

    fn dijkstra(&self) -> Option<f64> {
        let free: HashSet<_> =
            cells(IVec3::ZERO, self.size - 1).filter(|at| self.fits(*at)).collect();
        let fold = |at: IVec3| IVec3::select(self.wraps, at.rem_euclid(self.size), at);
        let mut open = BTreeSet::from([(0u64, self.ends[0].to_array())]);
        let mut done = HashMap::new();
        while let Some((bits, at)) = open.pop_first() {
            let cost = f64::from_bits(bits);
            let at = IVec3::from(at);
            if *done.entry(at).or_insert(cost) < cost {
                continue;
            }
            for step in cells(-self.reach(1), self.reach(1)) {
                let next = at + step;
                let mut corners = cells(at.min(at + step), at.max(at + step));
                if !done.contains_key(&fold(next)) && corners.all(|at| free.contains(&fold(at))) {
                    open.insert((
                        (cost + step.as_dvec3().length()).to_bits(),
                        fold(next).to_array(),
                    ));
                }
            }
        }
        done.get(&self.ends[1]).copied()
    }

    fn run(&self, ticks: u64, params: &str) -> Simulation {
        self.run_many(1, ticks, params)
    }

    fn run_many(&self, count: usize, ticks: u64, params: &str) -> Simulation {
        let axes = if self.size.z > 1 { 3 } else { 2 };
        let centre = |at: IVec3| format!("{:?}", &(at.as_dvec3() + 0.5).to_array()[..axes]);
        let boundary = <[bool; 3]>::from(self.wraps).map(|it| if it { "wrap" } else { "wall" });
        let mut scene = format!(
            "[world]\nsize = {:?}\nboundary = {:?}\n",
            &self.size.to_array()[..axes],
            &boundary[..axes]
        );
        for wall in cells(IVec3::ZERO, self.size - 1).filter(|at| self.walls.contains(at)) {
            scene += &format!(
                "[[solids]]\nshape = 'box'\nsize = {:?}\nat = {}\n",
                &[1; 3][..axes],
                centre(wall)
            );
        }
        let [from, to] = self.ends.map(centre);
        let radius = self.radius;
        let body = format!(
            "count = {count}; at = {from}; radius = {radius}; params = {{ goal = {to}{params} }}"
        );
        after(ticks, &(scene + &kind("one", "A", &body)), TRAVEL)
    }

    /// The length of the route, and the voxels that were searched.
    fn planned(&self, params: &str) -> (Option<f64>, f64) {
        let simulation = self.run(2, params);
        assert_eq!(numbers(&simulation, "gave_up"), [0.0]);
        let length = Some(numbers(&simulation, "length")[0]).filter(|length| *length >= 0.0);
        (length, numbers(&simulation, "searched")[0])
    }
}

fn mazes(seed: u64) -> [Maze; 8] {
    let plane = IVec3::new(31, 24, 1);
    let volume = IVec3::new(9, 8, 7);
    [
        Maze::corridors(seed, 25, 40),
        Maze::rubble(seed, plane, 35, 0.0, BVec3::FALSE),
        Maze::rubble(seed, plane, 35, 0.3, BVec3::TRUE),
        Maze::rubble(seed, plane, 7, 0.6, BVec3::FALSE),
        Maze::rubble(seed, volume, 55, 0.3, BVec3::FALSE),
        Maze::rubble(seed, volume, 4, 0.8, BVec3::TRUE),
        Maze::rubble(seed, plane, 35, 0.3, BVec3::new(false, true, false)),
        Maze::rubble(seed, volume, 55, 0.3, BVec3::new(true, false, true)),
    ]
}

#[test]
fn a_route_costs_what_dijkstras_does_and_there_is_none_just_when_it_finds_none() {
    let mut found = [0, 0];
    for maze in (0..15).flat_map(mazes) {
        let ours = maze.planned("").0;
        let theirs = maze.dijkstra();
        assert_eq!(ours.is_some(), theirs.is_some());
        assert_close(ours.unwrap_or(0.0), theirs.unwrap_or(0.0), 1e-6);
        found[usize::from(ours.is_some())] += 1;
    }
    println!("without a route, and with one: {found:?}");
    assert!(found[0] >= 10 && found[1] >= 50, "{found:?}");
}

#[test]
fn midpoints_lose_no_route_and_lengthen_one_by_less_than_half() {
    let plane = IVec3::new(90, 90, 1);
    let sorts: [(&str, &dyn Fn(u64) -> Maze); 2] = [
        ("rubble", &|seed| Maze::rubble(seed, plane, 20, 0.3, BVec3::FALSE)),
        ("corridors", &|seed| Maze::corridors(seed, 41, 120)),
    ];
    for (name, make) in sorts {
        let mut ratios = Vec::new();
        let mut searched = [0.0, 0.0];
        for maze in (0..15).map(make) {
            let whole = maze.planned("");
            let staged = maze.planned(", leg = 16");
            assert_eq!(staged.0.is_some(), whole.0.is_some());
            ratios.extend(staged.0.zip(maze.dijkstra()).map(|(ours, best)| ours / best));
            searched = [searched[0] + whole.1, searched[1] + staged.1];
        }
        let worst = ratios.iter().copied().fold(0.0, f64::max);
        let share = searched[1] / searched[0];
        println!(
            "{name}: {} routes, mean {:.3}, worst {worst:.3}, search {share:.2}",
            ratios.len(),
            mean(&ratios)
        );
        assert!(ratios.iter().all(|ratio| (0.999_999..1.5).contains(ratio)), "{ratios:?}");
        assert!(name != "rubble" || share < 0.7, "{share}");
    }
}

#[test]
fn a_body_that_follows_its_route_arrives() {
    for maze in (20..24).flat_map(mazes) {
        let Some(length) = maze.dijkstra() else { continue };
        for leg in [0, 8] {
            let simulation =
                maze.run((8.0 * length) as u64 + 9, &format!(", pace = 0.4, leg = {leg}"));
            let goal = maze.ends[1].as_dvec3() + 0.5;
            assert!((place(&simulation) - goal).truncate().length() < 1e-3, "{goal}");
        }
    }
}

#[test]
fn actors_that_share_a_field_get_routes_as_short_as_dijkstras() {
    let mut shared = 0;
    for maze in (0..6).flat_map(mazes).filter(|maze| maze.radius == 0.0 || maze.size.z > 1) {
        let points = Maze { radius: 0.0, ..maze };
        let alone = points.planned("").1;
        let simulation = points.run_many(40, 2, "");
        for length in numbers(&simulation, "length") {
            assert_close(length, points.dijkstra().unwrap_or(-1.0), 1e-6);
        }
        shared += usize::from(numbers(&simulation, "searched")[0] != alone);
    }
    assert!(shared >= 12, "{shared}");
}

#[test]
fn the_default_budget_solves_a_maze_of_512_voxels_a_side() {
    // One corridor winds through all of it.
    let wall = |row: i32| {
        format!(
            "[[solids]]\nshape = 'box'\nsize = [511, 1]\nat = [{}, {}.5]\n",
            255.5 + f64::from(row % 2),
            8 * row + 7
        )
    };
    let scene = "[world]\nsize = [512, 512]\n".to_owned()
        + &(0..63).map(wall).collect::<String>()
        + &kind("one", "A", "at = [0.5, 0.5]; params = { goal = [0.5, 511.5] }");
    let simulation = after(2, &scene, &TRAVEL.replace(", budget: budget", ""));
    assert!(numbers(&simulation, "searched")[0] > 200_000.0);
    assert!(numbers(&simulation, "length")[0] > 64.0 * 509.0);
}

const HALL: &str = "[world]\nsize = [60, 40]\nvoxel = 0.25
    [[solids]]\nshape = 'box'\nsize = [1, 30]\nat = [10.5, 15]
    [regions]\nexits = [{ at = [2, 2], size = [2, 2] }, { at = [59, 20], size = [2, 10] }]\n";
const LEAVE: &str = "sensor pilot = planner()  var walked = 0.0  var start = position
    A = plan!(pilot, exits).tick.Go
    Go = route(pilot)?way.(
             when (way.remaining == 0) move!([0, 0]).0
        else set(walked: walked + min(way.distance, 0.5)).move!(limit(way.offset, 0.5)).tick.Go)";

#[test]
fn each_actor_goes_to_the_nearest_exit_by_the_way_round_the_walls() {
    let kinds = kind("west", "A", "at = [5, 20]") + &kind("east", "A", "at = [13, 3]");
    let simulation = after(150, &(HALL.to_owned() + &kinds), LEAVE);
    let ends: Vec<_> = simulation.actors().map(|actor| (actor.position(), actor.state())).collect();
    assert!(
        distance(ends[0].0, [2.9, 2.9, 0.0]) < 0.3 && distance(ends[1].0, [58.1, 15.1, 0.0]) < 0.3,
        "{ends:?}"
    );
    assert!(ends.iter().all(|(_, state)| state == "0"));
    assert_refused(
        &(HALL.to_owned() + &kinds),
        &LEAVE.replace("exits", "west"),
        "not the name of a region",
    );
}

#[test]
fn a_large_crowd_goes_straight_across_open_floor_on_any_threads() {
    let scene = HALL.to_owned()
        + &kind("one", "A", "count = 400; region = { at = [35, 20], size = [20, 38] }");
    let simulation = after(90, &scene, LEAVE);
    for (actor, walked) in simulation.actors().zip(numbers(&simulation, "walked")) {
        let Some(sillage::Value::Vector([x, y, _])) = actor.var("start") else { panic!() };
        let straight = distance([x, y, 0.0], [58.0, y.clamp(15.0, 25.0), 0.0]);
        assert!(actor.state() == "0" && walked < 1.01 * straight + 0.4, "{walked} for {straight}");
    }
    let mut parallel = try_load(&scene, LEAVE, &sillage::Options::new().threads(3)).unwrap();
    parallel.advance(90).unwrap();
    assert_eq!(parallel.state_hash(), simulation.state_hash());
}

fn walled(world: &str, body: &str) -> String {
    let slab = |y| format!("[[solids]]\nshape = 'box'\nsize = [1, 9]\nat = [10.5, {y}]\n");
    format!("[world]\n{world}\nvoxel = 0.5\n{}{}", slab(4.5), slab(15.5))
        + &kind("one", "A", &format!("at = [3, 3]; {body}"))
}

#[test]
fn a_door_admits_a_body_only_if_it_is_wide_enough() {
    let has_route = |radius: f64, margin: f64, goal: &str| {
        let body = format!("radius = {radius}; params = {{ goal = {goal}, margin = {margin} }}");
        numbers(&after(2, &walled("size = [20, 20]", &body), TRAVEL), "length")[0] > 0.0
    };
    assert!(has_route(0.7, 0.0, "[17, 3]") && has_route(0.7, 0.0, "[19.9, 0.1]"));
    assert!(!has_route(1.1, 0.0, "[17, 3]") && !has_route(0.7, 0.4, "[17, 3]"));
    for nowhere in ["[10.5, 3]", "[25, 3]", "[1e30, 3]"] {
        assert!(!has_route(0.1, 0.0, nowhere));
    }
}

#[test]
fn a_search_stops_at_its_budget_even_in_a_world_without_bounds() {
    for leg in [0.0, 1e-9, 5.0] {
        let body = format!("params = {{ goal = [1e6, 0], budget = 500, leg = {leg} }}");
        let simulation = after(2, &walled("dimensions = 2", &body), TRAVEL);
        assert_eq!(
            (numbers(&simulation, "gave_up"), numbers(&simulation, "searched")),
            (vec![1.0], vec![500.0])
        );
    }
    let mut too_wide = after(0, &walled("dimensions = 2", "params = { margin = 9 }"), TRAVEL);
    assert!(too_wide.step().unwrap_err().to_string().contains("over 16 voxels"));
}

#[test]
fn a_body_that_is_carried_off_its_route_plans_again() {
    let scene = walled("size = [20, 20]", "params = { goal = [3, 17], pace = 0.3 }")
        + "[[events]]\nat = 9\nplace = { kind = 'one', at = [12, 1] }";
    let simulation = after(200, &scene, TRAVEL);
    assert_near(first(&simulation).position(), [3.0, 17.0, 0.0]);
    assert_eq!(numbers(&simulation, "searches"), [2.0]);
}

#[test]
fn a_route_that_a_moving_solid_cuts_is_planned_again_at_once() {
    // The door is 2 m wide, and the gate covers it by tick 10, when the body is still far off.
    let gate = "[[solids]]\nshape = 'box'\nsize = [1, 3]\nat = [10.5, 15]\n\
                keyframes = [{ time = 5 }, { time = 10, at = [10.5, 10] }]";
    let body = "radius = 0.3; params = { goal = [17, 10], pace = 0.1 }";
    let run = |ticks, world, gate| after(ticks, &(walled(world, body) + gate), TRAVEL);
    let open = run(13, "size = [20, 24]", "");
    let shut = run(13, "size = [20, 24]", gate);
    assert_eq!(numbers(&open, "searches"), [1.0]);
    assert!(numbers(&shut, "length")[0] > numbers(&open, "length")[0] + 10.0);
    assert_near(first(&run(450, "size = [20, 24]", gate)).position(), [17.0, 10.0, 0.0]);
    let sealed = run(13, "size = [20, 20]", gate);
    assert_eq!((first(&sealed).state(), numbers(&sealed, "gave_up")), ("0".into(), vec![0.0]));
}
