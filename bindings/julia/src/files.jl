# Votes, gold and probabilities from files, through the library's readers.

function table_options(
    context;
    encoding=nothing, delimiter=nothing, header::Union{Nothing,Bool}=nothing, wide::Bool=false, na=nothing,
    similar_labels=nothing, task_column=nothing, worker_column=nothing, label_column=nothing, count_column=nothing,
    raters=nothing, ignore=nothing, class_columns=nothing,
)
    detected_or(name, value, choices) = isnothing(value) ? TL_TABLE_DETECT : choice(name, value, choices)
    options = temporary(context, owned(tl_table_options_new()))
    isnothing(encoding) || tl_table_options_set_encoding(context, options, encoding)
    isnothing(delimiter) || tl_table_options_set_delimiter(options, codepoint(only(delimiter)))
    isnothing(header) || tl_table_options_set_header(options, header ? HEADERS.present : HEADERS.absent)
    tl_table_options_set_wide(options, wide)
    tl_table_options_set_na(options, detected_or("na", na, NA_MEANINGS))
    tl_table_options_set_similar_labels(options, detected_or("similar_labels", similar_labels, SIMILAR_LABELS))
    columns = (
        task=task_column, worker=worker_column, label=label_column, count=count_column, rater=raters, ignored=ignore,
        class=class_columns,
    )
    for (purpose, names) in pairs(columns), name in column_names(names)
        tl_table_options_name_column(context, options, COLUMN_PURPOSES[purpose], name)
    end
    return options
end

column_names(::Nothing) = String[]
column_names(name::Union{AbstractString,Symbol}) = [string(name)]
column_names(names) = String[string(name) for name in names]

function annotate(context, model, path::AbstractString; keywords...)
    haskey(keywords, :classes) && throw(ArgumentError("`classes` cannot be given for a file, whose classes are sorted"))
    classes = isnothing(model) ? nothing : library_ids(model.handle, :classes)
    table = construct(tl_table, tl_table_read, context, path, table_options(context; keywords...), classes)
    handle = construct(tl_annotations, tl_annotations_from_table, context, table)
    n_counts = tl_table_n_counts(table)
    counts = n_counts == 0 ? nothing : copy_out(Float64, n_counts, tl_table_counts, context, table)
    return annotate(context, model, wrap_annotations(handle, stored_names(handle), counts, false))
end

function gold_columns(context, path::AbstractString, ::Names, classes::Ids)
    columns = temporary(context, Handle{tl_column}()), temporary(context, Handle{tl_column}())
    tl_gold_read(context, path, nothing, classes, columns...)
    return columns
end

"""
    read_examples(labels_path, probs_path; classes, options...) -> (; labels, pred_probs, classes)

Reads labels and a classifier's probabilities, each from a `.npy` array or a table, ready for
[`find_label_issues`](@ref). `labels` are column numbers from 1, and `classes` has the name of each column, which the
keyword of that name gives where the file does not. The other options are as in [`Annotations`](@ref).
"""
function read_examples(
    labels_path::AbstractString, probs_path::AbstractString; classes=nothing, threads=0, progress=nothing, keywords...,
)
    with_context(; threads, progress) do context
        options = table_options(context; class_columns=classes, keywords...)
        files = construct(tl_example_files, tl_example_files_read, context, labels_path, probs_path, options)
        n, k = tl_example_files_n_examples(files), tl_example_files_n_classes(files)
        (;
            labels=Int.(copy_out(Int32, n, tl_example_files_labels, context, files)),
            pred_probs=copy_out(Float64, (n, k), tl_example_files_pred_probs, context, files),
            classes=unsafe_string.(copy_out(Ptr{UInt8}, k, tl_example_files_classes, context, files)),
        )
    end
end
