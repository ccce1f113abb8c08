"""The dashboard as one widget: its tabs, its header and its links."""
