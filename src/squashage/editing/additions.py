"""What to tell the user of an update."""

from dataclasses import dataclass, field


@dataclass
class Additions:
    added: list[tuple[str, str]] = field(default_factory=list)
    """Each with its topic, such as `class`."""
    left_alone: list[str] = field(default_factory=list)
    """What might be new, and how to add it if it is."""
    new_fields: list[str] = field(default_factory=list)
    """Of earlier classes. Their schemas stay as they are, since a schema shapes nested IRIs."""
