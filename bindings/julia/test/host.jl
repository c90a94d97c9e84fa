@testset "progress, and cancelling by an exception" begin
    reports = []
    fit = quietly() do
        dawid_skene(VOTES; estimator=:classic, n_iter=3, tol=-Inf, progress=(report...) -> push!(reports, report))
    end
    @test ("fitting", 3, 3) in reports && length(loss_history(fit)) == 3
    @test_throws DomainError dawid_skene(VOTES; progress=(_...) -> throw(DomainError(0)))
    @test labels(dawid_skene(VOTES; progress=(_...) -> (GC.gc(false); labels(FIT)))) == labels(FIT)
end

@testset "tasks that yield get their own results and errors" begin
    outcomes = map(1:64) do i
        Threads.@spawn try
            gold = isodd(i) ? [1 => 100 + i] : Pair{Int,Int}[]
            labels(dawid_skene(VOTES; gold, progress=(_...) -> yield())) == labels(FIT)
        catch error
            isodd(i) && occursin("the class $(100 + i),", error.msg)
        end
    end
    @test all(fetch, outcomes)
end

@testset "finalizers free a model once, after its last copy" begin
    freed = Threads.Atomic{Int}(0)
    @noinline function copy_of_a_dropped_fit()
        fit = dawid_skene(VOTES)
        finalizer(_ -> Threads.atomic_add!(freed, 1), fit.handle)
        return deepcopy(fit)
    end
    kept = copy_of_a_dropped_fit()
    foreach(_ -> copy_of_a_dropped_fit(), 1:20)
    GC.gc()
    @test 10 <= freed[] <= 20 && labels(kept) == labels(FIT)
    finalize(kept.handle)
    @test kept.handle.pointer == C_NULL
    @test_throws ArgumentError labels(kept)
end

Sys.isunix() && @testset "Ctrl-C stops a fit, and the process lives on" begin
    script = """
        using TrueLabel
        Base.exit_on_sigint(false)
        votes = (rand(1:20_000, 100_000), rand(1:50, 100_000), rand(1:3, 100_000))
        announce(stage, done, total) = done == 1 && stage == "fitting" && Core.println("started")
        try
            dawid_skene(votes...; estimator=:classic, n_iter=10^6, tol=-Inf, progress=announce)
        catch error
            println(typeof(error), " ", labels(dawid_skene([1 1 1; 2 2 2])))
        end
        """
    open(`$(Base.julia_cmd()) --startup-file=no --project=$(Base.active_project()) -e $script`) do child
        @test readline(child) == "started"
        kill(child, Base.SIGINT)
        @test last(readlines(child)) == "InterruptException [1, 2]"
    end
end
