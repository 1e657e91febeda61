"""From a question to its best passages."""
