"""The rules: variants, codes, feedback, strategies and the referee. No input or output."""
