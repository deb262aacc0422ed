"""String helpers for error messages, captions and the report."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Sequence

MAX_LISTED_NAMES = 100


def make_unknown_name_error(kind: str, value: object, allowed: Iterable[str]) -> ValueError:
    """Return the error for an unknown ``value``, listing the ``allowed`` names and suggesting the closest."""
    names = list(allowed)
    nearest = difflib.get_close_matches(str(value), names[:10_000], n=1)
    suggestion = f" (did you mean {nearest[0]!r}?)" if nearest else ""
    suffix = f" and {len(names) - MAX_LISTED_NAMES:,} more" if len(names) > MAX_LISTED_NAMES else ""
    return ValueError(
        f"unknown {kind} {value!r}{suggestion}; allowed: {', '.join(names[:MAX_LISTED_NAMES]) or 'none'}{suffix}")


def make_no_values_error(metric: str) -> ValueError:
    return ValueError(f"no run has a value of {metric}")


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def join_with_and(items: Sequence[str]) -> str:
    return " and ".join([", ".join(items[:-1]), items[-1]] if len(items) > 1 else items)


def replace_control_characters(text: str) -> str:
    """Replace newlines and other control characters, which XML forbids and TeX interprets, with spaces."""
    return "".join(character if character.isprintable() else " " for character in text)


def truncate_middle(text: str, max_length: int) -> str:
    """Shorten ``text`` to ``max_length`` by removing its middle, since paths and names tend to differ at the ends."""
    half = (max_length - 1) // 2
    return text if len(text) <= max_length else f"{text[:half]}…{text[-half:]}"
