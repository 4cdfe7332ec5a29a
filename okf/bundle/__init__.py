"""A bundle on disk: discovery, settings, the walk, atomic writes, catalogs and reconcile."""
