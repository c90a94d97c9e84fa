# How results print.

const SHOWN_ROWS = 8

counted(n, noun, plural=noun * "s") = "$n $(n == 1 ? noun : plural)"
sizes(tasks, workers, k) = join((counted(tasks, "task"), counted(workers, "worker"), counted(k, "class", "classes")), ", ")
sizes(x) = sizes(n_tasks(x), n_workers(x), n_classes(x))

Base.show(io::IO, x::Annotations) = print(io, "Annotations(", counted(n_votes(x), "vote"), ", ", sizes(x), ")")
Base.show(io::IO, fit::DawidSkene) = print(io, "DawidSkene(", sizes(fit), ")")
Base.show(io::IO, x::Prediction) = print(io, "Prediction(", counted(length(x.tasks), "task"), ")")

function Base.show(io::IO, x::Crowdlab)
    print(io, "Crowdlab(", sizes(length(task_ids(x)), length(worker_ids(x)), length(x.classes)), ")")
end

function Base.show(io::IO, ::MIME"text/plain", fit::DawidSkene)
    (; estimator, iterations, converged, warnings) = fit_summary(fit)
    println(io, "DawidSkene: ", sizes(fit))
    print(io, "  ", estimator, " estimator")
    iterations == 0 || print(io, converged ? ", converged after " : ", not converged after ", counted(iterations, "iteration"))
    print_columns(io, "class" => fit.classes, "prior" => priors(fit))
    foreach(warning -> print(io, "\n  warning: ", warning), warnings)
end

function Base.show(io::IO, ::MIME"text/plain", x::Union{Prediction,Crowdlab})
    show(io, x)
    confidence = x isa Crowdlab ? x.tasks.quality : vec(maximum(probabilities(x); dims=2))
    print_columns(io, "task" => task_ids(x), "label" => labels(x), "probability" => confidence)
end

"Prints the first rows of named columns. The last one holds probabilities."
function print_columns(io::IO, columns::Pair...)
    n = length(last(first(columns)))
    cells = [String[name; repr.(first(values, SHOWN_ROWS); context=io)] for (name, values) in Base.front(columns)]
    name, shares = last(columns)
    push!(cells, String[name; string.(round.(first(shares, SHOWN_ROWS); digits=3))])
    widths = [maximum(textwidth, column) for column in cells]
    for row in zip(cells...)
        print(io, "\n  ", rstrip(join(rpad.(row, widths), "  ")))
    end
    n > SHOWN_ROWS && print(io, "\n  and ", n - SHOWN_ROWS, " more")
end
