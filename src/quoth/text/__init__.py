"""Blocks, sentences and languages: plain text work that needs no model."""
