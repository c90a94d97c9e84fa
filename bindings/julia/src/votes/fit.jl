"""
    DawidSkene{Class}

A fitted model, from [`dawid_skene`](@ref) or [`update`](@ref). It never changes, so threads may share it.

`Serialization.serialize` keeps all of it. `write(path_or_io, fit)` and `read(path_or_io, DawidSkene)` use the
checksummed format of the command line and the other languages, whose ids are sorted integers or strings.
"""
struct DawidSkene{Class}
    handle::Handle{tl_dawid_skene}
    names::Names
    classes::Vector{Class}
end

function wrap_model(context, handle, names)
    classes = decode(context, library_ids(handle, :classes), names.classes)
    return DawidSkene(keep_model!(context, handle), names, classes)
end

keep_model!(context, handle) = keep!(context, handle, tl_dawid_skene_n_bytes(handle))

n_tasks(fit::DawidSkene) = Int(tl_dawid_skene_n_tasks(fit.handle))
n_workers(fit::DawidSkene) = Int(tl_dawid_skene_n_workers(fit.handle))
n_classes(fit::DawidSkene) = Int(tl_dawid_skene_n_classes(fit.handle))

"""
    dawid_skene(votes...; keywords...) -> DawidSkene

Estimates each task's true class, and each worker's confusion matrix. `votes` are three vectors, a table with `task`,
`worker` and `label`, a task × worker matrix with `missing`, or a path: see [`Annotations`](@ref).

- `estimator=:robust`: or `:classic` (textbook Dawid-Skene), `:one_coin`, `:majority`.
- `n_iter=100`, `tol=1e-5`: the fit ends when an iteration gains less than `tol`; `-Inf` runs them all.
- `stop=:likelihood`: with `:crowd_kit`, the classic and one-coin estimators give crowd-kit's numbers.
- `gold`: known classes, as `task => class` pairs, a dictionary, a table with `task` and `label`, or a path.
- `prior`: class shares to hold fixed. `weights`: how many times each task counts. Each is a dictionary, or a vector
  in the order of [`classes`](@ref) or [`task_ids`](@ref).
- `history[worker, observed, true]`: counts of earlier answers. `initial_errors`: a start for [`error_rates`](@ref).
- `pred_probs[task, class]`: a classifier's out-of-sample probabilities, as further evidence.

```jldoctest
julia> fit = dawid_skene(["a" "a" "b"; "b" "b" "b"; "a" missing "a"; "b" "b" "a"]);

julia> labels(fit) == ["a", "b", "a", "b"]
true
```
"""
function dawid_skene(votes...; keywords...)
    with_fit_inputs(votes; keywords...) do context, annotations, options
        handle = construct(tl_dawid_skene, tl_dawid_skene_fit, context, annotations.handle, options)
        wrap_model(context, handle, annotations.names)
    end
end

"""
    estimate_memory(; votes, tasks, workers, classes, estimator=:robust)

About the most bytes that the library takes to group and fit that many votes, once their ids are numbered.
"""
function estimate_memory(; votes, tasks, workers, classes, estimator=:robust)
    counts, bytes = map(checked_count, ("votes", "tasks", "workers", "classes"), (votes, tasks, workers, classes)), Ref{UInt64}()
    with_context() do context
        tl_dawid_skene_estimate_memory(context, counts..., fit_options(context, estimator), bytes)
    end
    return Int(min(bytes[], typemax(Int)))
end

model_array(::Type{T}, dims, getter, fit::DawidSkene, arguments...) where {T} =
    with_context(context -> copy_out(T, dims, getter, context, fit.handle, arguments...))

"""
    task_ids(x)

The tasks of annotations or of a result, in the order of its rows. They are sorted, or in a matrix's order.
"""
task_ids(x::Union{Annotations,DawidSkene}) = with_context(context -> ids_of(context, x, :tasks))

"""
    worker_ids(x)

The workers of annotations or of a result, in the order of [`error_rates`](@ref) and the reports.
"""
worker_ids(x::Union{Annotations,DawidSkene}) = with_context(context -> ids_of(context, x, :workers))

"""
    classes(x)

The classes of annotations or of a result, in the order of [`priors`](@ref) and of the columns of
[`probabilities`](@ref).
"""
classes(x::Union{Annotations,DawidSkene}) = with_context(context -> ids_of(context, x, :classes))

"""
    labels(result)

The most probable class of each of [`task_ids`](@ref), or `missing` for a task without evidence. A tie goes to the
first class.
"""
labels(fit::DawidSkene) = lookup(fit.classes, model_array(Int32, n_tasks(fit), tl_dawid_skene_labels, fit))

"""
    probabilities(result)

The `[task, class]` probabilities. Each row sums to 1.
"""
probabilities(fit::DawidSkene) = model_array(Float64, (n_tasks(fit), n_classes(fit)), tl_dawid_skene_probas, fit)

"""
    ties(result)

For each task, whether its label won a tie.
"""
ties(fit::DawidSkene) = model_array(Bool, n_tasks(fit), tl_dawid_skene_ties, fit)

"""
    priors(fit)

The share of each class.
"""
priors(fit::DawidSkene) = model_array(Float64, n_classes(fit), tl_dawid_skene_priors, fit)

"""
    error_rates(fit)
    error_rates(fit, worker)

The `[worker, observed, true]` probability of each answer, or the `[observed, true]` matrix of the worker with this id.
They sum to 1 over `observed`.
"""
function error_rates(fit::DawidSkene)
    return model_array(Float64, (n_workers(fit), n_classes(fit), n_classes(fit)), tl_dawid_skene_errors, fit)
end

function error_rates(fit::DawidSkene, worker)
    k = n_classes(fit)
    return model_array(Float64, (k, k), tl_dawid_skene_worker_errors, fit, worker_index(fit, worker))
end

function worker_index(fit::DawidSkene, worker)
    ids = library_ids(fit.handle, :workers)
    index = with_context(context -> find_id(context, ids, fit.names.workers, "workers", 1, worker))
    return index == TL_MISSING ? throw(KeyError(worker)) : index
end

"""
    loss_history(fit)

Each iteration's value under the stop rule. Higher is better.
"""
function loss_history(fit::DawidSkene)
    return model_array(Float64, tl_dawid_skene_n_iterations(fit.handle), tl_dawid_skene_loss_history, fit)
end

"""
    fit_summary(fit)

How the fit went: `(; estimator, iterations, converged, log_likelihood, classifier_trust, warnings, warning_kinds)`.
`warnings` are the messages that it logged, and `warning_kinds` are symbols such as `:not_converged`.
`classifier_trust` is the weight that it gave to `pred_probs`.
"""
function fit_summary((; handle)::DawidSkene)
    warnings, kinds = with_context() do context
        context.logs_warnings = false
        tl_dawid_skene_warnings(context, handle)
        warning_lines(context), warning_kinds(context)
    end
    return (;
        estimator=findfirst(==(tl_dawid_skene_estimator(handle)), ESTIMATORS),
        iterations=Int(tl_dawid_skene_n_iterations(handle)),
        converged=tl_dawid_skene_converged(handle) != 0,
        log_likelihood=tl_dawid_skene_log_likelihood(handle),
        classifier_trust=tl_dawid_skene_classifier_trust(handle),
        warnings,
        warning_kinds=kinds,
    )
end
