"""Translates the files in `sql/`, and inline templates, into an engine's dialect."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from string import Template

import sqlglot
from sqlglot import exp

_PACKAGE_DIRECTORY = Path(__file__).parent.parent
# An installed package contains the directory; in a checkout it is beside the package.
SQL_DIRECTORY = (
    _PACKAGE_DIRECTORY / "sql" if (_PACKAGE_DIRECTORY / "sql").is_dir() else _PACKAGE_DIRECTORY.parent / "sql"
)

# Suffix of a parameter on the right of a JOIN, which `sql/` intends as the build side.
LOOKUP_SUFFIX = "__lookup"


@dataclass(frozen=True, eq=False)
class Dialect:
    """A sqlglot dialect, and its templates for the functions listed in `sql/README.md`."""

    name: str
    function_templates: Mapping[str, str]
    #: Transforms a statement's syntax tree in place, before the function templates are applied.
    adjust: Callable[[exp.Expr], None] | None = None


class SqlTemplate(Template):
    def __init__(self, text: str, is_query: bool) -> None:
        super().__init__(text)
        self.is_query = is_query

    @cached_property
    def placeholders(self) -> list[str]:
        return self.get_identifiers()


@cache
def read_template(dialect: Dialect, name: str) -> SqlTemplate:
    """The file `sql/<name>.sql`, or the engine's own version of it."""
    override = SQL_DIRECTORY / f"{name}.{dialect.name}.sql"
    path = override if override.exists() else SQL_DIRECTORY / f"{name}.sql"
    return translate_template(dialect, path.read_text(encoding="utf-8"), pretty=True)


@lru_cache(maxsize=1024)
def translate_template(dialect: Dialect, text: str, pretty: bool = False) -> SqlTemplate:
    """Translate a template in DuckDB's syntax with `$name` parameters. `text` must not contain user input."""
    tree = sqlglot.parse_one(text, read=sqlglot.Dialects.DUCKDB)
    return SqlTemplate(_generate_sql(dialect, tree, pretty), isinstance(tree, exp.Query))


@lru_cache(maxsize=4096)
def translate_expression(dialect: Dialect, expression: exp.Expr) -> str:
    return _generate_sql(dialect, expression.copy(), pretty=False)


def _generate_sql(dialect: Dialect, tree: exp.Expr, pretty: bool) -> str:
    generator = sqlglot.Dialect.get_or_raise(dialect.name).generator
    inline = generator(comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE)
    root = exp.Paren(this=tree)
    if dialect.adjust:
        dialect.adjust(root)
    for node in reversed(list(root.find_all(exp.Placeholder, exp.Anonymous))):
        if isinstance(node, exp.Placeholder):
            node.replace(exp.var(f"${{{node.name}{LOOKUP_SUFFIX if _is_join_lookup(node) else ''}}}"))
        elif function_template := dialect.function_templates.get(node.name.lower()):
            arguments = [inline.generate(part) for argument in node.expressions for part in _split_argument(argument)]
            node.replace(exp.var(function_template.format(*arguments)))
    writer = generator(pretty=pretty, comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE)
    return writer.generate(root.this, copy=False)


def _split_argument(argument: exp.Expr) -> list[exp.Expr]:
    """A lambda is two arguments of a function template: its variable and its body."""
    return [*argument.expressions, argument.this] if isinstance(argument, exp.Lambda) else [argument]


def _is_join_lookup(placeholder: exp.Placeholder) -> bool:
    return isinstance(placeholder.parent, exp.Table) and placeholder.find_ancestor(exp.Join) is not None
