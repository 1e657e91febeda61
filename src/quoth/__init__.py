"""Cited answers from your own posts, and a scorecard that says how good they are."""
