//! Putting one inbox in order.

/// The low bits of a key that hold an item's place, so that no two keys are level.
const PLACE_BITS: u32 = 5;

/// The same as `sort_by_key`, for keys below 2⁵⁸. Most inboxes are short and in no order, and there
/// it is quicker to count those that come before each item, which takes no branch.
#[inline(always)]
pub fn sort_stably<Item: Copy>(items: &mut [Item], key: impl Fn(&Item) -> u64) {
    match items.len() {
        0..=1 => {}
        2..=16 => by_counting::<16, _>(items, key),
        17..=32 => by_counting::<32, _>(items, key),
        _ => items.sort_by_key(key),
    }
}

#[inline(always)]
fn by_counting<const MOST: usize, Item: Copy>(items: &mut [Item], key: impl Fn(&Item) -> u64) {
    const { assert!(MOST <= 1 << PLACE_BITS) }
    let mut keys = [i64::MAX; MOST];
    let mut unsorted = [items[0]; MOST];
    for (place, item) in items.iter().enumerate() {
        keys[place] = (key(item) << PLACE_BITS | place as u64).cast_signed();
        unsorted[place] = *item;
    }
    for (own, item) in keys.iter().zip(&unsorted).take(items.len()) {
        let mut before = 0;
        for other in &keys {
            before += usize::from(other < own);
        }
        items[before] = *item;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::math::{Key, Stream};

    #[test]
    fn it_equals_a_plain_stable_sort_at_every_length() {
        for case in 0..2000 {
            let key = Key::new(case, Stream::Rule);
            let item = |place: u64| ((key.with(place).below(9) as u64) << (case % 55), place);
            let mut items: Vec<_> = (0..case % 40).map(item).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            sort_stably(&mut items, |item| item.0);
            assert_eq!(items, expected, "case {case}");
        }
    }
}
