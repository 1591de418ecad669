"""Points and rectangles in the plane."""

import math
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Vector:
    x: float = 0.0
    y: float = 0.0

    def __add__(self, other: Vector) -> Vector:
        return Vector(self.x + other.x, self.y + other.y)

    def __sub__(self, other: Vector) -> Vector:
        return Vector(self.x - other.x, self.y - other.y)

    def __mul__(self, factor: float) -> Vector:
        return Vector(self.x * factor, self.y * factor)

    def __abs__(self) -> float:
        return math.hypot(self.x, self.y)

    def __iter__(self) -> Iterator[float]:
        return iter((self.x, self.y))

    def __complex__(self) -> complex:
        return complex(self.x, self.y)

    def no_longer_than(self, length: float) -> Vector:
        return self if abs(self) <= length else self * (length / abs(self))


@dataclass(frozen=True, slots=True)
class Rectangle:
    x: tuple[float, float]  # lowest, highest
    y: tuple[float, float]

    def __contains__(self, point: Vector) -> bool:
        return self.x[0] <= point.x <= self.x[1] and self.y[0] <= point.y <= self.y[1]

    @property
    def longest_side(self) -> float:
        return max(high - low for low, high in (self.x, self.y))

    def nearest(self, point: Vector) -> Vector:
        return Vector(min(max(point.x, self.x[0]), self.x[1]), min(max(point.y, self.y[0]), self.y[1]))
