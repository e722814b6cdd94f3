"""Redacts the passwords and tokens of a connection string from messages."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote, unquote_plus

from sqlmine.errors import InputError, SqlmineError

_URL_PASSWORD = re.compile(r"://[^:/]*:(.*)@", re.DOTALL)
_NAMED_SECRET = re.compile(
    r"(?:pass|pwd|token|secret|key|credential|signature|auth|sig\b)[\w.-]*\s*=\s*('[^']*'|\{[^}]*\}|[^&;\s]*)",
    re.IGNORECASE,
)


def redact_secrets(text: str, con: str) -> str:
    """`text`, such as a driver's message or `con` itself, with *** for each secret in `con`."""
    secrets = [*_URL_PASSWORD.findall(con), *(value.strip("'{}") for value in _NAMED_SECRET.findall(con))]
    # A driver may parse part of an unescaped password as a host or port, and report only that part.
    fragments = {fragment for secret in secrets for fragment in (secret, *re.split("[@/:?#]", secret)) if fragment}
    for fragment in sorted(
        {*fragments, *map(unquote, fragments), *map(unquote_plus, fragments)}, key=len, reverse=True
    ):
        text = text.replace(fragment, "***")
    return text


@contextmanager
def translate_connection_errors(url: str) -> Iterator[None]:
    """Re-raise a connection error as InputError, with the secrets of `url` redacted."""
    try:
        yield
    except SqlmineError:
        raise
    except Exception as error:
        # An ODBC connection string inside a URL shows its PWD= only once it is decoded.
        cause = " ".join(redact_secrets(redact_secrets(str(error), url), unquote_plus(url)).split())
        if isinstance(error, ImportError) or type(error).__name__ == "NoSuchModuleError":
            cause += ". Check the start of the URL, and install its driver."
        raise InputError(f"Cannot connect to the database: {cause}") from None
