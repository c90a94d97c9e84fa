# Run it in a clone: it reads the header, the reference cases, the samples and the docs.

using Random, Serialization, Test, TrueLabel

const CLONE = normpath(@__DIR__, "..", "..", "..")
const AREAS = ["header", "reference", "votes", "models", "reports", "noise", "files", "host", "docs"]

isfile(joinpath(CLONE, "include", "truelabel.h")) || error("these tests need a clone of the truelabel repository")

include("support.jl")

@testset "TrueLabel" verbose = true begin
    @testset "$area" for area in (isempty(ARGS) ? AREAS : ARGS)
        include("$area.jl")
    end
end
