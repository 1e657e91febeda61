"""One thin click script per DVC stage."""
