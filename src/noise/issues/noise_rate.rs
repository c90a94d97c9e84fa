//! Of the examples with one label, those with the largest margins towards each other class.
//!
//! A record holds the margin towards the rival class and a bound on all the others. So the matrix is read
//! only for examples whose bound reaches the margins that are known already.

use super::is_suspect;
use super::prune::{Class, Member};
use super::select::{Cutoff, Sieve};
use crate::noise::examples::SLACK;
use crate::noise::probabilities::{Float, with_floats};
use crate::{Pulse, Result, memory};

/// Bounds are ordered only roughly, into this many levels.
const LEVELS: usize = 64;
/// Only a suspect can have a margin this large.
const SUSPECT_MARGIN: f64 = 2.0 * SLACK;

/// Which of the class's suspects are among the budgeted number with the largest margin towards some class.
pub(super) fn flag(class: &Class, pulse: &mut Pulse) -> Result<Vec<bool>> {
    let suspects = &class.suspects[..];
    let mut flags = memory::zeroed::<bool>(suspects.len() + 1)?;
    let by_rival = Groups::new(suspects, class.budget.len(), |member| member.record.rival_class as usize)?;
    let by_bound =
        Groups::new(suspects, LEVELS, |member| level(member.record.rest.value() - member.record.own))?;
    // The suspects in that order, copied as far as some race has needed them.
    let mut in_order = memory::with_capacity(suspects.len())?;
    let mut race = Race::new(class)?;
    for (other, &count) in class.budget.iter().enumerate() {
        if count < 1.0 || other == class.label || suspects.is_empty() {
            continue;
        }
        pulse.check()?;
        race.start(other, count as usize, by_rival.group(other))?;
        let mut entered = 0;
        loop {
            let needed = if race.is_full() { by_bound.ends[level(race.cutoff.key)] } else { suspects.len() };
            // In growing steps, since each raises the cutoff for the next.
            let first_step = race.places.saturating_mul(16).min(suspects.len() / 12 + 32);
            let end = needed.min(entered + first_step.max(entered / 2));
            if end <= entered {
                break;
            }
            in_order.extend(by_bound.items[in_order.len().min(end)..end].iter().map(|&id| suspects[id]));
            race.enter_suspects(&by_bound.items[entered..end], &in_order[entered..end])?;
            entered = end;
        }
        race.enter_protected(pulse)?;
        for (&margin, &id) in race.margins.iter().zip(&race.ids) {
            flags[id.min(suspects.len())] |= race.cutoff.admits(margin, race.member(id).row);
        }
    }
    flags.pop();
    Ok(flags)
}

/// Larger margins have lower levels. A class that is not the rival has a margin of at most about a half.
#[inline(always)]
fn level(margin: f64) -> usize {
    ((0.5 - margin) * LEVELS as f64).clamp(0.0, (LEVELS - 1) as f64) as u8 as usize
}

/// The indices of some members, sorted by counting.
struct Groups {
    items: Vec<usize>,
    ends: Vec<usize>,
}

impl Groups {
    fn new(members: &[Member], groups: usize, group: impl Fn(&Member) -> usize) -> Result<Self> {
        let (mut items, mut ends) = (memory::zeroed(members.len())?, memory::zeroed::<usize>(groups)?);
        members.iter().for_each(|member| ends[group(member)] += 1);
        ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for (index, member) in members.iter().enumerate() {
            let end = &mut ends[group(member)];
            items[*end] = index;
            *end += 1;
        }
        Ok(Self { items, ends })
    }

    fn group(&self, group: usize) -> &[usize] {
        &self.items[group.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[group]]
    }
}

/// The contest for the places that one other class has. Ids number the suspects and then `protected`.
struct Race<'a> {
    class: &'a Class<'a>,
    other: usize,
    places: usize,
    /// These two have room for any race, in which a rival can be offered twice.
    ids: Vec<usize>,
    margins: Vec<f64>,
    cutoff: Cutoff,
    /// The examples that cannot be flagged but can take a place: those with a margin of at least `reach`.
    protected: Vec<Member>,
    reach: f64,
    scratch: Vec<i64>,
}

impl<'a> Race<'a> {
    fn new(class: &'a Class<'a>) -> Result<Self> {
        Ok(Self {
            class,
            other: 0,
            places: 0,
            ids: memory::with_capacity(2 * class.size)?,
            margins: memory::with_capacity(2 * class.size)?,
            cutoff: Cutoff::NONE,
            protected: Vec::new(),
            reach: SUSPECT_MARGIN,
            scratch: Vec::new(),
        })
    }

    #[inline(always)]
    fn member(&self, id: usize) -> &Member {
        let suspects = &self.class.suspects;
        suspects.get(id).unwrap_or_else(|| &self.protected[id - suspects.len()])
    }

    fn is_full(&self) -> bool {
        self.ids.len() >= self.places
    }

    /// Starts with the suspects whose rival is `other`.
    fn start(&mut self, other: usize, places: usize, rivals: &[usize]) -> Result<()> {
        (self.other, self.places) = (other, places);
        let records = rivals.iter().map(|&id| &self.class.suspects[id].record);
        self.margins.clear();
        self.margins.extend(records.map(|record| record.rival - record.own));
        self.ids.clear();
        self.ids.extend_from_slice(rivals);
        self.settle()
    }

    fn enter_suspects(&mut self, ids: &[usize], suspects: &[Member]) -> Result<()> {
        let other = self.other;
        let entrants = ids
            .iter()
            .zip(suspects)
            .map(|(&id, member)| (id, member, member.record.rival_class as usize != other));
        let floor = if self.is_full() { self.cutoff.key } else { f64::MIN };
        if admit(self.class, other, entrants, floor, &mut self.ids, &mut self.margins) {
            self.settle()
        } else {
            Ok(())
        }
    }

    /// A protected example matters only if it beats a suspect, so the last suspect sets the floor.
    fn enter_protected(&mut self, pulse: &mut Pulse) -> Result<()> {
        let (class, floor) = (self.class, self.cutoff.key);
        if floor >= SUSPECT_MARGIN {
            return Ok(());
        }
        if floor < self.reach {
            // Reaching further than needed spares most later races this pass.
            self.reach = 2.0 * floor.min(0.0) - 0.02;
            let mut protected = Sieve::new(class.size - class.suspects.len())?;
            class.examples.for_class(class.label, pulse, |row, &record| {
                let near = record.rival - record.own >= self.reach;
                protected.offer(Member { row, record }, near & !is_suspect(class.label, &record));
            })?;
            self.protected = protected.kept();
        }
        let entrants =
            self.protected.iter().enumerate().map(|(at, member)| (class.suspects.len() + at, member, true));
        if admit(class, self.other, entrants, floor, &mut self.ids, &mut self.margins) {
            self.settle()
        } else {
            Ok(())
        }
    }

    fn settle(&mut self) -> Result<()> {
        let mut scratch = std::mem::take(&mut self.scratch);
        self.cutoff =
            Cutoff::of_largest(&self.margins, |at| self.member(self.ids[at]).row, self.places, &mut scratch)?;
        self.scratch = scratch;
        Ok(())
    }
}

/// Appends the eligible entrants whose margin towards `other` reaches `floor`, and tells if there were any.
fn admit<'m>(
    class: &Class,
    other: usize,
    entrants: impl Iterator<Item = (usize, &'m Member, bool)> + Clone,
    floor: f64,
    ids: &mut Vec<usize>,
    margins: &mut Vec<f64>,
) -> bool {
    let (matrix, before) = (class.examples.probabilities(), ids.len());
    let (row_stride, class_stride) = matrix.strides();
    // This loop does nothing else, so that many of its cache misses overlap.
    with_floats!(matrix.values(), values => {
        let column = &values[other * class_stride..];
        margins.extend(entrants.clone().map(|(_, member, _)| column[member.row * row_stride].widen() - member.record.own));
    });
    ids.resize(margins.len(), 0);
    let mut len = before;
    for (at, (id, _, eligible)) in (before..).zip(entrants) {
        let margin = margins[at];
        (ids[len], margins[len]) = (id, margin);
        len += usize::from(eligible & (margin >= floor));
    }
    ids.truncate(len);
    margins.truncate(len);
    len > before
}
