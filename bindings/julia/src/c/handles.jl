# Ownership of the library's objects. `ccall` keeps a handle alive for as long as C uses it.

mutable struct Handle{T}
    pointer::Ptr{T}
    # Never touched, so it takes no pages. It tells the collector how much freeing the handle would gain.
    ballast::Union{Nothing,Vector{UInt8}}

    Handle{T}(pointer=C_NULL) where {T} = new{T}(pointer, nothing)
end

function Base.unsafe_convert(::Type{Ptr{T}}, handle::Handle{T}) where {T}
    handle.pointer == C_NULL &&
        throw(ArgumentError("this object was not made in this process; store a fit with `serialize` or `write`"))
    return handle.pointer
end

# As an output argument. The pointer is the first field.
Base.unsafe_convert(::Type{Ptr{Ptr{T}}}, handle::Handle{T}) where {T} = Ptr{Ptr{T}}(pointer_from_objref(handle))

# What a handle points to never changes, so copies share it.
Base.deepcopy_internal(handle::Handle, ::IdDict) = handle

destructor(::Type{tl_annotations}) = tl_annotations_free
destructor(::Type{tl_column}) = tl_column_free
destructor(::Type{tl_context}) = tl_context_free
destructor(::Type{tl_crowdlab}) = tl_crowdlab_free
destructor(::Type{tl_dawid_skene}) = tl_dawid_skene_free
destructor(::Type{tl_example_files}) = tl_example_files_free
destructor(::Type{tl_fit_options}) = tl_fit_options_free
destructor(::Type{tl_issue_options}) = tl_issue_options_free
destructor(::Type{tl_latent_options}) = tl_latent_options_free
destructor(::Type{tl_table}) = tl_table_free
destructor(::Type{tl_table_options}) = tl_table_options_free

function release!(handle::Handle{T}) where {T}
    pointer, handle.pointer = handle.pointer, C_NULL
    return destructor(T)(pointer)
end

"Takes the result of a `_new` function."
owned(pointer::Ptr{T}) where {T} = pointer == C_NULL ? throw(OutOfMemoryError()) : Handle{T}(pointer)

"A `tl_ids`, with the handle that it lives in."
struct Ids
    pointer::Ptr{tl_ids}
    owner::Handle
end

Base.unsafe_convert(::Type{Ptr{tl_ids}}, ids::Ids) = ids.pointer

library_ids(handle::Handle{tl_annotations}, axis::Symbol) = Ids(tl_annotations_ids(handle, AXES[axis]), handle)
library_ids(handle::Handle{tl_dawid_skene}, axis::Symbol) = Ids(tl_dawid_skene_ids(handle, AXES[axis]), handle)
