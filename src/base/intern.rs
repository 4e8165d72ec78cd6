//! Dense numbers for values, in the order of their first appearance.

use hashbrown::{HashTable, hash_table::Entry};
use rustc_hash::FxBuildHasher;
use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::ops::Index;

/// What a hash table takes for each number in it, at its usual load.
const TABLE_BYTES: usize = 8;

/// Makes room for one more number. Left to grow itself, a table would visit the values in the order
/// of its buckets, with a trip to main memory for each.
#[inline]
fn make_room(numbers: &mut HashTable<u32>, hash: impl Fn(u32) -> u64) {
    let count = numbers.len();
    if count == numbers.capacity() {
        *numbers = HashTable::with_capacity(2 * count.max(1));
        for number in 0..count as u32 {
            numbers.insert_unique(hash(number), number, |&number| hash(number));
        }
    }
}

#[derive(Clone, Debug)]
pub struct Interner<T> {
    values: Vec<T>,
    numbers: HashTable<u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: Vec::new(), numbers: HashTable::new() }
    }
}

impl<T: Hash + Eq> Interner<T> {
    pub fn with_capacity(count: usize) -> Self {
        Self { values: Vec::with_capacity(count), numbers: HashTable::with_capacity(count) }
    }

    pub fn intern(&mut self, value: T) -> u32 {
        let values = &mut self.values;
        make_room(&mut self.numbers, |number| FxBuildHasher.hash_one(&values[number as usize]));
        let entry = self.numbers.entry(
            FxBuildHasher.hash_one(&value),
            |&number| values[number as usize] == value,
            |&number| FxBuildHasher.hash_one(&values[number as usize]),
        );
        match entry {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(free) => {
                values.push(value);
                *free.insert(values.len() as u32 - 1).get()
            }
        }
    }

    pub fn find<Key: Hash + Eq + ?Sized>(&self, key: &Key) -> Option<u32>
    where
        T: Borrow<Key>,
    {
        let same = |&number: &u32| self.values[number as usize].borrow() == key;
        self.numbers.find(FxBuildHasher.hash_one(key), same).copied()
    }

    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Without what the values own.
    pub fn bytes(&self) -> usize {
        self.values.len() * (size_of::<T>() + TABLE_BYTES)
    }
}

impl<T> Index<u32> for Interner<T> {
    type Output = T;

    fn index(&self, number: u32) -> &T {
        &self.values[number as usize]
    }
}

/// The same for slices, which lie end to end in one allocation.
pub struct SliceInterner<T> {
    items: Vec<T>,
    starts: Vec<usize>,
    numbers: HashTable<u32>,
}

impl<T> Default for SliceInterner<T> {
    fn default() -> Self {
        Self { items: Vec::new(), starts: vec![0], numbers: HashTable::new() }
    }
}

impl<T: Hash + Eq + Copy> SliceInterner<T> {
    pub fn intern(&mut self, slice: &[T]) -> u32 {
        let Self { items, starts, numbers } = self;
        let stored = |&number: &u32| &items[starts[number as usize]..starts[number as usize + 1]];
        make_room(numbers, |number| FxBuildHasher.hash_one(stored(&number)));
        let entry = numbers.entry(
            FxBuildHasher.hash_one(slice),
            |number| stored(number) == slice,
            |number| FxBuildHasher.hash_one(stored(number)),
        );
        match entry {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(free) => {
                items.extend_from_slice(slice);
                starts.push(items.len());
                *free.insert(starts.len() as u32 - 2).get()
            }
        }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.items[..]) + self.len() * (size_of::<usize>() + TABLE_BYTES)
    }
}

impl<T> Index<u32> for SliceInterner<T> {
    type Output = [T];

    fn index(&self, number: u32) -> &[T] {
        &self.items[self.starts[number as usize]..self.starts[number as usize + 1]]
    }
}
