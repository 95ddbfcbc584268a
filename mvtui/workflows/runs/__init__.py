"""Run lifecycle and bundles."""
