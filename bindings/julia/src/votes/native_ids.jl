# The ids that the library holds itself: whole numbers and text.

const Text = Union{AbstractString,AbstractChar,Symbol}

"C strings, with `C_NULL` for a missing one, and the object that holds their bytes."
struct CStrings
    pointers::Vector{Ptr{UInt8}}
    owner::Any
end

Base.unsafe_convert(::Type{Ptr{Ptr{UInt8}}}, strings::CStrings) = pointer(strings.pointers)
Base.length(strings::CStrings) = length(strings.pointers)

"`values` as the library reads them, or `nothing` if it cannot hold them all."
function native(values::AbstractVector)
    T = nonmissingtype(eltype(values))
    return T <: Real ? native_integers(values) : T <: Text ? native_strings(values) : nothing
end

# The library reads two integers as missing.
is_native(value::Real) =
    isinteger(value) & (typemin(Int64) < value) & (value <= typemax(Int64)) & (value != TL_MISSING)
is_native(::Missing) = true

function native_integers(values)
    # Unlike `all`, this has no early exit, so it is vectorised.
    count(is_native, values) == length(values) || return nothing
    values isa Union{Vector{Int32},Vector{Int64}} && return values
    integers = Vector{Int64}(undef, length(values))
    @inbounds for (row, value) in enumerate(values)
        integers[row] = ismissing(value) ? TL_MISSING : Int64(value)
    end
    return integers
end

has_nul(text::String) = ccall(:strlen, Csize_t, (Ptr{UInt8},), text) != sizeof(text)

# Strings lie all over the heap, so each is asked for well before it is read.
prefetch(address) = ccall("llvm.prefetch", llvmcall, Cvoid, (Ptr{UInt8}, Int32, Int32, Int32), address, 0, 3, 1)

# Strings and symbols end in a NUL already.
function native_strings(values::Vector{<:Union{Missing,String,Symbol}})
    pointers = Vector{Ptr{UInt8}}(undef, length(values))
    for (row, value) in enumerate(values)
        @inbounds pointers[row] = ismissing(value) ? C_NULL : Base.unsafe_convert(Ptr{UInt8}, value)
    end
    for (row, value) in enumerate(values)
        @inbounds later = pointers[min(row + 48, end)]
        # `strlen` loads a whole vector, which may reach into the next cache line.
        foreach(prefetch, (later, later + 31))
        value isa String && has_nul(value) && return nothing
    end
    return CStrings(pointers, values)
end

function native_strings(values)
    buffer, starts = IOBuffer(), Vector{Int}(undef, length(values))
    for (row, value) in enumerate(values)
        starts[row] = ismissing(value) ? -1 : position(buffer)
        ismissing(value) || (print(buffer, value); write(buffer, 0x00))
    end
    bytes = take!(buffer)
    count(iszero, bytes) == count(>=(0), starts) || return nothing
    return CStrings([start < 0 ? Ptr{UInt8}(C_NULL) : pointer(bytes) + start for start in starts], bytes)
end

function read_integers(context, ids::Ids)
    return copy_out(Int64, tl_ids_len(ids), tl_ids_integers, context, ids)
end

function read_strings(context, ids::Ids)
    return GC.@preserve ids unsafe_string.(copy_out(Ptr{UInt8}, tl_ids_len(ids), tl_ids_strings, context, ids))
end

"The index of one id, or `TL_MISSING`."
find_native(context, ids::Ids, id::Real) = is_native(id) ? tl_ids_find_integer(context, ids, id) : TL_MISSING

function find_native(context, ids::Ids, id::Text)
    text = String(string(id))
    return has_nul(text) ? TL_MISSING : tl_ids_find_string(context, ids, text)
end
