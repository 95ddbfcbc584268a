"""Theme catalogs: ready, named themes for a kind of business."""
