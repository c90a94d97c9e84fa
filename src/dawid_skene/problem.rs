//! Everything that one fit works from, in one numbering.

use super::FitOptions;
use super::knowledge::TaskKnowledge;
use super::robust::Groups;
use super::table::Table;
use super::update::Earlier;
use crate::annotations::{Annotations, Id, Names, Pairs, Votes};
use crate::{Context, Result, memory};
use std::sync::Arc;

pub struct Problem<'a> {
    pub names: Names,
    pub k: usize,
    /// The pairs of the votes, of the history, of earlier batches and of other ranks.
    pub pairs: Arc<Pairs>,
    pub known: TaskKnowledge,
    pub options: FitOptions<'a>,
    pub earlier: Option<&'a Earlier<'a>>,
    given: &'a Votes,
    renumbered: Option<Votes>,
}

impl<'a> Problem<'a> {
    pub fn new(
        context: &mut Context,
        annotations: &'a Annotations,
        options: &FitOptions<'a>,
        earlier: Option<&'a Earlier<'a>>,
    ) -> Result<Self> {
        let names = earlier.map_or(annotations.names(), |earlier| &earlier.names).clone();
        let known = options.check(context, &names)?;
        agree_on(context, &names, options, earlier)?;
        let (k, pairs) = (names.classes.len(), Arc::clone(annotations.pairs()));
        let mut problem = Self {
            names,
            k,
            pairs,
            known,
            options: *options,
            earlier,
            given: annotations.votes(),
            renumbered: None,
        };
        if earlier.is_none() && options.history.is_none() && context.peers.is_none() {
            return Ok(problem);
        }
        let rename = |pair| earlier.map_or(pair, |earlier| earlier.batch.pair(pair));
        let history = options.history.into_iter().flat_map(|history| history.pairs.iter());
        let past = earlier
            .into_iter()
            .flat_map(|earlier| earlier.model.pairs.iter().map(|pair| earlier.own.pair(pair)));
        let all = Pairs::from_unsorted(
            context,
            problem.names.workers.len(),
            problem.pairs.iter().map(rename).chain(history).chain(past),
        )?;
        let all = Arc::new(of_all_ranks(context, all, k)?);
        problem.renumber(context, all, rename)?;
        Ok(problem)
    }

    pub fn votes(&self) -> &Votes {
        self.renumbered.as_ref().unwrap_or(self.given)
    }

    /// Moves to `all` pairs, which include the present ones.
    pub fn widen(&mut self, context: &mut Context, all: Arc<Pairs>) -> Result<()> {
        self.renumber(context, all, |pair| pair)
    }

    /// `rename` keeps the order of the pairs.
    fn renumber(
        &mut self,
        context: &mut Context,
        all: Arc<Pairs>,
        rename: impl Fn((u32, u32)) -> (u32, u32) + Sync,
    ) -> Result<()> {
        if all.len() > self.pairs.len() {
            let numbers = self.pairs.numbers_in(context, &all, rename)?;
            self.renumbered = Some(self.votes().rewritten(context, all.len(), |votes| {
                votes.iter_mut().for_each(|vote| *vote = numbers[*vote as usize]);
                votes.len()
            })?);
        }
        self.pairs = all;
        Ok(())
    }

    /// The earlier batches' tasks of each class.
    pub fn past_totals(&self) -> Option<&'a [f64]> {
        self.earlier.map(|earlier| earlier.class_totals.as_slice())
    }

    /// What every M-step adds to the counts: the earlier batches, or else the caller's history.
    pub fn history(&self, context: &mut Context) -> Result<Option<Table>> {
        match self.earlier {
            Some(earlier) => earlier.aligned(context, &earlier.model.counts, &self.pairs).map(Some),
            None => self.options.history.map(|history| history.aligned(context, &self.pairs)).transpose(),
        }
    }

    /// The near-copies that earlier batches showed.
    pub fn earlier_groups(&self) -> Result<Groups> {
        let mut groups = Groups::singletons(self.names.workers.len())?;
        if let Some(Earlier { model, own, .. }) = self.earlier {
            for (worker, &leader) in model.robust.iter().flat_map(|robust| robust.leaders.iter().enumerate())
            {
                groups.join(own.workers[worker] as usize, own.workers[leader as usize] as usize);
            }
        }
        Ok(groups)
    }
}

/// Fails unless all ranks are about to fit the same model.
fn agree_on(
    context: &mut Context,
    names: &Names,
    options: &FitOptions,
    earlier: Option<&Earlier>,
) -> Result<()> {
    for (about, ids) in [("the workers", &names.workers), ("the classes", &names.classes)] {
        context.agree(about, |hasher| {
            for id in ids.iter() {
                match id {
                    Id::Index(index) => hash(hasher, &[index as u64]),
                    Id::Integer(value) => hash(hasher, &[value]),
                    Id::Text(text) => hash(hasher, text),
                }
            }
        })?;
    }
    context.agree("the options", |hasher| {
        let FitOptions { estimator, stop, n_iter, tol, prior, classifier, .. } = *options;
        hash(
            hasher,
            &[estimator as u64, stop as u64, n_iter as u64, tol.to_bits(), classifier.is_some().into()],
        );
        hash(hasher, prior.unwrap_or_default());
        for tables in [options.history, options.initial_errors] {
            hash(hasher, tables.map_or(&[], |tables| tables.pairs.workers()));
            hash(hasher, tables.map_or(&[], |tables| tables.pairs.labels()));
            hash(hasher, tables.map_or(&[], |tables| tables.rows.values()));
        }
    })?;
    context.agree("the model to update", |hasher| {
        hash(hasher, earlier.map_or(&[], |earlier| earlier.model.pairs.workers()));
        hash(hasher, earlier.map_or(&[], |earlier| earlier.model.pairs.labels()));
        hash(hasher, earlier.map_or(&[], |earlier| earlier.model.counts.values()));
    })
}

fn hash<T: bytemuck::Pod>(hasher: &mut crc32fast::Hasher, values: &[T]) {
    hasher.update(&(values.len() as u64).to_le_bytes());
    hasher.update(bytemuck::cast_slice(values));
}

/// The pairs that any rank has.
fn of_all_ranks(context: &mut Context, own: Pairs, k: usize) -> Result<Pairs> {
    if context.peers.is_none() {
        return Ok(own);
    }
    let (step, mut all) = ((1usize << 20).div_ceil(k), Vec::new());
    for first in (0..own.n_workers()).step_by(step) {
        let workers = first..own.n_workers().min(first + step);
        let mut marks = memory::zeroed::<f64>(workers.len() * k)?;
        own.of_workers(workers).for_each(|pair| {
            marks[(own.workers()[pair] as usize - first) * k + own.labels()[pair] as usize] = 1.0
        });
        context.sum_across([&mut marks])?;
        for at in (0..marks.len()).filter(|&at| marks[at] > 0.0) {
            memory::push(&mut all, ((first + at / k) as u32, (at % k) as u32))?;
        }
    }
    Pairs::from_sorted(context, own.n_workers(), all)
}
