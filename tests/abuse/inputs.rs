//! Made-up arguments. Each is sound unless the host spoils it, and none breaks the header's contract: an array is
//! NULL or as long as it is said to be.

use crate::host::Host;
use std::ffi::{CString, c_char};
use std::ptr::null;
use truelabel::MISSING;

const HUGE: [usize; 8] =
    [65_536, 65_537, i32::MAX as usize, 1 << 31, 1 << 32, 1 << 61, isize::MAX as usize, usize::MAX];
const ODD_INTEGERS: [i32; 10] = [MISSING, MISSING + 1, -2, -1, 0, 1, 9, 300, 70_000, i32::MAX];
const ODD_REALS: [f64; 14] = [
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::MAX,
    1e300,
    1e18,
    2.0,
    1.0,
    1e-300,
    5e-324,
    0.0,
    -0.0,
    -1e-9,
    -1.0,
];

/// The number of elements in a matrix, or one that no array has.
pub fn cells(rows: usize, columns: usize) -> usize {
    rows.saturating_mul(columns)
}

/// A type that probabilities may have.
pub trait Precision: Copy + 'static {
    fn from(value: f64) -> Self;
}

impl Precision for f64 {
    fn from(value: f64) -> Self {
        value
    }
}

impl Precision for f32 {
    fn from(value: f64) -> Self {
        value as f32
    }
}

impl Host {
    pub fn any_of<T: Copy>(&mut self, values: &[T]) -> T {
        values[self.random.usize(..values.len())]
    }

    pub fn count(&mut self, right: usize) -> usize {
        if !self.spoils() {
            return right;
        }
        let huge = self.any_of(&HUGE);
        self.any_of(&[
            0,
            1,
            right.saturating_sub(1),
            right.saturating_add(1),
            right.saturating_mul(2),
            huge,
            huge,
        ])
    }

    /// A number of repetitions, which is huge only if there is a callback to cancel them.
    pub fn repetitions(&mut self, usual: usize) -> usize {
        let count = self.count(usual);
        if self.context.is_null() { count.min(100) } else { count }
    }

    pub fn integer(&mut self, right: i32) -> i32 {
        if self.spoils() { self.any_of(&ODD_INTEGERS) } else { right }
    }

    pub fn real(&mut self, right: f64) -> f64 {
        if self.spoils() { self.any_of(&ODD_REALS) } else { right }
    }

    /// A value of an enumeration. Sound hosts take them in turn, by their seeds.
    pub fn choice(&mut self, values: usize) -> i32 {
        let value = if self.is_wild() { self.random.usize(..values) } else { self.seed as usize % values };
        self.integer(value as i32)
    }

    /// Whether to use an optional feature.
    pub fn wants(&mut self) -> bool {
        self.random.u8(..3) == 0
    }

    /// An array that lives until the end of the step, in which `odd` values may be planted.
    pub fn array<T: Copy + 'static>(
        &mut self,
        len: usize,
        odd: &[T],
        mut element: impl FnMut(&mut Self, usize) -> T,
    ) -> *const T {
        if self.withholds(len) {
            return null();
        }
        let mut values: Vec<_> = (0..len).map(|index| element(self, index)).collect();
        if len > 0 && self.spoils() {
            let (value, start) = (self.any_of(odd), self.random.usize(..len));
            let spoiled = self.any_of(&[(start, 1), (start, 1), (start, len / 2), (0, len)]);
            values.iter_mut().skip(spoiled.0).take(spoiled.1).for_each(|element| *element = value);
        }
        let pointer = values.as_ptr();
        self.inputs.push(Box::new(values));
        pointer
    }

    pub fn indices(&mut self, len: usize, index: impl Fn(&mut Self, usize) -> Option<usize>) -> *const i32 {
        self.array(len, &ODD_INTEGERS, |host, at| index(host, at).map_or(MISSING, |i| i as i32 + host.base))
    }

    /// The class of each of the first `len` tasks, with some noise.
    pub fn labels(&mut self, len: usize) -> *const i32 {
        self.indices(len, |host, task| Some(host.crowd.label(&mut host.random, task)))
    }

    /// Positive numbers, sometimes of an extreme size.
    pub fn amounts(&mut self, len: usize, usual: f64) -> *const f64 {
        let scale =
            if self.spoils() { self.any_of(&[1e-320, 1e-200, 1e-9, 1e15, 1e200, 1e307]) } else { usual };
        self.array(len, &ODD_REALS, |host, _| scale * (0.1 + host.random.f64()))
    }

    /// An array of this shape in the host's layout, which sums to 1 along the middle axis, and has its peaks where
    /// `favourite` of the other two indices says.
    fn distributions<T: Precision>(
        &mut self,
        shape: [usize; 3],
        favourite: impl Fn(usize, usize) -> usize,
    ) -> *const T {
        let [outer, middle, inner] = shape;
        let len = cells(cells(outer, middle), inner);
        if self.withholds(len) {
            return null();
        }
        let degenerate = self.is_wild() && self.wants();
        let spread = if degenerate { self.any_of(&[0.0, 1e-310, 1e-30, 1e30]) } else { 2.0 / middle as f64 };
        let (even, sparse) = (degenerate && self.wants(), degenerate && self.wants());
        let mut values = vec![0.0; len];
        for line in 0..len.checked_div(middle).unwrap_or(0) {
            let (first, last) = (line / inner, line % inner);
            let peak = if even && sparse { 0 } else { favourite(first, last) % middle };
            let mut weight = |at| match at == peak {
                true => 1.0,
                false if sparse && self.random.bool() => 0.0,
                false => spread * if even { 1.0 } else { self.random.f64() },
            };
            let weights: Vec<f64> = (0..middle).map(&mut weight).collect();
            let sum: f64 = weights.iter().sum();
            for (at, weight) in weights.iter().enumerate() {
                let row_major = (first * middle + at) * inner + last;
                let column_major = (last * middle + at) * outer + first;
                values[if self.column_major { column_major } else { row_major }] = weight / sum;
            }
        }
        self.array(len, &ODD_REALS.map(T::from), |_, index| T::from(values[index]))
    }

    pub fn shares(&mut self, k: usize) -> *const f64 {
        self.distributions([1, k, 1], |_, _| 0)
    }

    /// `count` noise matrices.
    pub fn noise(&mut self, count: usize, k: usize) -> *const f64 {
        self.distributions([count, k, k], |_, class| class)
    }

    pub fn pred_probs<T: Precision>(&mut self, n: usize, k: usize) -> *const T {
        self.distributions([n, k, 1], |task, _| task)
    }

    pub fn text(&mut self, text: impl Into<Vec<u8>>) -> *const c_char {
        let text = CString::new(text).unwrap();
        let pointer = text.as_ptr();
        self.inputs.push(Box::new(text));
        pointer
    }

    pub fn odd_texts(&mut self) -> [*const c_char; 5] {
        [
            null(),
            c"".as_ptr(),
            c"\xff\xfe".as_ptr(),
            c"%s\n\u{e9}".as_ptr(),
            self.text("\u{20ac}".repeat(2000)),
        ]
    }

    pub fn name(&mut self, right: &str) -> *const c_char {
        if !self.spoils() {
            return self.text(right);
        }
        let odd = self.odd_texts();
        self.any_of(&odd)
    }

    /// A path in the host's own folder.
    pub fn path(&mut self, right: &str) -> *const c_char {
        let odd = ["", "no/such/file", "model", "votes.csv", "wide.csv", "probs.csv"];
        let name = if self.spoils() { self.any_of(&odd) } else { right };
        if self.spoils() { null() } else { self.text(self.folder.path().join(name).to_str().unwrap()) }
    }
}
