"""The status page: the view as one self-contained HTML file."""
