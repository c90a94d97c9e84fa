@testset "samples" begin
    rows = split.(readlines(sample("votes.csv"))[2:end], ',')
    fit = quietly(() -> dawid_skene(sample("votes.csv")))
    @test probabilities(fit) == probabilities(quietly(() -> dawid_skene((getindex.(rows, i) for i in 1:3)...)))
    @test score(quietly(() -> dawid_skene(sample("votes.csv"); gold=sample("gold.csv"))), sample("gold.csv")).accuracy == 1
    @test task_ids(predict(fit, sample("new-votes.csv"))) == ["photo-$i" for i in 61:66]

    panel = split.(readlines(sample("panel.csv"))[2:end], ',')
    patterns, counts = stack(row -> row[1:3], panel; dims=1), parse.(Int, last.(panel))
    @test priors(dawid_skene(sample("panel.csv"))) ≈ priors(dawid_skene(patterns; weights=counts))
    @test agreement(sample("panel.csv")) ≈ agreement(patterns; weights=counts)

    found = read_examples(sample("labels.csv"), sample("probs.csv"))
    @test found.classes == ["cat", "dog", "fox"] && found.labels[1:3] == [3, 3, 2]
    @test size(found.pred_probs) == (60, 3) && found.pred_probs[2, :] == [0.302, 0.140, 0.558]
end

@testset "options" begin
    mktemp() do path, _
        write(path, "a|x|caf\xe9\nb|x|NA\nb|y|Caf\xe9\n")
        settings = (; encoding="windows-1252", delimiter='|', header=false, task_column="1", worker_column="2", label_column="3")
        @test classes(Annotations(path; settings..., na=:class, similar_labels=:keep)) == ["Café", "NA", "café"]
        @test length(classes(quietly(() -> Annotations(path; settings..., na=:missing, similar_labels=:merge)))) == 1
        @test_throws TrueLabelError Annotations(path)

        write(path, "id,ann,bob,note\n1,a,b,x\n2,b,b,y\n")
        @test worker_ids(Annotations(path; wide=true, task_column=:id, ignore=:note)) == ["ann", "bob"]
        @test worker_ids(quietly(() -> Annotations(path; raters=[:ann, :bob]))) == ["ann", "bob"]
    end
end
