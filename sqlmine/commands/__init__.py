"""The parts from which each feature builds its command. `sqlmine.cli` lists the commands."""
