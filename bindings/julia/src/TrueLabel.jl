"""
Finds the true labels behind noisy ones.

- Several labels for each item: [`dawid_skene`](@ref), [`crowdlab`](@ref), [`agreement`](@ref).
- One label for each item, and a classifier's probabilities: [`find_label_issues`](@ref),
  [`estimate_py_and_noise_matrices`](@ref).

Every function that reads votes or probabilities also takes these keywords:

- `threads=0`: the most threads that the library may start; 0 means one for each core.
- `progress`: a function of `(stage, done, total)`, called after each iteration and about every 20 ms.
  If it throws, the work stops and the exception comes out of the call, as Ctrl-C does.

Bad input throws an `ArgumentError` or a `DimensionMismatch`, and a doubtful result is logged with `@warn`.
"""
module TrueLabel

import Serialization

export Annotations, DawidSkene, Prediction, Crowdlab, TrueLabelError
export task_ids, worker_ids, classes
export dawid_skene, labels, probabilities, ties, priors, error_rates, loss_history, fit_summary
export predict, predict_task, update, estimate_memory
export worker_report, task_report, noise_matrices, score, intervals, near_copies, agreement
export crowdlab, majority_vote, active_learning_scores
export find_label_issues, rank_label_issues, label_quality_scores, num_label_issues, label_posterior
export compute_confident_joint, calibrate_confident_joint, class_noise, overlapping_classes
export estimate_py_and_noise_matrices, estimate_latent, converge_estimates, compute_py
export compute_py_inv_noise_matrix, compute_ps_py_inv_noise_matrix
export compute_inv_noise_matrix, compute_noise_matrix_from_inverse
export read_examples

include("library.jl")

libtruelabel::String = ""

function __init__()
    global libtruelabel = checked_library()
end

include("c/declare.jl")
include("c/functions.jl")
include("c/constants.jl")
include("c/handles.jl")
include("c/context.jl")
include("c/arrays.jl")

include("votes/native_ids.jl")
include("votes/naming.jl")
include("votes/annotations.jl")
include("votes/fit_options.jl")
include("votes/fit.jl")
include("votes/predict.jl")
include("votes/saving.jl")
include("votes/reports.jl")
include("votes/agreement.jl")
include("votes/crowdlab.jl")

include("noise/issues.jl")
include("noise/joint.jl")
include("noise/latent.jl")

include("files.jl")
include("show.jl")
include("precompile.jl")

end
