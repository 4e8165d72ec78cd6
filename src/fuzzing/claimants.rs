//! Random specs whose data the checker can track, with claims, and scenes that stir them.

use super::dice::Dice;

const DECLARATIONS: &str = "
enum Mood = {calm, angry}
signal ping
signal note: integer
param armed = false
param most = 2
var gear: 0..3 = 1
var next: 0..4 = gear + 1
var flag = false
var mood = calm
var energy = 3
var level = 0.5
";
const PROCESSES: usize = 3;
const CLAIMS: usize = 6;

const TESTS: &[&str] = &[
    "flag",
    "not flag",
    "armed",
    "mood == angry",
    "gear == 0",
    "gear < most",
    "gear >= 2",
    "next > 3",
    "energy <= 0",
    "energy > most",
    "energy == 2",
    "level < 1",
    "level >= 1",
    "level > 2.5",
    "energy < level",
    "id == 0",
    "id % 2 == 1",
    "kind == bee",
    "now < 4",
    "chance(0.4)",
];
const SENSORS: &[&str] =
    &["ping", "note", "took", "near(bug, 1)", "near(bug, 2.5)", "near(ant, most)"];
/// Each with the way in which a claim names it.
const ACTIONS: &[(&str, &str)] = &[
    ("move!([0.5, 0])", "move!"),
    ("steer!(wander())", "steer!"),
    ("set(flag: not flag)", "set(flag)"),
    ("set(flag: energy < 2, mood: angry)", "set(mood)"),
    ("set(mood: if gear == 2 then angry else calm)", "set(mood)"),
    ("set(gear: (gear + 1) % 4)", "set(gear)"),
    ("set(gear: max(gear - 1, 0))", "set(gear)"),
    ("set(gear: min(abs(energy), 3))", "set(gear)"),
    ("set(energy: energy - 1)", "set(energy)"),
    ("set(energy: most + gear)", "set(energy)"),
    ("set(level: min(level * 2, 9))", "set(level)"),
    ("set(level: level - 0.75)", "set(level)"),
    ("ping!(range: 2)", "ping!"),
    ("note!(gear, range: 9)", "note!"),
];
/// These may fault, or add to the actors or take from them.
const RARE_ACTIONS: &[(&str, &str)] = &[
    ("set(gear: gear + 1)", "set(gear)"),
    ("set(gear: energy)", "set(gear)"),
    ("set(level: level / gear)", "set(level)"),
    ("push!([1 / energy, 0])", "push!"),
    ("push!(if level < 1 then [6 % gear, 0] else [0, 0])", "push!"),
    ("spawn!(kind, gear: next)", "spawn!"),
    ("spawn!(bee, flag: true, energy: energy - 2)", "spawn!"),
    ("die!", "die!"),
];
const EVENTS: &[&str] = &[
    "{ at = 3, set = { 'actors.ant.params.armed' = true } }",
    "{ at = 2, set = { 'params.top' = 0 } }",
    "{ when = 'now % 3 == 1', repeat = true, set = { 'params.top' = '(top + 1) % 4' } }",
    "{ at = 4, set = { 'actors.bee.vars.energy' = -1 } }",
    "{ at = 0, set = { 'actors.ant.vars.flag' = true } }",
    "{ at = 2, set = { 'params.cross' = true }, add = { kind = 'bee', count = 1 } }",
];

struct Writer<'a> {
    dice: Dice<'a>,
    /// What a claim can name so far.
    actions: Vec<String>,
}

/// A scene, and its `spec.act`.
pub fn generate(seed: u64, choices: &[u8]) -> (String, String) {
    let mut writer = Writer { dice: Dice::new(seed, choices), actions: vec!["tick".into()] };
    let main = writer.dice.one_of(&["P0", "P0", "(P0 | P1) \\ {c}"]);
    let mut spec = format!("{DECLARATIONS}\nMain = {main}\nOther = P2\n");
    for index in 0..PROCESSES {
        let branches: String =
            (0..=writer.dice.below(3)).map(|_| writer.branch() + " else ").collect();
        spec += &format!("P{index} = {branches}tick.P{}\n", (index + 1) % PROCESSES);
    }
    (0..CLAIMS).for_each(|_| spec += &writer.claim());
    let events: Vec<_> = (0..writer.dice.below(3)).map(|_| writer.dice.one_of(EVENTS)).collect();
    let scene = format!(
        "params = {{ top = 2, twice = '2 * top', cross = false }}\nworld.size = [5, 4]\n\
         run = {{ ticks = 9, seed = {seed}, max_actors = 3000 }}\nevents = [{}]\n\
         actors.ant = {{ spec = 'spec.act', count = 2, tags = 'bug', params.most = '{}' }}\n\
         actors.bee = {{ spec = 'spec.act', tags = 'bug', process = '{}', vars.flag = 'cross' }}\n",
        events.join(", "),
        writer.dice.one_of(&["top", "twice", "1"]),
        writer.dice.one_of(&["Main", "Other"]),
    );
    (scene, spec)
}

impl Writer<'_> {
    fn branch(&mut self) -> String {
        let opening = match self.dice.below(8) {
            0..=3 => format!("when ({}) ", self.dice.one_of(TESTS)),
            4 => self.dice.one_of(&["c!.", "c?."]).into(),
            5 => self
                .dice
                .one_of(&[
                    "near(bug, 2.5)?all if (any(it.flag for it in all)).",
                    "near(bug, 9)?all.take!(nearest(all)).",
                    "note?all.set(gear: max(it.value for it in all)).",
                    "note?all.ping!(to: all).",
                ])
                .into(),
            _ => {
                let sensor = self.dice.one_of(SENSORS);
                self.actions.push(format!("{sensor}?"));
                format!("{sensor}?.")
            }
        };
        let body = match self.dice.below(5) {
            0 => format!("({} + {})", self.steps(), self.steps()),
            _ => self.steps(),
        };
        opening + &body
    }

    fn steps(&mut self) -> String {
        let mut text = String::new();
        for _ in 0..=self.dice.below(2) {
            let list = if self.dice.below(8) == 0 { RARE_ACTIONS } else { ACTIONS };
            let (action, name) = list[self.dice.below(list.len())];
            self.actions.push(name.into());
            text += &format!("{action}.");
        }
        format!("{text}tick.P{}", self.dice.below(PROCESSES))
    }

    fn condition(&mut self) -> String {
        match self.dice.below(8) {
            0 => format!("offered {}", self.dice.one_of(SENSORS)),
            1 => format!("not {}", self.condition()),
            2 => format!(
                "({} {} {})",
                self.condition(),
                self.dice.one_of(&["and", "or"]),
                self.condition()
            ),
            3 => format!("in P{}", self.dice.below(PROCESSES)),
            _ => format!("({})", self.dice.one_of(&TESTS[..TESTS.len() - 1])),
        }
    }

    fn event(&mut self) -> String {
        let action = self.actions[self.dice.below(self.actions.len())].clone();
        match self.dice.below(5) {
            0 => self.condition(),
            1 | 2 => action,
            _ => format!("{action} while {}", self.condition()),
        }
    }

    fn claim(&mut self) -> String {
        let claim = match self.dice.below(5) {
            0 => format!("always {}", self.condition()),
            1 => format!("after {} then {} before {}", self.event(), self.event(), self.event()),
            2 => format!(
                "after {} then {} within {} ticks",
                self.event(),
                self.event(),
                self.dice.below(4)
            ),
            _ => format!("never {}", self.event()),
        };
        format!("assert {}{claim}\n", self.dice.one_of(&["", "", "Other: "]))
    }
}
