//! What must hold for any bytes given to the table readers. A test and a fuzzer share it.

use truelabel::io::{self, Input, Na, SimilarLabels, TableOptions};
use truelabel::{Context, Error, Result};

pub fn options(mut rarely: impl FnMut() -> bool) -> TableOptions {
    TableOptions {
        header: rarely().then(&mut rarely),
        wide: rarely(),
        delimiter: rarely().then_some(b' '),
        count_column: rarely().then(|| "count".into()),
        raters: Vec::from_iter(rarely().then(|| "x".into())),
        na: rarely().then_some(Na::Class),
        similar_labels: rarely().then_some(SimilarLabels::Merge),
        ..TableOptions::default()
    }
}

/// Runs every reader, and returns which accepted the files.
pub fn read_all(first: &[u8], second: &[u8], options: &TableOptions) -> [bool; 4] {
    let input = |bytes| Input::new("data", bytes);
    let votes = |context: &mut Context| io::read_votes(context, input(first)?, options, None);
    type Reader<'a> = &'a dyn Fn(&mut Context) -> Result<()>;
    let readers: [Reader; 4] = [
        &|context| {
            let votes = votes(context)?;
            let annotations = votes.annotations(context).expect("votes that were read can be grouped");
            assert!(votes.counts.is_none_or(|counts| counts.len() == annotations.n_tasks()));
            Ok(())
        },
        &|context| {
            let [tasks, labels] = io::read_gold(context, input(first)?, options, None)?;
            assert_eq!(tasks.codes().len(), labels.codes().len());
            Ok(())
        },
        &|context| {
            let files = io::read_examples(context, input(first)?, input(second)?, options)?;
            assert_eq!(files.labels.len(), files.probabilities.rows);
            assert!(files.labels.iter().all(|&label| (label as usize) < files.probabilities.classes));
            assert!(files.tasks.is_none_or(|tasks| tasks.codes().len() == files.labels.len()));
            Ok(())
        },
        &|context| {
            let (mut votes, file) =
                (votes(context)?, io::read_probabilities(context, input(second)?, options)?);
            let values = io::align_probabilities(context, &mut votes, file)?;
            assert_eq!(values.len(), votes.tasks.ids().len() * votes.labels.ids().len());
            Ok(())
        },
    ];
    readers.map(|read| match read(&mut Context::default()) {
        Ok(()) => true,
        Err(Error::Format(_)) => false,
        Err(other) => panic!("{other:?}"),
    })
}
