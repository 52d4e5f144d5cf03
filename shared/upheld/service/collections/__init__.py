"""Named collections of stored sources, which are indexed once for all the jobs that name them."""
