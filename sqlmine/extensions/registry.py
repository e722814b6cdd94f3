"""The list of all extensions."""

from sqlmine.extensions.adjust import Adjust
from sqlmine.extensions.base import Extension
from sqlmine.extensions.categories import CrossCategory, SameCategory
from sqlmine.extensions.constraints import Constraints
from sqlmine.extensions.customers import Customers
from sqlmine.extensions.kinds import ItemsetKind
from sqlmine.extensions.labels import Labels
from sqlmine.extensions.max_antecedent import MaxAntecedent
from sqlmine.extensions.redundancy import Redundancy
from sqlmine.extensions.significance import Significance
from sqlmine.extensions.taxonomy import Taxonomy
from sqlmine.extensions.value import ExcessValue, Value
from sqlmine.options import Options

#: Each hook is called on the extensions in this order.
EXTENSIONS: tuple[type[Extension], ...] = (
    MaxAntecedent,
    Labels,
    CrossCategory,
    SameCategory,
    Taxonomy,
    Constraints,
    ItemsetKind,
    Adjust,
    Significance,
    Redundancy,
    Customers,
    Value,
    ExcessValue,
)
#: The arguments whose extensions read the source.
SOURCE_ARGUMENTS = {name for extension in EXTENSIONS if extension.needs_source for name in extension.arguments}


def create_extensions(options: Options) -> tuple[Extension, ...]:
    """An extension with no arguments of its own is enabled by a `by` that names its column."""
    names = set(options.get_changed_shared_names())
    return tuple(
        extension()
        for extension in EXTENSIONS
        if names.intersection(extension.arguments) or (not extension.arguments and options.by in extension.columns)
    )
