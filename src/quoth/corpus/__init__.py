"""Files to posts to chunks."""
