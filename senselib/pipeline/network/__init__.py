"""The network method (Johansson and Nieto Piña 2015)."""
