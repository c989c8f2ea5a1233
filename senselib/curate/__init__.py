"""What helps a person to understand a model and mend its taxonomy: `show`, `review`, `discover`, `suggest`, `diff`."""
