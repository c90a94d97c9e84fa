//! Each command, on the samples.

use crate::support::{Folder, assert_has, assert_near, column, npy};
use truelabel::Context;
use truelabel::annotations::{Annotations, Column, Sizes};
use truelabel::dawid_skene::{FitOptions, fit};

#[test]
fn aggregate_finds_the_true_labels_and_sums_up() {
    let folder = Folder::new();
    let outcome = folder.ok("aggregate votes.csv --probas --score gold.csv");
    assert_eq!(outcome.header(), "task,label,confidence,p_cat,p_dog,p_fox");
    let (labels, gold) = (outcome.column("label"), column(&folder.read("gold.csv"), "label"));
    let right = labels.iter().step_by(6).zip(&gold).filter(|(label, gold)| label == gold).count();
    assert!(right >= 9);
    for (task, label) in labels.iter().enumerate() {
        assert_eq!(outcome.numbers("confidence")[task], outcome.numbers(&format!("p_{label}"))[task]);
    }
    for part in
        ["300 votes, 60 tasks, 8 workers, 3 classes", "converged after", "class shares", "w07 (", "w08 ("]
    {
        assert_has(&outcome.stderr, part);
    }
    assert_has(&outcome.stderr, &format!("{right}0.0% of 10 tasks right"));
}

#[test]
fn the_order_of_rows_does_not_matter() {
    let folder = Folder::new();
    let votes = folder.read("votes.csv");
    let mut lines: Vec<_> = votes.lines().collect();
    fastrand::Rng::with_seed(3).shuffle(&mut lines[1..]);
    folder.write("shuffled.csv", lines.join("\n"));
    assert_eq!(folder.ok("aggregate shuffled.csv").stdout, folder.ok("aggregate votes.csv").stdout);
}

#[test]
fn missing_labels_and_ties_are_shown() {
    let folder = Folder::new();
    folder.write("in.csv", "task,worker,label\n1,x,b\n1,y,a\n2,x,\n3,x,b\n");
    let outcome = folder.ok("aggregate in.csv --estimator majority");
    assert_eq!(outcome.stdout, "task,label,confidence\n1,a,0.5\n2,,\n3,b,1\n");
    assert_has(&outcome.stderr, "1 task left without a label");
    assert_has(&outcome.stderr, "1 task given the first of the tied classes");
}

#[test]
fn the_fits_flags_reach_it() {
    let folder = Folder::new();
    let stderr = |flags: &str| folder.ok(&format!("aggregate votes.csv {flags}")).stderr;
    assert_has(
        &stderr("--estimator one-coin --n-iter 37 --tol -inf"),
        "one-coin estimator, stopped after 37",
    );
    assert_has(&stderr("--estimator classic --n-iter 2"), "warning: the fit had not converged");
    assert_has(&stderr("--prior fox=0.7,cat=0.2,dog=0.1"), "fox 70.0%, cat 20.0%, dog 10.0%");
    folder.fails("aggregate votes.csv --prior cat=0.5,dog=0.5", 1, "no share for the class \"fox\"");
    folder.write("gold.csv", "task,label\nphoto-01,fox\nphoto-02,dog\nunknown,cat\n");
    let outcome = folder.ok("aggregate votes.csv --gold gold.csv");
    assert_has(&outcome.stdout, "photo-01,fox,1\nphoto-02,dog,1\n");
    assert_has(&outcome.stderr, "warning: 1 gold task is not in the annotations");
    folder.write("gold.csv", "task,label\nphoto-01,owl\n").fails(
        "aggregate votes.csv --gold gold.csv",
        1,
        "\"owl\"",
    );
}

#[test]
fn counted_patterns_fit_as_the_rows_written_out() {
    let folder = Folder::new();
    let (mut table, mut firsts) = (String::from("x,y,z\n"), Vec::new());
    for (pattern, count) in folder.read("panel.csv").lines().skip(1).filter_map(|row| row.rsplit_once(',')) {
        firsts.push(table.lines().count() - 1);
        table += &format!("{pattern}\n").repeat(count.parse().unwrap());
    }
    let written_out = folder.write("in.csv", table).ok("aggregate in.csv --probas").numbers("p_ill");
    let expected: Vec<_> = firsts.iter().map(|&row| written_out[row]).collect();
    assert_near(&folder.ok("aggregate panel.csv --probas").numbers("p_ill"), &expected, 1e-6);
}

#[test]
fn a_saved_model_predicts_what_the_fit_found() {
    let folder = Folder::new();
    let fitted = folder.ok("aggregate votes.csv --probas --save crowd.model");
    let predicted = folder.ok("predict crowd.model votes.csv --probas");
    assert_eq!((predicted.header(), predicted.column("label")), (fitted.header(), fitted.column("label")));
    assert_eq!(folder.ok("predict crowd.model new-votes.csv").column("task").len(), 6);
    folder.write("in.csv", "task,worker,label\nswapped,w08,cat\nunknown,newcomer,dog\nunknown,w01,NA\n");
    assert_eq!(folder.ok("predict crowd.model in.csv").column("label"), ["dog", "dog"]);
    folder.write("in.csv", "task,worker,label\nt,w01,owl\n").fails(
        "predict crowd.model in.csv",
        1,
        "in.csv, line 2: the label \"owl\"",
    );
    folder.fails("predict votes.csv in.csv", 1, "votes.csv: ");
    folder.fails("predict crowd.model in.csv -o crowd.model", 2, "would overwrite");
}

#[test]
fn a_model_with_numbers_for_ids_predicts_too() {
    let (folder, context) = (Folder::new(), &mut Context::default());
    let (tasks, workers, labels) = ([0, 0, 1, 1], [0, 10, 0, 10], [0, 0, 1, 1]);
    let [a, b, c] = [tasks, workers, labels]
        .map(|values| Column::from_integers(&mut Context::default(), &values, false).unwrap());
    let by_id = Annotations::from_columns(context, &a, &b, &c).unwrap();
    for annotations in
        [by_id, Annotations::from_indices(context, &tasks, &workers, &labels, Sizes::default()).unwrap()]
    {
        fit(context, &annotations, &FitOptions::default())
            .unwrap()
            .save(&mut Context::default(), &folder.path("crowd.model"))
            .unwrap();
        let outcome = folder.write("in.csv", "task,0,10\na,1,1\nb,0,0\n").ok("predict crowd.model in.csv");
        assert_eq!(outcome.column("label"), ["1", "0"]);
    }
}

#[test]
fn workers_names_near_copies() {
    let mut random = fastrand::Rng::with_seed(4);
    let row = |task: usize| {
        let [a, b, c, d] = [(); 4].map(|()| (task + usize::from(random.u8(..4) == 0)) % 2);
        format!("{task},{a},{b},{c},{d},{b}\n")
    };
    let folder = Folder::new();
    folder.write("in.csv", format!("task,a,b,c,d,e\n{}", (0..300).map(row).collect::<String>()));
    assert_eq!(folder.ok("workers in.csv --resamples 0").column("copy_of"), ["", "", "", "", "b"]);
}

#[test]
fn a_classifier_labels_the_tasks_without_votes() {
    let folder = Folder::new();
    let (votes, probs) = (folder.read("votes.csv"), folder.read("probs.csv"));
    let all_votes = folder.ok("aggregate votes.csv").column("label");
    let fewer = votes.lines().take(1 + 5 * 50).collect::<Vec<_>>().join("\n");
    let outcome = folder.write("in.csv", &fewer).ok("aggregate in.csv --probs probs.csv --probas");
    assert_has(&outcome.stderr, "trusted to");
    let labels = outcome.column("label");
    assert!(labels.len() == 60 && (50..60).filter(|&task| labels[task] == all_votes[task]).count() >= 8);

    let reversed = |line: &str| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n";
    let lines: Vec<_> = probs.lines().map(reversed).collect();
    folder.write("other.csv", lines[..1].iter().chain(lines[1..].iter().rev()).cloned().collect::<String>());
    assert_eq!(folder.ok("aggregate in.csv --probs other.csv --probas").stdout, outcome.stdout);

    let values = ["cat", "dog", "fox"].into_iter().flat_map(|class| column(&probs, class));
    folder.write(
        "probs.npy",
        npy("<f8", true, "60, 3", values.flat_map(|p| p.parse::<f64>().unwrap().to_le_bytes())),
    );
    folder.fails("aggregate in.csv --probs probs.npy", 1, "as a table with a column named task");
    let by_row = (1..=50)
        .fold(fewer, |votes, task| votes.replace(&format!("photo-{task:02}"), &(task - 1).to_string()));
    assert_eq!(
        folder
            .write("in.csv", by_row)
            .ok("aggregate in.csv --probs probs.npy --classes cat,dog,fox")
            .column("label"),
        labels
    );
    folder.write("other.csv", probs.replace("photo-07", "photo-70"));
    folder.fails("aggregate votes.csv --probs other.csv", 1, "task \"photo-07\" has votes, but no row");
}

#[test]
fn workers_tells_the_guesser_from_the_swapper() {
    let outcome = Folder::new().ok("workers votes.csv --per-class");
    assert_eq!(outcome.column("worker")[6..], ["w07", "w08"]);
    assert_eq!(outcome.numbers("answers").iter().sum::<f64>(), 300.0);
    let [low, accuracy, high] =
        ["accuracy_low", "accuracy", "accuracy_high"].map(|name| outcome.numbers(name));
    assert!((0..8).all(|worker| low[worker] < accuracy[worker] && accuracy[worker] <= high[worker]));
    assert!(high[6] < low[0] && high[7] < low[0]);
    assert!(outcome.numbers("information")[7] > 2.0 * outcome.numbers("information")[6]);
    assert!(outcome.numbers("sensitivity_cat")[7] < 0.3 && outcome.numbers("sensitivity_fox")[7] > 0.5);
}

#[test]
fn issues_lists_wrong_labels_worst_first() {
    const WRONG: [f64; 7] = [14.0, 24.0, 39.0, 40.0, 44.0, 49.0, 50.0];
    let folder = Folder::new();
    let outcome = folder.ok("issues --labels labels.csv --probs probs.csv --filter-by predicted_neq_given");
    assert_eq!(outcome.header(), "row,given,suggested,score,task");
    let (rows, labels) = (outcome.numbers("row"), column(&folder.read("labels.csv"), "label"));
    assert!(
        WRONG.iter().all(|row| rows.contains(row)) && rows.len() < 10 && outcome.numbers("score").is_sorted()
    );
    assert!(rows.iter().map(|&row| &labels[row as usize]).eq(&outcome.column("given")));
    folder.write("probs.csv", folder.read("probs.csv").replacen(",0.", ",3.", 1));
    folder.fails("issues --labels labels.csv --probs probs.csv", 1, "probs.csv: ");
}

#[test]
fn noise_gives_matrices_that_sum_to_one_in_either_order() {
    let folder = Folder::new();
    let outcome = folder.ok("noise --labels labels.csv --probs probs.csv");
    let (noise, inverse) = (outcome.numbers("noise"), outcome.numbers("inverse_noise"));
    for class in 0..3 {
        let sums = [noise[3 * class..][..3].iter().sum(), inverse[class..].iter().step_by(3).sum()];
        assert_near(&sums, &[1.0, 1.0], 1e-9);
    }
    assert_near(
        &[outcome.numbers("prior").iter().sum(), outcome.numbers("count").iter().sum()],
        &[3.0, 60.0],
        1e-9,
    );
    let by_column =
        ["cat", "dog", "fox"].into_iter().flat_map(|class| column(&folder.read("probs.csv"), class));
    folder.write(
        "probs.npy",
        npy("<f8", true, "60, 3", by_column.flat_map(|p| p.parse::<f64>().unwrap().to_le_bytes())),
    );
    assert_eq!(
        folder.ok("noise --labels labels.csv --probs probs.npy --classes cat,dog,fox").stdout,
        outcome.stdout
    );
}

#[test]
fn bad_usage_is_2_and_bad_input_is_1() {
    let folder = Folder::new();
    folder.fails("aggregate", 2, "<FILE>");
    folder.fails("aggregate votes.csv --estimator best", 2, "possible values");
    folder.fails("aggregate votes.csv --tol nan", 2, "not a number");
    folder.fails("aggregate votes.csv --encoding runes", 2, "windows-1252");
    folder.fails("aggregate votes.csv --classes a,b", 2, "--probs, which is not given");
    ["utf-8-sig", "cp932"]
        .iter()
        .for_each(|name| _ = folder.ok(&format!("aggregate votes.csv --encoding {name}")));
    folder.fails("aggregate - --gold -", 2, "only one file");
    folder.fails("aggregate absent.csv", 1, "cannot read absent.csv");
    folder.fails("aggregate .", 1, "cannot read .");
    for command in ["", "aggregate ", "predict ", "workers ", "issues ", "noise "] {
        assert_has(&folder.ok(&format!("{command}--help")).stdout, "Examples:\n  truelabel");
    }
}

#[test]
fn a_models_workers_and_classes_show_the_raters_of_a_small_batch() {
    let folder = Folder::new();
    folder.ok("aggregate votes.csv --save crowd.model");
    for batch in ["task,w01,w02,new,note\nx,cat,fox,dog,hi\n", "w01,w02,w03\ncat,fox,dog\n"] {
        assert_has(&folder.write("in.csv", batch).ok("predict crowd.model in.csv").stderr, "3 votes, 1 task");
    }
}

#[test]
fn numbered_tasks_find_their_rows_of_probabilities() {
    let folder = Folder::new();
    let numbered = |name| folder.read(name).replace("photo-0", "").replace("photo-", "");
    let (votes, probs) = (numbered("votes.csv"), numbered("probs.csv"));
    folder.write("in.csv", votes.lines().take(1 + 5 * 59).collect::<Vec<_>>().join("\n"));
    let labels = |probs: &str| folder.write("p.csv", probs).ok("aggregate in.csv --probs p.csv").stdout;
    let rows: Vec<_> = probs.lines().rev().take(60).collect();
    let without_ids: Vec<_> = probs.lines().map(|line| line.split_once(',').unwrap().1).collect();
    assert_eq!(labels(&format!(",cat,dog,fox\n{}", rows.join("\n"))), labels(&probs));
    assert_eq!(labels(&without_ids.join("\n")), labels(&probs));
}

#[test]
fn the_score_is_checked_first_and_leaves_out_the_gold() {
    let folder = Folder::new();
    folder.fails("aggregate votes.csv --gold gold.csv --score gold.csv", 1, "not in --gold");
    folder.write("told.csv", folder.read("gold.csv").lines().skip(1).take(4).collect::<Vec<_>>().join("\n"));
    assert_has(
        &folder.ok("aggregate votes.csv -q --gold told.csv --score gold.csv").stderr,
        "of 6 tasks right",
    );
    let stderr = folder
        .write("bad.csv", "task,label\nphoto-01,owl\n")
        .run("aggregate votes.csv --score bad.csv")
        .stderr;
    assert!(stderr.contains("bad.csv, line 2") && !stderr.contains("converged"));
}

#[test]
fn a_prior_matches_numbers_in_any_form() {
    let folder = Folder::new();
    folder.write("in.csv", "task,x,y\na,0.0,0.0\nb,1.0,1.0\n").ok("aggregate in.csv --prior 0=.3,1=.7");
    folder.fails("aggregate in.csv --prior 2=1", 1, "the votes have \"0.0\", \"1.0\"");
}

#[test]
fn suspicious_data_is_warned_of() {
    let folder = Folder::new();
    let stderr =
        folder.write("in.csv", "task,worker,label\n1,w,accept\n1,w,accept\n").ok("aggregate in.csv").stderr;
    assert_has(&stderr, "every vote is \"accept\"");
    assert_has(&stderr, "1 vote came from a worker who had already voted");
    let noise = "noise --labels labels.csv --probs probs.csv";
    assert!(!folder.ok(noise).stderr.contains("warning"));
    assert_has(&folder.ok(&format!("{noise} --classes fox,dog,cat")).stderr, "no better than chance");
}

#[test]
fn the_report_counts_a_pattern_as_often_as_it_occurs() {
    let folder = Folder::new();
    folder.ok("aggregate panel.csv --report page.html");
    assert_has(&folder.read("page.html"), "3,000");
}
