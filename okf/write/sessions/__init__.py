"""Sessions: a worktree and a branch for each writer, closed by pull request."""
