"""Works out sums, counts, extremes and limits. The claim's own words choose the operation and the operands."""
