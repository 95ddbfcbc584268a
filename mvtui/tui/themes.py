"""The light and dark colour schemes, and the RGB values of the shared views' ANSI colours in each."""

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import Theme

DARK = Theme(
    name="mvtui-dark",
    primary="#7aa2f7",
    secondary="#56c7d6",
    accent="#e5b567",
    warning="#e5b567",
    error="#f7788a",
    success="#8fd18a",
    foreground="#d9deea",
    background="#161923",
    surface="#1e2230",
    panel="#2a3044",
)
LIGHT = Theme(
    name="mvtui-light",
    primary="#2f5fc4",
    secondary="#0b7285",
    accent="#94600a",
    warning="#94600a",
    error="#c2273d",
    success="#1f7a35",
    foreground="#23283a",
    background="#fbfaf7",
    surface="#efede7",
    panel="#dfddd6",
    dark=False,
)


def create_ansi_theme(theme: Theme) -> TerminalTheme:
    def parse_rgb(colour: str | None) -> tuple[int, int, int]:
        return Color.parse(colour or "").rgb

    red_to_cyan = [theme.error, theme.success, theme.warning, theme.primary, "#a06fd6", theme.secondary]
    palette = [parse_rgb(colour) for colour in ("#80869a", *red_to_cyan, theme.foreground)]
    return TerminalTheme(parse_rgb(theme.background), parse_rgb(theme.foreground), palette, palette)
