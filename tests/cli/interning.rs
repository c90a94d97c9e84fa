//! The numbering of text ids.

use std::collections::BTreeSet;
use truelabel::MISSING;
use truelabel::annotations::{Id, TextColumnBuilder};

#[test]
fn ids_are_numbered_in_bytewise_order_however_they_are_added() {
    let mut random = fastrand::Rng::with_seed(1);
    for (rows, longest) in [(0, 0), (1, 0), (300, 3), (5_000, 30), (100_000, 24)] {
        // Few letters make long shared prefixes, and NUL looks like the padding of a sort key.
        let mut text = || {
            let prefix = &b"https://example.org/"[..10 * random.usize(..3)];
            let rest: Vec<_> =
                (0..random.usize(..=longest)).map(|_| [0, b'a', 255][random.usize(..3)]).collect();
            (random.u8(..20) > 0).then(|| [prefix, &rest].concat())
        };
        let texts: Vec<_> = (0..rows).map(|_| text()).collect();
        let mut builder = TextColumnBuilder::default();
        let (first, second) = texts.split_at(rows / 3);
        first.iter().for_each(|text| builder.push(text.as_deref()).unwrap());
        builder.extend(second.iter().map(Option::as_deref)).unwrap();
        let column = builder.finish(&mut truelabel::Context::default()).unwrap();

        let distinct: BTreeSet<_> = texts.iter().flatten().map(|text| Id::Text(text)).collect();
        assert!(column.ids().iter().eq(distinct));
        let decoded =
            column.codes().iter().map(|&code| (code != MISSING).then(|| column.ids().get(code as usize)));
        assert!(decoded.eq(texts.iter().map(|text| text.as_deref().map(Id::Text))));
    }
}
