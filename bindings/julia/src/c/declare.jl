# Turns C signatures into Julia functions of the same names.

"`tl_status`. A function declared to return it throws on failure, and returns nothing."
abstract type Status end

"In a signature, `Ptr{Float}` declares a function of doubles and its `_f32` twin, as two methods."
abstract type Float end

"The argument types and the return type of every C function that is declared."
const SIGNATURES = Dict{Symbol,Tuple{Vector{Type},Type}}()

macro declare(block)
    definitions = Expr[]
    for signature in Base.remove_linenums!(block).args
        name, types... = signature.args[1].args
        result = signature.args[2]
        twins = :(Ptr{Float}) in types ? [name => :Float64, Symbol(name, :_f32) => :Float32] : [name => :Float64]
        append!(definitions, [definition(name, symbol, float, types, result) for (symbol, float) in twins])
    end
    return esc(Expr(:block, definitions...))
end

function definition(name, symbol, float, declared, result)
    names = [Symbol(:argument, i) for i in eachindex(declared)]
    types = replace(declared, :(Ptr{Float}) => :(Ptr{$float}))
    matrix = float == :Float64 ? :(Union{Nothing,Probabilities{Float64}}) : :(Probabilities{Float32})
    parameters = [type == :(Ptr{Float}) ? :($name::$matrix) : name for (name, type) in zip(names, declared)]
    arguments = [:(c_argument($type, $name)) for (name, type) in zip(names, types)]
    call = :(ccall(($(QuoteNode(symbol)), libtruelabel), $(result == :Status ? :Int32 : result), ($(types...),), $(arguments...)))
    return quote
        SIGNATURES[$(QuoteNode(symbol))] = (Type[$(types...)], $result)
        $name($(parameters...)) = $(result == :Status ? :(check($(names[1]), disable_sigint(() -> $call))) : call)
    end
end

"A matrix of probabilities that C can read in place."
struct Probabilities{T,M<:AbstractMatrix{T}}
    matrix::M
    row_major::Bool
end

# `ccall` would pass an array of any element type, so only those that match have a method.
c_argument(::Type, value) = value
c_argument(::Type, ::Nothing) = C_NULL
c_argument(::Type{P}, array::AbstractArray) where {P} = c_array(P, array)
c_argument(::Type{Ptr{T}}, probs::Probabilities{T}) where {T} = probs.matrix
c_array(::Type{Ptr{T}}, array::Array{T}) where {T} = array
c_array(::Type{Ptr{UInt8}}, flags::Array{Bool}) = flags
c_array(::Type{Ptr{UInt64}}, counts::Array{Int64}) = counts
