# The keywords of a fit, as `tl_fit_options`.

function fit_options(context, estimator)
    options = temporary(context, owned(tl_fit_options_new()))
    tl_fit_options_set_estimator(options, choice("estimator", estimator, ESTIMATORS))
    return options
end

"Calls `body(context, annotations, options)`."
function with_fit_inputs(
    body, votes::Tuple, model=nothing;
    estimator=:robust, stop=:likelihood, n_iter=nothing, tol=nothing, gold=nothing, prior=nothing, weights=nothing,
    history=nothing, initial_errors=nothing, pred_probs=nothing, keywords...,
)
    with_annotations(votes, model; keywords...) do context, annotations
        options = fit_options(context, estimator)
        tl_fit_options_set_stop(options, choice("stop", stop, STOP_RULES))
        isnothing(n_iter) || tl_fit_options_set_n_iter(options, checked_count("n_iter", n_iter))
        isnothing(tol) || tl_fit_options_set_tol(options, tol)
        isnothing(gold) || set_gold(context, options, gold, annotations, model)
        isnothing(prior) || set_prior(context, options, prior, annotations, model)
        set_weights(context, options, task_weights(context, weights, annotations))
        set_worker_tables(tl_fit_options_set_history, context, options, "history", history, annotations)
        set_worker_tables(tl_fit_options_set_initial_errors, context, options, "initial_errors", initial_errors, annotations)
        isnothing(pred_probs) || set_classifier(context, options, Probabilities("pred_probs", pred_probs))
        body(context, annotations, options)
    end
end

"Numbers for each of `ids()`, from a vector in their order or from a dictionary."
numbers_by_id(ids, name, values) = doubles(name, values, length(values))

function numbers_by_id(ids, name, values::AbstractDict)
    value(id) = get(() -> throw(ArgumentError("$name has no value for $(repr(id))")), values, id)
    return numbers_by_id(ids, name, map(value, ids()))
end

function task_weights(context, weights, annotations)
    isnothing(weights) && return annotations.weights
    return numbers_by_id(() -> ids_of(context, annotations, :tasks), "weights", weights)
end

set_weights(context, options, weights) =
    isnothing(weights) || tl_fit_options_set_weights(context, options, weights, length(weights))

function set_prior(context, options, prior, annotations, model)
    shares = numbers_by_id("prior", prior) do
        naming = annotations.names.classes
        naming isa Coded && return naming.levels
        owners = isnothing(model) ? [annotations] : [annotations, model]
        sort!(union((decode(context, library_ids(owner.handle, :classes), naming) for owner in owners)...))
    end
    tl_fit_options_set_prior(context, options, shares, length(shares))
end

function set_worker_tables(setter, context, options, name, tables, annotations)
    isnothing(tables) && return
    workers, k = n_workers(annotations), n_classes(annotations)
    setter(context, options, doubles(name, tables, workers, k, k), workers, k)
end

set_classifier(context, options, probs) =
    in_layout(tl_fit_options_set_classifier, probs, context, options, probs, size(probs)...)

function set_gold(context, options, gold, annotations, model)
    classes = library_ids(something(model, annotations).handle, :classes)
    tl_fit_options_set_gold_columns(context, options, gold_columns(context, gold, annotations.names, classes)...)
end

"The task and label columns of a dictionary, of pairs, or of a table."
function gold_columns(context, gold, names::Names, ::Ids)
    tasks, labels = if gold isa Union{AbstractDict,AbstractVector{<:Pair}}
        [first(pair) for pair in gold], [last(pair) for pair in gold]
    else
        table_columns("gold that is not a dictionary", gold, (:task, :label))
    end
    task_column, _ = encode("gold tasks", tasks, names.tasks)
    label_column = if names.classes isa Coded
        Positions(codes_of("gold labels", labels, names.classes), length(names.classes.levels))
    else
        first(encode("gold labels", labels, names.classes))
    end
    return column_handle(context, task_column), column_handle(context, label_column)
end
