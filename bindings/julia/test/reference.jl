# Recorded results of crowd-kit and cleanlab. Their classes and rows count from 0.

include("json.jl")

reference(name) = read_json(joinpath(CLONE, "tests", "reference", "$name.json"))
symbol(name) = Symbol(replace(name, '-' => '_'))

@testset "crowd-kit" begin
    file = reference("crowd-kit")
    @test length(file["cases"]) == 50
    for case in file["cases"]
        options, expected = case["options"], case["expected"]
        votes = [Int.(file["datasets"][case["dataset"]][column]) for column in ("task", "worker", "label")]
        if haskey(options, "metric")
            @test agreement(votes...) ≈ expected["value"] atol = 1e-7
            continue
        end
        gold = haskey(options, "gold") ? options["gold"]["task"] .=> options["gold"]["label"] : nothing
        fit = quietly() do
            dawid_skene(
                votes...; estimator=symbol(options["estimator"]), stop=:crowd_kit, n_iter=Int(get(options, "n_iter", 100)),
                tol=something(get(options, "tol", nothing), -Inf), gold, initial_errors=get(options, "initial_errors", nothing),
            )
        end
        getters = Dict("probas" => probabilities, "priors" => priors, "errors" => error_rates, "loss_history" => loss_history)
        for (name, wanted) in expected
            @test near(getters[name](fit), wanted; atol=1e-7)
        end
    end
end

const CHECKED_FILES = String[]

"Compares `compute(inputs)` with every case that records more than a fault of cleanlab's."
function check_cases(compute, name; adjust=(expected, inputs) -> expected)
    push!(CHECKED_FILES, "$name.json")
    file = reference("cleanlab/$name")
    cases = filter(case -> case["kind"] in ("regular", "boundary"), file["cases"])
    @testset "$name" begin
        @test length(cases) >= 5
        for case in cases
            inputs = merge(case["inputs"], haskey(case["inputs"], "dataset") ? file["datasets"][case["inputs"]["dataset"]] : Dict())
            haskey(inputs, "labels") && (inputs["labels"] = Int.(inputs["labels"]) .+ 1)
            compare(quietly(() -> compute(inputs)), adjust(case["expected"], inputs), case["name"])
        end
    end
end

compare(got::NamedTuple, expected, where) = foreach(key -> compare(got[key], expected[string(key)], "$where $key"), keys(got))
compare(got, expected, where) = near(got, expected) ? @test(near(got, expected)) : @test((where, got) == (where, expected))

examples(x) = (x["labels"], x["pred_probs"])

check_cases(x -> compute_py_inv_noise_matrix(x["ps"], x["noise_matrix"]), "compute_py_inv_noise_matrix")
check_cases(x -> compute_ps_py_inv_noise_matrix(x["labels"], x["noise_matrix"]), "compute_ps_py_inv_noise_matrix")
check_cases(x -> (; compute_confident_joint(examples(x)...).thresholds), "get_confident_thresholds")

check_cases("compute_py") do x
    settings = (; py_method=symbol(x["py_method"]), y_count=x["true_labels_class_counts"])
    (; py=compute_py(x["ps"], x["noise_matrix"], x["inverse_noise_matrix"]; settings...))
end

check_cases("estimate_latent") do x
    estimate_latent(x["confident_joint"], x["labels"]; py_method=symbol(x["py_method"]), converge=x["converge"])
end

check_cases("compute_inv_noise_matrix") do x
    (; inverse_noise_matrix=compute_inv_noise_matrix(x["py"], x["noise_matrix"]; ps=x["ps"]))
end

check_cases("compute_noise_matrix_from_inverse") do x
    (; noise_matrix=compute_noise_matrix_from_inverse(x["ps"], x["inverse_noise_matrix"]; py=x["py"]))
end

check_cases("converge_estimates") do x
    converge_estimates(x["ps"], x["py"], x["noise_matrix"]; inner=Int(x["inner"]), outer=Int(x["outer"]))
end

check_cases("compute_confident_joint") do x
    found = compute_confident_joint(examples(x)...; thresholds=x["thresholds"], guesses=true)
    (;
        confident_joint=x["calibrate"] ? found.confident_joint : found.raw_counts,
        off_diagonal_indices=findall(coalesce.(found.guesses .!= x["labels"], false)) .- 1,
    )
end

check_cases("calibrate_confident_joint") do x
    (; calibrate_confident_joint(x["confident_joint"], x["labels"]).confident_joint)
end

check_cases("round_preserving_row_totals") do x
    given = [class for (class, row) in enumerate(eachrow(x["matrix"])) for _ in 1:round(Int, sum(row))]
    (; matrix=calibrate_confident_joint(x["matrix"], given).confident_joint)
end

check_cases("estimate_joint") do x
    counts = x["confident_joint"]
    (; (isnothing(counts) ? compute_confident_joint(examples(x)...) : calibrate_confident_joint(counts, x["labels"])).joint)
end

check_cases("get_label_quality_scores") do x
    (; scores=label_quality_scores(examples(x)...; score=symbol(x["method"]), adjust_pred_probs=x["adjust_pred_probs"]))
end

# cleanlab can leave a class fewer than `min_examples_per_class`. truelabel releases the most self-confident issues.
function keep_min_examples(expected, x)
    x["filter_by"] in ("prune_by_noise_rate", "prune_by_class", "both") || return expected
    rows = Int.(expected["indices"]) .+ 1
    for class in axes(x["pred_probs"], 2)
        members = sort(filter(row -> x["labels"][row] == class, rows); by=row -> x["pred_probs"][row, class])
        allowed = max(0, count(==(class), x["labels"]) - Int(x["min_examples_per_class"]))
        setdiff!(rows, members[allowed+1:end])
    end
    return Dict("indices" => rows .- 1)
end

check_cases("find_label_issues"; adjust=keep_min_examples) do x
    settings = (;
        filter_by=symbol(x["filter_by"]), frac_noise=x["frac_noise"], confident_joint=x["confident_joint"],
        min_examples_per_class=Int(x["min_examples_per_class"]),
    )
    ranked_by = x["return_indices_ranked_by"]
    isnothing(ranked_by) && return (; indices=findall(find_label_issues(examples(x)...; settings...)) .- 1)
    (; indices=rank_label_issues(examples(x)...; score=symbol(ranked_by), settings...).row .- 1)
end

check_cases("num_label_issues") do x
    count_method = x["estimation_method"] == "off_diagonal" ? :off_diagonal : :calibrated
    (; num_label_issues(examples(x)...; count_method, confident_joint=x["confident_joint"]).count)
end

check_cases("health_summary") do x
    (; joint, confident_joint) = compute_confident_joint(examples(x)...)
    noisy, pairs = class_noise(confident_joint).classes, overlapping_classes(confident_joint; asymmetric=x["asymmetric"])
    noisy, pairs = rows_of(noisy, sortperm(noisy.class)), rows_of(pairs, sortperm(tuple.(pairs.first, pairs.second)))
    (;
        joint, health_score=num_label_issues(examples(x)...).health,
        classes=(;
            label_issues=noisy.issues, inverse_label_issues=noisy.inverse_issues, label_noise=noisy.noise,
            inverse_label_noise=noisy.inverse_noise,
        ),
        overlaps=(;
            class_index_a=pairs.first .- 1, class_index_b=pairs.second .- 1, num_overlapping_examples=pairs.count,
            joint_probability=pairs.share,
        ),
    )
end

wide(x) = [label < 0 ? missing : Int(label) for label in x["labels_multiannotator"]]
wide_votes(x) = Annotations(wide(x); classes=0:size(x["pred_probs"], 2)-1)

check_cases(x -> (; labels=majority_vote(wide_votes(x); pred_probs=x["pred_probs"]).label), "get_majority_vote_label")

check_cases("get_label_quality_multiannotator") do x
    settings = (; pred_probs=x["pred_probs"], consensus=symbol(x["consensus_method"]), calibrate=x["calibrate_probs"])
    found = crowdlab(wide_votes(x); settings...)
    (; tasks, workers) = found
    of_vote(task, label) = ismissing(label) ? NaN : probabilities(found)[task, label+1]
    (;
        consensus_label=labels(found), consensus_quality_score=tasks.quality, annotator_agreement=tasks.agreement,
        num_annotations=tasks.votes, detailed_label_quality=of_vote.(tasks.task, wide(x)), found.model_weight,
        annotator_weight=workers.weight, annotator_quality=workers.quality, agreement_with_consensus=workers.agreement,
        workers.worst_class, num_examples_labeled=workers.answers,
    )
end

check_cases("get_active_learning_scores") do x
    found = active_learning_scores(wide_votes(x); pred_probs=x["pred_probs"], unlabelled_probs=x["pred_probs_unlabeled"])
    (; labeled=found.scores, unlabeled=found.unlabelled_scores)
end

@test sort(CHECKED_FILES) == readdir(joinpath(CLONE, "tests", "reference", "cleanlab"))
