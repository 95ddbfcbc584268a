"""Text vectors from a pretrained transformer. Only `network.py` imports torch and transformers."""

from mvtui.text.encoder.encoding import DEFAULT_ENCODER, TextEncoder, load_encoder

__all__ = ["DEFAULT_ENCODER", "TextEncoder", "load_encoder"]
