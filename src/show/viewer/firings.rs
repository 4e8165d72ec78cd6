//! The ticks at which one event has been seen to fire, as a bounded number of stretches.

const MOST_STRETCHES: usize = 100;

#[derive(Clone, Copy)]
pub struct Stretch {
    pub first: u64,
    pub last: u64,
    /// It fired at every tick of it.
    pub is_unbroken: bool,
}

#[derive(Default)]
pub struct Firings {
    /// In order.
    pub stretches: Vec<Stretch>,
    /// Two stretches with no more ticks than this between them are one.
    bridged: u64,
}

impl Stretch {
    pub fn at(tick: u64) -> Self {
        Self { first: tick, last: tick, is_unbroken: true }
    }
}

impl Firings {
    /// Ticks may come in any order, and more than once.
    pub fn note(&mut self, tick: u64) {
        let place = self.stretches.partition_point(|stretch| stretch.last < tick);
        if self.stretches.get(place).is_some_and(|stretch| stretch.first <= tick) {
            return;
        }
        self.stretches.insert(place, Stretch::at(tick));
        self.join();
        while self.stretches.len() > MOST_STRETCHES {
            self.bridged = 2 * self.bridged + 1;
            self.join();
        }
    }

    pub fn forget_after(&mut self, tick: u64) {
        self.stretches.retain(|stretch| stretch.first <= tick);
        if let Some(stretch) = self.stretches.last_mut() {
            stretch.last = stretch.last.min(tick);
        }
    }

    fn join(&mut self) {
        self.stretches.dedup_by(|later, earlier| {
            let gap = later.first - earlier.last - 1;
            if gap <= self.bridged {
                earlier.last = later.last;
                earlier.is_unbroken &= later.is_unbroken && gap == 0;
            }
            gap <= self.bridged
        });
    }
}
