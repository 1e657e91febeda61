"""A site's params, pipeline and built index."""
