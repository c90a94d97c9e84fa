//! Long tables, as people and their tools save them.

use crate::support::{assert_has, input, read, read_with, refuses, texts, try_read};
use std::io::Read;
use truelabel::io::{Input, MAX_COLUMNS, MAX_LINE, Na, SimilarLabels, TableOptions, read_gold, read_votes};
use truelabel::{Context, Error};

const CLEAN: &str = "task,worker,label\n007,é,cat\n7,é,dog\n7,w2,\n";
const VOTES: &str = "007/é/cat 7/é/dog 7/w2/?";

fn with(change: impl FnOnce(&mut TableOptions)) -> TableOptions {
    let mut options = TableOptions::default();
    change(&mut options);
    options
}

#[test]
fn untidy_files_read_as_the_clean_one() {
    let forms = [
        CLEAN.to_owned(),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " ,\u{a0}\t"),
        CLEAN.replace('\n', "\n\n  \n,,\n"),
        CLEAN.replace('\n', ",\n"),
        format!("Pets, batch 3\n\n{CLEAN}"),
        format!("Pets,,\nExported,2024-01-02,by us\n,,\n{CLEAN}"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        format!("{CLEAN}task,worker,label\n"),
        "\"task\", \"worker\" ,\"label\"\n\"007\",\" é \",\"cat\"\n\"7\",\"é\",\"dog\"\n\"7\",\"w2\",\"\"\n".into(),
        "Answer,note,ANNOTATOR,Item Id\ncat,\"a,\n\"\"b\"\"\",é,007\ndog,\"Hi\" I said,é,7\n,5\" tall,w2,7\n".into(),
        "HITId,HITTypeId,WorkerId,Input.url,Answer.pet\n007,x,é,u,cat\n7,x,é,u,dog\n7,x,w2,u,\n".into(),
        "INPUT:a\tOUTPUT:b\tASSIGNMENT:task_id\tASSIGNMENT:worker_id\nu\tcat\t007\té\nu\tdog\t7\té\nu\t\t7\tw2\n".into(),
        CLEAN.replacen('é', "e\u{301}", 1),
        r#"{"task":"007","worker":"\u00e9","label":"cat","more":{"a":["}"]}}
           {"label": "dog", "worker": "é", "task": 7}

           {"task":7,"worker":"w2","label":null}"#
            .into(),
        r#"[{"task":"007","worker":"é","label":"cat"},{"task":7,"worker":"é","label":"dog"},{"task":7,"worker":"w2"}]"#.into(),
    ];
    forms.iter().for_each(|form| assert_eq!(read(form), VOTES, "{form}"));
    let utf16 = || "\u{feff}".encode_utf16().chain(CLEAN.encode_utf16());
    assert_eq!(read(utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), VOTES);
    assert_eq!(read(utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>()), VOTES);
}

#[test]
fn faults_are_named_with_their_line() {
    refuses(format!("{CLEAN}8,Lee, J,cat\n"), "line 5: this row has 4 cells, but line 1 has 3");
    refuses(format!("{CLEAN}8,cat\n"), "line 5: this row has 2 cells");
    refuses(format!("{CLEAN}\"a\r\nb\",w,cat\r\n8,w,\"cat\n9,w,dog\n"), "line 7: a quote opens a cell");
    refuses(format!("{CLEAN},w,cat\n"), "line 5: the label \"cat\" has no task");
    refuses(format!("{CLEAN}8,,cat\n"), "line 5: the label \"cat\" has no worker");
    refuses("task,annotator,rater,label\n1,a,b,c\n", "\"annotator\", \"rater\" could each be the worker");
    refuses("task,who,label\n1,a,c\n", "--worker-column. The columns are \"task\", \"who\", \"label\"");
    refuses("", "the file is empty");
    refuses("task,worker,label\n", "there are no votes");
    refuses(b"PK\x03\x04....", "save it as CSV");
    refuses("{\"task\":1,\"worker\":1,\"label\":1}\n{\"task\":1 \"worker\":2}", "line 2: JSON needs a comma");
    refuses("{\"task\":1,\"worker\":1,\"label\":1,\"label\":2}", "the key \"label\" is there twice");
    refuses("{\"task\":\"\\ud800\",\"worker\":1,\"label\":1}", "escape is not valid");
    refuses("[{\"task\":1,\"worker\":1,\"label\":1},\n", "not closed");
}

#[test]
fn other_encodings_must_be_named() {
    let latin = b"task,worker,label\n1,w,cat\n2,\xe9,dog\n";
    refuses(latin, "line 3: some bytes are not valid UTF-8; name the file's encoding, as in --encoding");
    assert_eq!(read_with(latin, &with(|o| o.encoding = Some("latin1".into()))).0, "1/w/cat 2/é/dog");
    let bare: Vec<_> = CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect();
    refuses(&bare, "--encoding utf-16le");
    assert_eq!(read_with(bare, &with(|o| o.encoding = Some("utf-16le".into()))).0, VOTES);
}

#[test]
fn columns_can_be_named() {
    let named = with(|o| (o.task_column, o.worker_column) = (Some("URL".into()), Some("task".into())));
    assert_eq!(read_with("url,task,label\nu,w,cat\n", &named).0, "u/w/cat");
    assert_eq!(read_with("1,w,cat\n", &with(|o| o.header = Some(false))).0, "1/w/cat");
    assert_eq!(
        read_with("task,worker,rater,label\n1,w,r,a\n", &with(|o| o.ignore = vec!["worker".into()])).0,
        "1/r/a"
    );
    assert_has(&try_read(CLEAN, &named).unwrap_err(), "no column is named \"URL\"");
}

#[test]
fn nearly_equal_labels_need_a_decision() {
    for (first, second) in [("cat", "Cat"), ("1", "1.0"), ("0.5", "0.50"), ("É", "é"), ("yes", "yes.")] {
        let table = format!("task,worker,label\n1,a,{first}\n1,b,{second}\n2,b,{second}\n");
        refuses(&table, &format!("line 3: the label {second:?} is nearly the same as {first:?} on line 2"));
        let read = |policy| read_with(&table, &with(|o| o.similar_labels = Some(policy))).0;
        assert_eq!(read(SimilarLabels::Merge), format!("1/a/{second} 1/b/{second} 2/b/{second}"));
        assert_eq!(read(SimilarLabels::Keep), format!("1/a/{first} 1/b/{second} 2/b/{second}"));
    }
    let plain = "task,worker,label\n1,a,007\n1,b,7\n1,c,task\n1,d,label\n1,e,True\n1,f,None\n";
    assert_eq!(read(plain), "1/a/007 1/b/7 1/c/task 1/d/label 1/e/True 1/f/None");
    assert_has(
        &read_with("task,worker,label\n1,Al,a\n1,al,a\n", &with(|_| ())).1,
        "\"Al\" and \"al\" look alike",
    );
}

#[test]
fn na_is_decided_by_the_file_or_by_the_user() {
    let bare = "task,worker,label\n1,a,EU\n1,b,NA\n";
    refuses(bare, "line 3: \"NA\" could be a missing label or a class");
    assert_eq!(read_with(bare, &with(|o| o.na = Some(Na::Missing))).0, "1/a/EU 1/b/?");
    assert_eq!(read_with(bare, &with(|o| o.na = Some(Na::Class))).0, "1/a/EU 1/b/NA");
    let from_r =
        "\"\",\"task\",\"worker\",\"label\"\n\"1\",1,\"a\",\"EU\"\n\"2\",1,\"b\",NA\n\"3\",1,\"c\",\"NA\"\n";
    let (votes, warnings) = read_with(from_r, &with(|_| ()));
    assert_eq!(votes, "1/a/EU 1/b/? 1/c/NA");
    assert_has(&warnings, "\"NA\" (line 3) was read as a missing label");
    assert_eq!(read("task,worker,label\nNA,NA,2\nEU,b,NA\n"), "NA/NA/2 EU/b/?");
    assert_eq!(read("task,worker,label\n1,a,TRUE\n1,b,NA\n"), "1/a/TRUE 1/b/?");
}

#[test]
fn rs_missing_ids_are_not_ids() {
    let start = "task,worker,label\n1,\"a\",\"x\"\n";
    refuses(format!("{start}NA,\"b\",\"y\"\n"), "line 3: the label \"y\" has no task");
    refuses(format!("{start}1,NA,\"y\"\n"), "line 3: the label \"y\" has no worker");
    assert_eq!(read(format!("{start}2,NA,NA\nNA,NA,NA\n3,\"NA\",\"y\"\n")), "1/a/x 3/NA/y");
}

#[test]
fn rs_row_names_need_no_heading() {
    let table = "\"task\"\t\"worker\"\t\"label\"\n\"1\"\t7\t\"a\"\t\"x\"\n\"2\"\t7\t\"b\"\t\"y\"\n";
    assert_eq!([read(table), read(table.replace('"', ""))], ["7/a/x 7/b/y"; 2]);
    refuses("task,worker,label\n5,Lee, J,x\n6,Wu, K,y\n", "line 2: this row has 4 cells");
}

#[test]
fn nested_json_is_one_choice_or_an_error() {
    let row = |label: &str| format!("{{\"id\":1,\"user\":\"w\",\"label\":{label}}}\n");
    assert_eq!(read(["[\"cat\"]", "[ ]", "[2]", "\"[x]\""].map(row).concat()), "1/w/cat 1/w/? 1/w/2 1/w/[x]");
    for nested in ["[1,2]", "{\"a\":1}", "[[1]]"] {
        refuses(row("1") + &row(nested), "line 2: \"label\" holds");
    }
    refuses(r#"{"task":{"0":1},"worker":{"0":1},"label":{"0":1}}"#, "orient=\"records\"");
    refuses(r#"{"id":1,"annotations":[{"by":1}],"total":1,"project":1}"#, "line 1: \"annotations\" holds");
}

#[test]
fn a_constant_question_does_not_swallow_the_tasks() {
    refuses("id,question,user,response\n1,Pet?,w,cat\n2,Pet?,w,dog\n", "the task could be \"id\"");
    assert_eq!(read("id,question,user,response\n1,q,v,cat\n2,q,w,dog\n"), "q/v/cat q/w/dog");
}

#[test]
fn no_header_is_checked_against_the_file() {
    let headless = with(|o| o.header = Some(false));
    assert_has(&try_read(CLEAN, &headless).unwrap_err(), "is a header, so leave out --no-header");
    assert_has(&read_with("a,a,b\nb,b,b\na,b,a\n", &headless).1, "add --wide");
}

#[test]
fn a_task_without_a_worker_is_kept() {
    let (votes, _) = try_read(format!("{CLEAN}idle,,\n"), &TableOptions::default()).unwrap();
    assert_eq!((votes.tasks.ids().len(), votes.tasks.codes().len()), (3, 3));
}

#[test]
fn gold_is_matched_to_the_classes() {
    let (votes, _) = try_read("task,worker,label\n1,w,1\n2,w,2\n", &TableOptions::default()).unwrap();
    let gold = |table: &str, options: TableOptions| {
        let read =
            read_gold(&mut Context::default(), input(table.as_bytes())?, &options, Some(votes.labels.ids()));
        read.map(|columns| columns.each_ref().map(texts).concat().join(" "))
    };
    assert_eq!(gold("Item;label;truth\na;1;2\nb;1;\nc;1;NA\n", with(|_| ())).unwrap(), "a c 2 ?");
    for table in
        ["task,label\na,1.0\n", "a,1\n", "file,kind\na,1\n", "kind,file\n1,a\n", "image,by,correct\na,bo,1\n"]
    {
        assert_eq!(gold(table, with(|_| ())).unwrap(), "a 1", "{table}");
    }
    let error = |table| gold(table, with(|_| ())).unwrap_err().to_string();
    assert_has(&error("task,label\na,1\nb,3\n"), "line 3: the label \"3\" is not among the classes");
    assert_has(&error("image,p,q\na,1,2\n"), "columns named task and label");
}

/// Rows of every awkward kind, enough for many blocks.
fn awkward_rows() -> Vec<[String; 3]> {
    let mut random = fastrand::Rng::with_seed(2);
    let pieces = [
        "a",
        "7",
        ",",
        "\"",
        "\n",
        "\r\n",
        ";",
        " ",
        "é",
        "😀",
        "\\",
        "\t",
        "}",
        "a long stretch of plain text",
    ];
    let mut id = |most| {
        format!("<{}>", (0..random.usize(..most)).map(|_| random.choice(pieces).unwrap()).collect::<String>())
    };
    (0..40_000).map(|_| [id(9), id(3), id(2)]).collect()
}

#[test]
fn what_other_writers_write_reads_back_across_blocks() {
    let rows = awkward_rows();
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    writer.write_record(["task", "worker", "label"]).unwrap();
    rows.iter().for_each(|row| writer.write_record(row).unwrap());
    let csv = String::from_utf8(writer.into_inner().unwrap()).unwrap();
    let object = |[task, worker, label]: &[String; 3]| serde_json::json!({"task": task, "worker": worker, "label": label});
    let json: String =
        rows.iter().map(|row| format!("{}\r\n", object(row)).replace('😀', "\\ud83d\\ude00")).collect();
    for (file, faulty_row) in [(csv, "1,2,3,4"), (json, "{1}")] {
        for threads in [1, 3] {
            let mut context = Context::default();
            context.max_threads = threads;
            let votes =
                read_votes(&mut context, input(file.as_bytes()).unwrap(), &with(|_| ()), None).unwrap();
            for (at, column) in [&votes.tasks, &votes.workers, &votes.labels].into_iter().enumerate() {
                assert!(texts(column).iter().eq(rows.iter().map(|row| &row[at])));
            }
        }
        refuses(file.clone() + faulty_row, &format!("line {}:", file.lines().count() + 1));
    }
}

#[test]
fn limits_are_kept_even_on_endless_input() {
    for start in ["", CLEAN, "task,worker,label\n1,w,\"", "{\"task\":\""] {
        let endless = Input::new("file", start.as_bytes().chain(std::io::repeat(b'x'))).unwrap();
        let error = read_votes(&mut Context::default(), endless, &with(|_| ()), None).unwrap_err();
        assert_has(&error.to_string(), "longer than the limit of 16 MiB");
    }
    let longest = format!("task,worker,label\r\n{},w,a\r\n2,w,b\r\n", "x".repeat(MAX_LINE - 4));
    assert_eq!(try_read(&longest, &with(|_| ())).unwrap().0.tasks.ids().len(), 2);
    refuses(longest.replacen('x', "xx", 1), "line 2: this row is longer");
    refuses(format!("task,worker,label{}\n", ",x".repeat(MAX_COLUMNS)), "but the limit is 1048576");
    let free_text: String = (0..70_000).map(|row| format!("1,w,text {row}\n")).collect();
    refuses(format!("task,worker,label\n{free_text}"), "over 65536 different labels");
}

#[test]
fn reading_can_be_cancelled() {
    let table = format!("task,worker,label\n{}", "1,w,a\n".repeat(200_000));
    let mut stop = |progress: truelabel::Progress| {
        if progress.done > 300_000 {
            std::ops::ControlFlow::Break(())
        } else {
            std::ops::ControlFlow::Continue(())
        }
    };
    let mut context = Context::default();
    context.on_progress = Some(&mut stop);
    let outcome = read_votes(&mut context, input(table.as_bytes()).unwrap(), &with(|_| ()), None);
    assert!(matches!(outcome, Err(Error::Cancelled)));
}
