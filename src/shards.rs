//! Sums across the ranks of a sharded call.
//!
//! Each sum starts with a roll call of fixed length, in which a rank reports a failure or what it is about to
//! send. So ranks never exchange arrays of different lengths, and all learn of a failure at the same point.

use crate::{Context, Error, Result};

/// Replaces each value by its sum over all ranks; false if that failed.
pub type Allreduce<'a> = &'a mut dyn FnMut(&mut [f64]) -> bool;

/// The other ranks of one call. Dropping it before the call has concluded tells them that this rank failed.
pub struct Peers<'a> {
    allreduce: Allreduce<'a>,
    /// No rank expects another exchange.
    over: bool,
}

impl<'a> Peers<'a> {
    /// For one call, which every rank makes.
    pub fn new(allreduce: Allreduce<'a>) -> Self {
        Self { allreduce, over: false }
    }

    fn exchange(&mut self, values: &mut [f64]) -> Result<()> {
        /// MPI counts elements in an `int`.
        const LONGEST: usize = 1 << 27;
        let sent = values.chunks_mut(LONGEST).all(|chunk| (self.allreduce)(chunk));
        self.check(sent, || "the allreduce callback failed".into())
    }

    fn check(&mut self, holds: bool, message: impl FnOnce() -> String) -> Result<()> {
        self.over |= !holds;
        if holds { Ok(()) } else { Err(Error::Peer(message())) }
    }

    fn roll_call(&mut self, claim: u32, about: &str) -> Result<()> {
        // The claims are all equal exactly when their bytes have no variance, which every rank sees alike.
        let [a, b, c, d] = claim.to_le_bytes().map(f64::from);
        let mut roll = [1.0, 0.0, a, a * a, b, b * b, c, c * c, d, d * d];
        self.exchange(&mut roll)?;
        let [ranks, failures, moments @ ..] = roll;
        self.check(failures == 0.0, || format!("{failures} of {ranks} ranks failed or were cancelled"))?;
        let agreed = moments.chunks(2).all(|moment| moment[0] * moment[0] == ranks * moment[1]);
        self.check(agreed, || format!("the ranks disagree on {about}"))
    }
}

impl Drop for Peers<'_> {
    fn drop(&mut self) {
        if !self.over {
            // This rank already has its own error to report, and perhaps no memory for another.
            (self.allreduce)(&mut [1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        }
    }
}

impl Context<'_> {
    /// Replaces each value by its sum over all ranks. Without peers, it does nothing.
    pub fn sum_across<const N: usize>(&mut self, arrays: [&mut [f64]; N]) -> Result<()> {
        let Some(peers) = &mut self.peers else { return Ok(()) };
        let lengths = arrays
            .iter()
            .fold(N as u32, |claim, array| claim.wrapping_mul(31).wrapping_add(array.len() as u32));
        peers.roll_call(lengths, "the course of the call")?;
        arrays.into_iter().try_for_each(|array| peers.exchange(array))
    }

    /// Fails on every rank unless `describe` feeds the same bytes on all. `about` names what they describe.
    pub fn agree(&mut self, about: &str, describe: impl FnOnce(&mut crc32fast::Hasher)) -> Result<()> {
        let Some(peers) = &mut self.peers else { return Ok(()) };
        let mut hasher = crc32fast::Hasher::new();
        describe(&mut hasher);
        peers.roll_call(hasher.finalize(), about)
    }

    /// Ends a sharded call, so that it fails on every rank or on none.
    pub fn conclude<T>(&mut self, outcome: Result<T>) -> Result<T> {
        let Some(mut peers) = self.peers.take() else { return outcome };
        let value = outcome?;
        peers.roll_call(u32::MAX, "the course of the call")?;
        peers.over = true;
        Ok(value)
    }
}
