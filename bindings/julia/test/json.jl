# The standard library reads no JSON, but the reference files are nearly TOML's inline tables.

import TOML

"Lists of numbers, nested to any depth, become arrays with the same indices."
function read_json(path)
    text = replace(read(path, String), "\n" => "", "\":null" => "\"='null'", "\":" => "\"=")
    return from_toml(TOML.parse("file=$text")["file"])
end

from_toml(number) = number
from_toml(text::String) = text == "null" ? nothing : text in ("NaN", "Infinity", "-Infinity") ? parse(Float64, text) : text
from_toml(table::Dict) = Dict{String,Any}(key => from_toml(value) for (key, value) in table)

function from_toml(list::Vector)
    items = Any[from_toml(item) for item in list]
    all(item -> item isa Real, items) && return Vector{Float64}(items)
    is_regular = all(item -> item isa Array{Float64} && size(item) == size(items[1]), items)
    return is_regular ? stack(map(identity, items); dims=1) : items
end
