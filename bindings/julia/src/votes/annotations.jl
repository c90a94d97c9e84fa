"""
    Annotations(tasks, workers, labels; classes)
    Annotations(table; classes)
    Annotations(matrix; classes, tasks, workers)
    Annotations(path; options...)

Workers' votes on tasks, checked and grouped. Every function that takes `votes...` accepts these same arguments
and keywords, so make an `Annotations` only to use the votes several times. It never changes, so threads may share it.

- A `table` has the properties `task`, `worker` and `label`, or is a vector of rows that have them.
- A `matrix` has a row for each task and a column for each worker, which `tasks` and `workers` may name.
- A `missing` label is no vote. Ids and labels may be of any type that `isless` can sort.
- `classes` lists the classes in the order that you want, with any that nobody chose. By default they are sorted.

`path` is a CSV, TSV or JSON Lines file, long or wide, whose ids are read as strings. Where it is ambiguous, the error
names the flag of the command line that settles it. Each has a keyword: `encoding`, `delimiter`, `header` (`true` or
`false`), `wide`, `na` (`:missing` or `:class`), `similar_labels` (`:merge` or `:keep`), `task_column`,
`worker_column`, `label_column`, `count_column`, `raters` and `ignore`. A column of counts gives the tasks' weights.
"""
struct Annotations
    handle::Handle{tl_annotations}
    names::Names
    # The counts in a file of vote patterns.
    weights::Union{Nothing,Vector{Float64}}
    has_declared_classes::Bool

    global wrap_annotations(handle, names, weights, declared) = new(handle, names, weights, declared)
end

function Annotations(votes...; keywords...)
    with_annotations(votes; keywords...) do context, annotations
        votes isa Tuple{Annotations} || keep!(context, annotations.handle, 8 * n_votes(annotations))
        annotations
    end
end

n_votes(annotations::Annotations) = Int(tl_annotations_n_votes(annotations.handle))
n_tasks(annotations::Annotations) = Int(tl_annotations_n_tasks(annotations.handle))
n_workers(annotations::Annotations) = Int(tl_annotations_n_workers(annotations.handle))
n_classes(annotations::Annotations) = Int(tl_annotations_n_classes(annotations.handle))

"The ids along one axis of annotations or of a fit."
ids_of(context, owner, axis::Symbol) = decode(context, library_ids(owner.handle, axis), owner.names[axis])

"Calls `body(context, annotations)`. Their workers and classes are numbered so that they match `model`'s."
function with_annotations(body, votes::Tuple, model=nothing; threads=0, progress=nothing, keywords...)
    return with_context(context -> body(context, annotate(context, model, votes...; keywords...)); threads, progress)
end

known_naming(model, axis) = isnothing(model) ? nothing : model.names[axis]

function annotate(context, model, annotations::Annotations)
    isnothing(model) && return annotations
    (; handle, names, weights, has_declared_classes) = annotations
    workers, classes = (joined(axis, model.names[axis], names[axis]) for axis in (:workers, :classes))
    return wrap_annotations(handle, Names((names.tasks, workers, classes)), weights, has_declared_classes)
end

function annotate(context, model, tasks::AbstractVector, workers::AbstractVector, labels::AbstractVector; classes=nothing)
    length(tasks) == length(workers) == length(labels) || throw(DimensionMismatch(
        "there are $(length(tasks)) tasks, $(length(workers)) workers and $(length(labels)) labels, " *
        "but each vote needs one of each",
    ))
    check_present("tasks", tasks)
    check_present("workers", workers)
    task_column = encode("tasks", tasks)
    worker_column = encode("workers", workers, known_naming(model, :workers))
    return group(context, task_column, worker_column, encode_labels(labels, classes, model), !isnothing(classes))
end

function annotate(context, model, matrix::AbstractMatrix; classes=nothing, tasks=nothing, workers=nothing)
    tasks, workers = something(tasks, 1:size(matrix, 1)), something(workers, 1:size(matrix, 2))
    check_size("the matrix of labels", matrix, length(tasks), length(workers))
    rows, columns, labels = entries(matrix)
    worker_levels = Coded("workers", workers)
    worker_column = if isnothing(model)
        encode_levels(columns, worker_levels)
    else
        (eltype(worker_levels) <: Real) == (eltype(model.names.workers) <: Real) ||
            throw(ArgumentError("name the matrix's columns with `workers`, as in worker_ids(fit)"))
        encode("workers", worker_levels.levels[columns], model.names.workers)
    end
    task_column = encode_levels(rows, Coded("tasks", tasks))
    return group(context, task_column, worker_column, encode_labels(labels, classes, model), !isnothing(classes))
end

function annotate(context, model, table; keywords...)
    return annotate(context, model, table_columns("the votes", table, (:task, :worker, :label))...; keywords...)
end

function annotate(context, model, votes...; keywords...)
    throw(ArgumentError("the votes must be three vectors, a table, a matrix or a path, not $(typeof.(votes))"))
end

"The row, column and value of each entry that is not missing."
function entries(matrix::AbstractMatrix)
    n = count(!ismissing, matrix)
    n > 0 || throw(ArgumentError("there are no votes: the matrix has no labels"))
    rows, columns = Vector{Int32}(undef, n), Vector{Int32}(undef, n)
    values, at = Vector{nonmissingtype(eltype(matrix))}(undef, n), 0
    for (column, labels) in enumerate(eachcol(matrix)), (row, label) in enumerate(labels)
        ismissing(label) && continue
        is_blank(label) && throw(ArgumentError("labels[$row, $column] is $(repr(label)); write `missing` for no value"))
        at += 1
        rows[at], columns[at], values[at] = row, column, label
    end
    return rows, columns, values
end

"The named columns of anything that has them as properties, or of a vector of rows."
function table_columns(what, table, names)
    has_all(object) = all(name -> hasproperty(object, name), names)
    has_all(table) && return map(name -> getproperty(table, name), names)
    is_rows = table isa AbstractVector && !isempty(table)
    is_rows && has_all(first(table)) && return map(name -> getproperty.(table, name), names)
    found = is_rows || !(table isa AbstractArray) ? propertynames(is_rows ? first(table) : table) : ()
    throw(ArgumentError(
        "$what must have the properties $(join(names, ", ", " and ")), " *
        "but this $(nameof(typeof(table))) has $(isempty(found) ? "none" : join(found, ", "))",
    ))
end

encode_labels(labels, ::Nothing, model) = encode("labels", labels, known_naming(model, :classes))

function encode_labels(labels, classes, model)
    isnothing(model) || throw(ArgumentError("`classes` cannot be given here: the classes are the model's"))
    levels = Coded("classes", classes)
    return encode_levels(codes_of("labels", labels, levels), levels)
end

function group(context, tasks, workers, labels, has_declared_classes)
    handle = group_columns(context, first(tasks), first(workers), first(labels))
    return wrap_annotations(handle, Names(last.((tasks, workers, labels))), nothing, has_declared_classes)
end

# Columns of one kind are numbered side by side, on several threads.
function group_columns(context, tasks::T, workers::T, labels::T) where {T<:Union{Vector{Int64},CStrings}}
    constructor = T == CStrings ? tl_annotations_from_strings : tl_annotations_from_ids
    return construct(tl_annotations, constructor, context, tasks, workers, labels, length(labels))
end

function group_columns(context, columns...)
    handles = map(column -> column_handle(context, column), columns)
    return construct(tl_annotations, tl_annotations_from_columns, context, handles...)
end
