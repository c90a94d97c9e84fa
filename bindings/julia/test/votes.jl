@enum Grade low medium high

@testset "every form gives the same fit" begin
    rows = [(; task, worker, label) for (task, worker, label) in zip(VOTES...)]
    shuffled = rows_of(VOTES, randperm(Xoshiro(1), length(VOTES.task)))
    for votes in (Tuple(VOTES), (rows,), (shuffled,), (as_matrix(VOTES),), (Annotations(VOTES),))
        @test probabilities(dawid_skene(votes...)) == probabilities(FIT)
    end
    @test count(labels(FIT) .== TRUTH) > 170
end

@testset "ids come back in their own type and order" begin
    text = i -> lpad(i, 3, '0')
    for rename in (Int32, text, Symbol ∘ text, i -> Char(0x3b0 + i), i -> i / 2, i -> typemax(UInt64) - 1000 + i)
        task, worker, label = map(column -> rename.(column), VOTES)
        fit = dawid_skene(task, worker, label)
        @test probabilities(fit) == probabilities(FIT)
        @test labels(fit) == rename.(labels(FIT)) && eltype(labels(fit)) == eltype(label)
        @test task_ids(fit) == rename.(1:200) && worker_ids(fit) == rename.(1:6)
    end
    mixed = dawid_skene(SubString.(text.(VOTES.task) .* "x", 1, 3), Any[VOTES.worker...], Grade.(VOTES.label .- 1))
    @test labels(mixed) == Grade.(labels(FIT) .- 1) && task_ids(mixed) == text.(1:200)
    @test classes(Annotations(1:4, fill(:ann, 4), [true, false, true, true])) == [false, true]
    @test classes(Annotations(1:3, 1:3, [0.0, -0.0, 0.5])) == [0.0, 0.5]
end

@testset "values that C cannot hold stay distinct" begin
    @test classes(Annotations(1:3, 1:3, [typemin(Int64), typemin(Int32), 1])) == [typemin(Int64), typemin(Int32), 1]
    @test task_ids(Annotations(["a\0b", "a\0c", "a"], 1:3, 1:3)) == ["a", "a\0b", "a\0c"]
    @test task_ids(Annotations(SubString.(["a\0b", "a"]), 1:2, 1:2)) == ["a", "a\0b"]
    @test task_ids(Annotations(["007", "7", "", "\xff"], 1:4, 1:4)) == ["", "007", "7", "\xff"]
end

@testset "missing labels and declared classes" begin
    matrix = ["a" "a" missing; "b" "b" "b"; missing missing "a"; missing missing missing; "a" "b" "a"]
    fit = quietly(() -> dawid_skene(matrix; tasks=[:e, :d, :c, :b, :a], workers=["zoe", "ann", "max"]))
    @test isequal(labels(fit), ["a", "b", "a", missing, "a"])
    @test task_ids(fit) == [:e, :d, :c, :b, :a] && worker_ids(fit) == ["zoe", "ann", "max"]
    @test error_rates(fit, "zoe") == error_rates(fit)[1, :, :]
    @test isequal(labels(quietly(() -> dawid_skene([1, 2], [1, 1], [7, missing]))), [7, missing])

    reordered = dawid_skene(VOTES; classes=[3, 1, 2])
    @test classes(reordered) == [3, 1, 2] && near(priors(reordered), priors(FIT)[[3, 1, 2]]; atol=1e-6)
    @test classes(@test_logs((:warn, r"class"), match_mode = :any, dawid_skene(VOTES; classes=1:4))) == 1:4
    @test ties(quietly(() -> dawid_skene(["a" "b"]))) == [true]
end

@testset "bad votes name their cause" begin
    @test_throws "tasks[2] is missing" dawid_skene([1, missing], [1, 2], [1, 2])
    @test_throws "labels[2] is NaN" dawid_skene(1:2, 1:2, [1.0, NaN])
    @test_throws "labels[2, 1] is NaN" dawid_skene([1.0 2.0; NaN 1.0])
    @test_throws "cannot put in order" dawid_skene(1:2, 1:2, [1, "a"])
    @test_throws "labels[2] is 2, which is not one of the classes" dawid_skene(1:2, 1:2, 1:2; classes=[1, 3])
    @test_throws "classes has 1 twice" dawid_skene(VOTES; classes=[1, 1, 2, 3])
    @test_throws "but this NamedTuple has item, worker, label" dawid_skene((item=[1], worker=[1], label=[1]))
    @test_throws "three vectors" dawid_skene([1], [1])
    @test_throws DimensionMismatch dawid_skene([1, 2], [1], [1])
    @test_throws DimensionMismatch dawid_skene([1 2]; workers=[:a])
    @test_throws "no rows" dawid_skene(Int[], Int[], Int[])
    @test_throws "no votes" dawid_skene([1], [1], [missing])
    @test_throws "must be :robust, :classic, :one_coin or :majority" dawid_skene(VOTES; estimator=:best)
    @test_throws "n_iter is -1" dawid_skene(VOTES; n_iter=-1)
    @test_throws "estimater" dawid_skene(VOTES; estimater=:classic)
end
