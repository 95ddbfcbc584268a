"""The pages, and the screens that open on top of them."""
