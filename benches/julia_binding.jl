# Times the Julia package against the C calls that it wraps, on made-up data:
#
#     julia --project=bindings/julia benches/julia_binding.jl [ROWS]
#
# The C side is a bare `ccall` on arrays that are already in C's form, with its output allocated beforehand.
# The two sides take turns. Each figure is a median; the mean also counts the collector's pauses.

using Printf, Random, TrueLabel

const LIBRARY = TrueLabel.libtruelabel
const ROWS = isempty(ARGS) ? 1_000_000 : parse(Int, ARGS[1])
const ROUNDS = 15
const Pointer = Ptr{Cvoid}

succeed(status) = status == 0 || error("the C call failed with status $status")

function c_context()
    context = @ccall LIBRARY.tl_context_new()::Pointer
    @ccall LIBRARY.tl_context_set_index_base(context::Pointer, 1::Int32)::Cvoid
    @ccall LIBRARY.tl_context_set_layout(context::Pointer, 1::Int32)::Cvoid
    return context
end

const CONTEXT = c_context()

function c_labels!(out, (tasks, workers, labels), estimator)
    annotations, model, n = Ref{Pointer}(), Ref{Pointer}(), length(tasks)
    succeed(if eltype(tasks) == Int64
        @ccall LIBRARY.tl_annotations_from_ids(
            CONTEXT::Pointer, tasks::Pointer, workers::Pointer, labels::Pointer, n::Csize_t, annotations::Ptr{Pointer},
        )::Int32
    else
        @ccall LIBRARY.tl_annotations_from_strings(
            CONTEXT::Pointer, tasks::Pointer, workers::Pointer, labels::Pointer, n::Csize_t, annotations::Ptr{Pointer},
        )::Int32
    end)
    options = @ccall LIBRARY.tl_fit_options_new()::Pointer
    @ccall LIBRARY.tl_fit_options_set_estimator(options::Pointer, TrueLabel.ESTIMATORS[estimator]::Int32)::Cvoid
    succeed(@ccall LIBRARY.tl_dawid_skene_fit(CONTEXT::Pointer, annotations[]::Pointer, options::Pointer, model::Ptr{Pointer})::Int32)
    succeed(@ccall LIBRARY.tl_dawid_skene_labels(CONTEXT::Pointer, model[]::Pointer, out::Pointer, length(out)::Csize_t)::Int32)
    @ccall LIBRARY.tl_dawid_skene_free(model[]::Pointer)::Cvoid
    @ccall LIBRARY.tl_fit_options_free(options::Pointer)::Cvoid
    @ccall LIBRARY.tl_annotations_free(annotations[]::Pointer)::Cvoid
    return out
end

function c_issues!(out, labels, probs)
    n, k = size(probs)
    succeed(@ccall LIBRARY.tl_find_label_issues(
        CONTEXT::Pointer, labels::Pointer, probs::Pointer, n::Csize_t, k::Csize_t, C_NULL::Pointer, out::Pointer,
    )::Int32)
    return out
end

function c_prior!(py, labels, probs)
    n, k = size(probs)
    succeed(@ccall LIBRARY.tl_estimate_py_and_noise_matrices(
        CONTEXT::Pointer, labels::Pointer, probs::Pointer, n::Csize_t, k::Csize_t, C_NULL::Pointer, py::Pointer,
        C_NULL::Pointer, C_NULL::Pointer, C_NULL::Pointer,
    )::Int32)
    return py
end

function compare(name, limit, c, julia; decode=identity)
    decode(c()) == julia() || error("$name: the two results differ")
    GC.gc()
    times = [(@elapsed(c()), @elapsed(julia())) for _ in 1:ROUNDS]
    median(side) = 1000 * sort(side.(times))[(ROUNDS+1)÷2]
    ratio, mean_ratio = median(last) / median(first), sum(last, times) / sum(first, times)
    @printf("| %s | %.1f | %.1f | %.2f | %.2f | %.1f |\n", name, median(first), median(last), ratio, mean_ratio, limit)
end

noisy(random, class, k, accuracy) = rand(random) < accuracy ? class : rand(random, 1:k)

function time_votes(random; k=5, workers=2000)
    truth, accuracy = rand(random, 1:k, ROWS ÷ 5), 0.4 .+ 0.5 .* rand(random, workers)
    task, worker = rand(random, eachindex(truth), ROWS), rand(random, 1:workers, ROWS)
    integers = (task, worker, noisy.(random, truth[task], k, accuracy[worker]))
    out = Vector{Int32}(undef, length(unique(task)))
    compare_fits("integer ids", 1.2, out, integers, integers, identity)
    texts = map((prefix, ids) -> string.(prefix, ids), ("task-", "worker-", "class-"), integers)
    pointers = map(column -> pointer.(column), texts)
    GC.@preserve texts compare_fits("text ids", 2, out, pointers, texts, indices -> string.("class-", indices))
end

# Majority vote does the least work in C, so it shows the most overhead.
function compare_fits(ids, limit, out, c_votes, votes, decode)
    for estimator in (:robust, :majority)
        c, julia = () -> c_labels!(out, c_votes, estimator), () -> labels(dawid_skene(votes...; estimator))
        compare("`dawid_skene`, $estimator, $ids", limit, c, julia; decode)
    end
end

function time_examples(random; k=10)
    truth = rand(random, 1:k, ROWS)
    probs = exp.(randn(random, ROWS, k) .+ 3 .* (truth .== (1:k)'))
    probs ./= sum(probs; dims=2)
    given = noisy.(random, truth, k, 0.9)
    numbers, flags, py = Int32.(given), Vector{Bool}(undef, ROWS), zeros(k)
    compare("`find_label_issues`", 1.2, () -> c_issues!(flags, numbers, probs), () -> find_label_issues(given, probs))
    compare(
        "`estimate_py_and_noise_matrices`", 1.2,
        () -> c_prior!(py, numbers, probs), () -> estimate_py_and_noise_matrices(given, probs).py,
    )
end

println("| call | C, ms | Julia, ms | ratio | ratio of means | limit |\n|---|---|---|---|---|---|")
time_votes(Xoshiro(1))
time_examples(Xoshiro(2))
