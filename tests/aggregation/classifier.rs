//! A classifier's probabilities in a fit.

use crate::crowd::{ESTIMATORS, assert_close, assert_fails, with};
use crate::simulation::{Sample, World, score};
use fastrand::Rng;
use truelabel::dawid_skene::{Classifier, FitOptions, fit};
use truelabel::noise::Probabilities;
use truelabel::{Context, Warning};

/// Probabilities from Gaussian scores, in which the true class leads by `lead`. They are calibrated if `sharpness` is 1.
pub fn classify(
    random: &mut Rng,
    truth: &[usize],
    k: usize,
    lead: f64,
    sharpness: f64,
) -> (Vec<f64>, Classifier) {
    let mut normal = || (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
    let mut probabilities = Vec::new();
    for &class in truth {
        let odds: Vec<_> = (0..k)
            .map(|other| (sharpness * lead.max(1.0) * (normal() + f64::from(other == class) * lead)).exp())
            .collect();
        probabilities.extend(odds.iter().map(|own| own / odds.iter().sum::<f64>()));
    }
    let view = Probabilities::new(
        &mut Context::default(),
        "probabilities",
        probabilities.as_slice(),
        truth.len(),
        k,
    )
    .unwrap();
    let classifier = Classifier::new(&view).unwrap();
    (probabilities, classifier)
}

/// The last hundred tasks have no votes.
fn sample(random: &mut Rng, k: usize, votes: usize) -> Sample {
    let mut sample = World::new(random, 20, k, false).sample(random, 2000, votes);
    sample.crowd.rows.retain(|row| row[0] < 1900);
    sample
}

#[test]
fn a_good_or_overconfident_classifier_beats_either_source() {
    let random = &mut Rng::with_seed(1);
    for (k, votes, sharpness) in [(2, 1, 1.0), (3, 2, 4.0), (5, 3, 1.0), (18, 2, 3.0)] {
        let Sample { crowd, truth, .. } = sample(random, k, votes);
        let (alone, classifier) = classify(random, &truth, k, 2.0, sharpness);
        let model = crowd.fit(FitOptions { classifier: Some(&classifier), ..FitOptions::default() });
        let [both, alone, voted] = [model.probas(), &alone, crowd.fit(FitOptions::default()).probas()]
            .map(|probas| score(probas, &truth));
        assert!(
            both.0 >= alone.0.max(voted.0) - 0.005 && both.1 < alone.1.min(voted.1) + 0.01,
            "K={k}: {both:?} {alone:?} {voted:?}"
        );
        assert!(model.classifier_trust() == 1.0 && (1900..2000).all(|task| model.verdict(task).is_some()));
    }
}

#[test]
fn it_helps_every_estimator_and_a_useless_one_is_ignored() {
    let random = &mut Rng::with_seed(2);
    let Sample { crowd, truth, .. } = sample(random, 3, 3);
    let [good, useless] = [2.0, 0.0].map(|lead| classify(random, &truth, 3, lead, 2.0).1);
    for estimator in ESTIMATORS {
        let [without, good, useless] = [None, Some(&good), Some(&useless)]
            .map(|classifier| crowd.fit(FitOptions { classifier, ..with(estimator) }));
        assert!(score(good.probas(), &truth).0 > score(without.probas(), &truth).0 + 0.04, "{estimator:?}");
        assert_close(useless.probas(), without.probas(), 1e-12, "probas");
        assert!(useless.classifier_trust() == 0.0 && useless.warnings().has(Warning::OddInput));
    }
}

#[test]
fn a_classifier_of_the_wrong_shape_is_refused() {
    let random = &mut Rng::with_seed(3);
    let classifier = classify(random, &[0, 1], 2, 1.0, 1.0).1;
    let options = FitOptions { classifier: Some(&classifier), ..FitOptions::default() };
    assert_fails(
        fit(&mut Context::default(), &sample(random, 2, 1).crowd.annotations(), &options),
        "2 rows of 2 classes, but the annotations have 2000 tasks",
    );
}
