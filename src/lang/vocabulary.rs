//! The names that the specs and expressions of one scene share.

use super::expr::Field;
use super::precision::Precision;
use super::syntax::Expression;
use super::types::{Member, NOBODY, Record, Type, Value, VoxelField};
use glam::DVec3;

/// What a value of type kind stands for.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub name: String,
    pub kinds: Vec<u32>,
    pub materials: Vec<u16>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Enumeration {
    pub name: String,
    pub variants: Vec<String>,
}

/// The `var`s of one name, in whichever kinds have one.
#[derive(Clone, Debug, PartialEq)]
pub struct SharedVar {
    pub name: String,
    /// What a reader gets. It is `None` if two kinds disagree.
    pub ty: Option<Type>,
    /// Some `spawn` gives it a number, so an integer will not do.
    pub given_number: bool,
}

/// One of a scene's `[params]` that events change, or that differs from run to run. The words `dt`,
/// `extent` and `period` can be such too, with `world.` before them.
#[derive(Clone, Debug, PartialEq)]
pub struct Changing {
    pub name: String,
    /// What it may become. `None` is anything.
    pub values: Option<Vec<Value>>,
}

/// One of a scene's `[fields]`.
#[derive(Clone, Debug)]
pub struct ScalarField {
    pub name: String,
    /// Nothing if it was wrong, and has been reported.
    pub formula: Option<Expression>,
}

/// Checking a spec never changes a formula.
impl PartialEq for ScalarField {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vocabulary {
    /// There is no scene, so a name where a kind, a scent or another's var belongs is taken on trust.
    pub open: bool,
    /// Whether the next four are known. A scene's `[params]` are read before its `[world]`.
    pub knows_world: bool,
    pub planar: bool,
    pub dt: f64,
    /// Zero if the world has no bounds.
    pub extent: DVec3,
    /// The extent along each axis that wraps, and 0 along the rest.
    pub period: DVec3,
    /// The edge of a voxel.
    pub voxel: f64,
    /// The kinds in order, then tags and the names of paths, regions and solids.
    pub targets: Vec<Target>,
    /// The targets that are paths.
    pub paths: Vec<u32>,
    /// Those that are regions.
    pub regions: Vec<u32>,
    pub scalar_fields: Vec<ScalarField>,
    pub scents: Vec<String>,
    /// Each with the type of its values, which widens to hold all that is written to it.
    pub layers: Vec<(String, Type)>,
    pub links: Vec<String>,
    /// The names of every spec's processes.
    pub processes: Vec<String>,
    /// The scene's `[params]`.
    pub settings: Vec<(String, Type, Value)>,
    /// Empty but for the checker. A run reads its scene again at each change.
    pub changing: Vec<Changing>,
    pub fields: Vec<SharedVar>,
    pub enums: Vec<Enumeration>,
    pub signals: Vec<(String, Option<Type>)>,
    /// What a metric can read by name: metrics, then probes. Each formula is checked on a copy.
    pub measures: std::sync::Arc<Vec<(String, Type)>>,
    /// The places of those that have 32 bits.
    pub single_measures: std::collections::BTreeSet<usize>,
    /// The places of those that a spec or a voxel's rule reads.
    pub measures_read: std::collections::BTreeSet<usize>,
}

impl Vocabulary {
    /// For checking a spec on its own.
    pub fn without_scene() -> Self {
        Self { open: true, ..Self::default() }
    }

    pub fn target(&self, name: &str) -> Option<u32> {
        self.targets.iter().position(|target| target.name == name).map(|index| index as u32)
    }

    /// The target of this name, which is added if it is new.
    pub fn target_named(&mut self, name: &str) -> &mut Target {
        let index = self.target(name).map_or(self.targets.len(), |index| index as usize);
        if index == self.targets.len() {
            self.targets.push(Target {
                name: name.into(),
                kinds: Vec::new(),
                materials: Vec::new(),
            });
        }
        &mut self.targets[index]
    }

    pub fn field(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    pub fn voxel_field(&self, name: &str) -> Option<VoxelField> {
        let layer = self.layers.iter().position(|layer| layer.0 == name);
        let scent = || self.scents.iter().position(|scent| scent == name);
        (layer.map(|it| VoxelField::Layer(it as u32)))
            .or_else(|| scent().map(|it| VoxelField::Scent(it as u32)))
    }

    /// Its name, and the type of its values.
    pub fn about(&self, field: VoxelField) -> (&str, Type) {
        match field {
            VoxelField::Scent(scent) => (&self.scents[scent as usize], Type::Number),
            VoxelField::Layer(layer) => {
                let (name, ty) = &self.layers[layer as usize];
                (name, *ty)
            }
        }
    }

    /// The kinds that a kind or a tag stands for.
    pub fn kinds_of(&self, target: u32) -> &[u32] {
        self.targets.get(target as usize).map_or(&[], |target| &target.kinds)
    }

    pub fn materials_of(&self, target: u32) -> &[u16] {
        self.targets.get(target as usize).map_or(&[], |target| &target.materials)
    }

    /// Whether two kinds or tags have a kind in common: the meaning of `==` between them.
    pub fn overlap(&self, first: u32, second: u32) -> bool {
        first == second
            || self.kinds_of(first).iter().any(|kind| self.kinds_of(second).contains(kind))
    }

    /// Each field of a record, by its name.
    pub fn record_fields(&self, record: Record) -> Vec<(&'static str, Type, Field)> {
        let (measured, payload) = match record {
            Record::Report(report) => (report.fields, None),
            Record::Message(signal) => (&Record::MESSAGE[..], self.signals[signal as usize].1),
        };
        let mut fields = Vec::new();
        let mut lane = 0;
        for &(name, ty) in measured {
            fields.push((name, ty, Field::Lane(lane)));
            lane += ty.lanes(Precision::Single);
        }
        fields.extend(payload.map(|ty| ("value", ty, Field::Payload(lane))));
        fields
    }

    /// A type in words, with its article.
    pub fn describe(&self, ty: Type) -> String {
        match ty {
            Type::Number => "a number".into(),
            Type::Integer => "an integer".into(),
            Type::Boolean => "a boolean".into(),
            Type::Vector => "a vector".into(),
            Type::Enum(index) => format!("a `{}`", self.enums[index as usize].name),
            Type::Kind => "a kind".into(),
            Type::Scent => "a scent".into(),
            Type::Layer => "a layer".into(),
            Type::Link => "a sort of link".into(),
            Type::Actor => "an actor".into(),
            Type::Array(element, len) => {
                let plural = if len == 1 { "" } else { "s" };
                format!("an array of {len} {}{plural}", format!("{element:?}").to_lowercase())
            }
            Type::Record(Record::Report(report)) => format!("a {}", report.name),
            Type::Record(Record::Message(signal)) => {
                format!("a message of `{}`", self.signals[signal as usize].0)
            }
            Type::Group(Member::Actor | Member::Neighbour) => "a group of actors".into(),
            Type::Group(member) => format!("a group, each {}", self.describe(member.ty())),
            Type::Unknown => "a value".into(),
        }
    }

    /// A value as a spec would write it.
    pub fn spell(&self, value: Value, ty: Type) -> String {
        match value {
            Value::Number(number) => number.to_string(),
            Value::Integer(integer) => integer.to_string(),
            Value::Boolean(truth) => truth.to_string(),
            Value::Vector(vector) => vector.to_string(),
            Value::Index(NOBODY) => "nobody".into(),
            Value::Index(index) => {
                self.name_of(ty, index).map_or_else(|| self.describe(ty), Into::into)
            }
            Value::Group { .. } => self.describe(ty),
        }
    }

    /// The name of a variant, a kind, a scent, a layer or a sort of link.
    pub fn name_of(&self, ty: Type, index: u32) -> Option<&str> {
        match ty {
            _ if index == NOBODY => None,
            Type::Enum(which) => Some(&self.enums[which as usize].variants[index as usize]),
            Type::Kind => Some(&self.targets[index as usize].name),
            Type::Scent | Type::Layer => Some(self.about(VoxelField::from_index(index)).0),
            Type::Link => Some(&self.links[index as usize]),
            _ => None,
        }
    }
}
