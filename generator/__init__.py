"""Renders the Jinja2 templates that specialise libuni20cuda for its element types."""
