//! Reading files. They are well formed: `tests/cli` mutates them.

use super::{Step, handles};
use crate::crowd::Crowd;
use crate::host::{Host, ask, call};
use crate::inputs::cells;
use truelabel::ffi::annotations::tl_annotations_ids;
use truelabel::ffi::files::options::*;
use truelabel::ffi::files::*;
use truelabel::ffi::ids::TL_CLASSES;

handles!(tl_table_options: tl_table_options_free, tl_table: tl_table_free, tl_example_files: tl_example_files_free);

pub const STEPS: &[Step] = &[options, votes, examples];

/// Writes a file, unless it is there already.
fn write(h: &Host, name: &str, head: &[u8], rows: usize, row: impl Fn(usize) -> Vec<u8>) {
    let path = h.folder.path().join(name);
    if !path.exists() {
        std::fs::write(path, head.iter().copied().chain((0..rows).flat_map(row)).collect::<Vec<_>>())
            .unwrap();
    }
}

fn line(cells: impl Iterator<Item = String>) -> Vec<u8> {
    (cells.collect::<Vec<_>>().join(",") + "\n").into()
}

fn npy_header(kind: &str, shape: &str) -> Vec<u8> {
    let text = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape}), }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{text:117}\n").as_bytes()].concat()
}

fn cell(crowd: &Crowd, row: usize, axis: usize) -> String {
    crowd.vote(row)[axis].map_or(String::new(), |value| format!("{}{value}", ["t", "w", "\u{e9}"][axis]))
}

fn options(h: &mut Host) {
    let options = ask!(h, tl_table_options_new());
    h.adopt(options);
    call!(
        h,
        tl_table_options_set_encoding(h.handle(), h.name(["utf-8", "windows-1252"][h.seed as usize / 4 % 2]))
    );
    if h.spoils() || h.seed.is_multiple_of(4) {
        call!(h, tl_table_options_name_column(h.handle(), h.integer(TL_COLUMN_LABEL), h.name("label")));
    }
    ask!(h, tl_table_options_set_delimiter(h.handle(), h.integer(TL_TABLE_DETECT)));
    ask!(h, tl_table_options_set_header(h.handle(), h.choice(2)));
    ask!(h, tl_table_options_set_wide(h.handle(), h.integer(0)));
    ask!(h, tl_table_options_set_na(h.handle(), h.choice(3)));
    ask!(h, tl_table_options_set_similar_labels(h.handle(), h.choice(3)));
}

fn votes(h: &mut Host) {
    let crowd = &h.crowd.clone();
    write(h, "votes.csv", b"task,worker,label\n", crowd.votes, |row| {
        line((0..3).map(|axis| cell(crowd, row, axis)))
    });
    write(h, "votes.jsonl", b"", crowd.votes, |row| {
        let [task, worker, label] = [0, 1, 2].map(|axis| cell(crowd, row, axis));
        format!("{{\"task\": \"{task}\", \"worker\": \"{worker}\", \"label\": \"{label}\"}}\n").into()
    });
    write(h, "wide.csv", b"rater1,rater2,rater3,count\n", crowd.tasks, |task| {
        line((0..3).map(|rater| cell(crowd, task + rater * crowd.tasks, 2)).chain(["2".into()]))
    });
    write(h, "gold.csv", b"task,label\n", crowd.tasks, |task| {
        line([0, 2].map(|axis| cell(crowd, task, axis)).into_iter())
    });

    let name = h.any_of(&["votes.csv", "votes.jsonl"]);
    call!(h, tl_annotations_from_file(h.path(name), h.handle(), h.out_handle()));
    let classes = ask!(h, tl_annotations_ids(h.handle(), h.integer(TL_CLASSES)));
    call!(h, tl_gold_read(h.path("gold.csv"), h.handle(), classes, h.out_handle(), h.out_handle()));
    if h.seed % 2 == 1 {
        ask!(h, tl_table_options_set_wide(h.handle(), 1));
        call!(h, tl_table_options_name_column(h.handle(), TL_COLUMN_COUNT, h.name("count")));
    }
    call!(
        h,
        tl_table_read(h.path([name, "wide.csv"][h.seed as usize % 2]), h.handle(), classes, h.out_handle())
    );
    let table = h.handle();
    call!(h, tl_annotations_from_table(table, h.out_handle()));
    let counts = ask!(h, tl_table_n_counts(table));
    let len = h.count(counts);
    call!(h, tl_table_counts(table, h.out_reals(len), len));
    options(h);
}

fn examples(h: &mut Host) {
    let (n, k) = (h.crowd.tasks, h.crowd.classes);
    let row = |task: usize| (0..k).map(move |class| if class == task % k { 1.0 } else { 0.0_f64 });
    write(h, "labels.csv", b"label\n", n, |task| format!("c{}\n", task % k).into());
    write(h, "probs.csv", &line((0..k).map(|class| format!("c{class}"))), n, |task| {
        line(row(task).map(|p| p.to_string()))
    });
    write(h, "labels.npy", &npy_header("<i8", &format!("{n},")), n, |task| {
        ((task % k) as i64).to_le_bytes().into()
    });
    write(h, "probs.npy", &npy_header("<f8", &format!("{n}, {k}")), n, |task| {
        row(task).flat_map(f64::to_le_bytes).collect()
    });

    for [labels, probs] in [["labels.csv", "probs.csv"], ["labels.npy", "probs.npy"]] {
        call!(h, tl_example_files_read(h.path(labels), h.path(probs), h.handle(), h.out_handle()));
    }
    let files = h.handle();
    let sizes = [ask!(h, tl_example_files_n_examples(files)), ask!(h, tl_example_files_n_classes(files))];
    let [n, k] = sizes.map(|count| h.count(count));
    call!(h, tl_example_files_labels(files, h.out_indices(n, sizes[1]), n));
    call!(h, tl_example_files_pred_probs(files, h.out_reals(cells(n, k)), cells(n, k)));
    call!(h, tl_example_files_classes(files, h.out::<usize>(k).cast(), k));
}
