"""The `basehalf` command."""
