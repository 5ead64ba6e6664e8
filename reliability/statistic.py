"""The one shape that every result takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self


@dataclass(frozen=True)
class Statistic:
    """A value with its interval, or the reason why there is none.

    `details` holds the counts used and dropped, and the estimator's name where there is a choice.
    """

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def undefined(cls, reason: str, **details: Any) -> Self:
        return cls(None, reason=reason, details=details)

    def as_dict(self) -> dict[str, Any]:
        return {
            "value": self.value,
            "low": self.low,
            "high": self.high,
            "reason": self.reason,
            **self.details,
        }
