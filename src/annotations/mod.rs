//! Ids and triples in, a validated task-major layout out.
