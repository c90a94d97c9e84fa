# The confident joint, and what it says of the classes.

"""
    compute_confident_joint(labels, pred_probs; thresholds, guesses=false, classes)

Confident learning's steps, as `(; thresholds, raw_counts, confident_joint, joint, guesses)`:

- `thresholds[class]`: the class's mean probability among its own examples, unless they are given.
- `raw_counts[given, true]`: how many examples have that label and confident guess.
- `confident_joint`: those counts, with each row scaled to its label's count. `joint`: that over the number of examples.
- `guesses`: `nothing`, or with `guesses=true` each example's confident guess, `missing` where it has none.
"""
function compute_confident_joint(labels::AbstractVector, pred_probs::AbstractMatrix; guesses::Bool=false, keywords...)
    with_options(issue_options, labels, pred_probs; keywords...) do examples, options
        thresholds, choices = new_vector(examples.k), guesses ? Vector{Int32}(undef, examples.n) : nothing
        matrices = NamedTuple{(:raw_counts, :confident_joint, :joint)}(new_matrix(examples.k) for _ in 1:3)
        apply(tl_compute_confident_joint, examples, options, thresholds, choices, matrices...)
        (;
            thresholds, map(matrix -> upright(examples.probs, matrix), matrices)...,
            guesses=guesses ? lookup(examples.classes, choices) : nothing,
        )
    end
end

"Labels as row numbers of a `k` × `k` matrix, whose rows `classes` may name."
function row_numbers(labels, classes, k)
    return class_numbers(labels, isnothing(classes) ? nothing : class_names(classes, k))
end

class_names(::Nothing, k) = 1:k
class_names(classes, k) = (names = collect(classes); check_size("classes", names, k); names)

"""
    calibrate_confident_joint(counts[, labels]; classes) -> (; confident_joint, joint)

Scales each row of `counts[given, true]` to the number of `labels` in that class, in whole numbers. Without labels, the
counts are taken as they are.
"""
function calibrate_confident_joint(counts::AbstractMatrix, labels=nothing; classes=nothing)
    matrix, k = square("counts", counts)
    numbers, n = isnothing(labels) ? (nothing, 0) : (row_numbers(labels, classes, k), length(labels))
    result = (; confident_joint=new_matrix(k), joint=new_matrix(k))
    with_context(context -> tl_calibrate_confident_joint(context, k, matrix, numbers, n, result...))
    return result
end

"""
    class_noise(joint; n, classes) -> (; classes, health)

The classes, noisiest first, from a confident joint, or from a `joint[given, true]` of `n` examples. `health` is the
share of all labels that are right, and `classes` has the columns:

- `class`; `issues`: examples that have its label and belong elsewhere; `noise`: their share of those with its label.
- `inverse_issues`: examples that belong to it and have another label; `inverse_noise`: their share of the class.
"""
function class_noise(joint::AbstractMatrix; n=0, classes=nothing)
    matrix, k = square("joint", joint)
    order, health = Vector{Int32}(undef, k), Ref{Float64}()
    columns = (; issues=zeros(Int64, k), inverse_issues=zeros(Int64, k), noise=new_vector(k), inverse_noise=new_vector(k))
    with_context(context -> tl_class_noise(context, k, matrix, checked_count("n", n), order, columns..., health))
    return (; classes=(; class=class_names(classes, k)[order], columns...), health=health[])
end

"""
    overlapping_classes(joint; n, asymmetric=false, top, classes) -> (; first, second, count, share)

The `top` most confused pairs of classes, or all, from `joint` and `n` as in [`class_noise`](@ref). A pair counts
confusion both ways, unless `asymmetric`: then `first` is the given class and `second` the true one.
"""
function overlapping_classes(joint::AbstractMatrix; n=0, asymmetric::Bool=false, top=typemax(Int), classes=nothing)
    matrix, k = square("joint", joint)
    pairs = min(checked_count("top", top), k * (k - 1) ÷ (asymmetric ? 1 : 2))
    first, second, count, share = zeros(Int32, pairs), zeros(Int32, pairs), zeros(Int64, pairs), new_vector(pairs)
    with_context() do context
        tl_overlapping_classes(context, k, matrix, checked_count("n", n), asymmetric, first, second, count, share, pairs)
    end
    names = class_names(classes, k)
    return (; first=names[first], second=names[second], count, share)
end
