//! Output arguments, which know what a call may leave in them.

use crate::host::{Handle, Host};
use bytemuck::Pod;
use std::fmt::Debug;
use std::ptr::null_mut;

const POISON: u8 = 0xA5;
/// Elements after each array, which no call may touch.
const GUARD: usize = 8;

pub trait Output {
    /// What is wrong with it, after a call that succeeded or failed.
    fn fault(&self, succeeded: bool) -> Option<String>;

    fn hand_over(&self, _: &mut Host) {}
}

struct Array<T, Valid> {
    values: Vec<T>,
    valid: Valid,
}

fn is_poison<T: Pod>(values: &[T]) -> bool {
    bytemuck::cast_slice::<T, u8>(values).iter().all(|&byte| byte == POISON)
}

impl<T: Pod + Debug, Valid: Fn(Option<T>) -> bool> Output for Array<T, Valid> {
    fn fault(&self, succeeded: bool) -> Option<String> {
        let (values, guard) = self.values.split_at(self.values.len() - GUARD);
        if !is_poison(guard) {
            return Some("was overrun".into());
        }
        if !succeeded {
            return (!is_poison(values)).then(|| "was written by a failed call".into());
        }
        let written = values.iter().map(|&value| (!is_poison(&[value])).then_some(value));
        let (index, value) = written.enumerate().find(|&(_, value)| !(self.valid)(value))?;
        Some(format!("has {value:?} at {index} of {}", values.len()))
    }
}

struct NewHandle<T>(Vec<*mut T>);

impl<T: Handle> Output for NewHandle<T> {
    fn fault(&self, succeeded: bool) -> Option<String> {
        let sound = self.0[0] != std::ptr::dangling_mut() && self.0[0].is_null() != succeeded;
        (!sound).then(|| format!("is the handle {:?}", self.0[0]))
    }

    fn hand_over(&self, host: &mut Host) {
        host.adopt(self.0[0]);
    }
}

pub fn is_share(value: f64) -> bool {
    (0.0..=1.0 + 1e-9).contains(&value)
}

impl Host {
    /// An array whose elements must be `valid` after a success. One that was not written is `None`.
    pub fn output<T: Pod + Debug>(
        &mut self,
        len: usize,
        valid: impl Fn(Option<T>) -> bool + 'static,
    ) -> *mut T {
        if self.withholds(len) {
            return null_mut();
        }
        let mut values = vec![T::zeroed(); len + GUARD];
        bytemuck::cast_slice_mut(&mut values).fill(POISON);
        let pointer = values.as_mut_ptr();
        self.outputs.push(Box::new(Array { values, valid }));
        pointer
    }

    pub fn out<T: Pod + Debug>(&mut self, len: usize) -> *mut T {
        self.output(len, |value| value.is_some())
    }

    pub fn out_reals(&mut self, len: usize) -> *mut f64 {
        self.output(len, |value| value.is_some_and(f64::is_finite))
    }

    pub fn out_shares(&mut self, len: usize) -> *mut f64 {
        self.output(len, |value| value.is_some_and(is_share))
    }

    pub fn out_reals_or_nan(&mut self, len: usize) -> *mut f64 {
        self.output(len, |value| value.is_some_and(|value: f64| !value.is_infinite()))
    }

    pub fn out_flags(&mut self, len: usize) -> *mut u8 {
        self.output(len, |value| matches!(value, Some(0 | 1)))
    }

    /// Indices below `count`, or missing ones.
    pub fn out_indices(&mut self, len: usize, count: usize) -> *mut i32 {
        let base = self.base;
        let valid = move |index: i32| {
            index == truelabel::MISSING || (index >= base && ((index - base) as usize) < count)
        };
        self.output(len, move |value| value.is_some_and(valid))
    }

    /// Where a new handle goes. The host keeps it.
    pub fn out_handle<T: Handle>(&mut self) -> *mut *mut T {
        if self.spoils() {
            return null_mut();
        }
        let mut slot = vec![std::ptr::dangling_mut()];
        let pointer = slot.as_mut_ptr();
        self.outputs.push(Box::new(NewHandle(slot)));
        pointer
    }
}
