"""Do `discover` and `suggest` find what was hidden from a network?"""

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from senselib.curate.discovery.meanings import read_clusters, scored_clusters
from senselib.curate.discovery.terms import new_terms
from senselib.maths.proposing import class_scores, whitened
from senselib.pipeline.proposals.counting import count_phrases
from senselib.text import english
from tests.benchmarks import hiding, inputs

GIVEN_MEMBERS = 10
_FIRST = 500


def hidden_senses():
    """The model of Wikipedia and WordNet, in which each of 300 nouns is learnt again without a common sense.

    They are ranked against 724 nouns that might as well have lost one.
    """
    senses, block, edges = hiding.wordnet()
    nouns, is_hidden, profiles = hiding.without_senses(senses, block, edges)
    model, terms = inputs.model("full"), np.flatnonzero(senses["key"].isin(senses["key"][is_hidden]))
    whole = scored_clusters(model, *read_clusters(model))
    again = scored_clusters(model, *hiding.clusters_without(model, is_hidden, profiles, terms))
    # The same words are the control: they might rank high merely for being frequent nouns.
    for name, clusters in (
        ("hidden", pd.concat([whole[~whole["term"].isin(terms)], again])),
        ("nothing hidden", whole),
    ):
        scores = clusters["score"].groupby(senses["key"].to_numpy()[clusters["term"]]).max()
        yield {"network": name} | _sense_figures(scores.sort_values(ascending=False), nouns)


def _sense_figures(scores, nouns):
    scores, nouns = scores.drop(nouns.query("tuning")["key"], errors="ignore"), nouns.query("not tuning")
    wanted, peers = scores.index.isin(nouns.query("hidden")["key"]), scores.reindex(nouns["key"], fill_value=0)
    return {
        "words": len(scores),
        "hidden": int(wanted.sum()),
        "auc": round(roc_auc_score(wanted, scores), 3),
        "auc_among_eligible": round(roc_auc_score(nouns["hidden"], peers), 3),
        "share_in_top_tenth": round(wanted[: len(scores) // 10].sum() / wanted.sum(), 3),
    }


def hidden_labels():
    """CRAFT's text, and UBERON without a quarter of the labels that it has five times or more, one to a concept.

    A preferred label takes its concept with it. The other concepts' labels and definitions may still hold the words.
    """
    yield from label_figures(*hiding.hidden_uberon())


def label_figures(model, hidden):
    proposals = {hiding.stems(row["term"]): row for row in new_terms(model, 10**6).rows}
    parents, gone = hidden.set_index("concept_id")["parents"], set(hidden.query("preferred")["concept_id"])

    def remaining(concepts):
        return [up for one in concepts for up in (remaining(parents[one]) if one in gone else [one])]

    def placed(label, with_relation):
        right, relation = (remaining(label.parents), "parent") if label.preferred else ([label.concept_id], "synonym")
        offered = proposals[label.key]["concepts"] if label.key in proposals else []
        return any(one["concept_id"] in right and (one["relation"] == relation or not with_relation) for one in offered)

    labels = set(map(hiding.stems, model.lexicon.written.to_pylist())) | english.FUNCTION_WORDS
    commonest = [key for key in count_phrases(hiding.craft_texts(), "en", 5000)["key"] if key not in labels][:_FIRST]
    for kind, own in (
        ("all", hidden),
        ("concepts", hidden.query("preferred")),
        ("synonyms", hidden.query("~preferred")),
    ):
        shares = {
            "in_first_100": own["key"].isin(list(proposals)[:100]),
            "in_first_500": own["key"].isin(list(proposals)[:_FIRST]),
            "baseline_in_first_500": own["key"].isin(commonest),
            "top_five": [placed(label, False) for label in own.itertuples()],
            "top_five_with_relation": [placed(label, True) for label in own.itertuples()],
        }
        yield {"labels": kind, "hidden": len(own)} | {name: round(np.mean(hits), 3) for name, hits in shares.items()}


def hidden_members():
    """Ten members of each of 80 classes of WordNet's nouns, and the vectors of all Wikipedia.

    Eight other members of each have no edge to the class or to any member of it. They keep their synonyms and other
    edges, and half of them their glosses. They are ranked among the nouns outside the class that have a word vector.
    """
    senses, block, edges = hiding.wordnet()
    members, vectors = hiding.without_members(senses, block, edges)
    yield from member_figures(senses, vectors, members.query("not tuning"))


def member_figures(senses, sense_vectors, members, **options):
    model, senses = inputs.model("full"), senses.query("pos == 'n'")
    senses = senses.assign(word=senses["key"].map(model.space.index.row_of_key)).query("word >= 0")
    spaces = {"senses": sense_vectors[senses.index], "words": model.space.vectors[senses["word"].to_numpy()]}
    senses = senses.reset_index(drop=True)
    scores = {name: _precisions(vectors, senses, members) for name, vectors in _spaces(spaces, **options).items()}
    for ranked, gloss in scores["words"]:
        yield {"ranked": ranked, "gloss": gloss} | _compared(
            {name: each[ranked, gloss] for name, each in scores.items()}
        )


def _spaces(spaces, **options):
    return {name: whitened(vectors, **options) for name, vectors in spaces.items()}


def _compared(precisions):
    """Their means over the classes, and what sense vectors gain on word vectors."""
    gains = precisions["senses"] - precisions["words"]
    interval = np.quantile(np.random.default_rng(0).choice(gains, (2000, len(gains))).mean(axis=1), [0.025, 0.975])
    means = {name: round(each.mean(), 1) for name, each in (precisions | {"difference": gains}).items()}
    return {"classes": len(gains)} | means | {"interval": interval.round(1).tolist()}


def ambiguous_members():
    """The model of Wikipedia and WordNet, and ten members of each of WordNet's files of nouns, such as noun.food.

    The build never sees those files. Sought are all of a file's other concepts; or those whose every word has its
    commonest sense, by SemCor's counts, in another file. They are ranked among the nouns of other files.
    """
    model = inputs.model("full")
    senses = model.senses.select(["sense_id", "concept_id", "key", "pos", "count", "source"]).to_pandas()
    senses = senses.query("pos == 'n' and source == 'network'")
    senses = senses.assign(word=senses["key"].map(model.space.index.row_of_key)).query("word >= 0")
    senses["file"] = senses["sense_id"].str.extract(r"%1:(\d\d)")[0]
    commonest = (
        senses.sort_values("count", kind="stable").groupby("key")[["file", "count"]].transform("last").sort_index()
    )
    senses["is_rare"] = (commonest["file"] != senses["file"]) & (commonest["count"] > senses["count"])
    spaces = _spaces(
        {"senses": model.sense_vectors[senses.index], "words": model.space.vectors[senses["word"].to_numpy()]}
    )
    concepts, rows = senses.groupby("concept_id").agg(file=("file", "first"), is_rare=("is_rare", "all")), []
    for file, own in concepts.groupby("file"):
        chosen = own.sample(GIVEN_MEMBERS, random_state=0).index
        given, others = np.flatnonzero(senses["concept_id"].isin(chosen)), concepts.drop(chosen)
        for name, vectors in spaces.items():
            scores = class_scores(vectors, given, senses["concept_id"].to_numpy()[given])
            best = pd.Series(scores).groupby(senses["concept_id"].to_numpy()).max()
            for sought, ranked in (("all", others), ("rare senses", others.query("is_rare or file != @file"))):
                rows.append((sought, name, 100 * average_precision_score(ranked["file"] == file, best[ranked.index])))
    for sought, own in pd.DataFrame(rows, columns=["sought", "space", "precision"]).groupby("sought"):
        yield {"sought": sought} | _compared(
            {name: each.to_numpy() for name, each in own.groupby("space")["precision"]}
        )


def _precisions(vectors, senses, members):
    """Each class's average precision x 100. Word vectors cannot choose among senses, so words are ranked too."""
    units = {"concepts": pd.factorize(senses["concept_id"])[0], "words": pd.factorize(senses["word"])[0]}
    rows = []
    for _, own in members.groupby("class"):
        shown = own[~own["hidden"] & own["concept_id"].isin(senses["concept_id"])]
        given = np.flatnonzero(senses["concept_id"].isin(shown["concept_id"].sample(GIVEN_MEMBERS, random_state=0)))
        scores, row = class_scores(vectors, given, units["concepts"][given]), {}
        for ranked, unit in units.items():
            best = np.full(unit.max() + 1, -np.inf)
            np.maximum.at(best, unit, scores)
            for gloss, sought in (("kept", own["hidden"] & ~own["unglossed"]), ("removed", own["unglossed"])):
                wanted, others = (unit[senses["concept_id"].isin(own["concept_id"][one])] for one in (sought, ~sought))
                is_wanted, is_out = (np.isin(np.arange(len(best)), numbers) for numbers in (wanted, others))
                row[ranked, gloss] = 100 * average_precision_score(is_wanted[~is_out], best[~is_out])
        rows.append(row)
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}
