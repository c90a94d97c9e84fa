//! The HTML page.

use crate::support::{Folder, assert_has};

const HOSTILE: &str = "<script>alert('&')</script><img src=x>";

#[track_caller]
fn check(page: &str, headings: &[&str]) {
    headings.iter().for_each(|heading| assert_has(page, &format!("<h2>{heading}</h2>")));
    for unwanted in ["<script", "<img", "<link", "://", "url(", "NaN"] {
        assert!(!page.contains(unwanted), "the page has {unwanted}");
    }
    assert!(page.len() < 80_000, "the page has {} bytes", page.len());
}

#[test]
fn the_crowds_page_escapes_the_users_text() {
    let folder = Folder::new();
    let votes =
        folder.read("votes.csv").replace("fox", HOSTILE).replace("w07", HOSTILE).replace("photo", "<img>");
    folder.write("in.csv", votes + "idle,absent,\n").write("gold.csv", "task,label\n<script>,cat\n");
    folder.ok("aggregate in.csv --gold gold.csv --report page.html");
    let page = folder.read("page.html");
    check(&page, &["Class shares", "Confidence", "Workers", "Confusion of the crowd", "Tasks to send back"]);
    assert_has(&page, "&#60;script&#62;alert(");
    assert_has(&page, "<b>Warning:</b> 1 gold task");
}

#[test]
fn the_classifiers_page_escapes_the_users_text() {
    let folder = Folder::new();
    for name in ["labels.csv", "probs.csv"] {
        folder.write(name, folder.read(name).replace("fox", HOSTILE).replace("photo", "<img>"));
    }
    let outcome = folder.ok("issues --labels labels.csv --probs probs.csv --report page.html");
    let page = folder.read("page.html");
    check(&page, &["Noise matrix", "Overlapping classes", "Worst labels"]);
    assert_has(&page, &format!("<td>{}</td>", outcome.column("row")[0]));
}

#[test]
fn the_page_stays_small_with_many_workers_or_classes() {
    let folder = Folder::new();
    for (workers, classes) in [(40_000, 3), (4, 1000)] {
        let row =
            |row: usize| format!("{},w{},c{}\n", row / 4, row % workers, (row / 4 + row % 7 / 6) % classes);
        let rows: String = (0..workers.max(8 * classes)).map(row).collect();
        folder.write("in.csv", format!("task,worker,label\n{rows}"));
        folder.ok("aggregate in.csv --estimator majority --resamples 10 --report page.html");
        check(&folder.read("page.html"), &["Workers", "Confusion of the least accurate workers"]);
    }
}
