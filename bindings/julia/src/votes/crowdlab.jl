"""
    Crowdlab

What [`crowdlab`](@ref) found. [`labels`](@ref), [`probabilities`](@ref), [`task_ids`](@ref), [`worker_ids`](@ref) and
[`classes`](@ref) read it, and it has these fields:

- `tasks`: the columns `task`, `label`, `quality` (the label's probability), `agreement` (the share of the votes that
  are for it) and `votes`.
- `workers`: the columns `worker`, `quality`, `agreement` (with the consensus), `weight`, `answers` and `worst_class`.
- `model_weight`: the classifier's, on the scale of the workers' weights. `temperature`: 1 unless it was calibrated.
"""
struct Crowdlab{Tasks<:NamedTuple,Workers<:NamedTuple,Class}
    tasks::Tasks
    workers::Workers
    classes::Vector{Class}
    probabilities::Matrix{Float64}
    model_weight::Float64
    temperature::Float64
end

task_ids(found::Crowdlab) = found.tasks.task
worker_ids(found::Crowdlab) = found.workers.worker
classes(found::Crowdlab) = found.classes
labels(found::Crowdlab) = found.tasks.label
probabilities(found::Crowdlab) = found.probabilities

"The classifier's probabilities for the annotations' tasks and classes."
function task_probabilities(pred_probs, annotations)
    size(pred_probs, 2) == n_classes(annotations) || throw(DimensionMismatch(
        "pred_probs has $(size(pred_probs, 2)) columns, but the votes have $(n_classes(annotations)) classes; " *
        "name the columns with `classes`",
    ))
    return Probabilities("pred_probs", pred_probs)
end

"""
    crowdlab(votes...; pred_probs, consensus=:best_quality, calibrate=false) -> Crowdlab

CROWDLAB, as cleanlab computes it: a weighted mean of the votes and a classifier's out-of-sample
`pred_probs[task, class]`, in the order of [`task_ids`](@ref) and [`classes`](@ref). `consensus` may be
`:majority_vote`. With `calibrate`, the classifier first gets the temperature that fits the votes best.
"""
function crowdlab(votes...; pred_probs::AbstractMatrix, consensus=:best_quality, calibrate::Bool=false, keywords...)
    method = choice("consensus", consensus, CONSENSUS_METHODS)
    with_annotations(votes; keywords...) do context, annotations
        probs, handle = task_probabilities(pred_probs, annotations), temporary(context, Handle{tl_crowdlab}())
        in_layout(tl_crowdlab_fit, probs, context, annotations.handle, probs, size(probs)..., method, calibrate, handle)
        classes = ids_of(context, annotations, :classes)
        tasks, probas = crowdlab_tasks(context, handle, ids_of(context, annotations, :tasks), classes)
        workers = crowdlab_workers(context, handle, ids_of(context, annotations, :workers), classes)
        Crowdlab(tasks, workers, classes, probas, tl_crowdlab_model_weight(handle), tl_crowdlab_temperature(handle))
    end
end

function crowdlab_tasks(context, handle, task, classes)
    n = tl_crowdlab_n_tasks(handle)
    choices, quality, agreement, votes = Vector{Int32}(undef, n), new_vector(n), new_vector(n), Vector{Int64}(undef, n)
    probas = new_matrix(n, tl_crowdlab_n_classes(handle))
    tl_crowdlab_tasks(context, handle, choices, quality, agreement, votes, probas, n)
    return (; task, label=lookup(classes, choices), quality, agreement, votes), probas
end

function crowdlab_workers(context, handle, worker, classes)
    n = tl_crowdlab_n_workers(handle)
    quality, agreement, weight = new_vector(n), new_vector(n), new_vector(n)
    answers, worst = Vector{Int64}(undef, n), Vector{Int32}(undef, n)
    tl_crowdlab_workers(context, handle, quality, agreement, weight, answers, worst, n)
    return (; worker, quality, agreement, weight, answers, worst_class=lookup(classes, worst))
end

"""
    majority_vote(votes...; pred_probs) -> (; task, label)

Each task's class with the most votes, or `missing` without votes. A tie goes to the class that the optional
`pred_probs[task, class]` prefers, then to the one with fewer votes overall, then to the one whose voters side with the
majority more often, and then to the first.
"""
function majority_vote(votes...; pred_probs=nothing, keywords...)
    with_annotations(votes; keywords...) do context, annotations
        n, k = n_tasks(annotations), n_classes(annotations)
        choices = Vector{Int32}(undef, n)
        if isnothing(pred_probs)
            tl_majority_vote(context, annotations.handle, nothing, n, k, choices)
        else
            probs = task_probabilities(pred_probs, annotations)
            check_size("pred_probs", probs, n, k)
            in_layout(tl_majority_vote, probs, context, annotations.handle, probs, n, k, choices)
        end
        (; task=ids_of(context, annotations, :tasks), label=lookup(ids_of(context, annotations, :classes), choices))
    end
end

"""
    active_learning_scores(votes...; pred_probs, unlabelled_probs) -> (; task, scores, unlabelled_scores)

Which examples to label next: those with the lowest scores. `scores` are for the tasks, whose `pred_probs` are as in
[`crowdlab`](@ref). `unlabelled_scores`, on the same scale, are for the rows of the optional `unlabelled_probs`.
Before there are any votes, give `unlabelled_probs` alone.
"""
function active_learning_scores(votes...; pred_probs=nothing, unlabelled_probs=nothing, keywords...)
    if isempty(votes)
        isnothing(pred_probs) && !isnothing(unlabelled_probs) ||
            throw(ArgumentError("without votes, give `unlabelled_probs` and no `pred_probs`"))
        pool = Probabilities("unlabelled_probs", unlabelled_probs)
        return with_context(context -> (; task=[], learning_scores(context, nothing, no_rows(pool), pool)...); keywords...)
    end
    isnothing(pred_probs) && throw(UndefKeywordError(:pred_probs))
    with_annotations(votes; keywords...) do context, annotations
        probs = task_probabilities(pred_probs, annotations)
        pool = isnothing(unlabelled_probs) ? no_rows(probs) : Probabilities("unlabelled_probs", unlabelled_probs)
        check_size("unlabelled_probs", pool, size(pool, 1), size(probs, 2))
        (; task=ids_of(context, annotations, :tasks), learning_scores(context, annotations.handle, probs, pool)...)
    end
end

no_rows(probs::Probabilities{T}) where {T} = Probabilities(Matrix{T}(undef, 0, size(probs, 2)), probs.row_major)

function learning_scores(context, handle, probs, pool)
    # One call has one element type and one layout.
    if eltype(probs.matrix) != eltype(pool.matrix) || probs.row_major != pool.row_major
        probs, pool = (Probabilities(convert(Matrix{Float64}, part.matrix), false) for part in (probs, pool))
    end
    result = (; scores=new_vector(size(probs, 1)), unlabelled_scores=new_vector(size(pool, 1)))
    in_layout(tl_active_learning_scores, probs, context, handle, probs, size(probs)..., pool, size(pool, 1), result...)
    return result
end
