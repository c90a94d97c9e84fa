# One context for each call, so that tasks share nothing: errors, warnings, progress and Ctrl-C.

"""
    TrueLabelError

A failure that is not a bad argument. Its `status` is `:io_error`, `:format_error` (a malformed or ambiguous
file, or a damaged model) or `:internal_error`, and `msg` names the cause and the place.
"""
struct TrueLabelError <: Exception
    status::Symbol
    msg::String
end

Base.showerror(io::IO, error::TrueLabelError) = print(io, "TrueLabelError: ", error.msg)

mutable struct Context
    const handle::Handle{tl_context}
    const progress::Any
    # Freed when the call ends, without waiting for the collector.
    const temporaries::Vector{Handle}
    const logged::Vector{String}
    logs_warnings::Bool
    # What the progress callback caught.
    exception::Any
end

Base.unsafe_convert(::Type{Ptr{tl_context}}, context::Context) = context.handle.pointer

function with_context(body; threads=0, progress=nothing)
    context = Context(owned(tl_context_new()), progress, Handle[], String[], true, nothing)
    task = current_task()
    was_sticky = task.sticky
    try
        # `progress` may yield, and the library must be returned to on the thread that called it.
        isnothing(progress) || (task.sticky = true)
        configure!(context, checked_count("threads", threads))
        return GC.@preserve context body(context)
    finally
        isnothing(progress) || (task.sticky = was_sticky)
        close(context)
    end
end

function Base.close(context::Context)
    disable_sigint() do
        foreach(release!, context.temporaries)
        release!(context.handle)
    end
end

# No exception may unwind through the library. So calls run with Ctrl-C held back; it is let through only here,
# where it is caught and turned into a cancellation.
function on_progress(user::Ptr{Cvoid}, stage::Cstring, done::UInt64, total::UInt64)::Int32
    context = unsafe_pointer_to_objref(user)::Context
    try
        reenable_sigint() do
            GC.safepoint()
            isnothing(context.progress) || context.progress(unsafe_string(stage), done % Int, total % Int)
        end
        return 0
    catch exception
        context.exception = Some(exception)
        return 1
    end
end

function configure!(context::Context, threads::Csize_t)
    callback = @cfunction(on_progress, Int32, (Ptr{Cvoid}, Cstring, UInt64, UInt64))
    tl_context_set_threads(context, threads)
    tl_context_set_index_base(context, 1)
    tl_context_set_layout(context, LAYOUTS.column_major)
    tl_context_set_progress(context, callback, pointer_from_objref(context))
end

"Throws what a call's status stands for, or logs its warnings."
function check(context::Context, status::Int32)
    isnothing(context.exception) || throw(something(context.exception))
    status == STATUSES.ok || throw(exception(status, unsafe_string(tl_context_error(context))))
    context.logs_warnings && tl_context_warnings(context) != 0 && log_warnings(context)
    return nothing
end

function exception(status, message)
    status == STATUSES.invalid_argument && return ArgumentError(message)
    status == STATUSES.out_of_memory && return OutOfMemoryError()
    return TrueLabelError(something(findfirst(==(status), STATUSES), :internal_error), message)
end

warning_lines(context) = String.(split(unsafe_string(tl_context_warning_text(context)), '\n'; keepempty=false))
warning_kinds(context) = [kind for (kind, flag) in pairs(WARNINGS) if tl_context_warnings(context) & flag != 0]

function log_warnings(context::Context)
    for line in setdiff(warning_lines(context), context.logged)
        push!(context.logged, line)
        @warn line _file = nothing _line = nothing
    end
end

"Has the context free `handle` when it ends."
temporary(context::Context, handle::Handle) = (push!(context.temporaries, handle); handle)

"Calls a function whose last argument is a new `T`, which lives until the context ends."
function construct(::Type{T}, constructor, context::Context, arguments...) where {T}
    handle = temporary(context, Handle{T}())
    constructor(context, arguments..., handle)
    return handle
end

"Hands a temporary of about this many bytes over to the collector."
function keep!(context::Context, handle::Handle, bytes::Integer)
    finalizer(release!, handle)
    filter!(other -> other !== handle, context.temporaries)
    handle.ballast = Vector{UInt8}(undef, bytes)
    return handle
end

"Calls a function whose last arguments are an output array and its length."
function copy_out(::Type{T}, dims, getter, context::Context, arguments...) where {T}
    out = Array{T}(undef, Int.(dims))
    getter(context, arguments..., out, length(out))
    return out
end
