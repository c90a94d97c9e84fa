//! What a fit says of workers and tasks, and how far the votes agree.
