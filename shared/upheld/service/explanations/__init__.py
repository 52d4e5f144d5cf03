"""Why an answer got its decision."""
