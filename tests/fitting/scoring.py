"""The weights of model/weights.py, by logistic regression. The models must have been built by this release."""

import numpy as np

from senselib.maths.learning import TAXONOMY
from senselib.model.weights import FORMAT_1, current_weights
from tests.benchmarks import inputs, linking, newsgroups, scores
from tests.fitting import labelled, learning, search, tuning
from tests.fitting.search import Choices

_PENALTY = 1e-5
_CHOICE, _NONE = 0, 1


def _regression(group, sets, weights, names, side=_CHOICE):
    """Fit the weights named beside the others as they are. A set that is listed twice counts twice."""
    every = [*names, *(name for name in weights if name not in names)]
    asked = (every, ()) if side == _CHOICE else ((), every)
    distinct = {id(labels): (parts, labels) for parts, labels in sets}
    features = {key: labels.features(parts, *asked)[side] for key, (parts, labels) in distinct.items()}
    features = np.vstack([features[id(labels)] for _, labels in sets])
    choices = Choices.join([(labels.choices, labels.refusals)[side] for _, labels in sets])
    current = np.array([weights[name] for name in every])
    fixed = features[:, len(names) :] @ current[len(names) :]
    fitted, _ = choices.fit(features[:, : len(names)], fixed, _PENALTY)
    for title, values in (("in the code", current[: len(names)]), ("fitted", fitted)):
        total = fixed + features[:, : len(names)] @ values
        measures = {"loss": choices.loss(total), "accuracy": choices.accuracy(total)}
        yield {"group": group} | search.row(title, dict(zip(names, values, strict=True)) | measures)


def _lacking(which, encoder=None, gold=None):
    name, flags, _ = linking.coarsewsd_model(encoder=encoder)
    glossary = linking.without_senses(which) / "glossary.csv"
    parts, _ = inputs.kept(f"{name}-without-{which}", *flags, "--network", glossary)
    return parts, labelled.coarsewsd(parts, gold)


def taxonomy():
    weights, sets = current_weights(wordnet=False, encoded=False), []
    for parts, labels, relearn in learning.conditions():
        relearn(TAXONOMY)
        sets.append((parts, labels))
    whole, *lopsided = sets
    yield from _regression("taxonomy", [whole] * 3 + lopsided, weights["network"], learning.FEATURES)
    others = [_lacking("first"), _lacking("last"), labelled.craft("UBERON"), labelled.craft("CL"), labelled.acronyms()]
    names = [name for name in weights["none"] if name not in ("topic", "examples")]
    yield from _regression("none", [whole] * 2 + others, weights["none"], names, _NONE)


def bare():
    """A weight that is fitted near 0, or below it, is left at 0."""
    weights, sets = current_weights(wordnet=False, encoded=True), ("science", "french")
    static, encoded = (group["network"] | group["bare"] for group in (weights, weights["encoded"]))
    yield from _regression("bare", list(map(labelled.acronyms, sets)), static, ["rare", "wide"])
    with_encoder = [labelled.acronyms(name, inputs.ENCODER) for name in sets]
    yield from _regression("encoded bare", with_encoder, encoded, ["encoded_uses", "encoded_gloss"])


def wordnet():
    """SemCor's counts leave out the tags of the document itself, which they were taken from."""
    parts, news = inputs.model("full"), newsgroups.model()
    semcor, semeval = (parts, tuning.labelled_semcor(parts)), (parts, tuning.labelled_semeval(parts))
    names = ["prior", "near", "wide", "name_in_lower_case", "common_word_capitalised"]
    yield from _regression("format 1", [semcor], FORMAT_1["network"], names)
    # General prose counts for most, and the rest asks that a specialised corpus can overrule the counts.
    sets = [semcor] * 5 + [semeval] * 4 + [(news, tuning.labelled_computing(news))]
    weights = current_weights(wordnet=True, encoded=False)["network"]
    yield from _regression("wordnet", sets, weights, [*names[:3], "illustrations", "uses", "document", "share"])
    any_part = [(parts, tuning.labelled_semcor(parts, given_pos=False))]
    yield from _regression("verb cue", any_part, FORMAT_1["network"], ["verb_cue"])


def encoded_taxonomy():
    parts = linking.coarsewsd_model(encoder=inputs.ENCODER)[2]
    gold = labelled.read_labels(inputs.DATA / "coarsewsd", "train.csv").sample(frac=1, random_state=0)
    few = gold.groupby(gold["concept_id"].str.split("-").str[0]).head(250)
    weights = current_weights(wordnet=False, encoded=True)["encoded"]["network"] | {"document": 0}
    sets = [(parts, labelled.coarsewsd(parts, few))]
    yield from _regression("encoded taxonomy", sets, weights, ["rare", "uses", "encoded_uses"])
    weights = current_weights(wordnet=False, encoded=True)["encoded"]["none"]
    # Half of the second set is "none", which few taxonomies come near.
    sets = [*sets * 3, _lacking("first", inputs.ENCODER, few)]
    yield from _regression("encoded none", sets, weights, ["seen", "encoded_fit"], _NONE)


def encoded_wordnet():
    parts = scores.encoder_model(inputs.ENCODER)
    weights = current_weights(wordnet=True, encoded=True)["encoded"]["network"]
    sets = [(parts, tuning.labelled_semcor(parts, most=6000))] * 3 + [(parts, tuning.labelled_semeval(parts))]
    names = ["prior", "near", "wide", "illustrations", "encoded_gloss", "encoded_illustrations"]
    yield from _regression("encoded wordnet", sets, weights, names)


def fit():
    for group in (taxonomy, bare, wordnet, encoded_taxonomy, encoded_wordnet):
        yield from group()
