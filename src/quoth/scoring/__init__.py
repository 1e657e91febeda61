"""Judging answers, and the scorecard."""
