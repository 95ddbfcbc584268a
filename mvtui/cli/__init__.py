"""The CLI: it parses arguments, calls a workflow and renders the result."""
