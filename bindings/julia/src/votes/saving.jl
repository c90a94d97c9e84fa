# A fit in the library's own format, and inside Julia's serialisation.

function to_bytes(handle::Handle{tl_dawid_skene})
    return with_context(context -> copy_out(UInt8, tl_dawid_skene_n_bytes(handle), tl_dawid_skene_to_bytes, context, handle))
end

from_bytes(context, bytes::Vector{UInt8}) =
    construct(tl_dawid_skene, tl_dawid_skene_from_bytes, context, bytes, length(bytes))

# The format has no place for the levels that only Julia holds.
function check_portable(fit::DawidSkene)
    for (axis, naming) in pairs(fit.names)
        naming isa Native || isequal(naming.levels, eachindex(naming.levels)) || throw(ArgumentError(
            "this format holds only sorted integers and strings, so it would lose the fit's $axis; " *
            "use Serialization.serialize",
        ))
    end
end

function Base.write(io::IO, fit::DawidSkene)
    check_portable(fit)
    return write(io, to_bytes(fit.handle))
end

function Base.write(path::AbstractString, fit::DawidSkene)
    check_portable(fit)
    with_context(context -> tl_dawid_skene_save(context, fit.handle, path))
    return Int(tl_dawid_skene_n_bytes(fit.handle))
end

function stored_model(load)
    with_context() do context
        handle = load(context)
        wrap_model(context, handle, stored_names(handle))
    end
end

Base.read(io::IO, ::Type{DawidSkene}) = stored_model(context -> from_bytes(context, read(io)))

Base.read(path::AbstractString, ::Type{DawidSkene}) =
    stored_model(context -> construct(tl_dawid_skene, tl_dawid_skene_load, context, path))

function Serialization.serialize(serializer::Serialization.AbstractSerializer, handle::Handle{tl_dawid_skene})
    Serialization.serialize_type(serializer, typeof(handle))
    Serialization.serialize(serializer, to_bytes(handle))
end

function Serialization.deserialize(serializer::Serialization.AbstractSerializer, ::Type{Handle{tl_dawid_skene}})
    bytes = Serialization.deserialize(serializer)
    return with_context(context -> keep_model!(context, from_bytes(context, bytes)))
end

function Serialization.serialize(::Serialization.AbstractSerializer, ::Annotations)
    throw(ArgumentError("Annotations cannot be serialised; send the table that they were made from"))
end
