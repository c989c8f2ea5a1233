"""Find, for `link`: every place where texts spell one of the network's labels."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from senselib.model.folder import shared_property
from senselib.model.mentions import Mentions
from senselib.model.network_senses import NetworkSenses
from senselib.text.analyzer import in_parts
from senselib.text.finding import REVISION, Finder, Matches, index_spellings, index_terms
from senselib.text.finding.matches import place
from senselib.text.labels import every_label

INDEXED = ["written", "pos", "exact", "other_labels"]


def index_senses(senses: pa.Table, language: str, first: int = 0) -> pa.Table:
    """Each label is found by its own rules, and leads to its sense. The senses are numbered from `first`."""
    labels = every_label(senses)
    index = index_terms(labels["written"], labels["pos"], labels["exact"].fill_null(False), language)
    numbers = first + labels["sense"].take(index["label"]).to_numpy()
    return index.set_column(0, "label", pa.array(numbers, pa.int32()))


class Terms:
    """Labels are numbered as the senses are, and the spellings learnt from examples after them."""

    def __init__(self, network: NetworkSenses) -> None:
        self.network, self.folder = network, network.folder
        self._spellings = self.folder.read("spellings")

    @shared_property
    def _label_senses(self) -> np.ndarray:
        return np.append(np.arange(len(self.network.sense_ids)), self._spellings["sense"].to_numpy())

    @shared_property
    def _label_terms(self) -> np.ndarray:
        return np.append(self.network.lemma_numbers, len(self.network.sense_ids) + np.arange(len(self._spellings)))

    @shared_property
    def _finder(self) -> Finder:
        language, network = self.network.space.language, self.network
        if self.folder.manifest["stages"].get("terms", {}).get("revision") == REVISION:
            index = self.folder.read("terms")
        else:
            index = index_senses(self.folder.read("profiles", INDEXED), language)
        learnt = index_spellings(self._spellings["written"], language, len(network.written))
        return Finder(pa.concat_tables([index, learnt]), language, network.concepts[self._label_senses])

    def find(self, texts: Sequence[str]) -> Matches:
        """Of several labels of one concept, a match keeps the most exact."""
        matches = self._finder.find(texts)
        pairs = place(matches.owners, self._concepts_of(matches.labels))
        return matches.with_candidates(np.sort(np.unique(pairs, return_index=True)[1]))

    def senses_of(self, labels: np.ndarray) -> np.ndarray:
        return self._label_senses[labels]

    def _concepts_of(self, labels: np.ndarray) -> np.ndarray:
        return self.network.concepts[self.senses_of(labels)]

    def may_mean(self, matches: Matches, concepts: np.ndarray) -> np.ndarray:
        """Whether each match has the concept that is given for it among its candidates."""
        owners = matches.owners
        return np.bincount(owners, self._concepts_of(matches.labels) == concepts[owners], len(matches)) > 0

    def of(self, matches: Matches) -> np.ndarray:
        """Each match's term: the first of its candidates' lemmas."""
        return np.minimum.reduceat(self._label_terms[matches.labels], matches.offsets[:-1])

    def batches(
        self, matches: Matches, texts: Sequence[str], labels: Sequence[str | None] | None = None
    ) -> Iterator[tuple[slice, Mentions]]:
        """All the matches in order, each in its context. Only a bounded amount of text is analysed at a time."""
        rows = np.unique(matches.text)
        places, done = place(matches.text, matches.start), 0
        for group in in_parts(texts[row] for row in rows.tolist()):
            owners, shifts = rows[[part.row for part in group]], np.array([part.start for part in group])
            reading = self.network.space.read([part.text for part in group], labels and [labels[row] for row in owners])
            reach = int(np.searchsorted(places, place(owners[-1], shifts[-1] + len(group[-1].text))))
            which, done = np.arange(done, reach), reach
            part = np.searchsorted(place(owners, shifts), places[which], "right") - 1
            targets = reading.targets_at(part, matches.start[which] - shifts[part], matches.end[which] - shifts[part])
            own, first = matches.take(which), reach - len(which)
            mentions = Mentions(
                targets, self.of(own), own.offsets, self.senses_of(own.labels), own.inflected, own.recased
            )
            for batch in mentions.in_batches():
                yield slice(first, first + len(batch)), batch
                first += len(batch)
