# How the user's tasks, workers and classes reach the library and come back in their own type and order.

abstract type Naming end

"The library holds the ids, in sorted order, and they come back as `T`."
struct Native{T} <: Naming end

"The library sees each id's position in `levels`. This serves any type, and any order."
struct Coded{T} <: Naming
    levels::Vector{T}
    positions::Dict{T,Int32}
end

const Names = @NamedTuple{tasks::Naming, workers::Naming, classes::Naming}

Base.eltype(::Union{Native{T},Coded{T}}) where {T} = T

"Each row's position among `count` ids."
struct Positions
    codes::Vector{Int32}
    count::Int
end

"Each row's position among native `levels`, some of which may be unused."
struct Factor
    codes::Vector{Int32}
    levels::Any
end

function Native(values::AbstractVector)
    T = nonmissingtype(eltype(values))
    T == Union{} && return Native{Int}()
    return T <: Union{Real,Symbol,Char} ? Native{T}() : Native{String}()
end

function Coded(name::String, ids)
    check_present(name, ids)
    levels = [canonical(id) for id in ids]
    positions = Dict{eltype(levels),Int32}()
    for (position, level) in enumerate(levels)
        get!(positions, level, position) == position || throw(ArgumentError("$name has $(repr(level)) twice"))
    end
    return Coded(levels, positions)
end

# A `Dict` tells -0.0 from 0.0.
canonical(id) = id isa AbstractFloat ? id + zero(id) : id

function narrowed(values::AbstractVector)
    T = nonmissingtype(eltype(values))
    return isconcretetype(T) || T <: Text ? values : map(identity, values)
end

function codes_of(name, values, naming::Coded)
    codes = Vector{Int32}(undef, length(values))
    for (row, value) in enumerate(values)
        codes[row] = ismissing(value) ? TL_MISSING : get(naming.positions, canonical(value)) do
            throw(ArgumentError("$name[$row] is $(repr(value)), which is not one of the classes"))
        end
    end
    return codes
end

# These may mean "no label" or a class, so they are refused.
is_blank(value) = isnothing(value) || (value isa AbstractFloat && isnan(value))

function sorted_distinct(name, values)
    row = findfirst(is_blank, values)
    isnothing(row) || throw(ArgumentError("$name[$row] is $(repr(values[row])); write `missing` for no value"))
    distinct = unique(canonical(value) for value in skipmissing(values))
    try
        return sort!(distinct)
    catch error
        error isa MethodError || rethrow()
        types = join(unique(typeof.(distinct)), " and ")
        throw(ArgumentError("$name has values of type $types, which `isless` cannot put in order"))
    end
end

"A column as the library reads it, and its naming. With a third argument, ids keep the numbers that they have there."
function encode(name, values::AbstractVector, ::Nothing=nothing)
    values = narrowed(values)
    column = native(values)
    isnothing(column) || return column, Native(values)
    naming = Coded(name, sorted_distinct(name, values))
    return Positions(codes_of(name, values, naming), length(naming.levels)), naming
end

function encode(name, values::AbstractVector, known::Coded)
    new = filter(id -> !haskey(known.positions, id), sorted_distinct(name, values))
    naming = isempty(new) ? known : Coded(name, vcat(known.levels, new))
    return Positions(codes_of(name, values, naming), length(naming.levels)), naming
end

function encode(name, values::AbstractVector, known::Native)
    values = narrowed(values)
    column = native(values)
    isnothing(column) || return column, all(ismissing, values) ? known : joined(name, known, Native(values))
    converted = [ismissing(value) ? missing : native_like(known, name, row, value) for (row, value) in enumerate(values)]
    return encode(name, isempty(converted) ? Missing[] : converted, known)
end

"`value` as an id of the same kind as the known ones, such as the text of a categorical value."
function native_like(known::Native, name, row, value)
    try
        id = convert(eltype(known) <: Real ? Int64 : String, value)
        isnothing(native([id])) || return id
    catch error
        error isa Union{MethodError,InexactError} || rethrow()
    end
    kind = eltype(known) <: Real ? "whole numbers" : "text"
    throw(ArgumentError("$name[$row] is $(repr(value)), which cannot be matched with the earlier $name: they are $kind"))
end

"A column from its `codes` into `levels`, which all stay ids and keep their order."
function encode_levels(codes::Vector{Int32}, levels::Coded)
    column = native(levels.levels)
    isnothing(column) || !issorted(levels.levels) || return Factor(codes, column), Native(levels.levels)
    return Positions(codes, length(levels.levels)), levels
end

"The naming of a model's ids together with a batch's."
function joined(name, ::Native{A}, ::Native{B}) where {A,B}
    (A <: Real) == (B <: Real) ||
        throw(ArgumentError("$name of type $B cannot be matched with the earlier $name, of type $A"))
    return Native{A == B ? A : A <: Real ? Int64 : String}()
end

function joined(name, known::Naming, new::Naming)
    if known isa Coded && new isa Coded && all(splat(isequal), zip(known.levels, new.levels))
        return length(new.levels) > length(known.levels) ? new : known
    end
    throw(ArgumentError("these annotations number their $name unlike the model; pass the table or the vectors instead"))
end

column_handle(context, ids::Vector{Int64}) = construct(tl_column, tl_column_from_ids, context, ids, length(ids))
column_handle(context, ids::Vector{Int32}) = construct(tl_column, tl_column_from_ids_i32, context, ids, length(ids))
column_handle(context, ids::CStrings) = construct(tl_column, tl_column_from_strings, context, ids, length(ids))

function column_handle(context, (; codes, count)::Positions)
    return construct(tl_column, tl_column_from_indices, context, codes, length(codes), count)
end

function column_handle(context, (; codes, levels)::Factor)
    return construct(tl_column, tl_column_from_levels, context, codes, length(codes), column_handle(context, levels))
end

"The user's ids, in the library's order."
decode(context, ids::Ids, naming::Coded) = naming.levels[1:Int(tl_ids_len(ids))]
decode(context, ids::Ids, ::Native{T}) where {T<:Real} = convert(Vector{T}, read_integers(context, ids))
decode(context, ids::Ids, ::Native{String}) = read_strings(context, ids)
decode(context, ids::Ids, ::Native{Symbol}) = Symbol.(read_strings(context, ids))
decode(context, ids::Ids, ::Native{Char}) = only.(read_strings(context, ids))

"The naming of ids that came from a file."
function stored_naming(ids::Ids)
    tl_ids_kind(ids) == ID_KINDS.indices && return Coded("ids", 1:Int(tl_ids_len(ids)))
    return tl_ids_kind(ids) == ID_KINDS.integers ? Native{Int64}() : Native{String}()
end

stored_names(handle::Handle) = Names(map(axis -> stored_naming(library_ids(handle, axis)), keys(AXES)))

"The index of one id, or `TL_MISSING`."
find_id(context, ::Ids, naming::Coded, name, row, id) = get(naming.positions, canonical(id), TL_MISSING)

function find_id(context, ids::Ids, naming::Native, name, row, id)
    same_kind = id isa (eltype(naming) <: Real ? Real : Text)
    return find_native(context, ids, same_kind ? id : native_like(naming, name, row, id))
end
