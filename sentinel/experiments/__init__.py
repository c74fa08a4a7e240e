"""One file for each thing that asks a model questions."""
