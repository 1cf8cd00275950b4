"""Hand Puppet: animate a 3D character with your hands.

The public interface is the commands, launch files, topics, services, parameters and file
formats described in the manual. The Python modules in this package are internal.
"""

__all__ = ["__version__"]
__version__ = "0.1.0"
