"""Finding where texts spell a network's labels. It knows the labels and their spellings, and nothing of vectors."""
