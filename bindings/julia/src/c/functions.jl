# The part of truelabel.h that this package calls. test/header.jl compares it with the header.

abstract type tl_annotations end
abstract type tl_column end
abstract type tl_context end
abstract type tl_crowdlab end
abstract type tl_dawid_skene end
abstract type tl_example_files end
abstract type tl_fit_options end
abstract type tl_ids end
abstract type tl_issue_options end
abstract type tl_latent_options end
abstract type tl_table end
abstract type tl_table_options end

@declare begin
    tl_context_new()::Ptr{tl_context}
    tl_context_free(Ptr{tl_context})::Cvoid
    tl_context_set_threads(Ptr{tl_context}, Csize_t)::Cvoid
    tl_context_set_index_base(Ptr{tl_context}, Int32)::Cvoid
    tl_context_set_layout(Ptr{tl_context}, Int32)::Cvoid
    tl_context_set_progress(Ptr{tl_context}, Ptr{Cvoid}, Ptr{Cvoid})::Cvoid
    tl_context_error(Ptr{tl_context})::Cstring
    tl_context_warnings(Ptr{tl_context})::UInt32
    tl_context_warning_text(Ptr{tl_context})::Cstring

    tl_annotations_from_ids(
        Ptr{tl_context}, Ptr{Int64}, Ptr{Int64}, Ptr{Int64}, Csize_t, Ptr{Ptr{tl_annotations}},
    )::Status
    tl_annotations_from_strings(
        Ptr{tl_context}, Ptr{Ptr{UInt8}}, Ptr{Ptr{UInt8}}, Ptr{Ptr{UInt8}}, Csize_t, Ptr{Ptr{tl_annotations}},
    )::Status
    tl_annotations_from_columns(
        Ptr{tl_context}, Ptr{tl_column}, Ptr{tl_column}, Ptr{tl_column}, Ptr{Ptr{tl_annotations}},
    )::Status
    tl_annotations_free(Ptr{tl_annotations})::Cvoid
    tl_annotations_n_votes(Ptr{tl_annotations})::Csize_t
    tl_annotations_n_tasks(Ptr{tl_annotations})::Csize_t
    tl_annotations_n_workers(Ptr{tl_annotations})::Csize_t
    tl_annotations_n_classes(Ptr{tl_annotations})::Csize_t
    tl_annotations_ids(Ptr{tl_annotations}, Int32)::Ptr{tl_ids}

    tl_column_from_indices(Ptr{tl_context}, Ptr{Int32}, Csize_t, Csize_t, Ptr{Ptr{tl_column}})::Status
    tl_column_from_ids(Ptr{tl_context}, Ptr{Int64}, Csize_t, Ptr{Ptr{tl_column}})::Status
    tl_column_from_ids_i32(Ptr{tl_context}, Ptr{Int32}, Csize_t, Ptr{Ptr{tl_column}})::Status
    tl_column_from_strings(Ptr{tl_context}, Ptr{Ptr{UInt8}}, Csize_t, Ptr{Ptr{tl_column}})::Status
    tl_column_from_levels(Ptr{tl_context}, Ptr{Int32}, Csize_t, Ptr{tl_column}, Ptr{Ptr{tl_column}})::Status
    tl_column_free(Ptr{tl_column})::Cvoid

    tl_ids_len(Ptr{tl_ids})::Csize_t
    tl_ids_kind(Ptr{tl_ids})::Int32
    tl_ids_integers(Ptr{tl_context}, Ptr{tl_ids}, Ptr{Int64}, Csize_t)::Status
    tl_ids_strings(Ptr{tl_context}, Ptr{tl_ids}, Ptr{Ptr{UInt8}}, Csize_t)::Status
    tl_ids_find_integer(Ptr{tl_context}, Ptr{tl_ids}, Int64)::Int32
    tl_ids_find_string(Ptr{tl_context}, Ptr{tl_ids}, Cstring)::Int32

    tl_fit_options_new()::Ptr{tl_fit_options}
    tl_fit_options_free(Ptr{tl_fit_options})::Cvoid
    tl_fit_options_set_estimator(Ptr{tl_fit_options}, Int32)::Cvoid
    tl_fit_options_set_stop(Ptr{tl_fit_options}, Int32)::Cvoid
    tl_fit_options_set_n_iter(Ptr{tl_fit_options}, Csize_t)::Cvoid
    tl_fit_options_set_tol(Ptr{tl_fit_options}, Float64)::Cvoid
    tl_fit_options_set_gold_columns(Ptr{tl_context}, Ptr{tl_fit_options}, Ptr{tl_column}, Ptr{tl_column})::Status
    tl_fit_options_set_prior(Ptr{tl_context}, Ptr{tl_fit_options}, Ptr{Float64}, Csize_t)::Status
    tl_fit_options_set_weights(Ptr{tl_context}, Ptr{tl_fit_options}, Ptr{Float64}, Csize_t)::Status
    tl_fit_options_set_history(Ptr{tl_context}, Ptr{tl_fit_options}, Ptr{Float64}, Csize_t, Csize_t)::Status
    tl_fit_options_set_initial_errors(Ptr{tl_context}, Ptr{tl_fit_options}, Ptr{Float64}, Csize_t, Csize_t)::Status
    tl_fit_options_set_classifier(Ptr{tl_context}, Ptr{tl_fit_options}, Ptr{Float}, Csize_t, Csize_t)::Status

    tl_dawid_skene_fit(Ptr{tl_context}, Ptr{tl_annotations}, Ptr{tl_fit_options}, Ptr{Ptr{tl_dawid_skene}})::Status
    tl_dawid_skene_free(Ptr{tl_dawid_skene})::Cvoid
    tl_dawid_skene_labels(Ptr{tl_context}, Ptr{tl_dawid_skene}, Ptr{Int32}, Csize_t)::Status
    tl_dawid_skene_ties(Ptr{tl_context}, Ptr{tl_dawid_skene}, Ptr{UInt8}, Csize_t)::Status
    tl_dawid_skene_probas(Ptr{tl_context}, Ptr{tl_dawid_skene}, Ptr{Float64}, Csize_t)::Status
    tl_dawid_skene_priors(Ptr{tl_context}, Ptr{tl_dawid_skene}, Ptr{Float64}, Csize_t)::Status
    tl_dawid_skene_errors(Ptr{tl_context}, Ptr{tl_dawid_skene}, Ptr{Float64}, Csize_t)::Status
    tl_dawid_skene_worker_errors(Ptr{tl_context}, Ptr{tl_dawid_skene}, Int32, Ptr{Float64}, Csize_t)::Status
    tl_dawid_skene_loss_history(Ptr{tl_context}, Ptr{tl_dawid_skene}, Ptr{Float64}, Csize_t)::Status
    tl_dawid_skene_warnings(Ptr{tl_context}, Ptr{tl_dawid_skene})::Status
    tl_dawid_skene_n_tasks(Ptr{tl_dawid_skene})::Csize_t
    tl_dawid_skene_n_workers(Ptr{tl_dawid_skene})::Csize_t
    tl_dawid_skene_n_classes(Ptr{tl_dawid_skene})::Csize_t
    tl_dawid_skene_n_iterations(Ptr{tl_dawid_skene})::Csize_t
    tl_dawid_skene_converged(Ptr{tl_dawid_skene})::Int32
    tl_dawid_skene_log_likelihood(Ptr{tl_dawid_skene})::Float64
    tl_dawid_skene_estimate_memory(
        Ptr{tl_context}, Csize_t, Csize_t, Csize_t, Csize_t, Ptr{tl_fit_options}, Ptr{UInt64},
    )::Status
    tl_dawid_skene_classifier_trust(Ptr{tl_dawid_skene})::Float64
    tl_dawid_skene_estimator(Ptr{tl_dawid_skene})::Int32
    tl_dawid_skene_ids(Ptr{tl_dawid_skene}, Int32)::Ptr{tl_ids}

    tl_dawid_skene_predict(
        Ptr{tl_context}, Ptr{tl_dawid_skene}, Ptr{tl_annotations}, Csize_t, Csize_t, Ptr{Int32}, Ptr{UInt8},
        Ptr{Float64},
    )::Status
    tl_dawid_skene_predict_task(
        Ptr{tl_context}, Ptr{tl_dawid_skene}, Ptr{Int32}, Ptr{Int32}, Csize_t, Ptr{Float64}, Csize_t, Ptr{Int32},
    )::Status
    tl_dawid_skene_update(
        Ptr{tl_context}, Ptr{tl_dawid_skene}, Ptr{tl_annotations}, Ptr{tl_fit_options}, Ptr{Ptr{tl_dawid_skene}},
    )::Status
    tl_annotations_near_copies(Ptr{tl_context}, Ptr{tl_annotations}, Ptr{tl_fit_options}, Ptr{Int32}, Csize_t)::Status
    tl_dawid_skene_n_bytes(Ptr{tl_dawid_skene})::Csize_t
    tl_dawid_skene_to_bytes(Ptr{tl_context}, Ptr{tl_dawid_skene}, Ptr{UInt8}, Csize_t)::Status
    tl_dawid_skene_from_bytes(Ptr{tl_context}, Ptr{UInt8}, Csize_t, Ptr{Ptr{tl_dawid_skene}})::Status
    tl_dawid_skene_save(Ptr{tl_context}, Ptr{tl_dawid_skene}, Cstring)::Status
    tl_dawid_skene_load(Ptr{tl_context}, Cstring, Ptr{Ptr{tl_dawid_skene}})::Status

    tl_crowdlab_fit(
        Ptr{tl_context}, Ptr{tl_annotations}, Ptr{Float}, Csize_t, Csize_t, Int32, Int32, Ptr{Ptr{tl_crowdlab}},
    )::Status
    tl_crowdlab_tasks(
        Ptr{tl_context}, Ptr{tl_crowdlab}, Ptr{Int32}, Ptr{Float64}, Ptr{Float64}, Ptr{UInt64}, Ptr{Float64}, Csize_t,
    )::Status
    tl_crowdlab_workers(
        Ptr{tl_context}, Ptr{tl_crowdlab}, Ptr{Float64}, Ptr{Float64}, Ptr{Float64}, Ptr{UInt64}, Ptr{Int32}, Csize_t,
    )::Status
    tl_crowdlab_model_weight(Ptr{tl_crowdlab})::Float64
    tl_crowdlab_temperature(Ptr{tl_crowdlab})::Float64
    tl_crowdlab_n_tasks(Ptr{tl_crowdlab})::Csize_t
    tl_crowdlab_n_workers(Ptr{tl_crowdlab})::Csize_t
    tl_crowdlab_n_classes(Ptr{tl_crowdlab})::Csize_t
    tl_crowdlab_free(Ptr{tl_crowdlab})::Cvoid
    tl_majority_vote(Ptr{tl_context}, Ptr{tl_annotations}, Ptr{Float}, Csize_t, Csize_t, Ptr{Int32})::Status
    tl_active_learning_scores(
        Ptr{tl_context}, Ptr{tl_annotations}, Ptr{Float}, Csize_t, Csize_t, Ptr{Float}, Csize_t, Ptr{Float64},
        Ptr{Float64},
    )::Status

    tl_annotations_agreement(
        Ptr{tl_context}, Ptr{tl_annotations}, Int32, Ptr{Float64}, Csize_t, Ptr{Float64}, Csize_t, Ptr{Float64},
    )::Status
    tl_dawid_skene_score_columns(
        Ptr{tl_context}, Ptr{tl_dawid_skene}, Ptr{tl_column}, Ptr{tl_column}, Ptr{Csize_t}, Ptr{Float64}, Ptr{Float64},
        Ptr{Float64}, Ptr{Float64}, Ptr{Float64}, Ptr{Float64}, Csize_t,
    )::Status
    tl_dawid_skene_worker_report(
        Ptr{tl_context}, Ptr{tl_dawid_skene}, Ptr{Float64}, Ptr{Float64}, Ptr{Float64}, Ptr{Float64}, Ptr{Float64},
        Ptr{Float64}, Csize_t,
    )::Status
    tl_dawid_skene_intervals(
        Ptr{tl_context}, Ptr{tl_annotations}, Ptr{tl_fit_options}, Float64, Csize_t, Ptr{Float64}, Ptr{Float64},
        Csize_t, Ptr{Float64}, Ptr{Float64}, Csize_t,
    )::Status
    tl_dawid_skene_task_report(
        Ptr{tl_context}, Ptr{tl_dawid_skene}, Ptr{Float64}, Ptr{Float64}, Ptr{Float64}, Ptr{Int32}, Csize_t,
    )::Status
    tl_dawid_skene_noise_matrices(
        Ptr{tl_context}, Ptr{tl_dawid_skene}, Int32, Csize_t, Ptr{Float64}, Ptr{Float64}, Ptr{Float64}, Ptr{Float64},
    )::Status

    tl_issue_options_new()::Ptr{tl_issue_options}
    tl_issue_options_free(Ptr{tl_issue_options})::Cvoid
    tl_issue_options_set_filter_by(Ptr{tl_issue_options}, Int32)::Cvoid
    tl_issue_options_set_frac_noise(Ptr{tl_issue_options}, Float64)::Cvoid
    tl_issue_options_set_min_examples_per_class(Ptr{tl_issue_options}, Csize_t)::Cvoid
    tl_issue_options_set_score(Ptr{tl_issue_options}, Int32)::Cvoid
    tl_issue_options_set_adjust_pred_probs(Ptr{tl_issue_options}, Int32)::Cvoid
    tl_issue_options_set_count_method(Ptr{tl_issue_options}, Int32)::Cvoid
    tl_issue_options_set_thresholds(Ptr{tl_context}, Ptr{tl_issue_options}, Ptr{Float64}, Csize_t)::Status
    tl_issue_options_set_confident_joint(Ptr{tl_context}, Ptr{tl_issue_options}, Ptr{Float64}, Csize_t)::Status
    tl_find_label_issues(
        Ptr{tl_context}, Ptr{Int32}, Ptr{Float}, Csize_t, Csize_t, Ptr{tl_issue_options}, Ptr{UInt8},
    )::Status
    tl_rank_label_issues(
        Ptr{tl_context}, Ptr{Int32}, Ptr{Float}, Csize_t, Csize_t, Ptr{tl_issue_options}, Ptr{Csize_t}, Ptr{Int64},
        Ptr{Int32}, Ptr{Float64},
    )::Status
    tl_label_quality_scores(
        Ptr{tl_context}, Ptr{Int32}, Ptr{Float}, Csize_t, Csize_t, Ptr{tl_issue_options}, Ptr{Float64},
    )::Status
    tl_num_label_issues(
        Ptr{tl_context}, Ptr{Int32}, Ptr{Float}, Csize_t, Csize_t, Ptr{tl_issue_options}, Ptr{Csize_t}, Ptr{Float64},
    )::Status
    tl_label_posterior(
        Ptr{tl_context}, Ptr{Int32}, Ptr{Float}, Csize_t, Csize_t, Ptr{Float64}, Ptr{Int32}, Ptr{Float64},
    )::Status
    tl_compute_confident_joint(
        Ptr{tl_context}, Ptr{Int32}, Ptr{Float}, Csize_t, Csize_t, Ptr{tl_issue_options}, Ptr{Float64}, Ptr{Int32},
        Ptr{Float64}, Ptr{Float64}, Ptr{Float64},
    )::Status
    tl_calibrate_confident_joint(
        Ptr{tl_context}, Csize_t, Ptr{Float64}, Ptr{Int32}, Csize_t, Ptr{Float64}, Ptr{Float64},
    )::Status
    tl_estimate_py_and_noise_matrices(
        Ptr{tl_context}, Ptr{Int32}, Ptr{Float}, Csize_t, Csize_t, Ptr{tl_latent_options}, Ptr{Float64}, Ptr{Float64},
        Ptr{Float64}, Ptr{Float64},
    )::Status

    tl_latent_options_new()::Ptr{tl_latent_options}
    tl_latent_options_free(Ptr{tl_latent_options})::Cvoid
    tl_latent_options_set_py_method(Ptr{tl_latent_options}, Int32)::Cvoid
    tl_latent_options_set_converge(Ptr{tl_latent_options}, Int32)::Cvoid
    tl_latent_options_set_min_prior(Ptr{tl_latent_options}, Float64)::Cvoid
    tl_latent_options_set_iterations(Ptr{tl_latent_options}, Csize_t, Csize_t)::Cvoid
    tl_compute_py_inv_noise_matrix(
        Ptr{tl_context}, Csize_t, Ptr{Float64}, Ptr{Float64}, Ptr{tl_latent_options}, Ptr{Float64}, Ptr{Float64},
    )::Status
    tl_compute_ps_py_inv_noise_matrix(
        Ptr{tl_context}, Csize_t, Ptr{Int32}, Csize_t, Ptr{Float64}, Ptr{tl_latent_options}, Ptr{Float64}, Ptr{Float64},
        Ptr{Float64},
    )::Status
    tl_compute_py(
        Ptr{tl_context}, Csize_t, Ptr{Float64}, Ptr{Float64}, Ptr{Float64}, Ptr{Float64}, Ptr{tl_latent_options},
        Ptr{Float64},
    )::Status
    tl_estimate_latent(
        Ptr{tl_context}, Csize_t, Ptr{Float64}, Ptr{Int32}, Csize_t, Ptr{tl_latent_options}, Ptr{Float64}, Ptr{Float64},
        Ptr{Float64},
    )::Status
    tl_compute_inv_noise_matrix(
        Ptr{tl_context}, Csize_t, Ptr{Float64}, Ptr{Float64}, Ptr{Float64}, Ptr{Float64},
    )::Status
    tl_compute_noise_matrix_from_inverse(
        Ptr{tl_context}, Csize_t, Ptr{Float64}, Ptr{Float64}, Ptr{Float64}, Ptr{Float64},
    )::Status
    tl_converge_estimates(
        Ptr{tl_context}, Csize_t, Ptr{Float64}, Ptr{Float64}, Ptr{Float64}, Ptr{tl_latent_options}, Ptr{Float64},
        Ptr{Float64}, Ptr{Float64},
    )::Status
    tl_class_noise(
        Ptr{tl_context}, Csize_t, Ptr{Float64}, Csize_t, Ptr{Int32}, Ptr{UInt64}, Ptr{UInt64}, Ptr{Float64},
        Ptr{Float64}, Ptr{Float64},
    )::Status
    tl_overlapping_classes(
        Ptr{tl_context}, Csize_t, Ptr{Float64}, Csize_t, Int32, Ptr{Int32}, Ptr{Int32}, Ptr{UInt64}, Ptr{Float64},
        Csize_t,
    )::Status

    tl_table_read(Ptr{tl_context}, Cstring, Ptr{tl_table_options}, Ptr{tl_ids}, Ptr{Ptr{tl_table}})::Status
    tl_annotations_from_table(Ptr{tl_context}, Ptr{tl_table}, Ptr{Ptr{tl_annotations}})::Status
    tl_table_n_counts(Ptr{tl_table})::Csize_t
    tl_table_counts(Ptr{tl_context}, Ptr{tl_table}, Ptr{Float64}, Csize_t)::Status
    tl_table_free(Ptr{tl_table})::Cvoid
    tl_gold_read(
        Ptr{tl_context}, Cstring, Ptr{tl_table_options}, Ptr{tl_ids}, Ptr{Ptr{tl_column}}, Ptr{Ptr{tl_column}},
    )::Status
    tl_example_files_read(Ptr{tl_context}, Cstring, Cstring, Ptr{tl_table_options}, Ptr{Ptr{tl_example_files}})::Status
    tl_example_files_n_examples(Ptr{tl_example_files})::Csize_t
    tl_example_files_n_classes(Ptr{tl_example_files})::Csize_t
    tl_example_files_labels(Ptr{tl_context}, Ptr{tl_example_files}, Ptr{Int32}, Csize_t)::Status
    tl_example_files_pred_probs(Ptr{tl_context}, Ptr{tl_example_files}, Ptr{Float64}, Csize_t)::Status
    tl_example_files_classes(Ptr{tl_context}, Ptr{tl_example_files}, Ptr{Ptr{UInt8}}, Csize_t)::Status
    tl_example_files_free(Ptr{tl_example_files})::Cvoid
    tl_table_options_new()::Ptr{tl_table_options}
    tl_table_options_free(Ptr{tl_table_options})::Cvoid
    tl_table_options_set_encoding(Ptr{tl_context}, Ptr{tl_table_options}, Cstring)::Status
    tl_table_options_name_column(Ptr{tl_context}, Ptr{tl_table_options}, Int32, Cstring)::Status
    tl_table_options_set_delimiter(Ptr{tl_table_options}, Int32)::Cvoid
    tl_table_options_set_header(Ptr{tl_table_options}, Int32)::Cvoid
    tl_table_options_set_wide(Ptr{tl_table_options}, Int32)::Cvoid
    tl_table_options_set_na(Ptr{tl_table_options}, Int32)::Cvoid
    tl_table_options_set_similar_labels(Ptr{tl_table_options}, Int32)::Cvoid
end
