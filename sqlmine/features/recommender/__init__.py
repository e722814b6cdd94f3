"""`recommender`, and recommendations and their evaluation from any rules."""
