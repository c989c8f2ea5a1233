"""Learning senses from their uses in the corpus, and from labelled examples."""
