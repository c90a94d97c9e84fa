//! Tables with a column for each rater, and counts.

use crate::support::{assert_has, read, read_with, refuses, try_read};
use truelabel::io::TableOptions;

const VOTES: &str = "t1/x/a t1/y/a t2/y/b t3/x/b t3/y/a";

#[test]
fn wide_tables_are_recognised() {
    for table in [
        "task,x,y\nt1,a,a\nt2,,b\nt3,b,a\n",
        "x,Item,y\na,t1,a\n,t2,b\nb,t3,a\n",
        "slide,x,y\nt1,a,a\nt2,,b\nt3,b,a\n",
        "task,x,y\nt1,a,a\ntask,x,y\nt2,,b\n,,\nt3,b,a\n",
        ",x,y\nt1,a,a\n,x,y\nt2,,b\nt3,b,a\n",
        "Title,2024\nid,x,y\nt1,a,a\nt2,,b\nt3,b,a\n",
        "\"x\"\t\"y\"\n\"t1\"\t\"a\"\t\"a\"\n\"t2\"\tNA\t\"b\"\n\"t3\"\t\"b\"\t\"a\"\n",
        ",x,y\nt1,a,a\nt2,,b\nt3,b,a\n",
        "Second reading;;\n\ntask;x;y\nt1;a;a\nt2;;b\nt3;b;a\n",
        "\"\",\"task\",\"x\",\"y\"\n\"1\",\"t1\",\"a\",\"a\"\n\"2\",\"t2\",NA,\"b\"\n\"3\",\"t3\",\"b\",\"a\"\n",
        r#"{"task":"t1","x":"a","y":"a"} {"task":"t2","y":"b"} {"task":"t3","x":"b","y":"a"}"#,
    ] {
        assert_eq!(read(table).replace("t2/x/? ", ""), VOTES, "{table}");
    }
    assert!(read("x,y\né,a\ne\u{301},a\na,a\n").starts_with("0/x/é 0/y/a 1/x/é"));
    assert_eq!(read("x,y\na,a\nb,a\nb,b\n"), "0/x/a 0/y/a 1/x/b 1/y/a 2/x/b 2/y/b");
}

#[test]
fn columns_that_are_not_raters_are_left_out_and_named() {
    let table = "task,text,x,y,gold,batch\nt1,Hi,a,a,a,3\nt2,hi,,b,b,3\nt3,NA,b,a,b,3\n";
    let (votes, warnings) = read_with(table, &TableOptions::default());
    assert_eq!(votes, VOTES);
    assert_has(&warnings, "\"text\", \"gold\", \"batch\"");
    let raters = TableOptions { raters: vec!["y".into(), "x".into()], ..TableOptions::default() };
    assert_eq!(read_with(table, &raters), (VOTES.into(), String::new()));
}

#[test]
fn a_long_table_with_odd_names_is_not_taken_for_wide() {
    refuses("pic,who,said\np1,w1,cat\np2,w1,dog\n", "no two columns have labels in common");
    refuses("task,who,said\n0,0,1\n0,1,1\n1,0,0\n", "line 3 repeats the task \"0\"");
    refuses("t1,w1,cat\nt1,w2,dog\nt2,w1,cat\n", "--no-header");
    refuses("x\ty\np\ta\tb\nq\tb\ta\nr\ta\ta\n", "line 2: this row has 3 cells, but line 1 has 2");
    let numbers: String = (0..60).map(|row| format!("{},{},{}\n", row / 3, row % 3, row % 2)).collect();
    refuses(format!("pic,who,said\n{numbers}"), "--worker-column");
}

#[test]
fn raters_who_never_agree_can_be_declared() {
    let wide = TableOptions { wide: true, ..TableOptions::default() };
    assert_eq!(read_with("task,x,y\nt1,a,b\n", &wide).0, "t1/x/a t1/y/b");
}

#[test]
fn a_json_rater_can_first_appear_late() {
    let rows: String =
        (0..9000).map(|task| format!("{{\"task\":{task},\"x\":\"a\",\"y\":\"a\"}}\n")).collect();
    assert!(read(rows + r#"{"task":"last","z":"a"}"#).ends_with("8999/y/a last/z/a"));
}

#[test]
fn counts_belong_to_tasks() {
    let counts = |table: &str| try_read(table, &TableOptions::default()).unwrap().0.counts;
    assert_eq!(counts("x,y,n\na,a,10\nb,a,2.5\nb,b,0\n"), Some(vec![10.0, 2.5, 0.0]));
    assert_eq!(counts("task,worker,label,count\nq,x,a,3\np,x,a,4\nq,y,b,3\n"), Some(vec![4.0, 3.0]));
    assert_eq!(counts("l,m,n\n1,1,1\n2,2,1\n"), None);
    assert_eq!(counts("task,x,y,n,weight\nt1,a,a,2,70\nt2,b,b,2,81\n"), None);
    let uneven = "task,worker,label,count\nq,x,a,3\nq,y,b,4\n";
    assert_has(&read_with(uneven, &TableOptions::default()).1, "\"count\" was left out");
    let named = TableOptions { count_column: Some("count".into()), ..TableOptions::default() };
    assert_has(&try_read(uneven, &named).unwrap_err(), "line 3: task \"q\" has two counts, 3 and 4");
    refuses("x,y,count\na,a,-1\n", "line 2: the count \"-1\" is not a number of at least 0");
    refuses("x,y,count\na,a,1\nb,b,2\nTotal,,3\n", "line 4: this looks like a row of totals");
    refuses("x;y;count\na;a;1,880\n", "decimal comma or a thousands comma");
}

#[test]
fn a_footer_is_not_a_task() {
    let table = "task,x,y\nt1,1,1\nt2,2,1\nt3,2,2\n";
    for footer in ["Agreement,0.8,0.8\n", "Right,80%,75%\n", "Count,3,3\nMean,1.7,1.3\n"] {
        refuses(format!("{table}{footer}"), "line 5: this looks like a row of totals");
    }
    refuses("x,y\na,a\nb,a\nb,b\n0.8,0.8\n", "line 5: this looks like a row of totals");
    for rare_class in
        [&format!("{table}t4,3,3\n"), "r1,r2\n1,1\n2,1\n1.5,1.5\n", "item,x,y\nrun,a,a\ngo,b,a\nmean,c,c\n"]
    {
        read(rare_class);
    }
}

#[test]
fn other_shapes_are_not_taken_for_raters() {
    refuses(
        "id,worker1,label1,worker2,label2\n1,ann,a,bo,a\n2,bo,b,ann,b\n",
        "pairs of a worker and a label",
    );
    refuses("item,cat,dog\n1,3,0\n2,1,2\n3,0,3\n4,2,1\n5,3,0\n", "the rows each add up to 3");
    refuses("coder,t1,t2\nann,a,a\nbo,b,a\n", "--task-column \"coder\"");
    refuses("1,0,2\n1,1,1\n0,0,0\n2,2,1\n", "--wide --no-header");
    let (votes, warnings) = read_with("0,1\n0,1\n1,1\n0,0\n", &TableOptions::default());
    assert!(votes.starts_with("0/0/0 0/1/1 1/0/1") && warnings.contains("were taken for names"));
    let (votes, warnings) =
        read_with("id,r0,r1,sex,urban,majority\na,0,0,1,1,0\nb,1,1,0,1,1\n", &TableOptions::default());
    assert_eq!(votes, "a/r0/0 a/r1/0 a/urban/1 b/r0/1 b/r1/1 b/urban/1");
    assert_has(&warnings, "not a rater's: \"sex\", \"majority\"");
    assert_has(&warnings, "unlike the rest: \"urban\"");
}

#[test]
fn without_ids_an_empty_row_gets_no_number() {
    assert_eq!(read(",\nx,y\na,a\n,\n\nb,b\n,\n"), "0/x/a 0/y/a 1/x/b 1/y/b");
}
