//! The C functions for label noise.

pub mod issue_options;
pub mod issues;
pub mod joint;
pub mod latent;
pub mod summary;

use super::arguments::input;
use super::outputs::Out;
use crate::noise::{Examples, Floats, Matrix};
use crate::{Context, Result, memory};

/// The arguments that every function of a classifier's probabilities starts with.
struct Data<T> {
    labels: *const i32,
    pred_probs: *const T,
    n: usize,
    k: usize,
}

/// A type that `pred_probs` may have.
trait Precision: Sized + 'static {
    fn floats(values: &[Self]) -> Floats<'_>;
}

impl Precision for f64 {
    fn floats(values: &[Self]) -> Floats<'_> {
        values.into()
    }
}

impl Precision for f32 {
    fn floats(values: &[Self]) -> Floats<'_> {
        values.into()
    }
}

impl<T: Precision> Data<T> {
    unsafe fn examples<'a>(&self, context: &mut Context) -> Result<Examples<'a>> {
        let len = memory::elements([self.n, self.k])?;
        // SAFETY: the caller vouches for `n` labels and `n` by `k` probabilities.
        let (labels, pred_probs) =
            unsafe { (input(self.labels, self.n, "labels")?, input(self.pred_probs, len, "pred_probs")?) };
        Examples::new(context, labels, T::floats(pred_probs), self.k)
    }
}

/// A required `k` by `k` matrix.
unsafe fn matrix(context: &Context, values: *const f64, k: usize, name: &'static str) -> Result<Matrix> {
    // SAFETY: the caller vouches for `k` by `k` elements.
    Matrix::read(context.layout, unsafe { input(values, memory::elements([k, k])?, name) }?, k)
}
