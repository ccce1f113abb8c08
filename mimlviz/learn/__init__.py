"""Learning from bags: distances, medoids and a file per learner. Nothing here knows of text."""
