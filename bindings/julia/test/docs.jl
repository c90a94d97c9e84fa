blocks(language, text) = [m[1] for m in eachmatch(Regex("^```$language\n(.*?)^```", "ms"), text)]

"Runs a transcript of the REPL, and compares what it prints."
function check_transcript(transcript, sandbox)
    for step in split(transcript, r"^julia> "m; keepempty=false)
        _, next = Meta.parse(step, 1)
        code, shown = strip(step[1:prevind(step, next)]), strip(step[next:end])
        value = quietly(() -> include_string(sandbox, code))
        printed = endswith(code, ';') || isnothing(value) ? "" : repr(MIME"text/plain"(), value; context=:module => sandbox)
        @test printed == shown
    end
end

@testset "docstrings" begin
    sandbox = Module()
    include_string(sandbox, "using TrueLabel")
    @test issubset(names(TrueLabel), binding.var for binding in keys(Docs.meta(TrueLabel)))
    texts = [join(entry.text) for docs in values(Docs.meta(TrueLabel)) for entry in values(docs.docs)]
    transcripts = mapreduce(text -> blocks("jldoctest", text), vcat, texts)
    @test !isempty(transcripts)
    foreach(transcript -> check_transcript(transcript, sandbox), transcripts)
end

# Its shell blocks install the package, and .ci/julia runs those.
@testset "docs/julia.md, from an empty folder" begin
    page, sandbox = read(joinpath(CLONE, "docs", "julia.md"), String), Module()
    transcripts = blocks("julia-repl", page)
    @test !isempty(transcripts) && isempty(blocks("julia", page))
    mktempdir(folder -> cd(() -> foreach(transcript -> check_transcript(transcript, sandbox), transcripts), folder))
end
