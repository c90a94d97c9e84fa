//! Saves and loads a model. `docs/model-format.md` has the format; a released version must stay readable.

mod codec;

use super::engine::Parameters;
use super::fit::Trace;
use super::posteriors::Posteriors;
use super::robust::Robust;
use super::scoring::Tempering;
use super::typical::Typical;
use super::{Estimator, Model};
use crate::annotations::{MAX_CLASSES, MAX_IDS, Names, Pairs};
use crate::{Context, Error, Result, Warnings, memory};
use codec::{HEAD_LEN, Reader, STEP, Writer, damaged};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

/// In the order of their codes in the file.
const ESTIMATORS: [Estimator; 4] =
    [Estimator::Robust, Estimator::Classic, Estimator::OneCoin, Estimator::Majority];

impl Model {
    /// How many bytes [`write_to`](Self::write_to) writes.
    pub fn saved_len(&self) -> usize {
        Writer::measure(|writer| self.write_body(writer))
    }

    /// Writes the whole model.
    pub fn write_to(&self, sink: &mut dyn Write) -> io::Result<()> {
        Writer::seal(&mut |bytes| sink.write_all(bytes), |writer| self.write_body(writer))
    }

    /// Writes a file in one step: after a failure, what was at `path` is still there.
    pub fn save(&self, context: &mut Context, path: &Path) -> Result<()> {
        crate::io::write_atomically(path, |file| {
            let mut sink =
                |bytes: &[u8]| context.poll().map_err(io::Error::other).and_then(|()| file.write_all(bytes));
            Writer::seal(&mut sink, |writer| self.write_body(writer))
        })
    }

    /// Reads a file that [`save`](Self::save) wrote.
    pub fn load(context: &mut Context, path: &Path) -> Result<Self> {
        let unreadable = |error: io::Error| match error.kind() {
            io::ErrorKind::OutOfMemory => {
                Error::OutOfMemory(path.metadata().map_or(0, |file| file.len() as usize))
            }
            _ => Error::Io(format!("cannot read {}: {error}", path.display())),
        };
        let mut read = || {
            let (mut file, mut head) = (File::open(path).map_err(unreadable)?, Vec::new());
            // The head comes first, so that a huge file of another kind is refused at once.
            (&mut file).take(HEAD_LEN as u64).read_to_end(&mut head).map_err(unreadable)?;
            codec::declared_len(&head)?;
            let mut bytes =
                memory::with_capacity(HEAD_LEN.max(file.metadata().map_err(unreadable)?.len() as usize))?;
            bytes.extend(head);
            while (&mut file).take(STEP as u64).read_to_end(&mut bytes).map_err(unreadable)? > 0 {
                context.poll()?;
            }
            Self::from_bytes(context, &bytes)
        };
        read().map_err(|error| match error {
            Error::Format(message) => Error::Format(format!("{}: {message}", path.display())),
            other => other,
        })
    }

    fn write_body(&self, writer: &mut Writer) -> io::Result<()> {
        writer.count(ESTIMATORS.iter().position(|&estimator| estimator == self.estimator).unwrap_or(0))?;
        [&self.names.tasks, &self.names.workers, &self.names.classes]
            .iter()
            .try_for_each(|ids| writer.ids(ids))?;
        (0..self.n_workers())
            .try_for_each(|worker| writer.indices(&[self.pairs.of_worker(worker).len() as u32]))?;
        writer.indices(self.pairs.labels())?;
        write_parameters(writer, &self.parameters, &self.typical)?;
        writer.count(usize::from(self.prior_is_fixed))?;
        writer.table(&self.counts)?;
        writer.numbers(&self.class_totals)?;
        if let Some(robust) = &self.robust {
            writer.indices(&robust.leaders)?;
            writer.numbers(&robust.boosts)?;
            write_parameters(writer, &robust.scoring, &robust.scoring_typical)?;
            writer.numbers(&[robust.tempering.redundancy, robust.tempering.sharpness])?;
            writer.numbers(&robust.moments)?;
            writer.numbers(robust.tallies.as_flattened())?;
            writer.table(&robust.shares)?;
            writer.numbers(&robust.share_totals)?;
        }
        writer.numbers(&[self.classifier_trust])?;
        writer.numbers(self.probas())?;
        writer.count(self.unlabelled.len())?;
        writer.indices(&self.unlabelled)?;
        writer.count(self.trace.values.len())?;
        writer.numbers(&self.trace.values)?;
        writer.count(usize::from(self.trace.converged))?;
        writer.numbers(&[self.log_likelihood])?;
        writer.count(self.warnings.flags() as usize)?;
        writer.text(self.warnings.text().as_bytes())
    }

    /// Reads what [`write_to`](Self::write_to) wrote.
    pub fn from_bytes(context: &mut Context, bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::open(context, bytes)?;
        let estimator = ESTIMATORS[reader.count(ESTIMATORS.len() - 1, "the estimator")?];
        let names = Names {
            tasks: Arc::new(reader.ids(MAX_IDS, "the tasks")?),
            workers: Arc::new(reader.ids(MAX_IDS, "the workers")?),
            classes: Arc::new(reader.ids(MAX_CLASSES, "the classes")?),
        };
        let (n_tasks, n_workers, k) = (names.tasks.len(), names.workers.len(), names.classes.len());
        if k == 0 || n_workers == 0 {
            return Err(damaged("the sizes"));
        }
        let pairs = read_pairs(&mut reader, n_workers, k)?;
        let (parameters, typical) = read_parameters(&mut reader, &pairs, k)?;
        let prior_is_fixed = reader.count(1, "a flag")? == 1;
        let counts = reader.table(pairs.len(), k, "the counts")?;
        let class_totals = reader.numbers(k, 0.0, "the counts")?;
        let robust = (estimator == Estimator::Robust && k > 1)
            .then(|| read_robust(&mut reader, &pairs, k))
            .transpose()?;

        let [classifier_trust] = reader.array(0.0, "the trust in the classifier")?;
        reader.expect(n_tasks, 8 * k, "the number of tasks")?;
        let mut posteriors = Posteriors::zeros(n_tasks, k)?;
        reader.fill(&mut posteriors.probas, 0.0, "the probabilities")?;
        let n_unlabelled = reader.count(n_tasks, "the unlabelled tasks")?;
        posteriors.unlabelled = reader.indices(n_unlabelled, n_tasks, "the unlabelled tasks")?;
        let n_iterations = reader.count(usize::MAX, "the loss history")?;
        let trace = Trace {
            values: reader.numbers(n_iterations, f64::MIN, "the loss history")?,
            converged: reader.count(1, "a flag")? == 1,
        };
        let [log_likelihood] = reader.array(f64::MIN, "the log-likelihood")?;
        let flags = reader.count(u32::MAX as usize, "the warnings")? as u32;
        let text = String::from_utf8(memory::copied(reader.text("the warnings")?)?)
            .map_err(|_| damaged("the warnings"))?;
        reader.finish()?;
        let (pairs, warnings) = (Arc::new(pairs), Warnings::from_parts(flags, text));
        Ok(Self {
            estimator,
            names,
            pairs,
            parameters,
            prior_is_fixed,
            typical,
            counts,
            class_totals,
            robust,
            classifier_trust,
            posteriors,
            trace,
            log_likelihood,
            warnings,
        })
    }
}

fn read_pairs(reader: &mut Reader, n_workers: usize, k: usize) -> Result<Pairs> {
    let sizes = reader.indices(n_workers, k + 1, "the workers' labels")?;
    let labels = reader.indices(sizes.iter().map(|&size| size as usize).sum(), k, "the workers' labels")?;
    let workers =
        sizes.iter().zip(0..).flat_map(|(&size, worker)| std::iter::repeat_n(worker, size as usize));
    let pairs = workers.zip(labels.iter().copied());
    if labels.is_empty() || labels.len() > u32::MAX as usize || !pairs.clone().is_sorted_by(|a, b| a < b) {
        return Err(damaged("the workers' labels"));
    }
    Pairs::from_sorted(reader.context, n_workers, pairs)
}

fn write_parameters(writer: &mut Writer, parameters: &Parameters, typical: &Typical) -> io::Result<()> {
    writer.numbers(&parameters.priors)?;
    writer.table(&parameters.errors)?;
    writer.table(&typical.rows)?;
    writer.numbers(&typical.diagonal)
}

fn read_parameters(reader: &mut Reader, pairs: &Pairs, k: usize) -> Result<(Parameters, Typical)> {
    let priors = reader.numbers(k, f64::MIN_POSITIVE, "the prior")?;
    let errors = reader.table(pairs.len(), k, "the matrices")?;
    let mut typical = Typical::zeros(pairs, k)?;
    typical.rows = reader.table(typical.rows.n_rows(), k, "the typical matrix")?;
    typical.diagonal = reader.numbers(k, 0.0, "the typical matrix")?;
    Ok((Parameters { priors, errors }, typical))
}

fn read_robust(reader: &mut Reader, pairs: &Pairs, k: usize) -> Result<Robust> {
    let n_workers = pairs.n_workers();
    let leaders = reader.indices(n_workers, n_workers, "the near-copies")?;
    if !leaders
        .iter()
        .zip(0..)
        .all(|(&leader, worker)| leader <= worker && leaders[leader as usize] == leader)
    {
        return Err(damaged("the near-copies"));
    }
    let boosts = reader.numbers(n_workers, -1.0, "the skills")?;
    let (scoring, scoring_typical) = read_parameters(reader, pairs, k)?;
    let [redundancy, sharpness] = reader.array(0.0, "the tempering")?;
    let moments = reader.array(f64::MIN, "the dependence")?;
    let tallies = memory::copied(reader.numbers(3 * n_workers, 0.0, "the tallies")?.as_chunks().0)?;
    let shares = reader.table(pairs.len(), k, "the vote shares")?;
    let share_totals = reader.numbers(k, 0.0, "the vote shares")?;
    Ok(Robust {
        leaders,
        boosts,
        scoring,
        scoring_typical,
        tempering: Tempering { redundancy, sharpness },
        moments,
        tallies,
        shares,
        share_totals,
    })
}
