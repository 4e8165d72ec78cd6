//! Sending and receiving the signals that specs declare.

use super::reports::{number_lane, place_lanes};
use super::{Call, Reports};
use crate::environment::{Handle, Payload, Recipients, Requests, Sending, Sound};
use crate::lang::operation::Failure;
use crate::lang::{Address, Precision, Takes};

pub fn send(
    call: Call<'_>,
    signal: u32,
    address: Address,
    reports: &Reports,
    requests: &mut Requests,
) -> Result<(), Failure> {
    let width = width(call, signal);
    let mut sending = |to, lanes: &[u32]| {
        let mut value = Payload::default();
        value[..width].copy_from_slice(&lanes[1..=width]);
        requests.sendings.push(Sending { sender: call.me, signal, to, value });
    };
    match address {
        Address::Within => sending(Recipients::Within(call.number(0)), call.arguments),
        Address::Aloud => {
            let sound = Sound { loudness: call.amount(0, "loudness")?, muffling: call.number(1) };
            Takes::Share.refusal("muffling", sound.muffling.into()).map_or(Ok(()), Err)?;
            sending(Recipients::Hearing(sound), &call.arguments[1..]);
        }
        Address::One => sending(Recipients::One(Handle(call.arguments[0])), call.arguments),
        Address::Each => {
            for record in &reports.nearby.found.handles()[call.arguments[0] as usize..]
                [..call.arguments[1] as usize]
            {
                let lanes = &reports.records[*record as usize..];
                sending(Recipients::One(Handle(lanes[0])), lanes);
            }
        }
    }
    Ok(())
}

pub fn receive(call: Call<'_>, signal: u32, reports: &mut Reports) -> Option<[u32; 3]> {
    let start = reports.mark();
    let width = width(call, signal);
    for (sender, loudness, value) in call.view.messages(call.me, signal) {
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
    call.view.vocabulary.signals[signal as usize].1.map_or(0, |ty| ty.lanes(Precision::Double))
}
