"""The declarations and validators of every argument."""

from sqlmine.options.argument import ALGORITHM, RUNNING, SELECTION, SOURCE, THRESHOLDS, Argument, Target, declare_option
from sqlmine.options.base import Conflicts, Options
from sqlmine.options.checks import (
    Choice,
    validate_column_name,
    validate_connection,
    validate_file_path,
    validate_flag,
    validate_fraction,
    validate_integer,
    validate_items,
    validate_positive_integer,
    validate_source,
    validate_text,
)
from sqlmine.options.groups import BASELINES, EXCESS_VALUE, Items
from sqlmine.options.patterns import ItemsetOptions, RuleOptions

__all__ = [
    "ALGORITHM",
    "BASELINES",
    "EXCESS_VALUE",
    "RUNNING",
    "SELECTION",
    "SOURCE",
    "THRESHOLDS",
    "Argument",
    "Choice",
    "Conflicts",
    "Items",
    "ItemsetOptions",
    "Options",
    "RuleOptions",
    "Target",
    "declare_option",
    "validate_column_name",
    "validate_connection",
    "validate_file_path",
    "validate_flag",
    "validate_fraction",
    "validate_integer",
    "validate_items",
    "validate_positive_integer",
    "validate_source",
    "validate_text",
]
