"""One concept file to objects and back: frontmatter, links and minimal edits."""
