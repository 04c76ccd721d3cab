"""The canvas of cards."""
