"""A small synthetic file of each kind that is read, with the ways to damage it and to read it."""

from tests.support.samples.captures import recordings, tables
from tests.support.samples.documents import settings
from tests.support.samples.models import clips, meshes, props
from tests.support.samples.packets import messages
from tests.support.samples.stored import shots, stores


def samples(folder):
    """By file name."""
    makers = (clips, props, meshes, tables, recordings, settings, stores, shots, messages)
    return {name: sample for make in makers for name, sample in make(folder)}
