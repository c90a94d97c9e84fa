# What a fit says of its workers and tasks. A report is a named tuple of columns, which DataFrame accepts.

"""
    worker_report(fit)

Each worker's record, as the columns:

- `worker`; `answers`: how many, with weights and history counted in. A worker with none has `NaN` in the rest.
- `accuracy`: the expected share of them that are right.
- `informedness`: 1 is always right, 0 is answering without regard to the class, and below 0 is inverting.
- `information`: the share of the doubt about a task that an answer removes.
- `sensitivity`, `specificity`: for each worker, a vector with an entry for each class.
"""
function worker_report(fit::DawidSkene)
    n, k = n_workers(fit), n_classes(fit)
    answers, accuracy, informedness, information = (new_vector(n) for _ in 1:4)
    sensitivity, specificity = new_matrix(n, k), new_matrix(n, k)
    with_context() do context
        tl_dawid_skene_worker_report(
            context, fit.handle, answers, accuracy, informedness, information, sensitivity, specificity, n,
        )
    end
    return (;
        worker=worker_ids(fit), answers, accuracy, informedness, information,
        sensitivity=copy.(eachrow(sensitivity)), specificity=copy.(eachrow(specificity)),
    )
end

"""
    task_report(fit)

How settled each task is, as the columns:

- `task`, `label`; `confidence`: the label's probability; `entropy`: that of the task's probabilities, in nats.
- `gain`: how much one more vote from a typical worker is expected to lower its Brier score.
- `rank`: its place in the order in which to buy votes, from 1 for the largest gain.
"""
function task_report(fit::DawidSkene; keywords...)
    n = n_tasks(fit)
    confidence, entropy, gain, ranking = new_vector(n), new_vector(n), new_vector(n), Vector{Int32}(undef, n)
    with_context(; keywords...) do context
        tl_dawid_skene_task_report(context, fit.handle, confidence, entropy, gain, ranking, n)
    end
    return (; task=task_ids(fit), label=labels(fit), confidence, entropy, gain, rank=Int.(invperm(ranking)))
end

"""
    noise_matrices(fit[, worker]) -> (; ps, py, noise_matrix, inverse_noise_matrix)

The noise of all the votes pooled, or of the worker with this id, ready for [`compute_py`](@ref) and the other noise
functions. See [`estimate_latent`](@ref) for the names.
"""
noise_matrices(fit::DawidSkene) = noise_matrices_at(fit, TL_POOLED)
noise_matrices(fit::DawidSkene, worker) = noise_matrices_at(fit, worker_index(fit, worker))

function noise_matrices_at(fit, index)
    k = n_classes(fit)
    result = (; ps=new_vector(k), new_latent(k)...)
    with_context(context -> tl_dawid_skene_noise_matrices(context, fit.handle, index, k, result...))
    return result
end

"""
    score(fit, gold) -> (; n_scored, accuracy, macro_f1, log_loss, brier, calibration_error, confusion)

Scores a fit against known classes that it was not told, given as for [`dawid_skene`](@ref). Tasks that it lacks are
left out, with a warning. `confusion[label, true]` counts tasks.
"""
function score(fit::DawidSkene, gold; keywords...)
    n_scored, confusion = Ref{Csize_t}(), new_matrix(n_classes(fit))
    measures = NamedTuple{(:accuracy, :macro_f1, :log_loss, :brier, :calibration_error)}(Ref(0.0) for _ in 1:5)
    with_context(; keywords...) do context
        columns = gold_columns(context, gold, fit.names, library_ids(fit.handle, :classes))
        tl_dawid_skene_score_columns(context, fit.handle, columns..., n_scored, measures..., confusion, length(confusion))
    end
    return (; n_scored=Int(n_scored[]), map(getindex, measures)..., confusion)
end

"""
    intervals(votes...; level=0.95, resamples=100, keywords...) -> (; accuracy, prior)

Confidence intervals around the figures of `dawid_skene(votes...; keywords...)`, from that many refits with the same
random weights in every call. `accuracy` has the columns `worker`, `low` and `high`; `prior` has `class`, `low`, `high`.
"""
function intervals(votes...; level=0.95, resamples=100, keywords...)
    with_fit_inputs(votes; keywords...) do context, annotations, options
        n, k = n_workers(annotations), n_classes(annotations)
        accuracy = (; worker=ids_of(context, annotations, :workers), low=new_vector(n), high=new_vector(n))
        prior = (; class=ids_of(context, annotations, :classes), low=new_vector(k), high=new_vector(k))
        tl_dawid_skene_intervals(
            context, annotations.handle, options, level, checked_count("resamples", resamples),
            accuracy.low, accuracy.high, n, prior.low, prior.high, k,
        )
        (; accuracy, prior)
    end
end
