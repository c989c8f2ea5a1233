"""A bounded look at a corpus: its documents counted, and an even sample of their text."""

import random
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from senselib.errors import InputError
from senselib.readers.corpus.opening import Corpus
from senselib.readers.corpus.pieces import Piece
from senselib.readers.corpus.probe import has_ids
from senselib.readers.files.streams import is_compressed
from senselib.readers.limits import MAX_LISTED_PROBLEMS
from senselib.readers.problems import some
from senselib.text.batches import as_text

# Budgets count characters and not seconds, so that a result does not depend on the machine.
READ_CHARACTERS = 150_000_000
SAMPLE_CHARACTERS = 8_000_000
_ROW_COST, _FILE_COST = 500, 20_000  # as slow to read as this many characters
_USUAL_COMPRESSION = 3

Reader = Callable[[pa.Array, list[str]], None]  # is shown the ids and texts of each batch that is read


@dataclass
class Survey:
    """Counts are of what was read, which is `share` of the corpus."""

    readers: Sequence[Reader] = ()
    documents: int = 0
    empty: int = 0
    skipped: int = 0
    characters: int = 0
    share: float = 1.0
    topics: set[str] = field(default_factory=set)
    sample: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # beyond those of the corpus
    _ids: Counter = field(default_factory=Counter)
    _stride: int = 1
    _sampled: int = 0

    def add(self, batch: pa.RecordBatch, final_ids: bool) -> None:
        """Without `final_ids`, a null id is one that a job will make from the line's number."""
        ids, texts = batch.select(["id", "text"]).filter(pc.invert(batch["skipped"])).columns
        self._ids.update((ids if final_ids else ids.drop_null()).to_pylist())
        if pa.types.is_list(texts.type):
            texts = pa.array(list(map(as_text, texts.to_pylist())), pa.string())
        texts = texts.fill_null("")
        for reader in self.readers:
            reader(ids, texts.to_pylist())
        chosen = texts[-self.documents % self._stride :: self._stride].to_pylist()
        self.sample += [text[:SAMPLE_CHARACTERS] for text in chosen]
        self._sampled += sum(map(len, chosen))
        while self._sampled > SAMPLE_CHARACTERS and len(self.sample) > 1:
            self.sample, self._stride = self.sample[::2], 2 * self._stride
            self._sampled = sum(map(len, self.sample))
        self.documents += len(texts)
        self.skipped += len(batch) - len(texts)
        self.empty += pc.or_(pc.equal(texts, ""), pc.utf8_is_space(texts)).true_count
        self.characters += pc.sum(pc.utf8_length(texts), min_count=0).as_py()
        self.topics.update(batch["topic"].drop_null().unique().to_pylist())

    def id_warnings(self) -> list[str]:
        warnings = []
        if missing := self._ids[None] + self._ids[""]:
            warnings.append(f"{missing:,} documents have no id, so their rows cannot be joined back. Give each an id.")
        if repeated := [value for value, count in self._ids.items() if count > 1 and value not in (None, "")]:
            warnings.append(
                f"Several documents share the ids {some(repeated)}. Give each its own, or another --id-column."
            )
        return warnings

    @property
    def cost(self) -> int:
        return self.characters + _ROW_COST * (self.documents + self.skipped)


def survey_corpus(corpus: Corpus, readers: Sequence[Reader] = (), numbered: bool = False) -> Survey:
    """`numbered` is as in `Corpus.pieces`."""
    survey, pieces = Survey(readers), corpus.pieces(numbered)
    random.Random(0).shuffle(pieces)
    read = 0.0
    for opened, piece in enumerate(pieces):
        budget = READ_CHARACTERS - _FILE_COST * opened
        if (read and survey.cost > budget) or len(survey.problems) >= MAX_LISTED_PROBLEMS:
            break
        read += piece.size * _read(piece, survey, budget)
    total = sum(piece.size for piece in pieces)
    survey.share = read / total if total else 1.0
    of_files = [warning for warning in dict.fromkeys(survey.warnings) if warning not in corpus.warnings]
    survey.warnings = [*of_files[:MAX_LISTED_PROBLEMS], *survey.id_warnings()]
    return survey


def label_problems(labels: Iterable[str]) -> list[str]:
    """Topic labels that differ only by spaces, case or Unicode form may be one topic or, like IT and it, two."""
    spellings = defaultdict(list)
    for label in sorted(labels):
        spellings[" ".join(unicodedata.normalize("NFKC", label).casefold().split())].append(label)
    alike = [", ".join(map(ascii, group[:5])) for group in spellings.values() if len(group) > 1]
    remedy = "If they are one topic, spell them alike. If not, rename one."
    return [f"--topic-column: {group} differ only by spaces, case or Unicode form. {remedy}" for group in alike[:5]]


def _read(piece: Piece, survey: Survey, budget: int) -> float:
    """Returns the share of the piece that was read, which is rough if it is not all."""
    before = survey.characters
    try:
        final_ids = piece.before is not None or has_ids(piece.file, piece.options)
        for number, batch in enumerate(piece.read(survey.warnings)):
            if number and survey.cost > budget:
                packed = piece.kind == "parquet" or is_compressed(piece.file.location)
                stored = max(survey.characters - before, 1) / (_USUAL_COMPRESSION if packed else 1)
                return min(stored / piece.size, 0.99)
            survey.add(batch, final_ids)
    except InputError as error:
        survey.problems += str(error).splitlines()
    return 1.0
