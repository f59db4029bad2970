"""All that uses ground truth: measures, comparisons, and the paper's table and figures."""
