"""The Spark backend, for a classic session and for Spark Connect."""
