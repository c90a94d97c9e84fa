//! Finds workers whose answers are near-copies of each other's.
//!
//! Two independent workers disagree about as often as each dissents from the crowd. Copies dissent without
//! disagreeing.

use crate::annotations::Block;
use crate::dawid_skene::engine::{Engine, sum_parts};
use crate::dawid_skene::rows::weigh;
use crate::sums::add;
use crate::{Context, Result, memory};
use fearless_simd::dispatch;

/// Only workers who voted on this share of the tasks are compared, which keeps the search linear.
const PANEL_SHARE: f64 = 1.0 / 16.0;
/// And at most this many, the busiest.
const LARGEST_PANEL: usize = 256;
/// The fewest tasks that a pair must share.
const LEAST_SHARED: f64 = 8.0;
/// Disagreements for each dissent, up to which a pair look like exact copies.
const SAME: f64 = 0.02;
/// The log-odds for copies, against excellent workers, before the outsiders speak.
const COPY_ODDS: f64 = 2.0;
/// Shared dissents from which exact copies are merged whatever the outsiders do.
const SURE: f64 = 40.0;
/// Disagreements for each dissent, up to which a pair are suspects.
const CLOSE: f64 = 0.4;
/// Times ln(workers compared): the dissent that suspects must have shown, so that their agreement is no accident.
const LEAST_DISSENT: f64 = 4.0;
/// The standard errors by which outsiders must contradict suspects together.
const SUSPECT_ERRORS: f64 = 4.0;
/// And the least such covariance, as a share of the suspects' disagreement.
const SUSPECT_SIZE: f64 = 0.5;

struct Member {
    worker: usize,
    answers: f64,
    /// How often another vote on the same task differs.
    dissent: f64,
}

/// Sets of workers, each named after its lowest member.
pub struct Groups(pub Vec<u32>);

impl Groups {
    pub fn singletons(n: usize) -> Result<Self> {
        memory::collect(0..n as u32).map(Self)
    }

    pub fn leader(&self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            member = self.0[member] as usize;
        }
        member
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }

    /// Each member's leader.
    pub fn into_leaders(mut self) -> Vec<u32> {
        (0..self.0.len()).for_each(|member| self.0[member] = self.0[self.0[member] as usize]);
        self.0
    }
}

/// Joins near-copies in `groups`. The engine holds the counts of the vote shares, from tasks of total weight `n_tasks`.
pub fn find(context: &mut Context, engine: &Engine, n_tasks: f64, groups: &mut Groups) -> Result<()> {
    let panel = choose_panel(context, engine, n_tasks)?;
    let n = panel.len();
    if n < 2 {
        return Ok(());
    }
    let mut seat_of_pair = memory::filled(engine.pairs.len(), u16::MAX)?;
    panel
        .iter()
        .zip(0..)
        .for_each(|(member, seat)| seat_of_pair[engine.pairs.of_worker(member.worker)].fill(seat));
    let alike = |&(a, b): &(usize, usize)| {
        panel[a].answers.min(panel[b].answers) >= panel[a].answers.max(panel[b].answers) / 2.0
    };
    let couples = memory::collect((0..n).flat_map(|a| (a + 1..n).map(move |b| (a, b))).filter(alike))?;
    let tallies = compare(context, engine, &seat_of_pair, n, &couples)?;

    for exact in [true, false] {
        let (mut linked, mut links) = (Groups::singletons(n)?, Vec::new());
        for (&(a, b), &[shared, differ]) in couples.iter().zip(tallies.as_chunks().0) {
            let dissent = shared * panel[a].dissent.min(panel[b].dissent);
            let similar = match exact {
                true => differ <= SAME * dissent,
                false => differ <= CLOSE * dissent && dissent >= LEAST_DISSENT * (n as f64).ln(),
            };
            if similar && shared >= LEAST_SHARED.max(panel[a].answers.max(panel[b].answers) / 2.0) {
                linked.join(a, b);
                memory::push(&mut links, (a, b, differ / shared))?;
            }
        }
        let linked = linked.into_leaders();
        for group in 0..n as u32 {
            let links = links.iter().filter(|link| linked[link.0] == group);
            let workers = links.clone().map(|&(a, b, _)| (panel[a].worker, panel[b].worker));
            if workers.clone().all(|(a, b)| groups.leader(a) == groups.leader(b)) {
                continue;
            }
            let inside = |pair: u32| linked.get(usize::from(seat_of_pair[pair as usize])) == Some(&group);
            let outsiders = Outsiders::watch(context, engine, inside)?;
            let are_copies = if exact {
                outsiders.allow_copies(linked.iter().filter(|&&other| other == group).count(), n, engine.k)
            } else {
                let disagreement = links.clone().map(|link| link.2).sum::<f64>() / links.count() as f64;
                outsiders.covariance > (SUSPECT_ERRORS * outsiders.error).max(SUSPECT_SIZE * disagreement)
            };
            workers.filter(|_| are_copies).for_each(|(a, b)| groups.join(a, b));
        }
    }
    Ok(())
}

fn choose_panel(context: &mut Context, engine: &Engine, n_tasks: f64) -> Result<Vec<Member>> {
    let (pairs, shares, least) = (engine.pairs, &engine.counts, LEAST_SHARED.max(PANEL_SHARE * n_tasks));
    let answers =
        context.tabulate(pairs.n_workers(), shares.values().len() / pairs.n_workers(), |worker| {
            weigh(shares.span(pairs.of_worker(worker)), |_| 1.0)
        })?;
    let busy = answers
        .into_iter()
        .enumerate()
        .filter(|&(_, answers)| answers > least - 1.0 && whole(answers) >= least);
    let mut panel = memory::collect(busy.map(|(worker, answers)| {
        let agreeing: f64 =
            pairs.of_worker(worker).map(|pair| shares.row(pair)[pairs.labels()[pair] as usize]).sum();
        Member { worker, answers: whole(answers), dissent: 1.0 - agreeing / whole(answers) }
    }))?;
    panel.sort_unstable_by(|a, b| b.answers.total_cmp(&a.answers).then(a.worker.cmp(&b.worker)));
    panel.truncate(LARGEST_PANEL);
    Ok(panel)
}

/// A count that was summed from fractions, without the rounding error that could tip a comparison.
fn whole(count: f64) -> f64 {
    (count * 1024.0).round() / 1024.0
}

/// For each couple of seats, the tasks that both voted on and those on which they differ.
fn compare(
    context: &mut Context,
    engine: &Engine,
    seat_of_pair: &[u16],
    seats: usize,
    couples: &[(usize, usize)],
) -> Result<Vec<f64>> {
    /// Tasks compared at a time, in words of 64.
    const WORDS: usize = 16;
    let (labels, instruction_set) = (engine.pairs.labels(), context.instruction_set);
    // Each seat has one plane of bits for having voted, and one for each bit of the label.
    let planes = 1 + engine.k.next_power_of_two().ilog2() as usize;
    let threads =
        context.threads_for(3 * engine.votes.len() + engine.votes.n_tasks() / 64 * couples.len() * planes);
    let part = |blocks: &[Block], pulse: &mut crate::Pulse| {
        let mut tallies = memory::zeroed::<f64>(2 * couples.len())?;
        let mut said = memory::zeroed::<u32>((seats + 1) * 64)?;
        let mut bits = memory::zeroed::<[u64; WORDS]>(seats * planes)?;
        let mut weights = [[0.0; 64]; WORDS];
        let mut tasks = engine.votes.tasks_of(blocks).peekable();
        while tasks.peek().is_some() {
            pulse.check()?;
            let mut words = 0;
            while words < WORDS && tasks.peek().is_some() {
                said.fill(0);
                for (bit, (task, votes)) in tasks.by_ref().take(64).enumerate() {
                    weights[words][bit] = engine.known.weight_of(task);
                    for &vote in votes {
                        // Workers off the panel write to a spare seat, which saves a branch.
                        let seat = usize::from(seat_of_pair[vote as usize]).min(seats);
                        said[seat * 64 + bit] = labels[vote as usize] << 1 | 1;
                    }
                }
                dispatch!(instruction_set, _ => for (said, bits) in said.as_chunks::<64>().0.iter().zip(bits.chunks_exact_mut(planes)) {
                    for (plane, bits) in bits.iter_mut().enumerate() {
                        let half = |half: &[u32]| half.iter().zip(0..32).fold(0, |word, (said, bit)| word | (said >> plane & 1) << bit);
                        bits[words] = u64::from(half(&said[..32])) | u64::from(half(&said[32..])) << 32;
                    }
                });
                words += 1;
            }
            let total = |mut bits: u64, word: usize| {
                if engine.known.weights.is_none() {
                    return f64::from(bits.count_ones());
                }
                let mut sum = 0.0;
                while bits != 0 {
                    sum += weights[word][bits.trailing_zeros() as usize];
                    bits &= bits - 1;
                }
                sum
            };
            dispatch!(instruction_set, _ => for (&(a, b), tally) in couples.iter().zip(tallies.as_chunks_mut::<2>().0) {
                let (a, b) = (&bits[a * planes..][..planes], &bits[b * planes..][..planes]);
                for word in 0..words.min(WORDS) {
                    let both = a[0][word] & b[0][word];
                    let differ = a.iter().zip(b).skip(1).fold(0, |differ, (a, b)| differ | a[word] ^ b[word]);
                    *tally = [tally[0] + total(both, word), tally[1] + total(both & differ, word)];
                }
            });
        }
        Ok(tallies)
    };
    let parts = context.map(threads, engine.votes.split(threads), part)?;
    sum_parts(context, parts)
}

/// How the other workers vote on the tasks where a group agrees. Accurate workers are right when they agree, so
/// outsiders differ from them independently. Copies are often wrong together, and then outsiders differ together.
struct Outsiders {
    tasks: f64,
    /// How often one differs from the group.
    rate: f64,
    /// The covariance of two outsiders' differing, and its standard error.
    covariance: f64,
    error: f64,
}

impl Outsiders {
    fn watch(context: &mut Context, engine: &Engine, inside: impl Fn(u32) -> bool + Sync) -> Result<Self> {
        let (labels, threads) = (engine.pairs.labels(), context.threads_for(4 * engine.votes.len()));
        let parts = context.map(threads, engine.votes.split(threads), |blocks, pulse| {
            let mut sums = memory::zeroed::<f64>(6 * engine.k)?;
            for block in blocks {
                pulse.check()?;
                for (task, votes) in engine.votes.tasks_of(std::slice::from_ref(block)) {
                    let Some(label) =
                        votes.iter().find(|&&vote| inside(vote)).map(|&vote| labels[vote as usize])
                    else {
                        continue;
                    };
                    let [mut members, mut split, mut differ] = [0u32; 3];
                    for &vote in votes {
                        let (is_member, differs) =
                            (u32::from(inside(vote)), u32::from(labels[vote as usize] != label));
                        [members, split, differ] =
                            [members + is_member, split | is_member & differs, differ + differs];
                    }
                    let (all, differ) = (votes.len() as f64 - f64::from(members), f64::from(differ));
                    if members >= 2 && split == 0 && all >= 1.0 {
                        let terms = [
                            1.0,
                            differ,
                            all,
                            differ * (differ - 1.0),
                            differ * (all - 1.0),
                            all * (all - 1.0),
                        ];
                        add(
                            &mut sums[6 * label as usize..],
                            &terms.map(|term| term * engine.known.weight_of(task)),
                        );
                    }
                }
            }
            Ok(sums)
        })?;
        let mut totals = [0.0; 6];
        for &[tasks, differ, all, both_differ, one_differs, couples] in
            sum_parts(context, parts)?.as_chunks().0
        {
            let mean = differ / all.max(1e-9);
            let (covariance, variance) = (
                both_differ - 2.0 * mean * one_differs + mean * mean * couples,
                2.0 * couples * (mean * (1.0 - mean)).powi(2),
            );
            add(&mut totals, &[tasks, differ, all, covariance, variance, couples]);
        }
        let [tasks, differ, all, covariance, variance, couples] = totals;
        let couples = couples.max(1e-9);
        Ok(Self {
            tasks,
            rate: differ / all.max(1e-9),
            covariance: covariance / couples,
            error: variance.sqrt() / couples,
        })
    }

    /// Whether `members` of a `panel` who (almost) never differ are copies, rather than excellent.
    fn allow_copies(&self, members: usize, panel: usize, k: usize) -> bool {
        let evidence = (members - 1) as f64 * self.tasks * self.rate;
        // The covariance if the group erred as often as an outsider does.
        let fallible = (self.rate / 2.0 * (1.0 - self.rate * k as f64 / (k - 1) as f64)).max(1e-9);
        let plausible =
            self.error == 0.0 || self.covariance > fallible / 2.0 - COPY_ODDS * self.error.powi(2) / fallible;
        evidence >= (panel + 1) as f64 && (plausible || evidence >= SURE)
    }
}
