@testset "workers and tasks" begin
    workers = worker_report(FIT)
    @test workers.worker == 1:6 && workers.answers ≈ [count(==(w), VOTES.worker) for w in 1:6]
    @test workers.accuracy[6] > workers.accuracy[1] && workers.informedness[6] > workers.informedness[1]
    @test allequal(length.(values(workers))) && length(workers.sensitivity[1]) == 3

    tasks = task_report(FIT)
    @test tasks.label == labels(FIT) && tasks.confidence ≈ vec(maximum(probabilities(FIT); dims=2))
    @test issorted(tasks.gain[sortperm(tasks.rank)]; rev=true)

    for noise in (noise_matrices(FIT), noise_matrices(FIT, 2))
        @test noise.noise_matrix * noise.py ≈ noise.ps && noise.py ≈ priors(FIT)
        @test noise.inverse_noise_matrix ≈ compute_inv_noise_matrix(noise.py, noise.noise_matrix)
    end
end

@testset "scores and intervals" begin
    scored = score(FIT, (task=1:200, label=TRUTH))
    @test scored.n_scored == 200 && scored.accuracy ≈ count(labels(FIT) .== TRUTH) / 200
    @test scored.confusion == [count((labels(FIT) .== label) .& (TRUTH .== class)) for label in 1:3, class in 1:3]

    (; accuracy, prior) = intervals(VOTES; resamples=20)
    @test accuracy.worker == 1:6 && all(accuracy.low .< worker_report(FIT).accuracy .< accuracy.high)
    @test prior.class == 1:3 && all(prior.low .< priors(FIT) .< prior.high)
end

@testset "agreement" begin
    words = ["low", "medium", "high"]
    text = (VOTES.task, VOTES.worker, words[VOTES.label])
    @test agreement(text...; measure=:alpha_ordinal, classes=words) ≈ agreement(VOTES; measure=:alpha_ordinal)
    spaced = agreement(VOTES.task, VOTES.worker, [0.5, 1.0, 7.0][VOTES.label]; measure=:alpha_interval)
    @test agreement(text...; measure=:alpha_interval, class_values=Dict(words .=> [0.5, 1.0, 7.0])) ≈ spaced
    @test_throws "needs `class_values`" agreement(text...; measure=:alpha_interval, classes=words)
    @test_throws ArgumentError agreement(text...; measure=:alpha_ordinal)
    @test agreement([1 1; 2 2; 1 2]; measure=:fleiss_kappa, weights=[2, 1, 1]) ≈ 7 / 15

    matrix = as_matrix(first(crowd(; votes=6)))
    @test near_copies(matrix[:, [1, 2, 3, 4, 5, 6, 2]]) == [[2, 7]]
end

@testset "CROWDLAB in each precision and layout" begin
    found = crowdlab(VOTES; pred_probs=PROBS)
    @test (task_ids(found), worker_ids(found), classes(found)) == (1:200, 1:6, 1:3)
    @test occursin("and 192 more", repr(MIME"text/plain"(), found))
    learning = active_learning_scores(VOTES; pred_probs=PROBS, unlabelled_probs=PROBS[1:5, :])
    for pred_probs in (permutedims(PROBS)', Float32.(PROBS))
        @test near(probabilities(crowdlab(VOTES; pred_probs)), probabilities(found); atol=1e-5)
        @test majority_vote(VOTES; pred_probs) == majority_vote(VOTES; pred_probs=PROBS)
        @test near(active_learning_scores(VOTES; pred_probs).scores, learning.scores; atol=1e-5)
        mixed = active_learning_scores(VOTES; pred_probs, unlabelled_probs=PROBS[1:5, :])
        @test near(mixed.unlabelled_scores, learning.unlabelled_scores; atol=1e-5)
    end
    @test majority_vote(["a" "a" "b"; "b" "b" "a"]) == (task=[1, 2], label=["a", "b"])
    @test length(active_learning_scores(; unlabelled_probs=PROBS).unlabelled_scores) == 200
    @test_throws "name the columns with `classes`" crowdlab(VOTES; pred_probs=[PROBS zeros(200)])
    @test_throws ArgumentError crowdlab(VOTES; pred_probs=PROBS[1:10, :])
end
