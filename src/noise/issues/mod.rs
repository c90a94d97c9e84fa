//! Which labels are probably wrong, and how many.

mod noise_rate;
mod prune;
mod select;

use super::checks::check_counts;
use super::examples::{Record, SLACK};
use super::{Examples, Matrix, Score, Summary, calibrate_confident_joint};
use crate::error::ensure;
use crate::{Context, Result};
use select::Cutoff;

/// How label issues are chosen. The first five never flag a label that the classifier itself predicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    /// For each count off the confident joint's diagonal, that many examples with the largest margin.
    #[default]
    PruneByNoiseRate,
    /// In each class, as many of the least self-confident examples as the confident joint calls wrong.
    PruneByClass,
    /// The examples that both of the above choose.
    Both,
    /// The examples that are counted off the confident joint's diagonal.
    ConfidentLearning,
    /// The examples whose most probable class is not their label.
    PredictedNeqGiven,
    /// As many examples as `ConfidentLearning` finds, with the lowest self-confidence.
    LowSelfConfidence,
    /// As many examples as `ConfidentLearning` finds, with the lowest normalised margin.
    LowNormalizedMargin,
    /// The examples whose label is more likely wrong than right, by [`Examples::posterior`].
    Posterior,
}

/// How label issues are counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CountMethod {
    /// As many as [`Filter::ConfidentLearning`] finds.
    #[default]
    OffDiagonal,
    /// The counts off the diagonal of the confident joint, ours or the supplied one, once calibrated.
    Calibrated,
}

/// Settings for finding, ranking and counting label issues.
#[derive(Clone, Copy, Debug)]
pub struct IssueOptions<'a> {
    /// How issues are chosen.
    pub filter: Filter,
    /// The share, in (0, 1], of the estimated issues that the three pruning filters flag.
    pub frac_noise: f64,
    /// The three pruning filters leave at least this many examples of each class unflagged.
    pub min_examples_per_class: usize,
    /// What ranks the issues.
    pub score: Score,
    /// See [`Examples::scores`].
    pub adjust_pred_probs: bool,
    /// How issues are counted.
    pub count_method: CountMethod,
    /// Replaces the thresholds that decide the guesses.
    pub thresholds: Option<&'a [f64]>,
    /// Replaces the confident joint in the three pruning filters and in [`CountMethod::Calibrated`].
    pub confident_joint: Option<&'a Matrix>,
}

impl Default for IssueOptions<'_> {
    fn default() -> Self {
        Self {
            filter: Filter::default(),
            frac_noise: 1.0,
            min_examples_per_class: 1,
            score: Score::default(),
            adjust_pred_probs: false,
            count_method: CountMethod::default(),
            thresholds: None,
            confident_joint: None,
        }
    }
}

impl IssueOptions<'_> {
    fn check(&self, context: &Context, classes: usize) -> Result<()> {
        let share = self.frac_noise;
        ensure!(share > 0.0 && share <= 1.0, "frac_noise is {share:?}, but it must lie in (0, 1]");
        self.score.check(self.adjust_pred_probs)?;
        self.confident_joint.map_or(Ok(()), |joint| check_counts(context, "confident_joint", joint, classes))
    }
}

/// A label that is probably wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Issue {
    /// The example.
    pub row: usize,
    /// The likeliest class other than its label.
    pub suggested: usize,
    /// The quality of its label; lower is worse.
    pub score: f64,
}

impl Examples<'_> {
    /// Whether each example's label is probably wrong.
    pub fn find_issues(&self, context: &mut Context, options: &IssueOptions) -> Result<Vec<bool>> {
        options.check(context, self.classes())?;
        context.report(c"finding label issues", 0, 0)?;
        match options.filter {
            Filter::PruneByNoiseRate | Filter::PruneByClass | Filter::Both => {
                prune::flag(context, self, options)
            }
            Filter::ConfidentLearning => self.off_diagonal(context, options),
            Filter::PredictedNeqGiven => self.map_rows(context, |_, label, record| is_suspect(label, record)),
            Filter::Posterior => self.posterior(context)?.issues(),
            Filter::LowSelfConfidence => self.lowest_scores(context, options, Score::SelfConfidence),
            Filter::LowNormalizedMargin => self.lowest_scores(context, options, Score::NormalizedMargin),
        }
    }

    /// The label issues, worst first; equal scores are in order of row. [`Filter::Posterior`] brings its own
    /// suggestions and its own score, the probability that the label is right.
    pub fn rank_issues(&self, context: &mut Context, options: &IssueOptions) -> Result<Vec<Issue>> {
        let (flags, scores, suggested) = if options.filter == Filter::Posterior {
            options.check(context, self.classes())?;
            let posterior = self.posterior(context)?;
            let scores = context.collect(posterior.mislabelled.iter().map(|wrong| 1.0 - wrong))?;
            (posterior.issues()?, scores, posterior.suggested)
        } else {
            let flags = self.find_issues(context, options)?;
            let scores = self.scores(context, options.score, options.adjust_pred_probs)?;
            (flags, scores, self.map_rows(context, |_, _, record| record.rival_class)?)
        };
        let flagged = (0..self.rows()).filter(|&row| flags[row]);
        let mut issues = context.collect(flagged.map(|row| Issue {
            row,
            suggested: suggested[row] as usize,
            score: scores[row],
        }))?;
        context.sort_by_key(&mut issues, |issue| (select::ordered(issue.score), issue.row))?;
        Ok(issues)
    }

    /// An estimate of how many labels are wrong. The health score is 1 minus their share.
    pub fn count_issues(&self, context: &mut Context, options: &IssueOptions) -> Result<usize> {
        options.check(context, self.classes())?;
        if options.count_method == CountMethod::OffDiagonal {
            return Ok(self.off_diagonal(context, options)?.into_iter().filter(|&flag| flag).count());
        }
        let joint = match options.confident_joint {
            Some(joint) => calibrate_confident_joint(context, joint, self.label_counts())?,
            None => self.confident_joint(context, &self.thresholds(context, options.thresholds)?, true)?,
        };
        Ok(Summary::new(context, &joint, Some(self.rows()))?.issues() as usize)
    }

    /// The share of the labels that are right, if this many are wrong.
    pub fn health(&self, issues: usize) -> f64 {
        1.0 - issues as f64 / self.rows() as f64
    }

    fn off_diagonal(&self, context: &mut Context, options: &IssueOptions) -> Result<Vec<bool>> {
        let thresholds = self.thresholds(context, options.thresholds)?;
        self.map_rows(context, |row, label, record| {
            let guess = self.guess(&thresholds, row, label, record);
            is_suspect(label, record) & (guess != label) & (guess < self.classes())
        })
    }

    fn lowest_scores(
        &self,
        context: &mut Context,
        options: &IssueOptions,
        score: Score,
    ) -> Result<Vec<bool>> {
        let mut flags = self.off_diagonal(context, options)?;
        let count = flags.iter().filter(|&&flag| flag).count();
        let mut keys = self.scores(context, score, false)?;
        keys.iter_mut().for_each(|key| *key = -*key);
        let cutoff = Cutoff::of_largest(&keys, |row| row, count, &mut Vec::new())?;
        flags.iter_mut().zip(keys).enumerate().for_each(|(row, (flag, key))| *flag = cutoff.admits(key, row));
        Ok(flags)
    }
}

/// Whether the classifier prefers another class to the label by more than rounding.
#[inline(always)]
fn is_suspect(label: usize, record: &Record) -> bool {
    !record.label_wins(label, SLACK)
}
