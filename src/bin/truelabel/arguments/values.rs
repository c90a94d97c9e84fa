//! The values that flags take.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use std::path::PathBuf;
use truelabel::dawid_skene::{Estimator, Stop};
use truelabel::noise::{Filter, PyMethod, Score};

type Choices<T> = &'static [(&'static str, T)];

pub const ESTIMATORS: Choices<Estimator> = &[
    ("robust", Estimator::Robust),
    ("classic", Estimator::Classic),
    ("one-coin", Estimator::OneCoin),
    ("majority", Estimator::Majority),
];
pub const STOPS: Choices<Stop> = &[("likelihood", Stop::Likelihood), ("crowd-kit", Stop::CrowdKit)];
pub const FILTERS: Choices<Filter> = &[
    ("prune-by-noise-rate", Filter::PruneByNoiseRate),
    ("prune-by-class", Filter::PruneByClass),
    ("both", Filter::Both),
    ("confident-learning", Filter::ConfidentLearning),
    ("predicted-neq-given", Filter::PredictedNeqGiven),
    ("low-self-confidence", Filter::LowSelfConfidence),
    ("low-normalized-margin", Filter::LowNormalizedMargin),
    ("posterior", Filter::Posterior),
];
pub const SCORES: Choices<Score> = &[
    ("self-confidence", Score::SelfConfidence),
    ("normalized-margin", Score::NormalizedMargin),
    ("confidence-weighted-entropy", Score::ConfidenceWeightedEntropy),
];
pub const PY_METHODS: Choices<PyMethod> = &[
    ("cnt", PyMethod::Cnt),
    ("eqn", PyMethod::Eqn),
    ("marginal", PyMethod::Marginal),
    ("marginal-ps", PyMethod::MarginalPs),
    ("mle", PyMethod::Mle),
];

/// Takes a choice's name, also with the underscores that Python's libraries use.
pub fn one_of<T: Copy + Send + Sync>(choices: Choices<T>) -> impl TypedValueParser<Value = T> {
    let names =
        choices.iter().map(|(name, _)| PossibleValue::new(name).alias(&*name.replace('-', "_").leak()));
    PossibleValuesParser::new(names).map(|given| {
        let given = given.replace('_', "-");
        choices.iter().find(|(name, _)| *name == given).expect("the name has been checked").1
    })
}

pub fn name_of<T: PartialEq>(choices: Choices<T>, value: T) -> &'static str {
    choices.iter().find(|(_, choice)| *choice == value).expect("every choice has a name").0
}

pub fn number(text: &str) -> Result<f64, String> {
    text.trim().parse().ok().filter(|value: &f64| !value.is_nan()).ok_or_else(|| "it is not a number".into())
}

pub fn resamples(text: &str) -> Result<usize, String> {
    text.parse()
        .ok()
        .filter(|&count| count == 0 || count >= 10)
        .ok_or_else(|| "it is 0, or at least 10".into())
}

pub fn share(text: &str) -> Result<(String, f64), String> {
    let (class, share) =
        text.rsplit_once('=').ok_or("give each class and its share, as in cat=0.9,dog=0.1")?;
    let share = Some(number(share)?).filter(|share| (0.0..=1.0).contains(share));
    Ok((class.trim().to_owned(), share.ok_or("a share is from 0 to 1")?))
}

pub fn delimiter(text: &str) -> Result<u8, String> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("it must be one ASCII character other than a quote, or \"tab\"".into()),
    }
}

pub fn encoding(label: &str) -> Result<String, String> {
    let label = match &*label.to_lowercase().replace('_', "-") {
        "utf-8-sig" => "utf-8",
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        _ => label,
    };
    // Python spells them latin-1, utf_8 and utf-16-le.
    let spellings = [
        label.to_owned(),
        label.replace('_', "-"),
        label.replace(['-', '_'], ""),
        label.replace("16-", "16"),
    ];
    let known = spellings
        .into_iter()
        .find(|label| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).is_some());
    known.ok_or_else(|| "try windows-1252, macintosh, shift_jis, gbk or utf-16le".into())
}

pub fn file_name(text: &str) -> Result<PathBuf, String> {
    if text == "-" { Err("this must be a file".into()) } else { Ok(text.into()) }
}
