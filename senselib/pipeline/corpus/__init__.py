"""From documents to word vectors."""
