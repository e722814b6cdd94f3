"""Composes the option groups, and validates a call's arguments against them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any, ClassVar, Self

from sqlmine.errors import InputError, suggest_choice
from sqlmine.options.argument import ALGORITHM, RUNNING, SELECTION, SOURCE, THRESHOLDS, Argument, Target
from sqlmine.options.checks import validate_categories, validate_items
from sqlmine.options.groups import (
    BASELINES,
    EXCESS_VALUE,
    AlgorithmOptions,
    ConstraintOptions,
    ExecutionOptions,
    ExtensionOptions,
    SourceOptions,
    ThresholdOptions,
)

type Conflicts = list[tuple[object, str]]


@dataclass(frozen=True)
class Options(AlgorithmOptions, ExecutionOptions, ExtensionOptions, ConstraintOptions, ThresholdOptions, SourceOptions):
    """Each call has a subclass that selects shared arguments and adds its own. Fields are in reverse base order."""

    #: The call's name in messages.
    call_name: ClassVar[str] = "this call"
    #: The shared groups and argument names that the call accepts, and the names that it excludes from them.
    accepted_arguments: ClassVar[tuple[str, ...]] = (SOURCE, THRESHOLDS, SELECTION, RUNNING, ALGORITHM)
    excluded_arguments: ClassVar[tuple[str, ...]] = ()
    #: The arguments that the command's help lists first.
    common_arguments: ClassVar[tuple[str, ...]] = ("tid", "item", "top")
    #: Whether the call reads the transaction items outside one snapshot, so that it needs a stable copy.
    rereads_source: ClassVar[bool] = False
    #: Whether the call needs both `customer` and `time`.
    requires_visits: ClassVar[bool] = False

    target: Target = "itemsets"

    @classmethod
    @cache
    def get_declared_arguments(cls) -> dict[str, Argument]:
        return {f.name: f.metadata["argument"] for f in fields(cls) if f.metadata}

    @classmethod
    def get_accepted_arguments(cls) -> dict[str, Argument]:
        """Return the arguments that this call accepts."""
        return {
            name: argument
            for name, argument in cls.get_declared_arguments().items()
            if cls.accepts_argument(name, argument)
        }

    @classmethod
    def accepts_argument(cls, name: str, argument: Argument) -> bool:
        is_own = argument is not Options.get_declared_arguments().get(name)
        in_group = argument.group in cls.accepted_arguments and argument.only in (None, cls.target)
        return name not in cls.excluded_arguments and (is_own or in_group or name in cls.accepted_arguments)

    @classmethod
    def parse_arguments(cls, arguments: Mapping[str, Any], inherited: Mapping[str, Any] | None = None) -> Self:
        """Validate `arguments` and apply them over `inherited`. An argument that is None is ignored."""
        declared = cls.get_declared_arguments()
        values = {}
        for name, value in arguments.items():
            if name not in declared:
                raise InputError(f"There is no argument {name!r}. {suggest_choice(name, cls.get_accepted_arguments())}")
            if value is not None:
                if not cls.accepts_argument(name, declared[name]):
                    raise InputError(cls.format_unsupported_message(name))
                values[name] = declared[name].check(name, value)
        options = replace(cls.restore_parameters(inherited or {}), **values).apply_defaults()
        for is_conflict, message in options.get_conflicts():
            if is_conflict:
                raise InputError(message)
        return options

    @classmethod
    def restore_parameters(cls, parameters: Mapping[str, Any]) -> Self:
        """Build options from a result's parameters, ignoring undeclared names."""
        values = {
            name: value
            for name, value in parameters.items()
            if name in cls.get_declared_arguments() and value is not None
        }
        values |= {name: tuple(value) for name, value in values.items() if isinstance(value, list)}
        return cls(**values)

    @classmethod
    def format_unsupported_message(cls, name: str) -> str:
        only = cls.get_declared_arguments()[name].only
        return (
            f"{name} applies to {only}, not to {cls.call_name}."
            if only
            else f"{name} does not apply to {cls.call_name}."
        )

    def apply_defaults(self) -> Self:
        """Return a copy with the defaults that depend on other arguments."""
        return self

    def get_conflicts(self) -> Conflicts:
        """Return pairs of a condition and the error message to raise if it is true."""
        return [
            (self.correction != "holm" and not self.max_p, "correction needs max_p."),
            (self.min_customers and not self.customer, "min_customers needs customer."),
            (self.by == EXCESS_VALUE and not self.value, "by='excess_value' needs value."),
            (self.per and self.n_transactions, "n_transactions cannot go with per: each group has its own."),
            (
                self.algorithm != "hybrid" and (self.switch_pass or not self.packed),
                "switch_pass and packed apply to algorithm='hybrid'.",
            ),
            (
                self.compiled and self.algorithm != "hybrid",
                f"compiled=True cannot go with algorithm={self.algorithm!r}, which uses built-in SQL only.",
            ),
            (self.switch_pass == 1, "switch_pass must be 2 or more: pass 1 reads the source."),
            (
                self.algorithm in BASELINES and self.candidates == "extend",
                f"candidates='extend' cannot go with algorithm={self.algorithm!r}, which generates its own candidates.",
            ),
        ]

    def get_changed_arguments(self) -> dict[str, Argument]:
        """The arguments that differ from their defaults."""
        return {
            name: argument
            for name, argument in self.get_declared_arguments().items()
            # A frame cannot be compared with None by `!=`.
            if (value := getattr(self, name)) is not None and (argument.default is None or value != argument.default)
        }

    def get_changed_shared_names(self) -> list[str]:
        """The changed arguments, except those that a call redeclares and therefore implements itself."""
        return [
            name
            for name, argument in self.get_changed_arguments().items()
            if argument is Options.get_declared_arguments().get(name)
        ]

    def reset_arguments(self, *names_or_groups: str) -> Self:
        """Return a copy with these arguments or groups reset to their defaults."""
        defaults = {
            name: argument.default
            for name, argument in self.get_declared_arguments().items()
            if name in names_or_groups or argument.group in names_or_groups
        }
        return replace(self, **defaults)

    def get_parameters(self) -> dict[str, Any]:
        """Return the non-default values that a result records. Sources and `progress` are not recorded."""
        values: dict[str, Any] = {}
        for name, argument in self.get_changed_arguments().items():
            if argument.check is validate_categories:
                # Recorded without its source, so that `.rules()` detects the missing subsets.
                values[name] = True
            elif "SOURCE" not in argument.metavar and name != "progress":
                value = getattr(self, name)
                values[name] = list(value) if isinstance(value, tuple) else value
        return values

    def format_thresholds(self) -> list[str]:
        """Format each active threshold for the summary."""
        changed, descriptions = self.get_changed_arguments(), []
        for name, argument in self.get_declared_arguments().items():
            is_threshold = name.startswith(("min_", "max_")) and argument.group != RUNNING
            if (
                is_threshold
                and getattr(self, name) is not None
                and (name in changed or self.accepts_argument(name, argument))
            ):
                suffix = "" if name in changed else " (the default)"
                if name == "max_p":
                    suffix += f" with correction={self.correction!r}"
                descriptions.append(f"{name}={getattr(self, name):.12g}{suffix}")
        return descriptions

    @property
    def has_threshold(self) -> bool:
        return bool(self.min_support or self.min_count)

    @property
    def ranks_by_count(self) -> bool:
        return self.by in (None, "count", "support")

    @property
    def has_correction(self) -> bool:
        return bool(self.max_p) and self.correction != "none"

    @property
    def effective_min_length(self) -> int:
        """The minimum number of items in a result row: `min_length` or its default."""
        return self.min_length or (2 if self.top and self.max_length != 1 else 1)

    @property
    def constraint_items(self) -> tuple[Any, ...]:
        """The distinct items that `contains` and the other item constraints name."""
        names = [name for name, argument in self.get_changed_arguments().items() if argument.check is validate_items]
        return tuple(dict.fromkeys(item for name in names for item in getattr(self, name)))

    @property
    def filters_items(self) -> bool:
        return any(
            argument.check in (validate_items, validate_categories)
            for argument in self.get_changed_arguments().values()
        )
