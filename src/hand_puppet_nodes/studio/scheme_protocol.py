"""What the page asks of schemes."""

import msgspec

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.performance.strings.scheme_file import as_setting, parse_scheme, scheme_names


class UseScheme(msgspec.Struct, tag="scheme"):
    """A scheme's name; or its text, and then the name of the file that had it."""

    name: str
    text: str | None = None

    def setting(self) -> str:
        """Never a path, which the page may not name."""
        if self.text is not None:
            with concerning(self.name):
                return as_setting(parse_scheme(self.text, self.name.rsplit(".", 1)[0]))
        if self.name not in scheme_names():
            raise PuppetError(f"there is no scheme '{self.name}'")
        return self.name
