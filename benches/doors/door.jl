# The Julia side of the sweep. benches/sweep_doors.py describes what it reads and answers.
using Logging, TrueLabel

disable_logging(Logging.Warn)

function load_input(folder, n_votes, n, k, kind)
    n_votes, n, k = parse.(Int, (n_votes, n, k))
    array(name, type, shape...) = read!(joinpath(folder, name), Array{type}(undef, shape...))
    ids = array("votes.bin", Int32, n_votes, 3)
    votes = ntuple(axis -> kind == "text" ? string.("id-", ids[:, axis]) : Int.(ids[:, axis]), 3)
    given, probs = Int.(array("labels.bin", Int32, n)), array("probs.bin", Float64, n, k)
    return (; votes, given, probs, path=joinpath(folder, "julia.model"), fitted=Dict{Symbol,DawidSkene}())
end

model(x) = get!(() -> dawid_skene(x.votes...; threads=2), x.fitted, :model)

const JOBS = Dict{String,Function}(
    "fit" => x -> labels(dawid_skene(x.votes...; threads=2)),
    "classic" => x -> labels(dawid_skene(x.votes...; estimator=:classic, n_iter=20, tol=-Inf, threads=2)),
    "classifier" => x -> labels(dawid_skene(x.votes...; pred_probs=x.probs, threads=2)),
    "predict" => x -> predict(model(x), x.votes...; threads=2),
    "update" => x -> labels(update(model(x), x.votes...; threads=2)),
    "save" => x -> (write(x.path, model(x)); read(x.path, DawidSkene)),
    "workers" => x -> worker_report(model(x)),
    "tasks" => x -> task_report(model(x); threads=2),
    "intervals" => x -> intervals(x.votes...; resamples=20, threads=2),
    "agreement" => x -> agreement(x.votes...; threads=2),
    "crowdlab" => x -> crowdlab(x.votes...; pred_probs=x.probs, threads=2),
    "issues" => x -> find_label_issues(x.given, x.probs; threads=2),
    "ranking" => x -> rank_label_issues(x.given, x.probs; threads=2),
    "scores" => x -> label_quality_scores(x.given, x.probs; threads=2),
    "posterior" => x -> label_posterior(x.given, x.probs; threads=2),
    "noise" => x -> estimate_py_and_noise_matrices(x.given, x.probs; threads=2),
)

function serve()
    input = nothing
    for (name, words...) in Iterators.map(split, eachline())
        println(@elapsed name == "load" ? (input = load_input(words...); GC.gc()) : JOBS[name](input))
        flush(stdout)
    end
end

serve()
