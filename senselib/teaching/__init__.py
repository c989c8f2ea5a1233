"""Teaching a model from examples and rules, in one process. A build's last step and `teach` are this same code."""
