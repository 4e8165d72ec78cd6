//! Well-typed programs at random, which use every form of the language, and scenes to run them in.

use super::dice::Dice;

const DECLARATIONS: &str = "
enum Mood = {calm, angry, shy}
signal ping
signal level: number
signal way: vector
signal who: actor
param pace = 0.75
param knack = uniform(0, 1)
var charge = normal(0, 1)
var tally = id % 5
var gear: 0..3 = 1
var flag = chance(0.5)
var mood = calm
var home = position
var friend = nobody
var genes = array(normal(0, 1) for i in 0..3)
var slots = array(id, 2, 3)
var past = array(heading, position)
sensor eye = vision(range: 4, angle: 200deg, cells: 5)
sensor nose = olfaction(musk)
fn blend(a, b) = a + 0.5 * b
";

const PROCESSES: usize = 4;

/// A scene for a spec called `spec.act`: a wrapped plane, a walled volume, or a plane without bounds.
pub fn scene(seed: u64) -> String {
    let (world, at, size) = match seed % 3 {
        0 => ("size = [12, 9]\nboundary = 'wrap'", "[4, 4]", "[8, 7]"),
        1 => ("size = [9, 9, 5]", "[4, 4, 2]", "[8, 7, 4]"),
        _ => ("dimensions = 2", "[-3000, 4]", "[9, 9]"),
    };
    format!(
        "[world]\n{world}\n[run]\nticks = 8\nseed = {seed}\n[scents.musk]\ndiffusivity = 0.1\n\
         [layers.heat]\nnext = '0.5 * heat + 0.1 * adjacent(heat) + musk'\n\
         [layers.paint]\nnext = 'if around(paint) > 3 and chance(0.5) then 0 else paint'\n\
         [links.pal]\n[metrics]\nwarmth = 'total(heat)'\n\
         [[sources]]\nscent = 'musk'\ncarried_by = 'bee'\nrate = 1\n\
         [[solids]]\nshape = 'sphere'\nradius = 1\nat = {at}\n\
         [actors.ant]\nspec = 'spec.act'\ncount = 70\ntags = 'bug'\nspeed = 0.3\nregion = {{ at = {at}, size = {size} }}\n\
         [actors.bee]\nspec = 'spec.act'\ncount = 12\ntags = 'bug'\nradius = 'uniform(0.1, 0.3)'\nmax_turn = 1\nmax_speed = 2\n\
         params = {{ pace = 'uniform(0, 2)' }}\nregion = {{ at = {at}, size = {size} }}\n"
    )
}

/// A spec whose first process is `Main`. It always reaches `tick`, but it may have a fault.
#[cfg(test)]
pub fn generate(seed: u64) -> String {
    steered(seed, &[])
}

/// The same, with its first choices given, so that a small change to them is one to the spec.
pub fn steered(seed: u64, choices: &[u8]) -> String {
    let dice = Dice::new(seed, choices);
    let mut writer = Writer { dice, scope: Vec::new(), names: 0, process: 0 };
    let main = writer.dice.one_of(&[
        "P0(1, 0)",
        "(P0(0.5, 1) | P1(charge, 2)) \\ {c, d}",
        "(P0(2, 0) | P2(0, tally)[d/c, c/d] | P1(1, 1)) \\ {c, d}",
    ]);
    let mut text = format!("{DECLARATIONS}\nMain = {main}\n");
    for index in 0..PROCESSES {
        writer.process = index;
        writer.scope = vec![("x".into(), Sort::Number), ("n".into(), Sort::Integer)];
        text += &format!("P{index}(x, n) = {}\n", writer.process(4));
    }
    text
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Number,
    Integer,
    Boolean,
    Vector,
    Actor,
    Group,
}

struct Writer<'a> {
    dice: Dice<'a>,
    scope: Vec<(String, Sort)>,
    names: usize,
    process: usize,
}

impl Writer<'_> {
    fn named(&mut self, sort: Sort) -> Option<String> {
        let names: Vec<_> = self
            .scope
            .iter()
            .filter(|entry| entry.1 == sort)
            .map(|entry| entry.0.clone())
            .collect();
        (!names.is_empty()).then(|| names[self.dice.below(names.len())].clone())
    }

    /// Writes something with a new name in scope.
    fn binding(&mut self, sort: Sort, write: impl FnOnce(&mut Self, &str) -> String) -> String {
        self.names += 1;
        let name = format!("v{}", self.names);
        self.scope.push((name.clone(), sort));
        let text = write(self, &name);
        self.scope.pop();
        text
    }

    /// Fills each `N`, `I`, `B`, `V` and `A` with an expression of that sort.
    fn fill(&mut self, template: &str, depth: usize) -> String {
        let part = |letter: char| match letter {
            'N' => self.expression(Sort::Number, depth),
            'I' => self.expression(Sort::Integer, depth),
            'B' => self.expression(Sort::Boolean, depth),
            'V' => self.expression(Sort::Vector, depth),
            'A' => self.expression(Sort::Actor, depth),
            other => other.into(),
        };
        template.chars().map(part).collect()
    }

    fn pick(&mut self, templates: &[&str], depth: usize) -> String {
        let template = self.dice.one_of(templates);
        self.fill(template, depth)
    }

    fn expression(&mut self, sort: Sort, depth: usize) -> String {
        if depth == 0 || self.dice.below(6) == 0 {
            return self.leaf(sort);
        }
        if let Some(group) = self.named(Sort::Group).filter(|_| self.dice.below(2) == 0) {
            return self.over(sort, &group, depth - 1);
        }
        let templates: &[&str] = match sort {
            Sort::Number => &[
                "(N + N)",
                "(N - I)",
                "(N * N)",
                "(N / (1 + abs(N)))",
                "(-N)",
                "min(N, N)",
                "max(N, I)",
                "sqrt(abs(N))",
                "sin(N)",
                "atan2(N, N)",
                "tanh(N)",
                "(N % 1.5)",
                "(abs(N) ^ 0.5)",
                "length(V)",
                "dot(V, V)",
                "V.x",
                "V.z",
                "blend(N, N)",
                "(if B then N else I)",
                "(let (t: N) if t != 0 then min(1, 1 / t) else t)",
                "uniform(N, N)",
                "angle(V, V)",
                "((time - N) % 1.5)",
                "genes[I % 4]",
                "array(N, I, N)[I % 3]",
                "sum(g * N for g in genes if B)",
                "mean(N + i for i in -1..1 if B)",
                "max(N * i for i in 0..2)",
                "argmin(abs(g - N) for g in genes)",
                "variance(genes)",
                "field(heat, position + V)",
                "field(musk, position + V)",
                "(last.warmth + exponential(2))",
            ],
            Sort::Integer => &[
                "(I + I)",
                "(I - I)",
                "(I % 7 * I)",
                "abs(-I)",
                "min(I, I)",
                "max(I, I)",
                "floor(tanh(N) * 9)",
                "(if B then I else I)",
                "sum(s + I for s in slots)",
                "count(g > N for g in genes)",
                "field(paint, position - V)",
                "random(1 + abs(I))",
                "poisson(abs(tanh(N)) * 9)",
            ],
            Sort::Boolean => &[
                "(N < N)",
                "(I >= I)",
                "(N <= I)",
                "(I == I)",
                "(V != V)",
                "(B and B)",
                "(B or B)",
                "(not B)",
                "(A == A)",
                "alive(A)",
                "(B == B)",
            ],
            Sort::Vector => &[
                "(V + V)",
                "(V - V)",
                "(N * V)",
                "(V / 2)",
                "(-V)",
                "unit(V)",
                "[N, N]",
                "[N, 0, I]",
                "cross(V, V)",
                "rotate(V, N)",
                "limit(V, 1)",
                "(if B then V else V)",
                "max(V, V)",
                "mean(p for p in past if B)",
                "slope(heat, position + V)",
                "(let (o: A) if alive(o) then o.offset + o.home else V)",
            ],
            _ => &["(if B then A else A)"],
        };
        self.pick(templates, depth - 1)
    }

    fn leaf(&mut self, sort: Sort) -> String {
        if let Some(name) = self.named(sort).filter(|_| self.dice.below(2) == 0) {
            return name;
        }
        let (own, theirs): (&[&str], &[&str]) = match sort {
            Sort::Number => (
                &[
                    "charge",
                    "pace",
                    "knack",
                    "0.0",
                    "2.5",
                    "time",
                    "radius",
                    "uniform(0, 1)",
                    "normal(0, 1)",
                ],
                &["distance", "charge", "mass", "genes[2]", "genes[gear]"],
            ),
            Sort::Integer => (&["tally", "gear", "now", "id", "0", "3"], &["tally", "id", "gear"]),
            Sort::Boolean => (
                &["flag", "true", "chance(0.5)", "(mood == angry)", "(kind == bee)", "(gear < 2)"],
                &["flag"],
            ),
            Sort::Vector => (
                &[
                    "velocity",
                    "heading",
                    "(home - position)",
                    "wander()",
                    "random_direction()",
                    "[0, 0]",
                ],
                &["offset", "velocity", "heading", "position"],
            ),
            _ => (&["friend", "self", "nobody"], &["friend"]),
        };
        match self.named(Sort::Actor).filter(|_| self.dice.below(4) > 0) {
            Some(other) => format!("{other}.{}", self.dice.one_of(theirs)),
            None => self.dice.one_of(own).into(),
        }
    }

    fn over(&mut self, sort: Sort, group: &str, depth: usize) -> String {
        let templates: &[&str] = match sort {
            Sort::Number => &[
                "sum(N@?)",
                "mean(N@?)",
                "mean(I@?)",
                "min(N@)",
                "max(N@)",
                "median(N@)",
                "quantile(0.9, I@)",
                "variance(N@?)",
                "sum(sum(#.genes)@?)",
            ],
            Sort::Integer => &[
                "count(#@?)",
                "count(B@)",
                "sum(I@?)",
                "max(I@)",
                "count(&)",
                "histogram(-2, 2, 3, N@?)[gear % 3]",
                "rank(nearest(&), &)",
                "rank(#.charge@?)",
            ],
            Sort::Boolean => &["any(B@?)", "all(B@)"],
            Sort::Vector => &["sum(V@?)", "mean(V@?)", "nearest(&).offset"],
            _ => &["nearest(&)", "argmax(N@)", "argmin(I@)", "one_of(&)"],
        };
        self.binding(Sort::Actor, |writer, member| {
            let filter = if writer.dice.below(2) == 0 { " if B" } else { "" };
            let template =
                writer.dice.one_of(templates).replace('?', filter).replace('@', " for # in &");
            writer.fill(&template.replace('#', member).replace('&', group), depth)
        })
    }

    /// A process that never waits with a group, and that calls only later processes within a tick.
    fn process(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.ending();
        }
        match self.dice.below(9) {
            0 | 1 => format!("({} else {})", self.branch(depth), self.process(depth - 1)),
            2 => format!(
                "({} + {} + {} else {})",
                self.branch(depth),
                self.branch(depth - 1),
                self.branch(1),
                self.process(depth - 1)
            ),
            3 => {
                let value = self.expression(Sort::Number, 2);
                self.binding(Sort::Number, |writer, name| {
                    format!("let ({name}: {value}) {}", writer.process(depth - 1))
                })
            }
            4 => {
                let guard = self.expression(Sort::Boolean, 1);
                let work = self.action();
                format!(
                    "(when ({guard}) (({work}.done!.0 | done?.{}) \\ {{done}}) else {})",
                    self.ending(),
                    self.ending()
                )
            }
            5 => format!("({} else {})", self.sensing(depth), self.process(depth - 1)),
            _ => format!("{}.{}", self.action(), self.process(depth - 1)),
        }
    }

    /// A process that may be unable to begin, and that does not begin with `tick`.
    fn branch(&mut self, depth: usize) -> String {
        let depth = depth.max(1);
        match self.dice.below(7) {
            0 | 1 => format!(
                "when ({}) {}.{}",
                self.expression(Sort::Boolean, 2),
                self.action(),
                self.process(depth - 1)
            ),
            2 => format!("{}.{}", self.pick(&["c!(N)", "d!(I)"], 1), self.process(depth - 1)),
            3 => {
                let channel = self.dice.one_of(&["c", "d"]);
                self.binding(Sort::Number, |writer, name| {
                    format!(
                        "{channel}?{name}{}.{}",
                        writer.pick(&["", " if (B)"], 1),
                        writer.process(depth - 1)
                    )
                })
            }
            _ => self.sensing(depth),
        }
    }

    fn sensing(&mut self, depth: usize) -> String {
        if self.dice.below(3) == 0 {
            let reading = [
                "took?prey.set(charge: prey.charge + N)",
                "ping?calls.set(tally: count(calls))",
                "level?calls.set(charge: tanh(sum(m.value / (1 + m.distance) for m in calls)))",
                "way?calls.way!(-m.value for m in calls if m.sender.id < id)",
                "who?calls.set(friend: nearest(calls).value)",
                "smell(nose)?air.steer!(air.gradient + sum(cell.offset * cell.intensity for cell in air.cells))",
                "vacant(1.5)?cells if (radius == 0).hop!(N - c.distance for c in cells if B)",
                "blocked(eye)?gap.steer!(gap)",
                "touch?contact.set(friend: contact.actor, home: contact.normal)",
                "look(eye)?image.set(charge: min(cell.distance for cell in image))",
            ];
            return format!("{}.{}", self.pick(&reading, 1), self.process(depth - 1));
        }
        let sensor = self.pick(
            &[
                "near(ant, 2)",
                "near(bug, 1 + pace)",
                "near(kind, 9, closest: 3)",
                "see(eye, bug)",
                "linked(pal)",
                "near(bug, min(3, abs(N)))",
            ],
            0,
        );
        self.binding(Sort::Group, |writer, name| {
            let filter = writer.pick(&["", "", " if (B)"], 2);
            format!("{sensor}?{name}{filter}.{}.{}", writer.action(), writer.process(depth - 1))
        })
    }

    fn action(&mut self) -> String {
        if let Some(group) = self.named(Sort::Group).filter(|_| self.dice.below(4) == 0) {
            let templates = [
                "take!(nearest(&))",
                "ping!(to: &)",
                "level!(each.distance + N for each in & if B)",
                "who!(A, to: &)",
                "link!(pal, one_of(&))",
            ];
            return self.pick(&templates, 1).replace('&', &group);
        }
        let templates = [
            "tau",
            "move!(limit(V, 2))",
            "steer!(V)",
            "push!(limit(V, 0.5))",
            "set(charge: clamp(N, -9, 9), tally: I % 50)",
            "set(gear: I % 4, flag: B)",
            "set(gear: (gear + 1) % 4, flag: not flag)",
            "set(mood: if B then angry else shy)",
            "set(home: limit(V, 50), friend: A)",
            "ping!(range: 2)",
            "level!(N, range: 1.5)",
            "way!(V, to: A)",
            "who!(A, range: 1)",
            "take!(A)",
            "set(genes[I % 4]: tanh(N), slots[0]: I % 9, slots[gear % 3]: 1)",
            "set(genes: array(tanh(g + N) for g in genes), past[now % 2]: limit(V, 9))",
            "mark!(paint, I % 3)",
            "lay!(heat, abs(tanh(N)))",
            "absorb!(heat, 0.25)",
            "unlink!(pal, A)",
        ];
        self.pick(&templates, 3)
    }

    fn ending(&mut self) -> String {
        let later = self.process + 1 + self.dice.below(PROCESSES);
        let scope = self.scope.clone();
        self.scope.retain(|entry| matches!(entry.1, Sort::Number | Sort::Integer));
        let arguments = self.fill("(clamp(N, -9, 9), I % 9)", 1);
        let call = format!("tick.P{}{arguments}", later % PROCESSES);
        let text = match self.dice.below(12) {
            0 => format!("(when (chance(0.1)) die!.0 else {call})"),
            1 => format!(
                "(when (chance(0.1)) {}.{call} else {call})",
                self.pick(
                    &[
                        "spawn!(kind, charge: N, friend: self, genes: genes)",
                        "spawn!(bee, offset: unit(V))"
                    ],
                    1
                )
            ),
            2..=4 if later < PROCESSES => format!("P{later}{arguments}"),
            _ => call,
        };
        self.scope = scope;
        text
    }
}
