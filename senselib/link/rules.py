"""A person's rules on terms and concepts, laid over the scores."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from senselib.link.lexicon import Lexicon
from senselib.match.candidates import Candidates, place
from senselib.match.finder import Finder
from senselib.match.index import index_loosely, index_terms
from senselib.readers.rules import BLOCK, LINK


class Rules:
    """Rules are numbered by their rows in `table`, which `checked_rules` has passed."""

    def __init__(self, table: pa.Table, lexicon: Lexicon) -> None:
        self.table, self._lexicon = table, lexicon
        if not len(table):
            return
        ids = lexicon.tables.read("concepts", ["concept_id"])["concept_id"]
        self._concepts = pc.index_in(table["concept_id"], ids).fill_null(-1).to_numpy()
        self._action, self._exact = (table[name].to_numpy() for name in ("action", "exact"))
        self._is_ban = (self._action == BLOCK) & (self._concepts >= 0)
        self._finder, self._of_branch = self._find_terms(), self._branches()

    def _find_terms(self) -> Finder:
        """A term that a rule adds is found as a label is. One that it blocks or keeps is known in any case."""
        terms, language = self.table["term"].fill_null(""), self._lexicon.space.language
        labels = pa.table({"written": terms, "pos": pa.nulls(len(terms)), "exact": self.table["exact"]})
        strict = index_terms(labels, language)
        strict = strict.filter((self._exact | (self._action == LINK))[strict["label"].to_numpy()])
        loose = index_loosely(terms.to_pylist(), language)
        loose = loose.filter(pc.invert(pc.is_in(loose["label"], strict["label"])))
        return Finder(pa.concat_tables([strict, loose]), language)

    def _branches(self) -> np.ndarray:
        """For each concept, a rule that blocks it or one above it; or -1."""
        concepts = self._lexicon.tables.read("concepts", ["concept_id", "ancestors"]).combine_chunks()
        roots = pc.if_else(self.table["term"].is_null(), self.table["concept_id"], None)
        rules = pc.index_in(concepts["concept_id"], roots).fill_null(-1).to_numpy().copy()
        above = pc.index_in(pc.list_flatten(concepts["ancestors"]), roots).fill_null(-1).to_numpy()
        np.maximum.at(rules, pc.list_parent_indices(concepts["ancestors"]).to_numpy(), above)
        return rules

    def apply(self, scored: Candidates, texts: Sequence[str], whole: bool = False) -> Candidates:
        """With the terms that rules add, and for each span the `rule` that decided it, or -1. A block makes NIL sure.

        If each text is one `whole` mention, a term inside it is passed over.
        """
        scored = scored.assign(rule=np.full(len(scored), -1))
        if not len(self.table):
            return scored
        matched, lexicon = self._finder.find(texts), self._lexicon
        matched = matched.take(matched.are_whole(texts)) if whole else matched
        rule = self._deciding(matched)
        is_new = scored.index_of(matched.text, matched.start, matched.end) < 0
        found = self._with_added(scored, matched.take(is_new & (rule >= 0) & (self._action[rule] == LINK)))
        at = found.index_of(matched.text, matched.start, matched.end)
        found["rule"][at[at >= 0]] = rule[at >= 0]
        found["long_start"][at[(at >= 0) & (rule >= 0) & (matched["long_start"] < 0)]] = -1  # it follows no long form
        action = np.where(found["rule"] >= 0, self._action[found["rule"]], "")
        sense, chance, is_forced = found["sense"], found["chance"] + 1e-12, (action == LINK)[found.owners]

        # The concept of a rule that links takes the place of the first candidate, unless it is among them.
        wanted = self._concepts[found["rule"]][found.owners]
        lacking = found.offsets[:-1][~found.highest(lexicon.concept_rows[sense] == wanted) & (action == LINK)]
        sense[lacking] = lexicon.preferred_senses[wanted[lacking]]
        concepts = lexicon.concept_rows[sense]
        chance[is_forced] = (concepts == wanted)[is_forced]

        bans = self._bans(matched, at, place(found.owners, concepts))
        bans = np.where(is_forced & self._exact[found["rule"]][found.owners], -1, bans)
        bans = np.maximum(bans, self._of_branch[concepts])
        is_best = chance == found.highest(chance)[found.owners]
        overruled = found.highest(np.where(is_best, bans, -1))
        chance[bans >= 0] = 0
        total = np.bincount(found.owners, chance, len(found))
        nil = np.where((action == BLOCK) | (total == 0), 1, np.where(action != "", 0, found["nil"]))
        found = found.assign(nil=nil, rule=np.where((overruled >= 0) & (action != BLOCK), overruled, found["rule"]))
        chance /= np.where(total > 0, total, 1)[found.owners]
        return found.with_pairs(found.offsets, **{**found.pairs, "sense": sense, "chance": chance})

    def ruled_out(self) -> np.ndarray:
        """For each sense, whether rules keep its own term from being linked to it."""
        if not len(self.table):
            return np.zeros(len(self._lexicon), bool)
        is_out = self._of_branch[self._lexicon.concept_rows] >= 0
        terms = self.table["term"].filter(pc.invert(self.table["exact"])).drop_null().to_pylist()
        found = self._lexicon.find(terms)
        found = found.take(found.are_whole(terms))
        even = found.assign(nil=np.zeros(len(found))).with_pairs(
            found.offsets, **found.pairs, chance=1.0 + 0 * found["sense"]
        )
        ruled = self.apply(even, terms, whole=True)
        is_out[np.setdiff1d(found["sense"], ruled["sense"][ruled["chance"] > 0])] = True
        return is_out

    def _deciding(self, matched: Candidates) -> np.ndarray:
        """Of each span's rules on the whole term, an exact one or else the most exactly spelt; or -1."""
        rules = matched["label"]
        order = np.lexsort((~self._exact[rules], self._is_ban[rules], matched.owners))
        first = rules[order[matched.offsets[:-1]]]
        return np.where(self._is_ban[first], -1, first)

    def _with_added(self, scored: Candidates, added: Candidates) -> Candidates:
        """A copy. Each added span has one candidate, which its rule will replace."""
        spans, pairs = (
            {name: np.zeros(len(added), column.dtype) for name, column in columns.items()}
            for columns in (scored.spans, scored.pairs)
        )
        spans |= {**added.spans, "term": np.full(len(added), -1)}
        return Candidates.join([scored, Candidates(np.arange(len(added) + 1), spans, pairs)]).in_order()

    def _bans(self, matched: Candidates, at: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """For each pair of span and concept, the rule that blocks the term for that concept; or -1."""
        is_ban = self._is_ban[matched["label"]] & (at[matched.owners] >= 0)
        rules = matched["label"][is_ban]
        banned = pc.index_in(pairs, pa.array(place(at[matched.owners][is_ban], self._concepts[rules])))
        return np.append(rules, -1)[banned.fill_null(-1).to_numpy()]
