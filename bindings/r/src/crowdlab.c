/* Votes together with a classifier's probabilities. */

#include "bridge.h"

static void add_tasks(call *c) {
    size_t n = tl_crowdlab_n_tasks(c->crowdlab), k = tl_crowdlab_n_classes(c->crowdlab);
    uint64_t *votes = SCRATCH(uint64_t, n);
    check(c, tl_crowdlab_tasks(c->context, c->crowdlab, add_integers(c, "labels", n), add_reals(c, "quality", n),
                               add_reals(c, "agreement", n), votes, add_matrix(c, "probas", n, k), n));
    add_counts(c, "votes", votes, n);
}

static void add_workers(call *c) {
    size_t n = tl_crowdlab_n_workers(c->crowdlab);
    uint64_t *answers = SCRATCH(uint64_t, n);
    check(c, tl_crowdlab_workers(c->context, c->crowdlab, add_reals(c, "worker_quality", n),
                                 add_reals(c, "worker_agreement", n), add_reals(c, "weight", n), answers,
                                 add_integers(c, "worst_class", n), n));
    add_counts(c, "answers", answers, n);
}

void r_crowdlab(call *c) {
    static const choice consensuses[] = {
        {"best_quality", TL_CONSENSUS_BEST_QUALITY}, {"majority_vote", TL_CONSENSUS_MAJORITY_VOTE}, {0}};
    matrix probs = real_matrix(c, "pred_probs");
    check(c, tl_crowdlab_fit(c->context, annotations(c), probs.values, probs.rows, probs.columns,
                             chosen(c, "consensus", consensuses), flag(c, "calibrate"), &c->crowdlab));
    add_tasks(c);
    add_workers(c);
    add_number(c, "model_weight", tl_crowdlab_model_weight(c->crowdlab));
    add_number(c, "temperature", tl_crowdlab_temperature(c->crowdlab));
}

void r_majority_vote(call *c) {
    size_t n = tl_annotations_n_tasks(annotations(c)), k = tl_annotations_n_classes(annotations(c));
    check(c, tl_majority_vote(c->context, annotations(c), optional_reals(c, "pred_probs", n * k), n, k,
                              add_integers(c, "labels", n)));
}

void r_active_learning_scores(call *c) {
    matrix probs = optional_matrix(c, "pred_probs"), pool = optional_matrix(c, "unlabelled_probs");
    size_t k = probs.values ? probs.columns : pool.columns;
    check(c, tl_active_learning_scores(c->context, annotations(c), probs.values, probs.rows, k,
                                       optional_reals(c, "unlabelled_probs", pool.rows * k), pool.rows,
                                       add_reals(c, "labelled", probs.rows), add_reals(c, "unlabelled", pool.rows)));
}
