"""Everything that changes a bundle."""
