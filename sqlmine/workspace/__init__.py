"""The resources of a run: its temp tables, its row budget and its progress line."""

from sqlmine.workspace.tables import Workspace, drop_intermediate_tables

__all__ = ["Workspace", "drop_intermediate_tables"]
