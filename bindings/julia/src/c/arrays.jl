# Arrays as C reads them. C cannot see an array's shape, so shapes are checked here.

function checked_count(name, count)
    count isa Integer && 0 <= count <= typemax(Int) && return Csize_t(count)
    throw(ArgumentError("$name is $(repr(count)), but it must be an integer from 0 to $(typemax(Int))"))
end

function check_size(name, array, dims::Integer...)
    size(array) == dims && return
    throw(DimensionMismatch("$name has size $(size(array)), but it must have size $(Int.(dims))"))
end

function check_present(name, array)
    Missing <: eltype(array) || return
    at = findfirst(ismissing, array)
    isnothing(at) || throw(ArgumentError("$name[$(join(Tuple(at), ", "))] is missing"))
end

"A dense array of doubles with these dimensions."
function doubles(name, array, dims::Integer...)
    array isa AbstractArray || throw(ArgumentError("$name must be an array of numbers, not a $(typeof(array))"))
    check_size(name, array, dims...)
    check_present(name, array)
    return convert(Array{Float64}, array)
end

doubles(name, ::Nothing, dims::Integer...) = nothing

"A square matrix of doubles, and its side."
square(name, matrix::AbstractMatrix) = doubles(name, matrix, size(matrix, 1), size(matrix, 1)), size(matrix, 1)

new_vector(n) = Vector{Float64}(undef, n)
new_matrix(rows, columns=rows) = Matrix{Float64}(undef, rows, columns)

"A matrix of floats or doubles, or its transpose, is read in place. Any other is copied."
function Probabilities(name::String, matrix::AbstractMatrix)
    stored = parent(matrix)
    if stored isa Union{Matrix{Float32},Matrix{Float64}} && eltype(matrix) == eltype(stored) && has_strides(matrix)
        strides(matrix) == (1, size(matrix, 1)) && return Probabilities(matrix, false)
        strides(matrix) == (size(matrix, 2), 1) && return Probabilities(matrix, true)
    end
    check_present(name, matrix)
    return Probabilities(convert(Matrix{eltype(matrix) == Float32 ? Float32 : Float64}, matrix), false)
end

has_strides(matrix) = matrix isa StridedMatrix || matrix isa typeof(parent(matrix)') ||
                      matrix isa typeof(transpose(parent(matrix)))

Base.size(probs::Probabilities, dimension...) = size(probs.matrix, dimension...)

"Calls `f(context, arguments...)` in the layout of `probs`. Square outputs then need `upright`."
function in_layout(f, probs::Probabilities, context::Context, arguments...)
    tl_context_set_layout(context, probs.row_major ? LAYOUTS.row_major : LAYOUTS.column_major)
    f(context, arguments...)
    tl_context_set_layout(context, LAYOUTS.column_major)
end

upright(probs::Probabilities, matrix::Matrix) = probs.row_major ? permutedims(matrix) : matrix

"Labels as 32-bit class numbers. The library checks their range."
class_numbers(labels::Vector{Int32}, ::Nothing) = labels

function class_numbers(labels::AbstractVector{<:Integer}, ::Nothing)
    numbers, all_fit = Vector{Int32}(undef, length(labels)), true
    @inbounds for (row, label) in enumerate(labels)
        numbers[row] = label % Int32
        all_fit &= numbers[row] == label
    end
    all_fit && return numbers
    row = findfirst(label -> label % Int32 != label, labels)
    throw(ArgumentError("labels[$row] is $(labels[row]), but classes are numbered from 1"))
end

function class_numbers(labels::AbstractVector, ::Nothing)
    check_present("labels", labels)
    row = findfirst(label -> !(label isa Real && isinteger(label) && abs(label) <= typemax(Int32)), labels)
    isnothing(row) && return convert(Vector{Int32}, labels)
    throw(ArgumentError("labels[$row] is $(repr(labels[row])), but without `classes` a label is a class's number"))
end

class_numbers(labels::AbstractVector, classes::AbstractVector) = codes_of("labels", labels, Coded("classes", classes))

"`values[indices]`, with `missing` for `TL_MISSING` if there is any."
function lookup(values::AbstractVector{T}, indices::Vector{Int32}) where {T}
    TL_MISSING in indices || return values[indices]
    return Union{Missing,T}[index == TL_MISSING ? missing : values[index] for index in indices]
end
