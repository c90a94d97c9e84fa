# One label for each example, and a classifier's probabilities: which labels are wrong.

"Labels and probabilities that fit each other, and what each column stands for."
struct Examples{P<:Probabilities,C<:AbstractVector}
    context::Context
    labels::Vector{Int32}
    probs::P
    classes::C
    n::Int
    k::Int
end

function with_examples(body, labels::AbstractVector, pred_probs::AbstractMatrix; classes=nothing, keywords...)
    n, k = size(pred_probs)
    length(labels) == n || throw(DimensionMismatch(
        "there are $(length(labels)) labels, but pred_probs has $n rows" *
        (length(labels) == k ? "; if it has a column for each example, pass pred_probs'" : ""),
    ))
    isnothing(classes) || length(classes) == k ||
        throw(DimensionMismatch("there are $(length(classes)) classes, but pred_probs has $k columns"))
    columns = isnothing(classes) ? nothing : collect(classes)
    numbers, probs = class_numbers(labels, columns), Probabilities("pred_probs", pred_probs)
    return with_context(context -> body(Examples(context, numbers, probs, something(columns, 1:k), n, k)); keywords...)
end

"Calls a function whose first arguments are the context, the labels, the probabilities, `n` and `k`."
function apply(f, (; context, labels, probs, n, k)::Examples, arguments...)
    return in_layout(f, probs, context, labels, probs, n, k, arguments...)
end

function issue_options(
    (; context, k)::Examples;
    filter_by=:prune_by_noise_rate, frac_noise=1.0, min_examples_per_class=1, score=:self_confidence,
    adjust_pred_probs::Bool=false, count_method=:off_diagonal, thresholds=nothing, confident_joint=nothing,
)
    options = temporary(context, owned(tl_issue_options_new()))
    tl_issue_options_set_filter_by(options, choice("filter_by", filter_by, FILTERS))
    tl_issue_options_set_frac_noise(options, frac_noise)
    tl_issue_options_set_min_examples_per_class(options, checked_count("min_examples_per_class", min_examples_per_class))
    tl_issue_options_set_score(options, choice("score", score, SCORES))
    tl_issue_options_set_adjust_pred_probs(options, adjust_pred_probs)
    tl_issue_options_set_count_method(options, choice("count_method", count_method, COUNT_METHODS))
    tl_issue_options_set_thresholds(context, options, doubles("thresholds", thresholds, k), k)
    tl_issue_options_set_confident_joint(context, options, doubles("confident_joint", confident_joint, k, k), k)
    return options
end

"Calls `body(examples, make_options(examples; settings...))`."
function with_options(body, make_options, labels, pred_probs; classes=nothing, threads=0, progress=nothing, settings...)
    with_examples(labels, pred_probs; classes, threads, progress) do examples
        body(examples, make_options(examples; settings...))
    end
end

"""
    find_label_issues(labels, pred_probs; keywords...) -> Vector{Bool}

Flags the labels that are probably wrong, given a classifier's out-of-sample `pred_probs[example, class]`.
A `Float64` or `Float32` matrix, or its transpose, is read in place.

- `classes`: the label that each column stands for. Without it, labels are column numbers, from 1.
- `filter_by=:prune_by_noise_rate`: or `:prune_by_class`, `:both`, `:confident_learning`, `:predicted_neq_given`,
  `:low_self_confidence`, `:low_normalized_margin`, or `:posterior` (see [`label_posterior`](@ref)).
- For the first three filters: `frac_noise=1.0`, the share of the estimated issues to flag; `min_examples_per_class=1`
  to leave unflagged; and a `confident_joint[given, true]` to use in place of the computed one.
- `thresholds`: for each class, the probability from which the classifier counts as confident.

```jldoctest
julia> pred_probs = [0.9 0.1; 0.8 0.2; 0.1 0.9; 0.2 0.8; 0.1 0.9; 0.3 0.7];

julia> findall(find_label_issues([1, 1, 1, 2, 2, 2], pred_probs)) == [3]
true
```
"""
function find_label_issues(labels::AbstractVector, pred_probs::AbstractMatrix; keywords...)
    with_options(issue_options, labels, pred_probs; keywords...) do examples, options
        is_issue = Vector{Bool}(undef, examples.n)
        apply(tl_find_label_issues, examples, options, is_issue)
        is_issue
    end
end

"""
    rank_label_issues(labels, pred_probs; keywords...) -> (; row, given, suggested, score)

The label issues as columns, worst first. `suggested` is the likeliest other class. The keywords are those of
[`find_label_issues`](@ref) and [`label_quality_scores`](@ref).
"""
function rank_label_issues(labels::AbstractVector, pred_probs::AbstractMatrix; keywords...)
    with_options(issue_options, labels, pred_probs; keywords...) do examples, options
        (; n, classes) = examples
        count, rows, suggested, scores = Ref{Csize_t}(), Vector{Int64}(undef, n), Vector{Int32}(undef, n), new_vector(n)
        apply(tl_rank_label_issues, examples, options, count, rows, suggested, scores)
        row, others, score = (first(column, Int(count[])) for column in (rows, suggested, scores))
        (; row, given=classes[examples.labels[row]], suggested=classes[others], score)
    end
end

"""
    label_quality_scores(labels, pred_probs; score=:self_confidence, adjust_pred_probs=false, classes)

Each label's score, from 0 to 1; lower is more suspect. `score` may be `:normalized_margin` or
`:confidence_weighted_entropy`. `adjust_pred_probs` first evens out the classes' mean self-confidence.
"""
function label_quality_scores(labels::AbstractVector, pred_probs::AbstractMatrix; keywords...)
    with_options(issue_options, labels, pred_probs; keywords...) do examples, options
        scores = new_vector(examples.n)
        apply(tl_label_quality_scores, examples, options, scores)
        scores
    end
end

"""
    num_label_issues(labels, pred_probs; count_method=:off_diagonal, confident_joint, classes) -> (; count, health)

An estimate of how many labels are wrong, and the share that are right. With `count_method=:calibrated` it is the sum
off the diagonal of the calibrated confident joint.
"""
function num_label_issues(labels::AbstractVector, pred_probs::AbstractMatrix; keywords...)
    with_options(issue_options, labels, pred_probs; keywords...) do examples, options
        count, health = Ref{Csize_t}(), Ref{Float64}()
        apply(tl_num_label_issues, examples, options, count, health)
        (; count=Int(count[]), health=health[])
    end
end

"""
    label_posterior(labels, pred_probs; classes) -> (; mislabelled, suggested, joint)

Estimates the noise by EM, with the classifier as evidence about each example's true class: the probability that each
label is wrong, the likeliest other class, and the distribution `joint[given, true]`.
"""
function label_posterior(labels::AbstractVector, pred_probs::AbstractMatrix; keywords...)
    with_examples(labels, pred_probs; keywords...) do examples
        mislabelled, suggested, joint = new_vector(examples.n), Vector{Int32}(undef, examples.n), new_matrix(examples.k)
        apply(tl_label_posterior, examples, mislabelled, suggested, joint)
        (; mislabelled, suggested=lookup(examples.classes, suggested), joint=upright(examples.probs, joint))
    end
end
