# For posts or readers in other languages, where the answer is the cited quotation.
embed: {model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2}
rerank: {model: null}
reader: {model: null}
retrieve: {candidates: 20, fusion_weight: 1}
