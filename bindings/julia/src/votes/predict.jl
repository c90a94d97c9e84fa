"""
    Prediction

What [`predict`](@ref) found. Read it with [`task_ids`](@ref), [`labels`](@ref), [`probabilities`](@ref),
[`ties`](@ref) and [`classes`](@ref).
"""
struct Prediction{Task,Class}
    tasks::Vector{Task}
    classes::Vector{Class}
    choices::Vector{Int32}
    ties::Vector{Bool}
    probabilities::Matrix{Float64}
end

task_ids(prediction::Prediction) = prediction.tasks
classes(prediction::Prediction) = prediction.classes
labels(prediction::Prediction) = lookup(prediction.classes, prediction.choices)
probabilities(prediction::Prediction) = prediction.probabilities
ties(prediction::Prediction) = prediction.ties

"""
    predict(fit, votes...) -> Prediction

Labels new tasks without refitting. Workers and classes are matched by id. A new worker is taken as typical of the
crowd, with a warning; a new class is an error.
"""
function predict(fit::DawidSkene, votes...; keywords...)
    with_annotations(votes, fit; keywords...) do context, annotations
        n, k, naming = n_tasks(annotations), n_classes(fit), annotations.names.classes
        naming isa Coded && length(naming.levels) > k && throw(unknown_class(naming.levels[k+1]))
        choices, tied, probas = Vector{Int32}(undef, n), Vector{Bool}(undef, n), new_matrix(n, k)
        tl_dawid_skene_predict(context, fit.handle, annotations.handle, n, k, choices, tied, probas)
        Prediction(ids_of(context, annotations, :tasks), copy(fit.classes), choices, tied, probas)
    end
end

unknown_class(class) =
    ArgumentError("a vote is for class $(repr(class)), which the model does not have; update or refit it")

"""
    predict_task(fit, workers, labels) -> (; label, probabilities)

Labels one task from its votes, for use as they arrive. A new worker is taken as typical of the crowd.
"""
function predict_task(fit::DawidSkene, workers::AbstractVector, labels::AbstractVector)
    check_size("labels", labels, length(workers))
    check_present("workers", workers)
    with_context() do context
        voters = indices_of(context, library_ids(fit.handle, :workers), fit.names.workers, "workers", workers)
        answers = indices_of(context, library_ids(fit.handle, :classes), fit.names.classes, "labels", labels)
        for (answer, label) in zip(answers, labels)
            answer == TL_MISSING && !ismissing(label) && throw(unknown_class(label))
        end
        probas, choice = new_vector(n_classes(fit)), Ref{Int32}()
        tl_dawid_skene_predict_task(context, fit.handle, voters, answers, length(voters), probas, length(probas), choice)
        (; label=choice[] == TL_MISSING ? missing : fit.classes[choice[]], probabilities=probas)
    end
end

function indices_of(context, ids, naming, name, values)
    index((row, id)) = ismissing(id) ? TL_MISSING : find_id(context, ids, naming, name, row, id)
    return Int32[index(entry) for entry in enumerate(values)]
end

"""
    update(fit, votes...; n_iter, tol, stop, gold, prior, weights, pred_probs) -> DawidSkene

A new model that has also seen a batch of new tasks, without the old votes. New workers and classes are added, and its
tasks are the batch's. It keeps the estimator and a fixed prior. The keywords are as in [`dawid_skene`](@ref).
"""
function update(fit::DawidSkene, votes...; keywords...)
    haskey(keywords, :estimator) && throw(ArgumentError("an update keeps the model's estimator"))
    with_fit_inputs(votes, fit; keywords...) do context, batch, options
        handle = construct(tl_dawid_skene, tl_dawid_skene_update, context, fit.handle, batch.handle, options)
        wrap_model(context, handle, batch.names)
    end
end
