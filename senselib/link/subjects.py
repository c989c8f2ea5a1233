"""What a document is about. Each concept that it mentions is a span with one candidate, and NIL means no subject."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse

from senselib.link.learnt import Learnt
from senselib.link.lexicon import Lexicon
from senselib.match.candidates import Candidates
from senselib.maths.learning import NIL
from senselib.maths.vectors import unit
from senselib.store.tables import LazyMatrix
from senselib.text.sampling import digest

_OPENING = 200  # characters, which hold a title
_EXCERPTS, _EXCERPT = 20, 2000  # characters


def excerpts(text: str) -> str:
    """Enough of a long document to give its vector."""
    step = max(_EXCERPT, len(text) // _EXCERPTS)
    return text if step == _EXCERPT else " ".join(text[at : at + _EXCERPT] for at in range(0, len(text), step))


class Subjects:
    """What a model knows of its concepts that bears on being a subject."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.tables, self.learnt = lexicon, lexicon.tables, Learnt(lexicon.tables)

    @cached_property
    def neighbours(self) -> sparse.csr_matrix:
        """1 between concepts that the network relates."""
        edges, lexicon = self.tables.read("edges", ["source", "target"]), self.lexicon
        ends = np.array([lexicon.concepts[pc.index_in(side, lexicon.sense_ids).to_numpy()] for side in edges.columns])
        ends = ends[:, ends[0] != ends[1]]
        related = sparse.csr_matrix((np.ones(ends.shape[1], np.float32), tuple(ends)), (len(lexicon), len(lexicon)))
        return (related + related.T).sign()

    @cached_property
    def uses(self) -> np.ndarray:
        """Of each concept in the build's corpus."""
        learnt = self.tables.read("learnt", ["concept", "uses"], pc.field("concept") >= 0)
        return np.bincount(learnt["concept"].to_numpy(), learnt["uses"].to_numpy(), len(self.lexicon))

    @cached_property
    def _vectors(self) -> tuple[LazyMatrix, np.ndarray]:
        rows = pc.index_in(self.lexicon.sense_ids, self.tables.read("senses", ["sense_id"])["sense_id"])
        return LazyMatrix(self.tables, "senses", "vector"), rows.to_numpy()

    def vectors(self, senses: np.ndarray) -> np.ndarray:
        return unit(self._vectors[0][self._vectors[1][senses]])

    @cached_property
    def labelled(self) -> pd.DataFrame:
        """The `digest` of each labelled document with each `concept` that is its subject."""
        rows = self.tables.read("subjects", ["digest", "concept_id"], pc.field("is_subject"))
        concepts = pc.index_in(rows["concept_id"], self.lexicon.concept_ids).to_numpy()
        return pd.DataFrame({"digest": rows["digest"].to_numpy(), "concept": concepts}).drop_duplicates()

    @cached_property
    def times_labelled(self) -> np.ndarray:
        return np.bincount(self.labelled["concept"], minlength=len(self.lexicon))

    def obeying(self, rows: pd.DataFrame, texts: Sequence[str]) -> pd.DataFrame:
        """A labelled document has its own subjects and no others."""
        if self.labelled.empty:
            return rows
        given = pd.DataFrame({"digest": list(map(digest, texts))}).reset_index(names="text").merge(self.labelled)
        given = given.assign(sense=given["concept"], probability=1.0)[rows.columns]
        return pd.concat([rows[~rows["text"].isin(given["text"])], given]) if len(given) else rows


class SubjectFeatures:
    """From all the matches in some texts, refused or not, each counted by its probability; and the texts' vectors."""

    def __init__(self, subjects: Subjects, links: Candidates, vectors: np.ndarray) -> None:
        self.subjects, self.lexicon, self._text_vectors = subjects, subjects.lexicon, vectors
        links = links.take(links["best"] != NIL)
        chances = np.where(links["answer"] == NIL, (1 - links["nil"]) * links["best_chance"], links["probability"])
        rows = pd.DataFrame({"text": links.text, "start": links.start, "sense": links["best"], "chance": chances})
        rows = rows.assign(preferred=self.lexicon.preferred[links["best"]], outermost=links.longest())
        rows = rows.assign(concept=self.lexicon.concepts[links["best"]]).query("chance > 0")
        self._rows = rows.groupby(["text", "concept"], as_index=False).agg(
            expected=("chance", "sum"),
            sure=("chance", "mean"),
            first=("start", "min"),
            preferred=("preferred", "mean"),
            outermost=("outermost", "mean"),
            sense=("sense", "first"),
        )
        self.text, self.concepts, self.senses, self._expected = (
            self._rows[name].to_numpy() for name in ("text", "concept", "sense", "expected")
        )
        spans = {"text": self.text, "term": self.concepts}
        self.found = Candidates(np.arange(len(self.text) + 1), spans, {"sense": self.senses})

    def _in_text(self, values: np.ndarray, summary: str) -> np.ndarray:
        return pd.Series(values).groupby(self.text).transform(summary).to_numpy()

    share = property(lambda self: np.log(self._expected / self._in_text(self._expected, "sum")))
    sure = property(lambda self: self._rows["sure"].to_numpy())
    preferred = property(lambda self: self._rows["preferred"].to_numpy())
    outermost = property(lambda self: self._rows["outermost"].to_numpy())  # not inside a longer term
    first = property(lambda self: np.log1p(self._rows["first"].to_numpy() / _OPENING))
    commonness = property(lambda self: self.subjects.learnt.sign("commonness", self.senses))
    phrase = property(lambda self: self.lexicon.is_phrase[self.senses])
    labelled = property(lambda self: np.log1p(self.subjects.times_labelled[self.concepts]))

    @property
    def keyness(self) -> np.ndarray:
        """How much more of the document's mentions are the concept's than of the corpus's. With no corpus, 0."""
        uses, in_all = self.subjects.uses, self._in_text(self._expected, "sum")
        if not uses.any():
            return np.zeros(len(self.text))
        return np.log((1 + self._expected) / (1 + in_all * uses[self.concepts] / uses.sum()))

    @property
    def related(self) -> np.ndarray:
        """How often the document mentions the concept's neighbours."""
        shape = len(self._text_vectors), len(self.lexicon)
        mentioned = sparse.csr_matrix((np.log1p(self._expected), (self.text, self.concepts)), shape)
        around = self.subjects.neighbours[self.concepts].tocoo()
        if not around.nnz:
            return np.zeros(len(self.text))
        return np.log1p(np.bincount(around.row, mentioned[self.text[around.row], around.col].A1, len(self.text)))

    @property
    def nearness(self) -> np.ndarray:
        """The cosine of the sense's vector with the document's, above the mean of the document's concepts."""
        cosines = np.einsum("nd,nd->n", self.subjects.vectors(self.senses), self._text_vectors[self.text])
        return cosines - self._in_text(cosines, "mean")
