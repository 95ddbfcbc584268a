"""The footer: as many of the page's keys as fit, followed by Help and Quit."""

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.dom import DOMNode
from textual.widget import Widget

_PINNED_ACTIONS = ("help", "quit")


def get_described_bindings(owner: DOMNode) -> list[Binding]:
    """Return the bindings of `owner` that have a description, inherited ones last, with one key each."""
    classes = [cls for cls in type(owner).__mro__ if cls.__module__.startswith("mvtui.")]
    bindings = [
        binding for cls in classes for binding in vars(cls).get("BINDINGS", []) if binding.description
    ]
    by_action = {binding.action: binding for binding in bindings}  # a page may repeat one, to move it forward
    return [
        binding.with_key(binding.key.split(",")[0], binding.key_display) for binding in by_action.values()
    ]


class KeyBar(Widget):
    """Textual's `Footer` crops its last keys, and rebuilds a widget per key whenever the focus moves."""

    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Text:
        order = [*(binding.action for binding in get_described_bindings(self.screen)), "command_palette"]
        bindings = [active.binding for active in self.screen.active_bindings.values() if active.binding.show]
        by_action = {binding.action: binding for binding in reversed(bindings)}  # the first key of each
        pinned = Text().join(
            self._render_binding(by_action.pop(action)) for action in _PINNED_ACTIONS if action in by_action
        )
        line = Text()
        for action in sorted(by_action, key=lambda action: order.index(action) if action in order else -1):
            item = self._render_binding(by_action[action])
            if line.cell_len + item.cell_len + pinned.cell_len > self.size.width:
                break
            line += item
        line.align("left", max(self.size.width - pinned.cell_len, 0))
        return line + pinned

    def _render_binding(self, binding: Binding) -> Text:
        key = self.app.get_key_display(binding)
        return Text.assemble(
            (f" {key} ", "bold yellow"), f"{binding.description} ", style=Style(meta={"key": binding.key})
        )

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)
