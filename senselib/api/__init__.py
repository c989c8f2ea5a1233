"""What Python programs see."""
