//! Label noise, from one label per example and the probabilities of a classifier.
