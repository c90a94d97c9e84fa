//! What must hold for any bytes given as a saved model. A test and a fuzzer share it.

use truelabel::annotations::{Annotations, Column, Id, Ids};
use truelabel::dawid_skene::{FitOptions, Model};
use truelabel::{Context, Result, quality};

pub fn bytes_of(model: &Model) -> Vec<u8> {
    let mut bytes = Vec::new();
    model.write_to(&mut bytes).unwrap();
    assert_eq!(bytes.len(), model.saved_len());
    bytes
}

/// Gives `bytes` the right length and checksum, and uses the model if it is accepted.
pub fn use_forged(mut bytes: Vec<u8>) -> bool {
    let (context, len) = (&mut Context::default(), bytes.len());
    if len >= 24 {
        bytes[12..20].copy_from_slice(&(len as u64).to_le_bytes());
        let checksum = crc32fast::hash(&bytes[..len - 4]);
        bytes[len - 4..].copy_from_slice(&checksum.to_le_bytes());
    }
    let Ok(model) = Model::from_bytes(context, &bytes) else { return false };
    assert_eq!(bytes_of(&model), bytes);
    let (k, batch) = (model.n_classes(), batch_for(context, &model).unwrap());
    model.write_errors(context, 0..1, &mut vec![0.0; k * k]).unwrap();
    model.write_labels(context, &mut vec![0; model.n_tasks()]).unwrap();
    model.predict_task(context, &[0, 1, 9], &[0; 3], &mut vec![0.0; k]).unwrap();
    model.predict(context, &batch).unwrap();
    quality::worker_report(context, &model).unwrap();
    quality::class_rates(context, &model).unwrap();
    let tasks = quality::task_report(context, &model).unwrap();
    quality::rank_by_gain(context, &tasks).unwrap();
    // Numbers that no fit gives may be refused here, but without a panic.
    drop(quality::noise_matrices(context, &model, None));
    drop(model.update(context, &batch, &FitOptions { n_iter: 2, ..FitOptions::default() }));
    true
}

/// A few votes with the model's own ids.
fn batch_for(context: &mut Context, model: &Model) -> Result<Annotations> {
    let mut column = |ids: &Ids, period: usize| {
        let picked = (0..12).map(|row| ids.get(row % period % ids.len()));
        let numbers: Vec<i64> = picked.clone().map(|id| id.to_string().parse().unwrap_or(0)).collect();
        match ids {
            Ids::Indices(_) => Column::from_indices(
                context,
                "ids",
                &Vec::from_iter(numbers.iter().map(|&index| index as i32)),
                0,
            ),
            Ids::Integers(_) => Column::from_integers(context, &numbers, false),
            Ids::Text(_) => Column::from_text(
                context,
                picked.map(|id| if let Id::Text(text) = id { Some(text) } else { None }),
            ),
        }
    };
    let names = model.names();
    let (tasks, workers, labels) =
        (column(&Ids::Indices(3), 3)?, column(&names.workers, 4)?, column(&names.classes, 5)?);
    Annotations::from_columns(context, &tasks, &workers, &labels)
}
