"""Where the methods meet, and the tables of senses."""
