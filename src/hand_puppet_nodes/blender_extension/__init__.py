"""Hand Puppet's extension for Blender 4.2 and later. It runs in Blender's own Python.

It describes objects and sets their keys; the studio does all the solving.
"""


def register() -> None:
    from . import interface  # which needs Blender, as this package alone does not

    interface.register()


def unregister() -> None:
    from . import interface

    interface.unregister()
