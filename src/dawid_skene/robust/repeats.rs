//! One worker, or one group of near-copies, gets one vote on a task: the label that it gave most often, or
//! each of those that tie.

use crate::annotations::{Pairs, Votes};
use crate::{Context, Result};

/// The votes with repeats collapsed; `None` if there are none.
pub fn collapse(context: &mut Context, pairs: &Pairs, votes: &Votes) -> Result<Option<Votes>> {
    let workers = pairs.workers();
    let repeated = |votes: &[u32]| {
        votes.windows(2).fold(false, |any, two| any | (workers[two[0] as usize] == workers[two[1] as usize]))
    };
    let threads = context.threads_for(votes.len());
    let found = context.map(threads, votes.blocks().iter(), |block, _| {
        Ok(votes.buckets(block).any(|bucket| bucket.tasks().any(|(_, votes)| repeated(votes))))
    })?;
    let edit =
        |votes: &mut [u32]| if repeated(votes) { keep_most_frequent(workers, votes) } else { votes.len() };
    found.contains(&true).then(|| votes.rewritten(context, pairs.len(), edit)).transpose()
}

/// The votes of `own` pairs as their leaders', numbered as in `all`, with repeats collapsed.
pub fn merge(
    context: &mut Context,
    (own, votes): (&Pairs, &Votes),
    leaders: &[u32],
    all: &Pairs,
) -> Result<Votes> {
    let numbers = own.numbers_in(context, all, |(worker, label)| (leaders[worker as usize], label))?;
    votes.rewritten(context, all.len(), |votes| {
        votes.iter_mut().for_each(|vote| *vote = numbers[*vote as usize]);
        votes.sort_unstable();
        keep_most_frequent(all.workers(), votes)
    })
}

/// Moves the votes that count to the front of sorted `votes`, and returns their number.
fn keep_most_frequent(workers: &[u32], votes: &mut [u32]) -> usize {
    let (mut kept, mut at) = (0, 0);
    // Where the current worker's kept votes start, and how often it gave each of them.
    let (mut worker, mut first, mut most) = (u32::MAX, 0, 0);
    while let Some(&vote) = votes.get(at) {
        let times = votes[at..].iter().take_while(|&&other| other == vote).count();
        at += times;
        if workers[vote as usize] != worker {
            (worker, first, most) = (workers[vote as usize], kept, 0);
        }
        if times > most {
            (kept, most) = (first, times);
        }
        if times == most {
            votes[kept] = vote;
            kept += 1;
        }
    }
    kept
}

/// Whether vote `i` counts, among `n` votes that `vote` gives as (leader, label). It needs no memory.
pub fn counts(i: usize, n: usize, vote: impl Fn(usize) -> (usize, usize)) -> bool {
    let own = vote(i);
    let times = |wanted| (0..n).filter(|&j| vote(j) == wanted).count();
    let mut rivals = (0..n).filter(|&j| j != i && vote(j).0 == own.0);
    rivals.all(|j| if vote(j) == own { j > i } else { times(vote(j)) <= times(own) })
}
