"""Source tree to facts to concepts."""
