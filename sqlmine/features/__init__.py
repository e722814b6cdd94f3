"""One directory for each public call: its function and result class (`api.py`), options and command."""
