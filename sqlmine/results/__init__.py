"""The base class of results, and their export, saving and loading."""
