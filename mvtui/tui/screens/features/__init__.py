"""The Features page: read a run's features and tag them."""

from mvtui.tui.screens.features.page import FeaturesPage

__all__ = ["FeaturesPage"]
