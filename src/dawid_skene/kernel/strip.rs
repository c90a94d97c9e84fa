//! A few SIMD vectors, handled as one value.

use super::Combine;
use fearless_simd::prelude::*;
use std::marker::PhantomData;

/// A vector of doubles.
pub trait Vector<S: Simd>: SimdFloat<S, Element = f64> {}

impl<S: Simd, V: SimdFloat<S, Element = f64>> Vector<S> for V {}

/// `N` vectors of a row: all of a narrow row, or one strip of a wide one.
#[derive(Clone, Copy)]
pub struct Strip<S, V, const N: usize>([V; N], PhantomData<S>);

impl<S: Simd, V: Vector<S>, const N: usize> Strip<S, V, N> {
    pub const LEN: usize = N * V::LEN;

    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self([V::splat(simd, value); N], PhantomData)
    }

    #[inline(always)]
    pub fn load(simd: S, values: &[f64]) -> Self {
        let mut strip = Self::splat(simd, 0.0);
        for (i, vector) in strip.0.iter_mut().enumerate() {
            *vector = V::from_slice(simd, &values[i * V::LEN..][..V::LEN]);
        }
        strip
    }

    #[inline(always)]
    pub fn store(self, values: &mut [f64]) {
        for (i, vector) in self.0.iter().enumerate() {
            vector.store_slice(&mut values[i * V::LEN..][..V::LEN]);
        }
    }

    #[inline(always)]
    pub fn combine(mut self, how: Combine, other: Self) -> Self {
        for i in 0..N {
            self.0[i] = if how == Combine::Product { self.0[i] * other.0[i] } else { self.0[i] + other.0[i] };
        }
        self
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        self.combine(Combine::Sum, other)
    }

    #[inline(always)]
    pub fn add_to(self, simd: S, values: &mut [f64]) {
        self.plus(Self::load(simd, values)).store(values);
    }

    #[inline(always)]
    pub fn scaled(self, simd: S, factor: f64) -> Self {
        self.combine(Combine::Product, Self::splat(simd, factor))
    }

    #[inline(always)]
    pub fn any_above(self, bound: f64) -> bool {
        let mut any = false;
        for i in 0..N {
            any |= self.0[i].simd_gt(bound).any_true();
        }
        any
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        let mut total = self.0[0];
        for i in 1..N {
            total += self.0[i];
        }
        total.reduce_sum()
    }
}
