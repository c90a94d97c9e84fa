@testset "knowledge" begin
    wrong = mod1(labels(FIT)[1] + 1, 3)
    for gold in (Dict(1 => wrong), (task=[1], label=[wrong]))
        @test labels(dawid_skene(VOTES; gold))[1] == wrong
    end
    @test labels(dawid_skene(VOTES; gold=[1 => wrong], classes=[3, 2, 1]))[1] == wrong
    @test_logs (:warn, r"1 gold task is not in the annotations, such as 999") dawid_skene(VOTES; gold=[999 => 1])
    @test_throws "class 9" dawid_skene(VOTES; gold=[1 => 9])

    @test priors(dawid_skene(VOTES; prior=Dict(3 => 0.5, 1 => 0.2, 2 => 0.3))) ≈ [0.2, 0.3, 0.5]
    @test_throws "prior has no value for 2" dawid_skene(VOTES; prior=Dict(1 => 1.0))

    twice = map(vcat, VOTES, (; VOTES..., task=VOTES.task .+ 200))
    @test near(priors(dawid_skene(VOTES; weights=fill(2, 200), estimator=:classic)), priors(dawid_skene(twice; estimator=:classic)))

    history = zeros(6, 3, 3)
    history[2, :, :] = 1e6 .* [0.9 0.3 0.0; 0.1 0.7 0.2; 0.0 0.0 0.8]
    @test near(error_rates(dawid_skene(VOTES; history), 2), history[2, :, :] ./ 1e6; atol=1e-3)
    @test_throws DimensionMismatch dawid_skene(VOTES; history=zeros(3, 3, 6))
    @test_throws KeyError error_rates(FIT, 7)
end

@testset "a classifier as evidence" begin
    fit = dawid_skene(VOTES; pred_probs=PROBS)
    @test count(labels(fit) .== TRUTH) > count(labels(FIT) .== TRUTH)
    @test fit_summary(fit).classifier_trust > 0
    @test probabilities(dawid_skene(VOTES; pred_probs=permutedims(PROBS)')) == probabilities(fit)
    @test near(probabilities(dawid_skene(VOTES; pred_probs=Float32.(PROBS))), probabilities(fit); atol=1e-3)
    @test_throws ArgumentError dawid_skene(VOTES; pred_probs=PROBS[1:10, :])
end

@testset "the memory estimate" begin
    bytes(votes) = estimate_memory(; votes, tasks=votes ÷ 5, workers=2000, classes=5)
    @test 8 * 10^6 < bytes(10^6) < bytes(10^7) < 10^10
end

@testset "the summary keeps the warnings" begin
    fit = @test_logs (:warn, r"iteration") dawid_skene(VOTES; estimator=:classic, n_iter=1)
    summary = @test_logs fit_summary(fit)
    @test (summary.estimator, summary.iterations, summary.converged) == (:classic, 1, false)
    @test summary.warning_kinds == [:not_converged] && summary.log_likelihood < 0
    @test occursin(only(summary.warnings), repr(MIME"text/plain"(), fit))
    @test repr(fit) == "DawidSkene(200 tasks, 6 workers, 3 classes)"
    @test repr(Annotations(VOTES)) == "Annotations(800 votes, 200 tasks, 6 workers, 3 classes)"
end

@testset "prediction and updating, with ids from $rename" for rename in (identity, string, i -> i / 2)
    votes = map(column -> rename.(column), VOTES)
    fit = dawid_skene(rows_of(votes, VOTES.task .<= 150); estimator=:classic)
    plain = dawid_skene(rows_of(VOTES, VOTES.task .<= 150); estimator=:classic)
    # It lacks the first worker and the first class, so positions differ from the model's.
    keep = (VOTES.task .> 150) .& (VOTES.worker .> 1) .& (VOTES.label .> 1)
    batch = rows_of(votes, keep)

    found = predict(fit, batch)
    @test near(probabilities(found), probabilities(predict(plain, rows_of(VOTES, keep))))
    @test task_ids(found) == unique(batch.task) && classes(found) == classes(fit) && !any(ties(found))
    one = rows_of(batch, batch.task .== task_ids(found)[1])
    single = predict_task(fit, [one.worker; rename(1)], [one.label; missing])
    @test single.label == labels(found)[1] && near(single.probabilities, probabilities(found)[1, :])
    @test occursin("probability", repr(MIME"text/plain"(), found))

    newcomer = ([rename(1)], [rename(0)], [rename(2)])
    @test labels(@test_logs((:warn, r"1 worker is new"), predict(fit, newcomer...))) == [rename(2)]
    @test predict_task(fit, newcomer[2:3]...).label == rename(2)
    @test_throws "class $(repr(rename(9)))" predict(fit, [rename(1)], [rename(1)], [rename(9)])
    @test_throws "class $(repr(rename(9)))" predict_task(fit, [rename(1)], [rename(9)])

    updated = quietly(() -> update(fit, map(vcat, batch, (task=[rename(999)], worker=[rename(0)], label=[rename(4)]))))
    @test issetequal(worker_ids(updated), rename.(0:6)) && classes(updated) == rename.(1:4)
    answers(fit) = Dict(worker_ids(fit) .=> worker_report(fit).answers)
    @test answers(updated)[rename(2)] ≈ answers(fit)[rename(2)] + count(==(rename(2)), batch.worker)
    @test priors(update(fit, batch; prior=Dict(rename.(1:3) .=> [0.2, 0.3, 0.5]))) ≈ [0.2, 0.3, 0.5]
end

@testset "ids that cannot be matched" begin
    named = dawid_skene(as_matrix(VOTES); workers=["f", "e", "d", "c", "b", "a"])
    @test labels(predict(named, as_matrix(VOTES)[:, 6:-1:1]; workers=string.('a':'f'))) == labels(predict(FIT, as_matrix(VOTES)))
    @test_throws "name the matrix's columns" predict(named, as_matrix(VOTES))
    @test_throws "number their workers unlike the model" predict(named, Annotations(VOTES))
    @test_throws "cannot be matched" predict(FIT, [1], ["ann"], [1])
    @test_throws "cannot be matched" predict(FIT, [1], [1.5], [1])
    @test_throws "keeps the model's estimator" update(FIT, VOTES; estimator=:classic)
end

@testset "saving" begin
    through(save, load, x) = (io = IOBuffer(); save(io, x); load(seekstart(io)))
    coded = dawid_skene(VOTES.task, Symbol.(VOTES.worker), VOTES.label; classes=[3, 1, 2])
    for fit in (FIT, coded), copy in through(serialize, deserialize, [fit, fit])
        @test labels(copy) == labels(fit) && worker_ids(copy) == worker_ids(fit) && error_rates(copy) == error_rates(fit)
    end
    @test probabilities(through(write, io -> read(io, DawidSkene), FIT)) == probabilities(FIT)
    @test_throws "cannot be serialised" serialize(IOBuffer(), Annotations(VOTES))
    mktempdir() do folder
        path = joinpath(folder, "modèle")
        @test write(path, dawid_skene(as_matrix(VOTES))) == filesize(path)
        @test_throws "would lose the fit's classes" write(path, coded)
        @test labels(predict(read(path, DawidSkene), VOTES)) == labels(predict(FIT, VOTES))
        @test_throws TrueLabelError read(IOBuffer(read(path)[1:end-1]), DawidSkene)
        @test_throws TrueLabelError read(joinpath(folder, "absent"), DawidSkene)
    end
end
