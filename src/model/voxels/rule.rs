//! Working out a rule for the voxels of a tile: by a kernel, or by the interpreter.

use crate::actor::{Engine, Formula, Scratch, voxel_key};
use crate::base::diagnostic::{Diagnostic, Error, Span};
use crate::base::math::Key;
use crate::base::pool::Pool;
use crate::environment::layers::{Lanes, TILE, Tiling};
use crate::environment::{Environment, View};
use crate::lang::eval::{Evaluator, Fault, Host};
use crate::lang::operation::Failure;
use crate::lang::{
    Cell, Datum, Draw, Expr, Field, Form, Precision, Query, Setting, Type, Value, Vocabulary,
    VoxelInput,
};
use crate::space::chunk;
use glam::IVec3;
use std::sync::Arc;

pub const TILES_PER_TASK: usize = 64;

/// Some expressions that are worked out together. After the inputs comes one that says which
/// voxels count, and the rest are given zero.
pub struct Rule {
    pub inputs: Vec<VoxelInput>,
    pub span: Span,
    /// Then whether the voxel came to anything but its inputs: a draw, the clock or a metric.
    exprs: Vec<Arc<Expr>>,
    formula: Formula,
}

/// A fault, with where its tile comes in the order of tiles.
pub struct RuleFault {
    place: [i32; 3],
    diagnostic: Diagnostic,
}

/// One that is no tile's comes before any that is.
impl From<Diagnostic> for RuleFault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { place: [i32::MIN; 3], diagnostic }
    }
}

/// What `work` makes of the voxels, whichever ranks own them.
pub fn work_out<T>(
    environment: &mut Environment,
    fail: impl Fn(Diagnostic) -> Error,
    work: impl FnMut(View<'_>) -> Result<T, RuleFault>,
) -> Result<T, Error> {
    environment.reading_voxels(work)?.map_err(|RuleFault { place, diagnostic }| {
        environment.ranks.order_fault(place.map(i64::from));
        fail(diagnostic)
    })
}

/// One worker's means to work a rule out.
pub struct Worker<'a> {
    pub rule: &'a Rule,
    pub view: View<'a>,
    pub engine: Engine,
    pub tiling: Tiling,
    pub scratch: Scratch,
    /// The values of each expression.
    pub outputs: Vec<Lanes>,
}

impl Rule {
    pub fn new(
        mut exprs: Vec<Arc<Expr>>,
        inputs: Vec<VoxelInput>,
        vocabulary: &Vocabulary,
    ) -> Self {
        let span = exprs[0].span;
        exprs.push(exprs.iter().map(reaches_out).reduce(either).expect("it has an expression"));
        let counts = Expr::leaf(Form::Cell(Cell::Sensed(inputs.len())), Type::Boolean, span);
        let masked = |expr: Arc<Expr>| {
            let zero = Expr::leaf(Form::Const(Value::zero(expr.ty)), expr.ty, expr.span);
            expr.rewritten(Form::If, vec![counts.clone(), expr.clone(), zero])
        };
        let exprs: Vec<_> = exprs.into_iter().map(masked).collect();
        Self { formula: Formula::for_voxels(&exprs, vocabulary.planar), inputs, span, exprs }
    }

    /// Its one expression, as it was written.
    pub fn expr(&self) -> &Expr {
        &self.exprs[0].operands[1]
    }

    pub fn worker<'a>(&'a self, view: View<'a>, engine: Engine) -> Worker<'a> {
        let outputs = vec![[0; TILE]; self.exprs.len()];
        Worker {
            rule: self,
            view,
            engine,
            tiling: Tiling::of(view.world()),
            scratch: Scratch::default(),
            outputs,
        }
    }

    /// Visits those of the tiles that are this rank's, on all threads. Each task gathers what it finds in one `T`, and they come back in order.
    pub fn each_tile<T: Default + Send>(
        &self,
        tiles: &[IVec3],
        (view, engine, pool): (View<'_>, Engine, &Pool),
        visit: impl Fn(&mut Worker<'_>, IVec3, &mut T) -> Result<(), Diagnostic> + Sync,
    ) -> Result<Vec<T>, RuleFault> {
        let tiling = Tiling::of(view.world());
        let task = |tiles: &[IVec3]| {
            let mut worker = self.worker(view, engine);
            let mut found = T::default();
            for tile in tiles.iter().copied().filter(|tile| view.owns_voxel(tiling.voxel(*tile, 0)))
            {
                visit(&mut worker, tile, &mut found).map_err(|error| (tile, error))?;
            }
            Ok(found)
        };
        let tasks = tiles.chunks(TILES_PER_TASK);
        let found: Result<_, _> = match tiles.len() > TILES_PER_TASK {
            true => pool.map(tasks, task).into_iter().collect(),
            false => tasks.map(task).collect(),
        };
        found.map_err(|(tile, diagnostic)| RuleFault {
            place: chunk::spatial_order(tile),
            diagnostic,
        })
    }
}

fn truth(truth: bool, span: Span) -> Arc<Expr> {
    Expr::leaf(Form::Const(Value::Boolean(truth)), Type::Boolean, span)
}

fn either(first: Arc<Expr>, second: Arc<Expr>) -> Arc<Expr> {
    let span = first.span;
    match first.constant().map(Value::is_true) {
        Some(true) => first,
        Some(false) => second,
        None => Expr::new(Form::If, vec![first, truth(true, span), second], Type::Boolean, span),
    }
}

/// Whether working an expression out comes to anything that may differ with the same inputs. So a
/// rule that draws only beside a fire leaves the rest of the forest at rest.
fn reaches_out(expr: &Arc<Expr>) -> Arc<Expr> {
    let is_outside = |part: &Expr| {
        matches!(part.form, Form::Draw(_) | Form::Now | Form::Measure { .. } | Form::Query(_))
    };
    let node = |operands| Expr::new(expr.form, operands, Type::Boolean, expr.span);
    match (expr.form, &expr.operands[..]) {
        _ if !expr.has(&mut { is_outside }) => truth(false, expr.span),
        (Form::If, [condition, yes, no]) => either(
            reaches_out(condition),
            node(vec![condition.clone(), reaches_out(yes), reaches_out(no)]),
        ),
        (Form::Let(_), [value, body]) => {
            either(reaches_out(value), node(vec![value.clone(), reaches_out(body)]))
        }
        (Form::Apply(_), operands) => {
            operands.iter().map(reaches_out).fold(truth(false, expr.span), either)
        }
        _ => truth(true, expr.span),
    }
}

impl Worker<'_> {
    /// All ones for each voxel that the rule is worked out for.
    pub fn counted(&mut self) -> &mut [u32] {
        self.scratch.input_mut(self.rule.inputs.len(), 0)
    }

    /// Whether the last run came to a draw, the clock or a metric.
    pub fn has_reached_out(&self) -> bool {
        self.outputs[self.outputs.len() - 1].iter().fold(0, |any, lane| any | lane) != 0
    }

    /// Works the rule out for the inputs as they stand. The tile is for the message, if it has a fault.
    pub fn run(&mut self, tile: IVec3) -> Result<(), Diagnostic> {
        if self.engine == Engine::Compiled
            && let Some(columns) = self.rule.formula.run(self.view, 0, 0..TILE, &mut self.scratch)
        {
            self.outputs
                .iter_mut()
                .zip(columns)
                .for_each(|(out, column)| out.copy_from_slice(column));
            return Ok(());
        }
        self.outputs.fill([0; TILE]);
        for lane in 0..TILE {
            if self.counted()[lane] == 0 {
                continue;
            }
            let voxel = Voxel { view: self.view, inputs: &mut self.scratch, lane };
            let mut evaluator = Evaluator::new(voxel, Setting::Voxel, self.view.vocabulary());
            let values =
                self.rule.exprs.iter().map(|expr| evaluator.lanes(expr, Precision::Single));
            let values: Result<Vec<_>, _> = values.collect();
            let values = values.map_err(|fault| self.blame(tile, lane, fault))?;
            self.outputs.iter_mut().zip(values).for_each(|(out, lanes)| out[lane] = lanes[0]);
        }
        Ok(())
    }

    pub fn blame(&self, tile: IVec3, lane: usize, fault: Fault) -> Diagnostic {
        let world = self.view.world();
        let centre = world.centre_of(self.tiling.voxel(tile, lane)).to_array();
        let message =
            format!("in the voxel at {:?}: {}", &centre[..world.axes()], fault.failure.what);
        Diagnostic { message, ..fault.into() }
    }
}

struct Voxel<'a> {
    view: View<'a>,
    inputs: &'a mut Scratch,
    lane: usize,
}

impl Host for Voxel<'_> {
    fn read(&mut self, leaf: &Expr) -> Result<Datum, Fault> {
        let Form::Cell(cell @ (Cell::Var(input) | Cell::Sensed(input))) = leaf.form else {
            return self.view.read(leaf);
        };
        let count = leaf.ty.lanes(cell.precision());
        let lanes: Vec<_> =
            (0..count).map(|at| self.inputs.input_mut(input, at)[self.lane]).collect();
        Ok(Datum::One(Value::from_lanes(leaf.ty, cell.precision(), |at| lanes[at])))
    }

    fn key(&mut self, draw: Draw) -> Key {
        voxel_key(self.view, draw)
    }

    fn field(&mut self, _: Field, _: u32, _: Type) -> Result<Value, Failure> {
        Err(Failure::new(
            "a voxel's rule cannot read an actor",
            "let actors write to a layer, and read that",
        ))
    }

    fn query(&mut self, query: Query, operands: &[Value]) -> Result<Value, Failure> {
        self.view.query(query, operands)
    }
}
