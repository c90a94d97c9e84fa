const LEFT_OUT = Dict(
    :tl_version => "called through dlsym, before the library is chosen",
    :tl_context_set_allreduce => "sharding is for MPI programs",
    :tl_annotations_from_indices => "columns keep the user's ids",
    :tl_annotations_from_matrix => "columns keep the user's ids",
    :tl_annotations_from_file => "tl_table_read also keeps counts",
    :tl_column_len => "Julia knows its vectors' lengths",
    :tl_fit_options_set_gold => "gold is matched by id",
    :tl_dawid_skene_score => "gold is matched by id",
    :tl_dawid_skene_fit_predict => "it is labels(dawid_skene(...))",
    :tl_dawid_skene_fit_predict_proba => "it is probabilities(dawid_skene(...))",
)

const HEADER = replace(read(joinpath(CLONE, "include", "truelabel.h"), String), r"/\*.*?\*/"s => "")
const C_TYPES = Dict(
    "void" => Cvoid, "char" => UInt8, "uint8_t" => UInt8, "int32_t" => Int32, "uint32_t" => UInt32, "int64_t" => Int64,
    "uint64_t" => UInt64, "size_t" => Csize_t, "float" => Float32, "double" => Float64,
    "tl_status" => TrueLabel.Status, "tl_progress_fn" => Ptr{Cvoid},
)

function julia_type(text)
    name, stars = replace(text, r"\b(const|struct)\b|[*\s]" => ""), count('*', text)
    (name, stars) == ("char", 1) && return Cstring
    return foldl((type, _) -> Ptr{type}, 1:stars; init=get(() -> getfield(TrueLabel, Symbol(name)), C_TYPES, name))
end

@testset "functions" begin
    declared = Dict(Symbol(m[2]) => m for m in eachmatch(r"^([\w ]+[ *])(tl_\w+)\(([^)]*)\);"m, HEADER))
    @test length(declared) == count(r"\btl_\w+\(", HEADER) > 100
    neither_wrapped_nor_left_out = setdiff(keys(declared), keys(TrueLabel.SIGNATURES), keys(LEFT_OUT))
    @test isempty(neither_wrapped_nor_left_out)
    @test keys(LEFT_OUT) ⊆ setdiff(keys(declared), keys(TrueLabel.SIGNATURES))

    files = [joinpath(folder, file) for (folder, _, files) in walkdir(pkgdir(TrueLabel, "src")) for file in files]
    source = join(read(file, String) for file in files if basename(file) != "functions.jl")
    used = Set(m.match for m in eachmatch(r"\btl_\w+", source))
    for (name, signature) in TrueLabel.SIGNATURES
        result, _, parameters = declared[name]
        types = [julia_type(replace(parameter, r"\w+$" => "")) for parameter in split(parameters, ',') if parameter != "void"]
        @test (name, signature) == (name, (types, julia_type(result)))
        @test chopsuffix(string(name), "_f32") in used
    end
end

@testset "constants" begin
    defined = Dict(m[1] => parse(Int, m[2]) for m in eachmatch(r"^#define TL_(\w+) (-?\d+)$"m, HEADER))
    wrapped = Dict{String,Int}("POOLED" => TrueLabel.TL_POOLED, "TABLE_DETECT" => TrueLabel.TL_TABLE_DETECT)
    prefixes = (
        LAYOUTS="", AXES="", ID_KINDS="IDS_", STATUSES="", WARNINGS="WARN_", ESTIMATORS="ESTIMATOR_", STOP_RULES="STOP_",
        CONSENSUS_METHODS="CONSENSUS_", MEASURES="", FILTERS="FILTER_", SCORES="SCORE_", COUNT_METHODS="COUNT_",
        PY_METHODS="PY_", HEADERS="HEADER_", NA_MEANINGS="NA_", SIMILAR_LABELS="SIMILAR_", COLUMN_PURPOSES="COLUMN_",
    )
    for (group, prefix) in pairs(prefixes), (name, value) in pairs(getfield(TrueLabel, group))
        wrapped[prefix*uppercase(string(name))] = value
    end
    @test isempty(symdiff(collect(defined), collect(wrapped)))
end
