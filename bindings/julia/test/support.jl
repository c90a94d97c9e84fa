sample(name) = joinpath(CLONE, "samples", name)

quietly(f) = Base.CoreLogging.with_logger(f, Base.CoreLogging.NullLogger())

near(got, wanted; atol=1e-9) =
    size(got) == size(wanted) && all(isapprox(a, b; atol, nans=true) for (a, b) in zip(got, wanted))

"Made-up votes by workers who are right from 60% to 90% of the time, and the truth."
function crowd(; tasks=200, workers=6, classes=3, votes=4, seed=1)
    random = Xoshiro(seed)
    truth = rand(random, 1:classes, tasks)
    task = repeat(1:tasks; inner=votes)
    worker = [mod1(t + vote, workers) for t in 1:tasks for vote in 1:votes]
    label = map(task, worker) do t, w
        rand(random) < 0.6 + 0.3w / workers ? truth[t] : mod1(truth[t] + rand(random, 1:classes-1), classes)
    end
    return (; task, worker, label), truth
end

"A made-up classifier's probabilities."
function classifier(truth, classes; seed=2)
    weights = exp.(randn(Xoshiro(seed), length(truth), classes) .+ 3 .* (truth .== (1:classes)'))
    return weights ./ sum(weights; dims=2)
end

function as_matrix((; task, worker, label))
    matrix = Matrix{Union{Missing,eltype(label)}}(missing, maximum(task), maximum(worker))
    matrix[CartesianIndex.(task, worker)] = label
    return matrix
end

rows_of(votes, keep) = map(column -> column[keep], votes)

const VOTES, TRUTH = crowd()
const PROBS = classifier(TRUTH, 3)
const FIT = dawid_skene(VOTES)
