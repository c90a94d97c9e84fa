# Finds the shared library. deps/build.jl includes this too.

import Libdl

const RECORD = normpath(@__DIR__, "..", "deps", "library-path")
const OLDEST_LIBRARY = v"0.1.0"
const LIBRARY_NAME = Sys.iswindows() ? "truelabel.dll" : Sys.isapple() ? "libtruelabel.0.dylib" : "libtruelabel.so.0"

const HOW_TO_INSTALL = """
    TrueLabel needs the truelabel library ($LIBRARY_NAME), and none is installed.
    To install it, run this in a clone of the truelabel repository (it needs Rust and CMake):

        cmake -S . -B build && cmake --build build && cmake --install build --prefix ~/.local

    If you have it somewhere else, set TRUELABEL_LIBRARY to the path of the file.
    Then run Pkg.build("TrueLabel") and restart Julia.
    Or let Julia compile it: Pkg.develop(path="CLONE/bindings/julia"); Pkg.build("TrueLabel")"""

chosen_library() = get(ENV, "TRUELABEL_LIBRARY", "")

"The path of the library to load, or an empty string."
function find_library()
    isempty(chosen_library()) || return abspath(expanduser(chosen_library()))
    prefixes = [joinpath(homedir(), ".local"), "/usr/local"]
    program = Sys.which("truelabel")
    isnothing(program) || pushfirst!(prefixes, dirname(dirname(program)))
    installed = [joinpath(prefix, folder, LIBRARY_NAME) for prefix in prefixes for folder in ("lib", "lib64")]
    return Libdl.find_library([isfile(RECORD) ? read(RECORD, String) : LIBRARY_NAME; LIBRARY_NAME; installed])
end

"The path of a library that loads and is compatible. Otherwise, an error says what to do."
function checked_library()
    path = find_library()
    isempty(path) && error(HOW_TO_INSTALL)
    isempty(chosen_library()) || isfile(path) || error("TRUELABEL_LIBRARY is $path, but it must be the library's file")
    library = Libdl.dlopen(path)
    version = VersionNumber(unsafe_string(ccall(Libdl.dlsym(library, :tl_version), Cstring, ())))
    version >= OLDEST_LIBRARY && version.major == OLDEST_LIBRARY.major ||
        error("$path is truelabel $version, but TrueLabel needs $OLDEST_LIBRARY or a later $(OLDEST_LIBRARY.major).x")
    return Libdl.dlpath(library)
end
