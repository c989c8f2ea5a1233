"""A build that follows a previous model: its space, its topics and the ids of its senses."""
