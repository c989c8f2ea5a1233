"""The demo's inputs: the prose of 14 articles by Wikipedia's contributors (CC BY-SA 3.0), and a taxonomy."""

import gzip
from importlib import resources

from senselib.errors import InputError
from senselib.storage import Location

SETTINGS = {"topics.count": 6, "topics.min_count": 10, "word2vec.dimensions": 64}
WORD = "Apollo"
CONTEXTS = ["The crew of Apollo reached lunar orbit", "The Greeks built a temple to Apollo at Delphi"]
TEXT = (
    "Apollo, a son of the god Zeus, had a temple and an oracle at Delphi. "
    "In 1969 the Apollo 11 mission took three astronauts to the Moon and back. "
    "Thirty years later Agassi won the French Open final in five sets on a clay court."
)


def write_inputs(folder: Location) -> tuple[Location, Location]:
    """The corpus and the taxonomy. Files that are there already, and may have been edited, are left as they are."""
    corpus, taxonomy = folder / "wikipedia.jsonl", folder / "taxonomy.csv"
    try:
        if not corpus.exists():
            corpus.write_bytes(gzip.decompress((resources.files(__name__) / "wikipedia.jsonl.gz").read_bytes()))
        if not taxonomy.exists():
            taxonomy.write_bytes((resources.files(__name__) / "taxonomy.csv").read_bytes())
    except OSError as error:
        raise InputError(f"Cannot write to {folder} ({error}). Give --inputs a folder that can be written.") from error
    return corpus, taxonomy
