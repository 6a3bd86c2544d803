"""Names that are valid in every language, from any that Python allows."""

from __future__ import annotations

import re
from collections.abc import Container


def identifier(name: str) -> str:
    """ASCII letters and digits, with single underscores between them. It may be a keyword, or start with a digit."""
    spelt = "".join(letter if letter.isascii() else f"_u{ord(letter):04x}_" for letter in name)
    return "_".join(re.findall("[A-Za-z0-9]+", spelt)) or "unnamed"


def unique(name: str, taken: Container[str]) -> str:
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = f"{name}_{count}"
    return candidate


def parameter_names(names: list[str]) -> list[str]:
    """No keyword, built-in function or local variable ends in an underscore, as these do."""
    stems: list[str] = []
    for name in map(identifier, names):
        is_reserved = re.match("(?i)[0-9]|(web)?gl(_|$)", name)
        stems.append(unique(f"x{name}" if is_reserved else name, stems))
    return [f"{stem}_" for stem in stems]
