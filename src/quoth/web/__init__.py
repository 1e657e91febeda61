"""The server, the page and the widget."""
