"""What a build learnt from the uses of terms and from examples."""

from senselib.model.folder import ModelFolder


class Learnt:
    def __init__(self, folder: ModelFolder) -> None:
        self.folder = folder
