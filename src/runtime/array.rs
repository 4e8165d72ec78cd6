//! Many values of one type, as NumPy would hold them.

/// Values with a shape. The last index runs fastest.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// The length along each axis. One value alone has no axis.
    pub shape: Vec<usize>,
    /// As many as the product of the shape.
    pub values: Values,
}

/// The contents of an [`Array`].
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers, or the parts of vectors.
    Numbers(Vec<f64>),
    /// Integers, or the ids of actors with -1 for nobody.
    Integers(Vec<i64>),
    /// True or false.
    Booleans(Vec<bool>),
    /// Variants, kinds, scents or states.
    Names(Vec<String>),
}

impl Array {
    /// An array of numbers.
    pub fn of_numbers(shape: impl Into<Vec<usize>>, numbers: impl Into<Vec<f64>>) -> Self {
        Self { shape: shape.into(), values: Values::Numbers(numbers.into()) }
    }
}

impl Values {
    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(all) => all.len(),
            Self::Integers(all) => all.len(),
            Self::Booleans(all) => all.len(),
            Self::Names(all) => all.len(),
        }
    }
}

/// As NumPy writes it.
pub(super) fn spelt(shape: &[usize]) -> String {
    let lengths: Vec<_> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", lengths.join(", "), if shape.len() == 1 { "," } else { "" })
}
