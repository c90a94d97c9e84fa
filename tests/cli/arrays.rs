//! Labels and probabilities, from arrays and tables.

use crate::support::{assert_has, input, npy};
use truelabel::Context;
use truelabel::io::{ExampleFiles, TableOptions, read_examples};

const VALUES: [f32; 6] = [0.75, 0.25, 0.5, 0.5, 0.125, 0.875];
const PROBS: &str = "0.75,0.25\n0.5,0.5\n0.125,0.875\n";
const LABELS: &str = "0\n1\n1\n";

fn try_read(labels: &[u8], probabilities: &[u8], options: &TableOptions) -> Result<ExampleFiles, String> {
    let read = || read_examples(&mut Context::default(), input(labels)?, input(probabilities)?, options);
    read().map_err(|error| error.to_string())
}

/// Checks that the files hold the usual examples, and returns the classes' labels.
#[track_caller]
fn usual(labels: impl AsRef<[u8]>, probabilities: impl AsRef<[u8]>) -> String {
    let files = try_read(labels.as_ref(), probabilities.as_ref(), &TableOptions::default()).unwrap();
    assert_eq!((&files.labels[..], files.probabilities.rows), (&[0, 1, 1][..], 3));
    assert!((0..6).all(|at| files.probabilities.get(at / 2, at % 2) == f64::from(VALUES[at])));
    files.class_labels.iter().map(String::from_utf8_lossy).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn refuses(labels: impl AsRef<[u8]>, probabilities: impl AsRef<[u8]>, message: &str) {
    assert_has(
        &try_read(labels.as_ref(), probabilities.as_ref(), &TableOptions::default()).unwrap_err(),
        message,
    );
}

#[test]
fn arrays_of_the_usual_dtypes_and_both_orders() {
    let halves = [0x3a00u16, 0x3400, 0x3800, 0x3800, 0x3000, 0x3b00];
    let by_column = [0, 2, 4, 1, 3, 5].map(|at| VALUES[at]);
    for probabilities in [
        npy("<f2", false, "3, 2", halves.into_iter().flat_map(u16::to_le_bytes)),
        npy("<f4", false, "3, 2", VALUES.into_iter().flat_map(f32::to_le_bytes)),
        npy(">f8", false, "3L, 2L", VALUES.into_iter().flat_map(|value| f64::from(value).to_be_bytes())),
        npy("<f4", true, "3, 2", by_column.into_iter().flat_map(f32::to_le_bytes)),
    ] {
        assert_eq!(usual(LABELS, probabilities), "0 1");
    }
    for (dtype, size) in
        [("|b1", 1), ("|u1", 1), ("|i1", 1), ("<i2", 2), ("<u2", 2), ("<i4", 4), ("<u4", 4), ("<i8", 8)]
    {
        let data = [0u64, 1, 1].into_iter().flat_map(|label| label.to_le_bytes().into_iter().take(size));
        usual(npy(dtype, false, "3,", data), PROBS);
    }
    usual(npy(">i8", true, "3, 1", [0i64, 1, 1].into_iter().flat_map(i64::to_be_bytes)), PROBS);
    usual(npy("<f8", false, "3,", [0.0, 1.0, 1.0].into_iter().flat_map(f64::to_le_bytes)), PROBS);
    let names =
        "é\0noné".replace("né", "no").chars().flat_map(|c| u32::from(c).to_le_bytes()).collect::<Vec<_>>();
    assert_eq!(usual(npy("<U2", false, "3,", names), format!("é,no\n{PROBS}")), "é no");
    assert_eq!(usual(npy("|S2", false, "3,", *b"a\0nono"), format!("a,no\n{PROBS}")), "a no");
}

#[test]
fn damaged_arrays_are_refused_without_trusting_their_header() {
    refuses(LABELS, npy("<f8", false, "3, 2", [0; 40]), "cut short: it has 40 of the array's 48 bytes");
    refuses(LABELS, npy("<f8", false, "1000000000000, 1000", []), "cut short");
    refuses(LABELS, npy("<f8", false, "4294967296, 4294967296", []), "header is damaged");
    refuses(LABELS, npy("<f8", false, "0, 1000000000000", []), "there are no rows");
    refuses(LABELS, b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "header is damaged");
    refuses(LABELS, npy("<f8", false, "3, 1, 1", [0; 24]), "the shape [3, 1, 1], but probabilities need");
    refuses(npy("|O", false, "3,", []), PROBS, "the dtype \"|O\" cannot be read");
    refuses(npy("|u1", false, "3, 2", [0; 6]), PROBS, "labels need one number or name");
    refuses(
        npy("<f4", false, "3,", [0.0, f32::NAN, 1.0].map(f32::to_le_bytes).concat()),
        PROBS,
        "row 1 has no label",
    );
    refuses(
        npy("|i1", false, "3,", [0, 255, 1]),
        PROBS,
        "the label \"-1\" (file, row 1) is not one of the 2 columns",
    );
}

#[test]
fn tables_of_probabilities() {
    for table in [
        PROBS.to_owned(),
        PROBS.replace(',', ";").replace('.', ","),
        PROBS.replace(',', "\t").replace('.', ","),
        "\"0,75\",\"0,25\"\n\"0,5\",\"0,5\"\n\"0,125\",\"0,875\"\n".into(),
        "7.5e-01 2.5e-01\n5.0e-01   5.0e-01\n1.25e-01 8.75e-01\n".into(),
        format!("0,1\n{PROBS}"),
        format!("V1,V2\n{PROBS}"),
        format!("# 0 1\n{}", PROBS.replace(',', " ")),
        "0.25\n0.5\n0.875\n".into(),
        "id,score\na,0.25\nb,0.5\nc,0.875\n".into(),
        format!("Model 3\n\np_0,p_1\n{PROBS}"),
        ",0,1\n0,0.75,0.25\n1,0.5,0.5\n2,0.125,0.875\n".into(),
        "id,label,confidence,p_0,p_1\n5,0,.75,.75,.25\n6,0,.5,.5,.5\n7,1,.875,.125,.875\n".into(),
        "{\"a\":0.75,\"b\":0.25}\n{\"b\":0.5,\"a\":0.5}\n{\"a\":0.125,\"b\":0.875}\n".into(),
    ] {
        assert_eq!(usual(LABELS, &table), "0 1", "{table}");
    }
    refuses(LABELS, PROBS.replace("0.875", "n/a"), "line 3: \"n/a\" in column \"2\" is not a number");
    refuses(LABELS, PROBS.replace("0.25", "NaN"), "line 1: \"NaN\" in column \"2\" is not a number");
    refuses(LABELS, format!("a,a\n{PROBS}"), "two columns are for the class \"a\"");
    refuses("0\n1\n", PROBS, "there are 2 labels, but file has 3 rows");
}

#[test]
fn labels_are_names_or_column_numbers() {
    for labels in
        ["label\n0\n1\n1\n", "species\n0\n1\n1\n", "0\n0\n1\n1\n", "0.0e+00\n1.0\n1\n", ",x\n0,0\n1,1\n2,1\n"]
    {
        assert_eq!(usual(labels, PROBS), "0 1", "{labels}");
    }
    assert_eq!(usual("1\n2\n2\n", PROBS), "1 2");
    assert_eq!(usual("9\n4\n4\n", format!("9,4\n{PROBS}")), "9 4");
    assert_eq!(usual("y\nn\nn\n", format!("y,n\n{PROBS}")), "y n");
    assert_eq!(
        usual("text,Label\nx,hot dog\ny,cat\nz,cat\n", format!("p_hot dog,p_cat\n{PROBS}")),
        "hot dog cat"
    );
    refuses("dog\ncat\ncat\n", PROBS, "list them in --classes");
    let classes = TableOptions { classes: vec!["dog".into(), "cat".into()], ..TableOptions::default() };
    assert_eq!(try_read(b"dog\ncat\ncat\n", PROBS.as_bytes(), &classes).unwrap().labels, [0, 1, 1]);
    refuses("dog\ncat\nfox\n", format!("dog,cat\n{PROBS}"), "the label \"fox\" (file, line 3) has no column");
    refuses(format!("0\n{LABELS}"), format!("0,1\n{PROBS}"), "pass --header or --no-header");
}

/// The labels as columns, and the warnings.
#[track_caller]
fn columns_of(labels: &str, probabilities: &str) -> (Vec<i32>, String) {
    let ([labels, probabilities], mut context) =
        ([labels, probabilities].map(|text| input(text.as_bytes()).unwrap()), Context::default());
    let files = read_examples(&mut context, labels, probabilities, &TableOptions::default()).unwrap();
    (files.labels, context.warnings.text().into())
}

#[test]
fn rows_are_joined_on_ids_of_any_name() {
    for (name, [a, b, c]) in [("id", ["a", "b", "c"]), ("filename", ["a", "b", "c"]), ("", ["0", "1", "2"])] {
        let labels = format!("{name},label\n{a},0\n{b},1\n{c},1\n");
        usual(labels, format!("{name},0,1\n{c},.125,.875\n{a},.75,.25\n{b},.5,.5\n"));
    }
    usual(",file,label\n0,a,0\n1,b,1\n2,c,1\n", ",file,0,1\n0,c,.125,.875\n1,a,.75,.25\n2,b,.5,.5\n");
    refuses(
        "file,label\na,0\nb,1\nc,1\n",
        "file,0,1\nb,.5,.5\na,.5,.5\nd,.5,.5\n",
        "row 0 is for \"a\", but in file it is for \"b\"",
    );
}

#[test]
fn a_shuffled_index_is_not_joined_to_a_fresh_one() {
    let labels: String = (0..20).map(|row| format!("{},{}\n", 19 - row, row % 2)).collect();
    let probabilities: String =
        (0..20).map(|row| format!("{row},{}\n", [".9,.1", ".1,.9"][row % 2])).collect();
    assert_has(
        &columns_of(&format!(",label\n{labels}"), &format!(",0,1\n{probabilities}")).1,
        "by order and not by index",
    );
}

#[test]
fn numbers_and_booleans_in_names_place_the_columns() {
    for header in ["class_1,class_0", "True,False", "V2,V1"] {
        assert_eq!(columns_of(LABELS, &format!("{header}\n{PROBS}")), (vec![1, 0, 0], String::new()));
    }
    assert_eq!(usual("c\n7\n3\n3\n", format!("class_7,class_3\n{PROBS}")), "7 3");
    assert_eq!(columns_of(&"True\n".repeat(9), &".9,.1\n".repeat(9)).0, [1; 9]);
    assert_eq!(usual("False\nTrue\nTrue\n", PROBS), "False True");
    assert_has(
        &columns_of(LABELS, &format!("dog,cat\n{PROBS}")).1,
        "from 0 up were taken for \"dog\", \"cat\"",
    );
}

#[test]
fn one_column_is_the_class_that_it_names() {
    assert_eq!(usual("ham\nspam\nspam\n", "p_spam\n0.25\n0.5\n0.875\n"), "ham spam");
    assert_eq!(
        usual(LABELS, npy("<f4", false, "3,", [0.25f32, 0.5, 0.875].map(f32::to_le_bytes).concat())),
        "0 1"
    );
    refuses(LABELS, "label,score\n0,.75\n0,.5\n1,.875\n", "at least 2 classes");
}

#[test]
fn the_classifier_decides_whether_labels_count_from_one() {
    let labels = "1\n2\n".repeat(10);
    assert_eq!(columns_of(&labels, &".8,.1,.1\n.1,.8,.1\n".repeat(10)).0[..2], [0, 1]);
    assert_eq!(columns_of(&labels, &".1,.8,.1\n.1,.1,.8\n".repeat(10)).0[..2], [1, 2]);
    refuses(&labels, ".3,.4,.3\n".repeat(20), "could be 0 or 1; list the columns' classes in --classes");
}
