"""The tolerance as a setting. It is apart from the key reduction, which is slow to import."""

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.settings import setting

FINEST, COARSEST = 0.01, 10_000  # millimetres


def tolerance_setting() -> float:
    words = "Millimetres that any joint may stray; 0 for 10, or less where the motion is small."
    return setting(0.0, words, within=(0, COARSEST))


def check_tolerance(millimetres: float | None, may_be_0: bool = True) -> None:
    """Refuses a tolerance that is out of range, and 0 unless that may stand for the default."""
    if millimetres is None or FINEST <= millimetres <= COARSEST or (may_be_0 and not millimetres):
        return
    span = f"from {FINEST:g} to {COARSEST:g}"
    raise PuppetError(f"parameter 'tolerance' must be a number {span}, not '{millimetres:g}'")
