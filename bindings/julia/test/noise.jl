const GIVEN = [row % 8 == 0 ? mod1(class + 1, 3) : class for (row, class) in enumerate(TRUTH)]

alike(a::NamedTuple, b::NamedTuple) = all(map(alike, a, b))
alike(a, b) = isnothing(a) ? isnothing(b) : near(a, b; atol=1e-4)

@testset "$f in each precision and layout" for f in (
    find_label_issues, rank_label_issues, label_quality_scores, num_label_issues, label_posterior,
    compute_confident_joint, estimate_py_and_noise_matrices,
)
    wanted = f(GIVEN, PROBS)
    for probs in (Float32.(PROBS), permutedims(PROBS)')
        @test alike(f(GIVEN, probs), wanted)
    end
end

@testset "matrices are copied only if C cannot read them" begin
    in_place(matrix) = TrueLabel.Probabilities("", matrix).matrix === matrix
    @test in_place(PROBS) && in_place(transpose(Float32.(PROBS))) && in_place(view([PROBS PROBS], :, 4:6))
    for probs in (view([PROBS; PROBS], 201:400, :), view([PROBS PROBS], :, 4:6), big.(PROBS), view(PROBS, :, [1, 2, 3]))
        @test label_quality_scores(GIVEN, probs) == PROBS[CartesianIndex.(1:200, GIVEN)]
    end
end

@testset "results carry the user's classes" begin
    words = ["fox", "cat", "dog"]
    ranked, plain = rank_label_issues(words[GIVEN], PROBS; classes=words), rank_label_issues(GIVEN, PROBS)
    @test ranked.row == plain.row && ranked.given == words[GIVEN[plain.row]] && ranked.suggested == words[plain.suggested]
    @test count(row -> row % 8 == 0, ranked.row) >= 18
    @test find_label_issues(GIVEN .- 1, PROBS; classes=0:2) == find_label_issues(float.(GIVEN), PROBS)

    (; joint, confident_joint) = compute_confident_joint(GIVEN, PROBS)
    @test class_noise(joint; n=200, classes=words).classes.class == words[class_noise(confident_joint).classes.class]
    @test length(overlapping_classes(confident_joint; top=2, classes=words).first) == 2
    @test estimate_latent(confident_joint, words[GIVEN]; classes=words).py == estimate_py_and_noise_matrices(GIVEN, PROBS).py
    @test calibrate_confident_joint(confident_joint).joint ≈ joint
    @test find_label_issues(GIVEN, PROBS; filter_by=:posterior) == (label_posterior(GIVEN, PROBS).mislabelled .> 0.5)
end

@testset "bad input names its cause" begin
    probs = [0.9 0.1; 0.2 0.8; 0.5 0.5]
    @test_throws "labels[2] is 0, but there are 2 classes, numbered from 1" find_label_issues([1, 0, 1], probs)
    @test_throws "labels[3] is 4294967297" find_label_issues([1, 2, 2^32 + 1], probs)
    @test_throws "labels[3] is missing" find_label_issues([1, 2, missing], probs)
    @test_throws "without `classes`" find_label_issues(["a", "b", "a"], probs)
    @test_throws "pass pred_probs'" find_label_issues([1, 2, 1], permutedims(probs))
    @test_throws "pred_probs[2, 1] is missing" find_label_issues([1, 2], [0.5 0.5; missing 0.5])
    @test_throws DimensionMismatch find_label_issues([1, 2, 1], probs; thresholds=[0.5])
    @test_throws DimensionMismatch compute_py_inv_noise_matrix([1.0], [0.9 0.2; 0.1 0.8])
    @test_throws DimensionMismatch class_noise(probs)
    @test_throws ArgumentError class_noise(zeros(0, 0))
    @test_logs (:warn, r"singular") match_mode = :any compute_py_inv_noise_matrix([0.5, 0.5], fill(0.5, 2, 2))
end
