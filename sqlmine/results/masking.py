"""Removes private text from a description before it is saved: a table comment may be readable by every role."""

import re
from dataclasses import replace
from typing import Any

import sqlglot
from sqlglot.tokenizer_core import Token, TokenType

from sqlmine.backends import Engine, get_source_engine
from sqlmine.execution.description import FILTERS, MASK, PREVIOUS_RUN, SQL_PARAMETERS, Description

_DATE = re.compile(r"\d{4}-\d\d?-\d\d?([ T]\d\d?:\d\d(:\d\d(\.\d+)?)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)?)?")
# Notes quote values, expressions and paths with repr(). The first group matches an argument with fixed choices.
_QUOTED_VALUE = re.compile(
    r"""(\b(?:by|compute|correction|adjust)='\w+')|(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
)


def mask_description(description: Description, engine: Engine) -> Description:
    """Mask text literals in SQL parameters, quoted values in notes, and the item names in the source statistics."""
    filters = [step | {"arguments": _mask_parameters(step["arguments"], engine)} for step in description.filters]
    case_variants: list[list[str]] = [[] for _ in description.statistics.case_variants]
    details: dict[str, Any] = description.details | ({FILTERS: filters} if filters else {})
    if PREVIOUS_RUN in details:
        details[PREVIOUS_RUN] = _mask_parameters(details[PREVIOUS_RUN], engine)
    return replace(
        description,
        parameters=_mask_parameters(description.parameters, engine),
        details=details,
        notes=[_QUOTED_VALUE.sub(lambda match: match[1] or MASK, note) for note in description.notes],
        statistics=replace(description.statistics, commonest_items=[], case_variants=case_variants),
    )


def _mask_parameters(parameters: dict[str, Any], engine: Engine) -> dict[str, Any]:
    parameters = dict(parameters)
    for name in parameters.keys() & SQL_PARAMETERS:
        # An expression is in the database's dialect for a table source, and in DuckDB's for a file or frame.
        for dialect in (get_source_engine(engine).dialect.name, sqlglot.Dialects.DUCKDB):
            parameters[name] = mask_literals(parameters[name], dialect)
    return parameters


def mask_literals(sql: str, dialect: str) -> str:
    """`sql` without its comments, and with MASK for each text literal that is not an ISO date or timestamp."""
    try:
        tokens = sqlglot.tokenize(sql, dialect)
    except sqlglot.errors.TokenError:
        return MASK
    parts, previous = [], None
    for token in tokens:
        separator = " " if previous and token.start > previous.end + 1 else ""
        parts.append(separator + (MASK if _is_private(token, previous) else sql[token.start : token.end + 1]))
        previous = token
    return "".join(parts)


def _is_private(token: Token, previous: Token | None) -> bool:
    if token.token_type is TokenType.IDENTIFIER:
        # SQLite reads an unknown quoted identifier as text, and DuckDB reads one after FROM as a path.
        is_table = previous is not None and previous.token_type in (TokenType.FROM, TokenType.JOIN)
        return bool(re.search(r"[@/\\.]" if is_table else "@", token.text))
    return token.token_type.name.endswith("STRING") and not _DATE.fullmatch(token.text)
