"""Terms and phrases that the corpus has and the network lacks."""
