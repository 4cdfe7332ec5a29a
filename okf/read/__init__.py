"""The ladder (index, ripgrep, scan) behind one Graph interface."""
