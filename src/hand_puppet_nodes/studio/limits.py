"""The numbers that the page may send."""

from typing import Annotated

import msgspec

Number = Annotated[float, msgspec.Meta(ge=-1e7, le=1e7)]
Id = Annotated[int, msgspec.Meta(ge=1, lt=2**31)]  # of a take or a layer
