"""A folder of cards and what is stored about it under `.bh/`. No widgets."""
