# The latent prior, the noise matrix and its Bayes reversal.

new_latent(k) = (; py=new_vector(k), noise_matrix=new_matrix(k), inverse_noise_matrix=new_matrix(k))

function latent_options(context::Context; py_method=:cnt, converge::Bool=false, min_prior=nothing, inner=5, outer=3)
    options = temporary(context, owned(tl_latent_options_new()))
    tl_latent_options_set_py_method(options, choice("py_method", py_method, PY_METHODS))
    tl_latent_options_set_converge(options, converge)
    isnothing(min_prior) || tl_latent_options_set_min_prior(options, min_prior)
    tl_latent_options_set_iterations(options, checked_count("inner", inner), checked_count("outer", outer))
    return options
end

latent_options(examples::Examples; settings...) = latent_options(examples.context; settings...)

"Calls `f(context, inputs..., options, outputs...)`, and returns the outputs."
function solve(f, inputs::Tuple, outputs; threads=0, progress=nothing, settings...)
    with_context(context -> f(context, inputs..., latent_options(context; settings...), outputs...); threads, progress)
    return outputs
end

"""
    estimate_latent(confident_joint, labels; keywords...) -> (; py, noise_matrix, inverse_noise_matrix)

The prior and both matrices, from a `confident_joint[given, true]` and the labels that it was counted from.
These names mean the same in every function:

- `ps[given]` is P(given label), and `py[true]` is P(true label).
- `noise_matrix[given, true]` is P(given | true). Each column sums to 1.
- `inverse_noise_matrix[true, given]` is P(true | given): the Bayes reversal, not the matrix inverse.

The keywords:

- `py_method=:cnt`: or `:eqn`, `:marginal`, `:marginal_ps`, `:mle`.
- `min_prior=1e-6`: the floor on each entry of the prior.
- `converge=false`: whether to finish with [`converge_estimates`](@ref).
- `classes`: the label that each row stands for. Without it, labels are row numbers.
"""
function estimate_latent(confident_joint::AbstractMatrix, labels::AbstractVector; classes=nothing, keywords...)
    joint, k = square("confident_joint", confident_joint)
    inputs = (k, joint, row_numbers(labels, classes, k), length(labels))
    return solve(tl_estimate_latent, inputs, new_latent(k); keywords...)
end

"""
    estimate_py_and_noise_matrices(labels, pred_probs; keywords...)

[`compute_confident_joint`](@ref) and then [`estimate_latent`](@ref), whose keywords it takes. The result is
`(; py, noise_matrix, inverse_noise_matrix, confident_joint)`.
"""
function estimate_py_and_noise_matrices(labels::AbstractVector, pred_probs::AbstractMatrix; keywords...)
    with_options(latent_options, labels, pred_probs; keywords...) do examples, options
        py, matrices... = (; new_latent(examples.k)..., confident_joint=new_matrix(examples.k))
        apply(tl_estimate_py_and_noise_matrices, examples, options, py, matrices...)
        (; py, map(matrix -> upright(examples.probs, matrix), matrices)...)
    end
end

"""
    compute_py_inv_noise_matrix(ps, noise_matrix; py_method, min_prior) -> (; py, inverse_noise_matrix)

The prior that explains the label shares `ps`, and the inverse noise matrix. It solves `noise_matrix * py = ps`, or
with `py_method=:mle` finds the valid prior under which `ps` is likeliest.

```jldoctest
julia> compute_py_inv_noise_matrix([0.55, 0.45], [0.9 0.2; 0.1 0.8]).py ≈ [0.5, 0.5]
true
```
"""
function compute_py_inv_noise_matrix(ps::AbstractVector, noise_matrix::AbstractMatrix; keywords...)
    noise, k = square("noise_matrix", noise_matrix)
    outputs = (; py=new_vector(k), inverse_noise_matrix=new_matrix(k))
    return solve(tl_compute_py_inv_noise_matrix, (k, doubles("ps", ps, k), noise), outputs; keywords...)
end

"""
    compute_ps_py_inv_noise_matrix(labels, noise_matrix; keywords...) -> (; ps, py, inverse_noise_matrix)

[`compute_py_inv_noise_matrix`](@ref) from the shares of `labels`.
"""
function compute_ps_py_inv_noise_matrix(labels::AbstractVector, noise_matrix::AbstractMatrix; classes=nothing, keywords...)
    noise, k = square("noise_matrix", noise_matrix)
    inputs = (k, row_numbers(labels, classes, k), length(labels), noise)
    outputs = (; ps=new_vector(k), py=new_vector(k), inverse_noise_matrix=new_matrix(k))
    return solve(tl_compute_ps_py_inv_noise_matrix, inputs, outputs; keywords...)
end

"""
    compute_py(ps, noise_matrix, inverse_noise_matrix; py_method=:cnt, y_count, min_prior)

The prior, by one of the methods of [`estimate_latent`](@ref). `:marginal` needs `y_count`, the number of examples in
each true class.
"""
function compute_py(
    ps::AbstractVector, noise_matrix::AbstractMatrix, inverse_noise_matrix::AbstractMatrix; y_count=nothing, keywords...,
)
    noise, k = square("noise_matrix", noise_matrix)
    inverse = doubles("inverse_noise_matrix", inverse_noise_matrix, k, k)
    inputs = (k, doubles("ps", ps, k), noise, inverse, doubles("y_count", y_count, k))
    return only(solve(tl_compute_py, inputs, (new_vector(k),); keywords...))
end

"""
    converge_estimates(ps, py, noise_matrix; inner=5, outer=3) -> (; py, noise_matrix, inverse_noise_matrix)

Iterates Bayes' rule in both directions, which brings the estimates closer to agreeing with `ps`: `outer` rounds of
`inner` updates of the prior.
"""
function converge_estimates(ps::AbstractVector, py::AbstractVector, noise_matrix::AbstractMatrix; keywords...)
    noise, k = square("noise_matrix", noise_matrix)
    return solve(tl_converge_estimates, (k, doubles("ps", ps, k), doubles("py", py, k), noise), new_latent(k); keywords...)
end

"""
    compute_inv_noise_matrix(py, noise_matrix; ps)

The inverse noise matrix, by Bayes' rule. `ps` is `noise_matrix * py` unless it is given.
"""
function compute_inv_noise_matrix(py::AbstractVector, noise_matrix::AbstractMatrix; ps=nothing)
    noise, k = square("noise_matrix", noise_matrix)
    return reversal(tl_compute_inv_noise_matrix, k, doubles("py", py, k), noise, doubles("ps", ps, k))
end

"""
    compute_noise_matrix_from_inverse(ps, inverse_noise_matrix; py)

The noise matrix, by Bayes' rule. `py` is `inverse_noise_matrix * ps` unless it is given.
"""
function compute_noise_matrix_from_inverse(ps::AbstractVector, inverse_noise_matrix::AbstractMatrix; py=nothing)
    inverse, k = square("inverse_noise_matrix", inverse_noise_matrix)
    return reversal(tl_compute_noise_matrix_from_inverse, k, doubles("ps", ps, k), inverse, doubles("py", py, k))
end

function reversal(f, k, inputs...)
    reversed = new_matrix(k)
    with_context(context -> f(context, k, inputs..., reversed))
    return reversed
end
