"""The files that were not fully used, each with its reason."""

from dataclasses import dataclass, field
from pathlib import Path

from drivers.errors import InputError


@dataclass
class Fates:
    failed: dict[Path, str] = field(default_factory=dict)
    left_out: dict[Path, str] = field(default_factory=dict)  # through no fault
    with_strays: dict[Path, str] = field(default_factory=dict)
    without_behaviour: dict[Path, str] = field(default_factory=dict)  # these gave poses only
    without_colours: dict[Path, str] = field(default_factory=dict)  # in the report

    def lines(self) -> list[str]:
        return [
            *(f"Left out {path}: {why}." for path, why in self.left_out.items()),
            *(f"The table and report lack part of {path}: {why}." for path, why in self.with_strays.items()),
            *(f"No behaviour from {path}: {why}." for path, why in self.without_behaviour.items()),
            *(f"The report lacks colours for {path}: {why}." for path, why in self.without_colours.items()),
            *(f"Error: {'' if path.name in why else f'{path}: '}{why}" for path, why in self.failed.items()),
        ]

    def refusal(self, message: str = "None of the files is a readable recording of a worm.") -> InputError:
        return InputError("\n".join([message, *self.lines()]))
