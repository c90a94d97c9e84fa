# In a clone, compiles the library. Elsewhere, or with TRUELABEL_LIBRARY set, records an installed one.

include("../src/library.jl")

const CLONE = normpath(@__DIR__, "..", "..", "..")

function compile_library()
    isnothing(Sys.which("cargo")) && error(
        "Compiling truelabel needs Rust's cargo on the PATH (https://rustup.rs). " *
        "To use a library that is already built, set TRUELABEL_LIBRARY to its path.",
    )
    cargo = `cargo build --release --lib --locked --message-format json-render-diagnostics`
    artifacts = read(Cmd(cargo; dir=CLONE), String)
    built = unescape_string(match(Regex("\"([^\"]*truelabel\\.$(Libdl.dlext))\""), artifacts)[1])
    # A copy outlives `cargo clean`.
    return cp(built, joinpath(@__DIR__, basename(built)); force=true)
end

function library_to_record()
    in_clone = all(file -> isfile(joinpath(CLONE, file)), ("Cargo.toml", "include/truelabel.h"))
    in_clone && isempty(chosen_library()) && return compile_library()
    rm(RECORD; force=true)
    return checked_library()
end

write(RECORD, library_to_record())
