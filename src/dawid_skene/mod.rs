//! Dawid-Skene aggregation: the EM loop, its estimators and the fitted model.
