//! Running a kernel for a selection of actors.

use super::aliases::Aliases;
use super::arithmetic::{self, is_not_finite, mask};
use super::layout::Filling;
use super::{Instruction, Kernel, Lanes, Opcode, Operands, Register, WIDTH, load};
use crate::actor::{own_key, site_key, voxel_key};
use crate::base::math::{Key, Stream};
use crate::environment::{Handle, View, as_run};
use crate::lang::{Op, Precision, Setting, Type, Value, precision, quantile};
use crate::ports::Reports;

/// Some lane had a fault. The reference interpreter can say which, and why.
pub struct Faulted;

/// The working state of up to [`WIDTH`] actors in consecutive rows.
#[derive(Default)]
pub struct Tile {
    pub first_row: usize,
    cells: Vec<Lanes>,
    /// By slot, how often each actor's component has moved in this tick.
    visits: Vec<Lanes>,
}

impl Tile {
    pub fn begin(&mut self, first_row: usize) {
        self.first_row = first_row;
        self.visits.clear();
    }

    pub fn cell_mut(&mut self, place: usize) -> &mut Lanes {
        grown(&mut self.cells, place)
    }

    pub fn visits(&mut self, slot: u8) -> &mut Lanes {
        grown(&mut self.visits, slot.into())
    }
}

fn grown(columns: &mut Vec<Lanes>, index: usize) -> &mut Lanes {
    if columns.len() <= index {
        columns.resize(index + 1, Lanes::default());
    }
    &mut columns[index]
}

pub struct Machine<'a> {
    pub view: View<'a>,
    pub kind: usize,
    pub tile: &'a mut Tile,
    pub selection: &'a [u16],
    pub reports: &'a mut Reports,
    pub registers: &'a mut Vec<Lanes>,
}

impl Machine<'_> {
    /// Leaves the value for the selection's k-th actor in lane k of each output.
    pub fn run(&mut self, kernel: &Kernel) -> Result<(), Faulted> {
        if kernel.is_given_up {
            return Err(Faulted);
        }
        grown(self.registers, kernel.registers);
        let lanes = if kernel.has_groups { WIDTH } else { self.selection.len().min(WIDTH) };
        arithmetic::fill(self.view.level(), &kernel.constants, self.registers, lanes);
        let actors = Filling { pieces: &[], lanes: self.selection.len() };
        self.run_code(&kernel.code, &actors, &Aliases::default())
    }

    pub(super) fn run_code<'a>(
        &mut self,
        code: impl IntoIterator<Item = &'a Instruction>,
        filling: &Filling<'_>,
        aliases: &Aliases,
    ) -> Result<(), Faulted> {
        code.into_iter().try_for_each(|instruction| match instruction {
            Instruction::Simple { opcode, to, from } => self.simple(*opcode, *to, *from, filling),
            Instruction::Arithmetic(run) => {
                let finds = self.reports.nearby.found.lanes();
                arithmetic::run(
                    self.view.level(),
                    run,
                    self.registers,
                    aliases,
                    finds,
                    filling.lanes,
                );
                Ok(())
            }
            Instruction::Reduce(reduce) => self.reduce(reduce, filling.lanes),
        })
    }

    #[inline(never)]
    fn simple(
        &mut self,
        opcode: Opcode,
        to: Register,
        from: Operands,
        filling: &Filling<'_>,
    ) -> Result<(), Faulted> {
        let (earlier, later) = self.registers.split_at_mut(to);
        let [to, second, ..] = later else { unreachable!("one is spare") };
        let operands = from.map(|register| &earlier[register]);
        let [a, b, c, ..] = operands;
        let view = self.view;
        let count = filling.lanes.min(WIDTH);
        let actors = self.selection.iter().map(|actor| usize::from(*actor) % WIDTH);
        let first = Handle::new(self.kind, self.tile.first_row);
        let key = |lane: usize| Key::from_bits(u64::from(a[lane]) << 32 | u64::from(b[lane]));
        let halves = |key: Key| ((key.bits() >> 32) as u32, key.bits() as u32);
        match opcode {
            Opcode::Check if arithmetic::any(view.level(), |it| it, a, b, count) => {
                return Err(Faulted);
            }
            Opcode::CheckFinite if arithmetic::any(view.level(), is_not_finite, a, b, count) => {
                return Err(Faulted);
            }
            Opcode::Check | Opcode::CheckFinite => {}
            Opcode::Scalar(op @ (Op::Multiply | Op::Remainder), Type::Integer, _) => {
                let apply = if op == Op::Multiply {
                    i32::checked_mul
                } else {
                    |left: i32, right: i32| {
                        i64::from(left).checked_rem_euclid(right.into()).map(|it| it as i32)
                    }
                };
                for lane in (0..count).filter(|lane| a[*lane] != 0) {
                    to[lane] = apply(b[lane].cast_signed(), c[lane].cast_signed())
                        .ok_or(Faulted)?
                        .cast_unsigned();
                }
            }
            Opcode::Scalar(Op::Floor, _, precision) => {
                for lane in (0..count).filter(|lane| a[*lane] != 0) {
                    let number = match precision {
                        Precision::Single => f32::from_bits(b[lane]).into(),
                        Precision::Double => precision::from_halves(b[lane], c[lane]),
                    };
                    if !(i32::MIN.into()..-f64::from(i32::MIN)).contains(&number) {
                        return Err(Faulted);
                    }
                    to[lane] = (number as i32 - i32::from(f64::from(number as i32) > number))
                        .cast_unsigned();
                }
            }
            Opcode::Scalar(op, ty, precision) => {
                let (left, right) = operands[1..].split_at(ty.lanes(precision));
                for lane in (0..count).filter(|lane| a[*lane] != 0) {
                    let read = |of: &[&Lanes]| Value::from_lanes(ty, precision, |it| of[it][lane]);
                    let value = precision.apply(op, &[read(left), read(right)]);
                    let value =
                        value.and_then(|it| Setting::Rule.admit(it)).map_err(|_| Faulted)?;
                    let mut lanes = value.lanes(precision);
                    [to[lane], second[lane]] = [(); 2].map(|()| lanes.next().unwrap_or(0));
                }
            }
            Opcode::Overlap => (0..count)
                .for_each(|lane| to[lane] = mask(view.vocabulary().overlap(a[lane], b[lane]))),
            Opcode::Me => {
                to.iter_mut().zip(actors).for_each(|(to, actor)| *to = first.0 + actor as u32)
            }
            Opcode::Now => to.fill(view.now() as u32),
            Opcode::Cell(place) => {
                let cell = self.tile.cell_mut(place);
                match as_run(self.selection) {
                    Some(run) => to[..run.len()].copy_from_slice(&cell[run]),
                    None => to.iter_mut().zip(actors).for_each(|(to, actor)| *to = cell[actor]),
                }
            }
            Opcode::Field(field, ty, part) => {
                load::field(view, self.reports, (field, ty, part), &mut to[..count], a, b)?
            }
            Opcode::MemberField(field, ty, part) => {
                let found = self.reports.nearby.with_handles().ok_or(Faulted)?;
                load::members(view.level(), second, filling.pieces, found);
                load::field(view, self.reports, (field, ty, part), &mut to[..count], second, b)?
            }
            Opcode::Key(draw) => {
                let site = site_key(view, Stream::Rule, draw);
                let ids = &view.population(first).ids[first.row()..];
                let visits = self.tile.visits(draw.slot);
                for (lane, actor) in actors.enumerate() {
                    (to[lane], second[lane]) = halves(own_key(site, ids[actor], visits[actor]));
                }
            }
            Opcode::VoxelKey(draw) => {
                let (high, low) = halves(voxel_key(view, draw));
                to.fill(high);
                second.fill(low);
            }
            Opcode::Query(query) => {
                for lane in (0..count).filter(|lane| a[*lane] != 0) {
                    let point = Value::from_lanes(Type::Vector, Precision::Double, |it| {
                        operands[1 + it][lane]
                    });
                    let value =
                        point.is_finite().then(|| view.query(query, &[point]).ok()).flatten();
                    to[lane] = value.ok_or(Faulted)?.lanes(Precision::Single).next().unwrap_or(0);
                }
            }
            Opcode::Last { measure, lane } => match view.last_measure(measure) {
                Ok(value) => to.fill(value.lanes().nth(lane).ok_or(Faulted)?),
                Err(_) if a[..count].iter().any(|counts| *counts != 0) => return Err(Faulted),
                Err(_) => {}
            },
            Opcode::Quantile(share) => {
                let Reports { nearby, records, .. } = &mut *self.reports;
                let members = nearby.with_handles().ok_or(Faulted)?.handles();
                let number = |record: &u32| {
                    precision::from_halves(records[*record as usize], records[*record as usize + 1])
                };
                for lane in (0..count).filter(|lane| c[*lane] != 0) {
                    let own = &members[a[lane] as usize..][..b[lane] as usize];
                    let mut values: Vec<_> = own.iter().map(number).collect();
                    let value = quantile(&mut values, f64::from_bits(share)).ok_or(Faulted)?;
                    [to[lane], second[lane]] = precision::halves(value);
                }
            }
            Opcode::Mix => (0..count)
                .for_each(|lane| (to[lane], second[lane]) = halves(key(lane).with(c[lane].into()))),
            Opcode::Draw { normal } => {
                for lane in 0..count {
                    let drawn = if normal { key(lane).normal() } else { key(lane).open_unit() };
                    [to[lane], second[lane]] = precision::halves(drawn);
                }
            }
            Opcode::Arithmetic(_) => unreachable!("arithmetic is joined into runs"),
            Opcode::Member => {
                let found = self.reports.nearby.with_handles().ok_or(Faulted)?;
                load::members(view.level(), to, filling.pieces, found)
            }
            _ => load::of_pieces(view.level(), opcode, to, a, filling.pieces),
        }
        Ok(())
    }
}
