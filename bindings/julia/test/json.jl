module Json

# It stays quick when the tests are interpreted.
Base.Experimental.@compiler_options compile = yes optimize = 1

"Reads the reference files. Lists of numbers, nested to any depth, become arrays with the same indices."
function read_json(path)
    tokens = Iterators.Stateful(m.match for m in eachmatch(r"\"(?:[^\"\\]|\\.)*\"|[][{}]|[^][{}\s,:]+", read(path, String)))
    return json_value(tokens)
end

const JSON_WORDS = Dict(
    "true" => true, "false" => false, "null" => nothing, "\"NaN\"" => NaN, "\"Infinity\"" => Inf, "\"-Infinity\"" => -Inf,
)

function json_value(tokens)
    token = popfirst!(tokens)
    if token == "[" || token == "{"
        items = []
        while !(peek(tokens) in ("]", "}"))
            push!(items, json_value(tokens))
        end
        return popfirst!(tokens) == "]" ? json_array(items) : Dict{String,Any}(zip(items[1:2:end], items[2:2:end]))
    end
    return get(() -> startswith(token, '"') ? String(token[2:end-1]) : parse(Float64, token), JSON_WORDS, token)
end

function json_array(items)
    all(item -> item isa Float64, items) && return Vector{Float64}(items)
    is_regular = all(item -> item isa Array{Float64} && size(item) == size(items[1]), items)
    return is_regular ? stack(map(identity, items); dims=1) : items
end

end
