# The header's constants. Each option's values are named as the user writes them.

const TL_MISSING = typemin(Int32)
const TL_POOLED = Int32(-1)
const TL_TABLE_DETECT = Int32(0)

const LAYOUTS = (row_major=0, column_major=1)
const AXES = (tasks=0, workers=1, classes=2)
const ID_KINDS = (indices=0, integers=1, strings=2)
const STATUSES = (
    ok=0, null_pointer=1, invalid_argument=2, out_of_memory=3, cancelled=4, internal_error=5, io_error=6,
    format_error=7, peer_error=8,
)
const WARNINGS = (
    not_converged=1, unseen_class=2, singular_matrix=4, ill_conditioned=8, prior_clamped=16, uncalibrated=32,
    unknown_ids=64, not_identifiable=128, near_copies=256, odd_input=512,
)
const ESTIMATORS = (robust=0, classic=1, one_coin=2, majority=3)
const STOP_RULES = (likelihood=0, crowd_kit=1)
const CONSENSUS_METHODS = (best_quality=0, majority_vote=1)
const MEASURES = (alpha_nominal=0, alpha_ordinal=1, alpha_interval=2, fleiss_kappa=3)
const FILTERS = (
    prune_by_noise_rate=0, prune_by_class=1, both=2, confident_learning=3, predicted_neq_given=4,
    low_self_confidence=5, low_normalized_margin=6, posterior=7,
)
const SCORES = (self_confidence=0, normalized_margin=1, confidence_weighted_entropy=2)
const COUNT_METHODS = (off_diagonal=0, calibrated=1)
const PY_METHODS = (cnt=0, eqn=1, marginal=2, marginal_ps=3, mle=4)
const HEADERS = (present=1, absent=2)
const NA_MEANINGS = (missing=1, class=2)
const SIMILAR_LABELS = (merge=1, keep=2)
const COLUMN_PURPOSES = (task=0, worker=1, label=2, count=3, rater=4, ignored=5, class=6)

"The constant that the user's `value` for the keyword `name` stands for."
function choice(name, value, choices::NamedTuple)
    value isa Symbol && haskey(choices, value) && return Int32(choices[value])
    allowed = join(repr.(keys(choices)), ", ", " or ")
    throw(ArgumentError("$name is $(repr(value)), but it must be $allowed"))
end
