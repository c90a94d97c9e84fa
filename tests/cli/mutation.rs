//! Damages valid files at random. A reader may refuse the result, but never panic or return nonsense.

#[path = "../harness/tables.rs"]
mod harness;

use crate::support::npy;
use harness::{options, read_all};

const SEEDS: [&str; 13] = [
    "\"task\"\t\"worker\"\t\"label\"\n\"1\"\t1\tNA\tNA\n\"2\"\t1\t2\tTRUE\n",
    ",class_2,class_1,class_0\n1,0.5,0.5,0\n0,0,0,1\n",
    "{\"id\":1,\"user\":2,\"label\":[\"1\"]}\n{\"id\":0,\"user\":2,\"label\":[]}\n",
    "task,worker,label,count\n1,é,cat,2\n1,\"b\"\"\",dog,2\n0,\"c\nd\",NA,1\n",
    "Title\r\n\r\nitem;rater;answer\r\n0;a;0\r\n1;b;1\r\n;;\r\n",
    "task\tx\ty\tn\nt1\t0\t0\t3\nt2\t\t1\t1\nt3\t1\t0\t2\n",
    ",x,y\n0,a,a\n1,b,b\n",
    "{\"task\":0,\"worker\":\"\\u00e9\\ud83d\\ude00\",\"label\":0,\"x\":[{}]}\n{\"task\":1,\"worker\":2,\"label\":1}\n",
    "[{\"id\":0,\"p_0\":0.5,\"p_1\":0.5},{\"id\":1,\"p_0\":1,\"p_1\":0}]",
    "task,label,0,1\n0,0,0.5,0.5\n1,1,0.25,0.75\n",
    "0,1\n0.5,0.5\n",
    "0,5;0,5\n1;0\n",
    "0\n1\n",
];
const TOKENS: [&str; 24] = [
    "\"",
    "\"\"",
    ",",
    ";",
    "\t",
    " ",
    "\n",
    "\r",
    "\r\n",
    "\\",
    "\\u",
    "{",
    "}",
    "[",
    "]",
    ":",
    "NA",
    "-1",
    "1e999",
    "99999999999999999999",
    "\u{feff}",
    "\u{301}",
    "label",
    "task",
];

fn seeds() -> Vec<Vec<u8>> {
    let arrays = [
        npy("<f4", true, "2, 2", [0.5f32; 4].map(f32::to_le_bytes).concat()),
        npy(">i2", false, "2,", [0, 0, 0, 1]),
        npy("<U1", false, "2,", [b'0', 0, 0, 0, b'1', 0, 0, 0]),
    ];
    let utf16 = "\u{feff}".encode_utf16().chain(SEEDS[0].encode_utf16()).flat_map(u16::to_le_bytes).collect();
    SEEDS.iter().map(|seed| seed.as_bytes().to_vec()).chain(arrays).chain([utf16]).collect()
}

fn mutate(random: &mut fastrand::Rng, seeds: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = random.choice(seeds).unwrap().clone();
    for _ in 0..random.usize(..4) {
        let start = random.usize(..=bytes.len());
        let longest = random.choice([0, 1, 4, 200]).unwrap();
        let end = bytes.len().min(start + random.usize(..=longest));
        let other = random.choice(seeds).unwrap();
        let replacement = match random.u8(..5) {
            0 => Vec::new(),
            1 => vec![random.u8(..)],
            2 => bytes[start..end].repeat(2),
            3 => other[random.usize(..other.len())..].to_vec(),
            _ => random.choice(TOKENS).unwrap().into(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

#[test]
fn damaged_files_are_read_or_refused() {
    let (seeds, mut accepted) = (seeds(), [0; 4]);
    for round in 0..5000 {
        let random = &mut fastrand::Rng::with_seed(round);
        let (first, second, options) =
            (mutate(random, &seeds), mutate(random, &seeds), options(|| random.u8(..8) == 0));
        let case = || {
            format!("round {round}: {} and {} with {options:?}", first.escape_ascii(), second.escape_ascii())
        };
        let outcomes = std::panic::catch_unwind(|| read_all(&first, &second, &options));
        for (outcome, accepted) in outcomes.unwrap_or_else(|_| panic!("{}", case())).iter().zip(&mut accepted)
        {
            *accepted += usize::from(*outcome);
        }
    }
    assert!(accepted.iter().all(|&count| count > 10), "too few cases get through: {accepted:?}");
}
