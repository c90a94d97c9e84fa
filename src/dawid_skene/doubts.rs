//! The warnings of a fit.

use super::Estimator;
use super::fit::Estimate;
use super::problem::Problem;
use crate::{Context, Result, Warning, memory};

/// Workers or classes named in one warning.
const NAMED: usize = 5;

pub fn raise(context: &mut Context, problem: &Problem, estimate: &Estimate) -> Result<()> {
    let (options, base) = (&problem.options, context.index_base);
    if !estimate.trace.converged && options.tol > f64::NEG_INFINITY {
        context.warn(
            Warning::NotConverged,
            format!("the fit had not converged after {} iterations; allow it more", options.n_iter),
        );
    }

    if options.classifier.is_some() && problem.known.classifier.is_none() {
        context.warn(
            Warning::OddInput,
            "the classifier was ignored: it agrees with the votes no more than chance would",
        );
    }

    let mut seen = memory::zeroed::<bool>(problem.k)?;
    problem.pairs.labels().iter().for_each(|&label| seen[label as usize] = true);
    if let Some(classes) = listed((0..problem.k).filter(|&class| !seen[class]), |class| {
        problem.names.classes.get(class).quoted(base)
    }) {
        context.warn(Warning::UnseenClass, format!("no vote is for class {classes}"));
    }

    let worker = |worker| problem.names.workers.get(worker).quoted(base);
    let leaders = estimate.robust.as_ref().map_or(&[][..], |robust| &robust.leaders);
    let copies = (0..leaders.len()).filter(|&worker| leaders[worker] as usize != worker);
    if let Some(copies) =
        listed(copies, |copy| format!("{} of {}", worker(copy), worker(leaders[copy] as usize)))
    {
        context.warn(
            Warning::NearCopies,
            format!("some workers are near-copies of others, and each group counts once: {copies}"),
        );
    }

    if let Some(reason) = unidentified(context, problem, leaders)? {
        context.warn(
            Warning::NotIdentifiable,
            format!("the votes cannot identify the model: {reason}; add a rater, gold or history"),
        );
    }
    Ok(())
}

/// The first few names, and how many more there are; `None` if there are none.
fn listed(mut items: impl Iterator<Item = usize>, name: impl Fn(usize) -> String) -> Option<String> {
    let names: Vec<_> = items.by_ref().take(NAMED).map(name).collect();
    match items.count() {
        0 => (!names.is_empty()).then(|| names.join(", ")),
        more => Some(format!("{} and {more} more", names.join(", "))),
    }
}

/// Full matrices need three views of some task (Kruskal, 1977). With two, very different matrices and priors
/// predict the same votes. One coin for each worker needs two.
fn unidentified(context: &mut Context, problem: &Problem, leaders: &[u32]) -> Result<Option<&'static str>> {
    let needed = match problem.options.estimator {
        Estimator::Majority => return Ok(None),
        Estimator::OneCoin => 2,
        Estimator::Robust | Estimator::Classic => 3,
    };
    if problem.k == 1
        || problem.options.history.is_some()
        || problem.earlier.is_some()
        || problem.known.classifier.is_some()
    {
        return Ok(None);
    }
    let rater = |&vote: &u32| {
        let worker = problem.pairs.workers()[vote as usize];
        leaders.get(worker as usize).copied().unwrap_or(worker)
    };
    let has_enough = |votes: &[u32]| {
        let mut raters = votes.iter().map(rater);
        let first = raters.next();
        let second = raters.find(|&rater| Some(rater) != first);
        second.is_some() && (needed == 2 || raters.any(|rater| Some(rater) != first && Some(rater) != second))
    };
    let anchored = |(task, votes): (usize, &[u32])| {
        has_enough(votes) || (!votes.is_empty() && problem.known.gold_of(task).is_some())
    };
    let mut identified = [f64::from(problem.votes().tasks().any(anchored))];
    context.sum_across([&mut identified])?;
    let reason = if needed == 2 {
        "no task has two raters"
    } else {
        "no task has three raters, and two cannot tell their own errors from the classes"
    };
    Ok((identified[0] == 0.0).then_some(reason))
}
