//! Filling a register from the world, or from a sensor's report.
//!
//! A lane that is masked off may hold anything, so every look-up here is safe for any bits.

use super::arithmetic::mask;
use super::layout::{BLOCK, Piece, STRIDE};
use super::{Faulted, Lanes, Opcode, Register};
use crate::environment::{FieldLane, Handle, Population, View};
use crate::lang::precision::halves;
use crate::lang::{Field, Type};
use crate::ports::Reports;
use crate::space::neighbours::{ColumnIndex, Found};
use fearless_simd::{Level, dispatch, prelude::*, u32x8};

/// `second` is the reader for an offset, and the mask for a var.
pub fn field(
    view: View<'_>,
    reports: &Reports,
    what: FieldLane,
    to: &mut [u32],
    of: &Lanes,
    second: &Lanes,
) -> Result<(), Faulted> {
    let (field, _, part) = what;
    let of = &of[..to.len()];
    if view.has_distant() && field.first_lane().is_none() {
        of.iter().for_each(|actor| view.note_read(Handle(*actor)));
    }
    let exists = |actor: Handle| {
        view.populations()
            .get(actor.kind())
            .is_some_and(|population| actor.row() < population.ids.len())
    };
    match field {
        Field::Lane(first) | Field::Payload(first) => fill(to, of, |record| {
            reports.records.get(record as usize + first + part).copied().unwrap_or(0)
        }),
        Field::Alive => fill(to, of, |actor| mask(view.is_alive(Handle(actor)))),
        Field::Kind => fill(to, of, |actor| Handle(actor).kind() as u32),
        Field::Offset => {
            for ((to, other), reader) in to.iter_mut().zip(of).zip(second.iter()) {
                let reader = Handle(*reader);
                let other = Handle(*other);
                *to = if exists(other) && exists(reader) {
                    (view.offset(reader, other)[part] as f32).to_bits()
                } else {
                    0
                };
            }
        }
        _ => {
            let is_one_kind = Handle(dispatch!(view.level(), _ => differing_bits(of))).kind() == 0;
            let mut start = 0;
            while start < of.len() {
                let kind = Handle(of[start]).kind();
                let same = || {
                    of[start..].iter().take_while(|actor| Handle(**actor).kind() == kind).count()
                };
                let lanes = start..if is_one_kind { of.len() } else { start + same() };
                let has_it = view.populations().get(kind).is_none_or(|population| {
                    of_population(
                        view.level(),
                        population,
                        what,
                        &mut to[lanes.clone()],
                        &of[lanes.clone()],
                    )
                });
                if !has_it && second[lanes.clone()].iter().any(|counts| *counts != 0) {
                    return Err(Faulted);
                }
                start = lanes.end;
            }
        }
    }
    Ok(())
}

#[inline(always)]
fn fill(to: &mut [u32], of: &[u32], read: impl Fn(u32) -> u32) {
    to.iter_mut().zip(of).for_each(|(to, of)| *to = read(*of));
}

#[inline(always)]
fn differing_bits(lanes: &[u32]) -> u32 {
    let mut bits = 0;
    for lane in lanes {
        bits |= lane ^ lanes[0];
    }
    bits
}

/// A block is read whole before it is written, so that no load has to wait for a store.
#[inline(always)]
fn gather<S: Simd>(simd: S, to: &mut [u32], of: &[u32], values: &[u32]) {
    // Actors that read their own fields are mostly in consecutive rows.
    if of.last().is_some_and(|end| end.wrapping_sub(of[0]) as usize == of.len() - 1)
        && of.iter().enumerate().fold(0, |odd, (k, it)| odd | (it ^ of[0].wrapping_add(k as u32)))
            == 0
        && let Some(run) = values.get(Handle(of[0]).row()..Handle(of[0]).row() + of.len())
    {
        return to.copy_from_slice(run);
    }
    let read = |actor| values.get(Handle(actor).row()).copied().unwrap_or(0);
    let (blocks, rest) = to.as_chunks_mut::<BLOCK>();
    let (actors, others) = of.as_chunks::<BLOCK>();
    for (block, actors) in blocks.iter_mut().zip(actors) {
        let mut lanes = [0; BLOCK];
        for (lane, actor) in lanes.iter_mut().zip(actors) {
            *lane = read(*actor);
        }
        u32x8::load_array(simd, lanes).store_array(block);
    }
    fill(rest, others, read);
}

/// Whether the population has the field.
fn of_population(
    level: Level,
    population: &Population,
    (field, ty, part): FieldLane,
    to: &mut [u32],
    of: &[u32],
) -> bool {
    let row = |actor| Handle(actor).row();
    match (field, population.stored(field)) {
        (_, Some((columns, Type::Integer))) if ty == Type::Number => {
            fill(to, of, |actor| halves(columns[0].get(row(actor)).cast_signed().into())[part])
        }
        (_, Some((columns, _))) => match columns[part].parts() {
            ([], common) => to.fill(common),
            (values, _) => {
                dispatch!(level, simd => gather(simd, to, of, values))
            }
        },
        (Field::Id, _) => {
            fill(to, of, |actor| population.ids.get(row(actor)).copied().unwrap_or(0))
        }
        (Field::Position, _) => fill(to, of, |actor| {
            population.positions.0[part / 2]
                .get(row(actor))
                .map_or(0, |exact| halves(*exact)[part % 2])
        }),
        _ => return false,
    }
    true
}

/// Fills a register. What a piece writes past its end, the next one writes over.
macro_rules! by_block {
    ($to:ident, $pieces:ident, |$piece:ident, $block:ident| $lanes:expr) => {
        for mut $piece in $pieces.iter().copied() {
            loop {
                let blocks = $to.0[$piece.lane()..][..STRIDE].as_chunks_mut::<BLOCK>().0;
                for ($block, to) in blocks.iter_mut().enumerate() {
                    $lanes.store_array(to);
                }
                if !$piece.advance() {
                    break;
                }
            }
        }
    };
}

/// Fills each of these registers from its column of the finds.
pub fn copy_members(
    level: Level,
    copies: &[(Register, ColumnIndex)],
    registers: &mut [Lanes],
    found: &Found,
    pieces: &[Piece],
) {
    dispatch!(level, simd => for &(register, column) in copies {
    let to = &mut registers[register];
    let from = found.column(column);
            by_block!(to, pieces, |piece, block| u32x8::load_array_ref(simd, block_of(from, piece, block)));
        });
}

/// Fills a register with the members themselves.
pub fn members(level: Level, to: &mut Lanes, pieces: &[Piece], found: &Found) {
    let names = found.handles();
    // Padding repeats a member, so that looking it up misses no cache.
    dispatch!(level, simd => by_block!(to, pieces, |piece, block| {
        let own = u32x8::load_array_ref(simd, block_of(names, piece, block));
        piece.members(simd, block).select(own, u32x8::splat(simd, names[piece.source()]))
    }));
}

/// The instructions that fill a level from its pieces alone.
pub fn of_pieces(level: Level, opcode: Opcode, to: &mut Lanes, above: &Lanes, pieces: &[Piece]) {
    dispatch!(level, simd => match opcode {
        Opcode::Broadcast => by_block!(to, pieces, |piece, _block| u32x8::splat(simd, above[piece.owner()])),
        Opcode::Place => by_block!(to, pieces, |piece, block| piece.places(simd, block)),
        Opcode::IsMember => by_block!(to, pieces, |piece, block| {
            piece.members(simd, block).select(u32x8::splat(simd, u32::MAX), u32x8::splat(simd, 0))
        }),
        _ => unreachable!("{opcode:?} needs more than the pieces"),
    });
}

/// What a column of the finds holds for one block of a piece.
#[inline(always)]
fn block_of(column: &[u32], piece: Piece, block: usize) -> &[u32; BLOCK] {
    &column[piece.source()..piece.source() + STRIDE].as_chunks().0[block]
}
