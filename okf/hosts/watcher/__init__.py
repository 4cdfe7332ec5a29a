"""The watcher: one process that keeps a bundle's survey current, so that reads need not sweep."""
