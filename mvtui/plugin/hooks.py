"""The hooks that a plugin may implement, and the specs of commands, pages and catalogs."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy

from mvtui.io.readers.spec import ReaderSpec
from mvtui.plugin.formats import ExporterSpec
from mvtui.plugin.spec import LazyFunction, ModelSpec
from mvtui.plugin.workspace import Workspace

if TYPE_CHECKING:
    from textual.widget import Widget

API_VERSION = 2
"""A plugin's module states the version that it was written for, under the same name."""
SUPPORTED_API_VERSIONS = (1, 2)

hookspec = pluggy.HookspecMarker("mvtui")
hookimpl = pluggy.HookimplMarker("mvtui")


@dataclass(frozen=True)
class CommandSpec:
    """The command `mvtui NAME`. Typer derives its options and help from `function`.

    A parameter annotated with `Workspace` is no option: the host passes it.
    """

    name: str
    function: Callable[..., None]

    def bind_workspace(self) -> Callable[..., None]:
        """Return `function` with its `Workspace` parameter, if any, bound and removed from the signature."""
        parameters = inspect.signature(self.function).parameters.values()
        names = [parameter.name for parameter in parameters if _is_workspace(parameter)]
        if not names:
            return self.function

        @functools.wraps(self.function)
        def run_command(**arguments: Any) -> None:
            self.function(**arguments, **dict.fromkeys(names, Workspace()))

        options = [parameter for parameter in parameters if parameter.name not in names]
        run_command.__signature__ = inspect.Signature(options)  # type: ignore[attr-defined]
        return run_command


def _is_workspace(parameter: inspect.Parameter) -> bool:
    return parameter.annotation in (Workspace, "Workspace")


@dataclass(frozen=True)
class ScreenSpec:
    """A page in the app. `create` is called when the page is first opened, with or without a workspace."""

    title: str
    create: Callable[[], "Widget"] | Callable[[Workspace], "Widget"]

    def create_widget(self, workspace: Workspace) -> "Widget":
        """Call `create`, passing `workspace` if it has a required parameter."""
        create: Callable[..., Widget] = self.create
        if isinstance(create, LazyFunction):
            create = create.resolve()
        try:
            inspect.signature(create).bind()
        except TypeError:
            return create(workspace)
        return create()


@dataclass(frozen=True)
class CatalogSpec:
    """The theme catalog file at `path`, offered under `name`."""

    name: str
    path: Path


@hookspec
def mvtui_models() -> list[ModelSpec]:
    """Return sentiment and feature models."""
    raise NotImplementedError


@hookspec
def mvtui_commands() -> list[CommandSpec]:
    """Return commands for the CLI."""
    raise NotImplementedError


@hookspec
def mvtui_screens() -> list[ScreenSpec]:
    """Return pages for the app."""
    raise NotImplementedError


@hookspec
def mvtui_readers() -> list[ReaderSpec]:
    """Return readers of input file formats."""
    raise NotImplementedError


@hookspec
def mvtui_exporters() -> list[ExporterSpec]:
    """Return writers of report file formats."""
    raise NotImplementedError


@hookspec
def mvtui_catalogs() -> list[CatalogSpec]:
    """Return theme catalogs."""
    raise NotImplementedError
