//! Numbers as any locale writes them. `1.500` is read only where the file shows what its point means.

/// These can only part thousands.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// A point or a comma.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Point,
    Comma,
}

/// What the numbers of a file that are beyond doubt show of each [`Mark`].
#[derive(Clone, Copy, Default)]
pub struct Usage {
    is_decimal: [bool; 2],
    parts_thousands: [bool; 2],
}

pub enum Reading {
    Number(f64),
    /// As thousands, and as a fraction.
    Either {
        mark: Mark,
        thousands: f64,
        fraction: f64,
    },
    Nothing,
}

impl Mark {
    fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    fn letter(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }
}

impl Usage {
    /// That of a file whose decimal mark is known.
    pub fn with_decimal(mark: Mark) -> Self {
        let mut usage = Self::default();
        usage.is_decimal[mark as usize] = true;
        usage.parts_thousands[mark.other() as usize] = true;
        usage
    }

    pub fn learn(&mut self, text: &str) {
        if !matches!(read(text), Reading::Number(_)) {
            return;
        }
        let decimal = decimal_mark(text);
        for mark in [Mark::Point, Mark::Comma].into_iter().filter(|it| text.contains(it.letter())) {
            let shown = if decimal == Some(mark) {
                &mut self.is_decimal
            } else {
                &mut self.parts_thousands
            };
            shown[mark as usize] = true;
        }
    }

    /// Takes the point for the decimal mark, unless a number has shown the comma to be.
    pub fn presume_point(&mut self) {
        self.is_decimal[Mark::Point as usize] |= !self.is_decimal[Mark::Comma as usize];
    }

    /// Whether a doubtful mark is the decimal one. `None` if the file does not tell.
    pub fn is_decimal(self, mark: Mark) -> Option<bool> {
        let is_decimal = self.is_decimal[mark as usize];
        match self.parts_thousands[mark as usize] {
            true => (!is_decimal).then_some(false),
            false => (is_decimal && !self.is_decimal[mark.other() as usize]).then_some(true),
        }
    }
}

pub fn read(text: &str) -> Reading {
    let decimal = decimal_mark(text);
    let Some(number) = text.parse().ok().or_else(|| respelt(text, decimal)) else {
        return Reading::Nothing;
    };
    match decimal.filter(|_| may_be_thousands(text)) {
        Some(mark) => Reading::Either { mark, thousands: (number * 1e3).round(), fraction: number },
        None => Reading::Number(number),
    }
}

/// The last mark, if there is no other like it.
fn decimal_mark(text: &str) -> Option<Mark> {
    let last = text.bytes().rposition(|byte| matches!(byte, b'.' | b','))?;
    let mark = if text.as_bytes()[last] == b'.' { Mark::Point } else { Mark::Comma };
    (!text[..last].contains(mark.letter())).then_some(mark)
}

/// Any mark before the decimal one must stand between groups of three digits.
fn respelt(text: &str, decimal: Option<Mark>) -> Option<f64> {
    let text = text.replace('−', "-");
    let halves = decimal.and_then(|mark| text.split_once(mark.letter()));
    let whole = halves.map_or(&*text, |halves| halves.0);
    let spacer = whole.chars().find(|it| matches!(it, '.' | ',') || SPACERS.contains(it));
    let mut plain = whole.to_owned();
    if let Some(spacer) = spacer {
        let mut groups = whole.trim_start_matches(['-', '+']).split(spacer);
        let is_grouped = groups.next().is_some_and(is_first_group) && groups.all(is_later_group);
        plain = is_grouped.then(|| whole.replace(spacer, ""))?;
    }
    plain.extend(halves.into_iter().flat_map(|halves| [".", halves.1]));
    plain.parse().ok()
}

/// Whether it is nothing but groups of three digits, after the first.
pub fn is_grouped(text: &str) -> bool {
    let is_mark = |it: char| matches!(it, '.' | ',') || SPACERS.contains(&it);
    let mut groups = text.trim_start_matches('-').split(is_mark).peekable();
    groups.next().is_some_and(is_first_group)
        && groups.peek().is_some()
        && groups.all(is_later_group)
}

/// As `1.500` and `12,000` may.
fn may_be_thousands(text: &str) -> bool {
    let parts = text.trim_start_matches(['-', '−', '+']).split_once(['.', ',']);
    parts.is_some_and(|(before, after)| is_first_group(before) && is_later_group(after))
}

fn is_first_group(digits: &str) -> bool {
    (1..=3).contains(&digits.len()) && !digits.starts_with('0') && are_digits(digits)
}

fn is_later_group(digits: &str) -> bool {
    digits.len() == 3 && are_digits(digits)
}

fn are_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
