"""Takes of optical markers: C3D, and TRC, TSV or CSV tables."""

from hand_puppet_nodes.formats.markers.reading import MARKER_SUFFIXES, read_markers

__all__ = ["MARKER_SUFFIXES", "read_markers"]
