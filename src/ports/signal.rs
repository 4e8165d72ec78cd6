//! Sending and receiving the signals that specs declare.

use super::arguments::{Actor, Amount, Number, Share, Sort, next_lane};
use super::reports::{number_lane, vector_lanes};
use super::{Call, Reports};
use crate::environment::{Handle, Message, Payload, Recipients, Requests, Sending, Sound};
use crate::lang::operation::Failure;
use crate::lang::{Address, Precision, Program, Record};

/// The lanes of a message before its value: the sender, the offset, the distance and the loudness.
const HEADER: usize = 6;

/// The lanes of the address come first, and then those of the value.
pub fn send(
    call: Call<'_>,
    signal: u32,
    address: Address,
    mut arguments: &[u32],
    reports: &Reports,
    requests: &mut Requests,
) -> Result<(), Failure> {
    let lanes = &mut arguments;
    let width = width(call, signal);
    let mut send = |to, lanes: &[u32]| {
        let mut value = Payload::default();
        value[..width].copy_from_slice(&lanes[..width]);
        requests.sendings.push(Sending { sender: call.me, signal, to, value });
    };
    match address {
        Address::Within => send(Recipients::Within(Number::decode("range", lanes)?), lanes),
        Address::Aloud => {
            let loudness = Amount::decode("loudness", lanes)?;
            let muffling = Share::decode("muffling", lanes)?;
            send(Recipients::Hearing(Sound { loudness, muffling }), lanes);
        }
        Address::One => send(Recipients::One(Actor::decode("to", lanes)?), lanes),
        // A group of records, each of which is an actor and its own value.
        Address::Each => {
            let start = next_lane(lanes) as usize;
            let length = next_lane(lanes) as usize;
            for record in &reports.nearby.found.handles()[start..][..length] {
                let mut own = &reports.records[*record as usize..];
                send(Recipients::One(Handle(next_lane(&mut own))), own);
            }
        }
    }
    Ok(())
}

pub fn receive(call: Call<'_>, signal: u32, reports: &mut Reports) -> Option<[u32; 3]> {
    if reports.reads_only_values {
        return receive_values(call, signal, reports);
    }
    let start = reports.mark();
    let stride = HEADER + width(call, signal);
    let messages = call.view.messages(call.me, signal);
    let first = reports.records.len();
    reports.nearby.found.push_evenly(first as u32, stride as u32, messages.len());
    // Each record is written whole, and the next begins over the lanes that its value does not use.
    let end = first + stride * messages.len();
    reports.records.resize(end + Payload::default().len(), 0);
    let offset_to = call.view.world().offsets_from(call.view.position(call.me));
    for (place, Message { sender, loudness, value, .. }) in (first..).step_by(stride).zip(messages)
    {
        let offset = offset_to(call.view.position(sender)).as_vec3();
        let [x, y, z] = vector_lanes(offset);
        let header = [sender.0, x, y, z, number_lane(offset.length()), number_lane(loudness)];
        let record = &mut reports.records[place..place + HEADER + value.len()];
        record[..HEADER].copy_from_slice(&header);
        record[HEADER..].copy_from_slice(&value);
    }
    reports.records.truncate(end);
    reports.group_since(start)
}

/// The fast twin of [`receive`]. The values lie end to end, and each one's header is whatever comes before it.
fn receive_values(call: Call<'_>, signal: u32, reports: &mut Reports) -> Option<[u32; 3]> {
    let start = reports.mark();
    // No two messages may be one record.
    let width = width(call, signal).max(1);
    let messages = call.view.messages(call.me, signal);
    let records = &mut reports.records;
    if records.len() < HEADER {
        records.resize(HEADER, 0);
    }
    let mut end = records.len();
    reports.nearby.found.push_evenly((end - HEADER) as u32, width as u32, messages.len());
    for Message { value, .. } in messages {
        // A whole payload is quicker to copy than a part of one.
        records.extend_from_slice(&value);
        end += width;
        records.truncate(end);
    }
    reports.group_since(start)
}

/// Whether a program reads nothing of any message but its `value`.
pub fn reads_only_values(program: &Program) -> bool {
    let message = Record::Message(0).name();
    program.reads.iter().all(|(record, field)| *record != message || *field == "value")
}

/// The lanes of the signal's value.
fn width(call: Call<'_>, signal: u32) -> usize {
    call.view.vocabulary().signals[signal as usize].1.map_or(0, |ty| ty.lanes(Precision::Double))
}
