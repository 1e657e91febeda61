"""Embedder, reranker, reader, entailment and generators. Heavy imports stay lazy."""
