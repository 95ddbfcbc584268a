"""The result of a check, and the helpers that produce it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from mvtui import notifications
from mvtui.errors import MvtuiError, format_error


@dataclass(frozen=True)
class CheckResult:
    """`model` is the name of the spec, whatever its `kind`. `problem` is None if the check passed."""

    model: str
    check: str
    problem: str | None
    kind: str = "model"


def run_checks(kind: str, name: str, checks: Mapping[str, Callable[[], object]]) -> Iterator[CheckResult]:
    """Run `checks` in order. The others depend on the first, and are skipped if it fails."""
    for index, (description, check) in enumerate(checks.items()):
        try:
            with notifications.suppress_notes():
                check()
            problem = None
        except Exception as error:
            problem = format_error(error)
        yield CheckResult(name, description, problem, kind)
        if problem and index == 0:
            return


def require(condition: object, problem: str) -> None:
    if not condition:
        raise MvtuiError(problem)
