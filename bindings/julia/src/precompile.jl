# Runs the usual calls while the package is precompiled, so that the first real one is quick.

function warm_up()
    task, worker, label = repeat(1:4; inner=3), repeat(1:3, 4), [1, 1, 2, 2, 2, 2, 1, 1, 1, 2, 2, 1]
    for votes in ((task, worker, label), (string.(task), string.(worker), string.(label)))
        fit = dawid_skene(votes...)
        labels(fit), probabilities(fit), task_ids(fit), repr(MIME"text/plain"(), fit)
    end
    find_label_issues([1, 1, 2, 2], [0.9 0.1; 0.2 0.8; 0.3 0.7; 0.1 0.9])
end

# A build changes this folder, and so brings the warm-up that was not possible without a library.
include_dependency(dirname(RECORD))

if ccall(:jl_generating_output, Cint, ()) == 1 && !isempty(find_library())
    __init__()
    Base.CoreLogging.with_logger(warm_up, Base.CoreLogging.NullLogger())
end
