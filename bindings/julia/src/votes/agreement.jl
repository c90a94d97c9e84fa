# What the votes say without a model.

"""
    agreement(votes...; measure=:alpha_nominal, class_values, weights)

How far the votes agree on the tasks that have two or more: 1 is perfect and 0 is chance. `measure` is Krippendorff's
`:alpha_nominal`, `:alpha_ordinal` or `:alpha_interval`, or `:fleiss_kappa`.

`class_values`, a dictionary or a vector, are the numbers that the classes stand for. Classes that are numbers need
none, and for the ordinal alpha it is enough to list the `classes` in order.

```jldoctest
julia> agreement(["a" "a" missing; "b" "b" missing; "a" missing "a"])
1.0
```
"""
function agreement(votes...; measure=:alpha_nominal, class_values=nothing, weights=nothing, keywords...)
    code = choice("measure", measure, MEASURES)
    with_annotations(votes; keywords...) do context, annotations
        classes, k, n = ids_of(context, annotations, :classes), n_classes(annotations), n_tasks(annotations)
        given = isnothing(class_values) ? implied_values(classes, annotations, measure) : class_values
        values = isnothing(given) ? nothing : doubles("class_values", numbers_by_id(() -> classes, "class_values", given), k)
        counts, result = doubles("weights", task_weights(context, weights, annotations), n), Ref{Float64}()
        tl_annotations_agreement(context, annotations.handle, code, values, k, counts, n, result)
        result[]
    end
end

function implied_values(classes, annotations, measure)
    measure in (:alpha_ordinal, :alpha_interval) || return nothing
    eltype(classes) <: Real && return classes
    annotations.has_declared_classes || annotations.names.classes isa Coded || return nothing
    measure == :alpha_ordinal || length(classes) <= 2 ||
        throw(ArgumentError("the interval alpha needs `class_values`, since the classes are not numbers"))
    return 1:length(classes)
end

"""
    near_copies(votes...; weights)

The groups of workers whose votes are near-copies of each other, as vectors of their ids. Workers who voted on under
a sixteenth of the tasks are not compared.
"""
function near_copies(votes...; keywords...)
    with_fit_inputs(votes; keywords...) do context, annotations, options
        leaders = copy_out(Int32, n_workers(annotations), tl_annotations_near_copies, context, annotations.handle, options)
        workers = ids_of(context, annotations, :workers)
        groups = [empty(workers) for _ in workers]
        foreach((leader, worker) -> push!(groups[leader], worker), leaders, workers)
        filter(group -> length(group) > 1, groups)
    end
end
