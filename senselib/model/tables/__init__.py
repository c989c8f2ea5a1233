"""The schemas of a model's tables, by the branch of the build that writes them."""
