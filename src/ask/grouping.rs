//! Packs items into requests, and splits a request that turns out too large. Nothing is clipped.

use anyhow::Result;

use super::asker::{Answered, Asker};
use crate::jev::{self, Request};

/// More items than this in one state blur Jev's answers.
const MAX_ITEMS: usize = 16;

pub trait Item: Sized {
    fn bytes(&self) -> usize;

    /// Two items that together say all that this one does, if it can be divided.
    fn halves(&self) -> Option<[Self; 2]>;
}

/// Asks about every item, and returns each group with its reply.
pub fn ask_in_groups<T: Item>(
    asker: &mut Asker<'_>,
    lane: &str,
    items: Vec<T>,
    max_chars: usize,
    request_for: impl Fn(&[T]) -> Request,
) -> Result<Vec<(Vec<T>, Answered)>> {
    let mut waiting = pack(items, max_chars * 3 / 4);
    let (mut answered, mut too_large) = (Vec::new(), Vec::new());
    let mut any_accepted = false;
    while !waiting.is_empty() {
        let (mut groups, mut requests) = (Vec::new(), Vec::new());
        waiting.reverse();
        while let Some(group) = waiting.pop() {
            let request = request_for(&group);
            let fits = request.fits() && request.state.to_string().chars().count() <= max_chars;
            match if fits { Err(group) } else { split(group) } {
                Ok([first, second]) => waiting.extend([second, first]),
                Err(group) => {
                    groups.push(group);
                    requests.push(request);
                }
            }
        }
        for (group, reply) in groups.into_iter().zip(asker.ask(lane, &requests)?) {
            any_accepted |= reply.is_ok();
            match reply {
                Err(jev::Error::TooLarge) => too_large.push(group),
                // One item's content must not cost its neighbours their answers.
                Err(jev::Error::Firewall | jev::Error::Refused) if group.len() > 1 => {
                    waiting.extend(split(group).into_iter().flatten());
                }
                reply => answered.push((group, reply)),
            }
        }
        // Until the server has accepted some size, halving one group is enough to find out.
        let held_back = if any_accepted {
            0
        } else {
            too_large.len().saturating_sub(1)
        };
        for group in too_large.split_off(held_back) {
            match split(group) {
                Ok(halves) => waiting.extend(halves),
                Err(group) => answered.push((group, Err(jev::Error::TooLarge))),
            }
        }
    }
    answered.extend(
        too_large
            .into_iter()
            .map(|group| (group, Err(jev::Error::TooLarge))),
    );
    Ok(answered)
}

fn pack<T: Item>(items: Vec<T>, room: usize) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    let mut used = 0;
    for item in items {
        used += item.bytes();
        match groups.last_mut() {
            Some(group) if group.len() < MAX_ITEMS && used <= room => group.push(item),
            _ => {
                used = item.bytes();
                groups.push(vec![item]);
            }
        }
    }
    groups
}

/// Two smaller groups, or the same one back if there are none.
fn split<T: Item>(mut group: Vec<T>) -> Result<[Vec<T>; 2], Vec<T>> {
    if group.len() > 1 {
        let second = group.split_off(group.len() / 2);
        return Ok([group, second]);
    }
    group
        .first()
        .and_then(Item::halves)
        .map(|halves| halves.map(|half| vec![half]))
        .ok_or(group)
}
