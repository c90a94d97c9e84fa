//! Building annotations.

use crate::crowd::{Crowd, ESTIMATORS, assert_fails, errors, text, with};
use fastrand::Rng;
use truelabel::annotations::{Annotations, Column, Id, Sizes};
use truelabel::dawid_skene::{FitOptions, fit};
use truelabel::{Context, Layout, MISSING};

/// The (task, worker, label) of every vote, sorted, after checking that each task's are in order.
fn rows_of(annotations: &Annotations) -> Vec<[i32; 3]> {
    let (pairs, mut rows) = (annotations.pairs(), Vec::new());
    assert_eq!(annotations.votes().tasks().count(), annotations.n_tasks());
    for (task, votes) in annotations.votes().tasks() {
        assert!(votes.is_sorted());
        let row = |&vote: &u32| [task as u32, pairs.workers()[vote as usize], pairs.labels()[vote as usize]];
        rows.extend(votes.iter().map(row).map(|row| row.map(|index| index as i32)));
    }
    rows.sort();
    rows
}

#[test]
fn grouping_keeps_every_vote_for_any_shape() {
    let random = &mut Rng::with_seed(1);
    let shapes = [
        (1, 1, 1, 1..=1),
        (4_000, 50, 3, 0..=70),
        (90_000, 9, 2, 0..=2),
        (5, 900, 4, 100..=3000),
        (900, 5000, 700, 0..=5),
    ];
    for (tasks, workers, classes, votes) in shapes {
        let mut crowd = Crowd::random(random, Sizes { tasks, workers, classes }, votes);
        crowd.rows.iter_mut().skip(5).step_by(50).for_each(|row| row[2] = MISSING);
        let annotations = crowd.annotations();
        crowd.rows.retain(|row| row[2] != MISSING);
        crowd.rows.sort();
        assert_eq!(rows_of(&annotations), crowd.rows);
    }
}

#[test]
fn tasks_of_every_length_are_sorted() {
    let random = &mut Rng::with_seed(2);
    for n in 1..=66 {
        let crowd = Crowd::random(random, Sizes { tasks: 50, workers: 200, classes: 2 }, n..=n);
        assert_eq!(rows_of(&crowd.annotations()).len(), 50 * n);
    }
}

#[test]
fn the_order_of_the_rows_changes_no_bit() {
    let random = &mut Rng::with_seed(3);
    for tasks in [30, 20_000] {
        let mut crowd = Crowd::random(random, Sizes { tasks, workers: 40, classes: 3 }, 0..=8);
        for estimator in ESTIMATORS {
            let first = crowd.fit(with(estimator));
            random.shuffle(&mut crowd.rows);
            let second = crowd.fit(with(estimator));
            assert!(first.probas() == second.probas() && errors(&first) == errors(&second));
        }
    }
}

#[test]
fn every_constructor_gives_the_same_annotations() {
    let crowd = Crowd::of("aa? bcb ??a ??? aba");
    let wanted = rows_of(&crowd.annotations());
    let context = &mut Context::default();
    for spread in [1i64, 1 << 40, 1 << 61] {
        let [tasks, workers, labels] = crowd.columns().map(|column| {
            let ids: Vec<_> = column
                .iter()
                .map(|&id| if id == MISSING { i64::MIN } else { (i64::from(id) - 2) * spread })
                .collect();
            Column::from_integers(&mut Context::default(), &ids, true).unwrap()
        });
        let annotations = Annotations::from_columns(context, &tasks, &workers, &labels).unwrap();
        assert_eq!(rows_of(&annotations), wanted);
        assert_eq!(annotations.names().tasks.get(0), Id::Integer(-2 * spread));
    }
    let [tasks, workers, labels] = crowd.columns().map(|column| {
        let names: Vec<_> = column.iter().map(|&id| (id != MISSING).then(|| format!("id {id}"))).collect();
        Column::from_text(
            &mut Context::default(),
            names.iter().map(|name| name.as_deref().map(str::as_bytes)),
        )
        .unwrap()
    });
    assert_eq!(rows_of(&Annotations::from_columns(context, &tasks, &workers, &labels).unwrap()), wanted);

    let (sizes, matrix) = (Sizes { tasks: 5, workers: 3, classes: 0 }, &crowd.columns()[2]);
    assert_eq!(rows_of(&Annotations::from_matrix(context, matrix, sizes).unwrap()), wanted);
    (context.layout, context.index_base) = (Layout::ColumnMajor, 1);
    let from_one = |label: i32| if label == MISSING { label } else { label + 1 };
    let mut transposed: Vec<_> = (0..15).map(|at| from_one(matrix[at % 5 * 3 + at / 5])).collect();
    assert_eq!(rows_of(&Annotations::from_matrix(context, &transposed, sizes).unwrap()), wanted);
    transposed[7] = 0;
    assert_fails(
        Annotations::from_matrix(context, &transposed, sizes),
        "labels[3][2] is 0, but indices start at 1",
    );
}

#[test]
fn a_factor_keeps_its_unused_levels() {
    let context = &mut Context::default();
    let column = text("low mid high").take(context, "codes", &[0, MISSING, 2]).unwrap();
    assert_eq!(column.codes(), [1, MISSING, 0]);
    assert_eq!(column.ids().get(2), Id::Text(b"mid"));
    assert_fails(text("a b").take(context, "codes", &[0, 2]), "codes[1] is 2, but there are 2 levels");
}

#[test]
fn bad_rows_are_named() {
    let build = |rows: &[[i32; 3]], sizes| {
        Crowd { rows: rows.to_vec(), sizes }.annotations_in(&mut Context::default())
    };
    let (inferred, five) = (Sizes::default(), Sizes { classes: 5, ..Sizes::default() });
    assert_fails(build(&[], inferred), "no rows");
    assert_fails(build(&[[0, 0, MISSING]], inferred), "every label is missing");
    assert_fails(build(&[[0, 0, 0], [0, 1, 7]], five), "labels[1] is 7, but there are 5 classes");
    assert_fails(build(&[[0, 0, 0], [0, -1, 0]], five), "workers[1] is -1, but indices start at 0");
    assert_fails(build(&[[MISSING, 0, 0]], five), "tasks[0] is missing");
    assert_fails(build(&[[0, 0, 70_000]], inferred), "70001 classes, but the limit is 65536");
    assert_fails(build(&[[0, 0, 0]], Sizes { tasks: usize::MAX, ..five }), "the limit is 2147483647");
}

#[test]
fn a_declared_count_may_be_far_beyond_the_rows() {
    let crowd =
        Crowd { rows: vec![[2_999_999, 0, 1]], sizes: Sizes { tasks: 3_000_000, ..Sizes::default() } };
    let model = fit(&mut Context::default(), &crowd.annotations(), &FitOptions::default()).unwrap();
    assert_eq!((model.verdict(0), model.verdict(2_999_999).unwrap().class), (None, 1));
}

#[test]
fn a_large_matrix_gives_its_cells_in_either_layout() {
    let (random, context) = (&mut Rng::with_seed(4), &mut Context::default());
    let sizes = Sizes { tasks: 5003, workers: 37, classes: 0 };
    let cells: Vec<_> =
        (0..5003 * 37).map(|_| if random.u8(..4) == 0 { random.i32(0..3) } else { MISSING }).collect();
    for layout in [Layout::RowMajor, Layout::ColumnMajor] {
        let row = |(at, &label)| {
            [layout.index([5003, 37], at)[0] as i32, layout.index([5003, 37], at)[1] as i32, label]
        };
        let mut wanted: Vec<_> =
            cells.iter().enumerate().filter(|cell| *cell.1 != MISSING).map(row).collect();
        wanted.sort();
        context.layout = layout;
        assert_eq!(rows_of(&Annotations::from_matrix(context, &cells, sizes).unwrap()), wanted);
    }
}
