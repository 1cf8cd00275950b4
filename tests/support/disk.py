from contextlib import suppress


class SmallDisk:
    def __init__(self, folder):
        self.folder = folder

    def fill(self):
        with suppress(OSError), (self.folder / "filler").open("ab", buffering=0) as file:
            while True:
                file.write(bytes(2**16))

    def free(self):
        (self.folder / "filler").unlink()
