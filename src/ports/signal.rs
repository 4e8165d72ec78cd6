//! Sending and receiving the signals that specs declare.

use super::arguments::{Actor, Amount, Number, Share, Sort, next_lane};
use super::reports::{number_lane, place_lanes};
use super::{Call, Reports};
use crate::environment::{Handle, Message, Payload, Recipients, Requests, Sending, Sound};
use crate::lang::operation::Failure;
use crate::lang::{Address, Precision};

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
    let start = reports.mark();
    let width = width(call, signal);
    for Message { sender, loudness, value, .. } in call.view.messages(call.me, signal) {
        reports.add_member(
            [sender.0]
                .into_iter()
                .chain(place_lanes(call.view.offset(call.me, sender).as_vec3()))
                .chain([number_lane(loudness)])
                .chain(value.into_iter().take(width)),
        );
    }
    reports.group_since(start)
}

/// The lanes of the signal's value.
fn width(call: Call<'_>, signal: u32) -> usize {
    call.view.vocabulary().signals[signal as usize].1.map_or(0, |ty| ty.lanes(Precision::Double))
}
