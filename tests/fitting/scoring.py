"""The weights of link/weights.py, by logistic regression. The models must have been built by this release."""

import numpy as np

from senselib.link.weights import PAPER, learnt_scoring
from senselib.maths.learning import TAXONOMY
from tests.benchmarks import inputs, linking, newsgroups, scores
from tests.fitting import labelled, learning, search, tuning
from tests.fitting.search import Choices

_PENALTY = 1e-5
_CHOICE, _NONE = 0, 1


def _regression(group, sets, weights, names, side=_CHOICE):
    """Fit the weights named beside the others as they are. A set that is listed twice counts twice."""
    every = [*names, *(name for name in weights if name not in names)]
    asked = (every, ()) if side == _CHOICE else ((), every)
    distinct = {id(labels): (model, labels) for model, labels in sets}
    features = {key: labels.features(model, *asked)[side] for key, (model, labels) in distinct.items()}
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
    model, _ = inputs.kept(f"{name}-without-{which}", *flags, "--network", glossary)
    return model, labelled.coarsewsd(model, gold)


def taxonomy():
    weights, sets = learnt_scoring(wordnet=False, encoded=False).network, []
    for model, labels, relearn in learning.conditions():
        relearn(TAXONOMY)
        sets.append((model, labels))
    whole, *lopsided = sets
    yield from _regression("taxonomy", [whole] * 3 + lopsided, weights.choice, learning.FEATURES)
    others = [_lacking("first"), _lacking("last"), labelled.craft("UBERON"), labelled.craft("CL"), labelled.acronyms()]
    names = [name for name in weights.nil if name not in ("topic", "examples")]
    yield from _regression("nil", [whole] * 2 + others, weights.nil, names, _NONE)


def undescribed():
    """A weight that is fitted near 0, or below it, is left at 0."""
    weights, sets = learnt_scoring(wordnet=False, encoded=True).network, ("science", "french")
    static, encoded = (group.choice | group.undescribed for group in (weights, weights.encoded))
    yield from _regression("undescribed", list(map(labelled.acronyms, sets)), static, ["rare", "wide"])
    with_encoder = [labelled.acronyms(name, inputs.ENCODER) for name in sets]
    yield from _regression("encoded undescribed", with_encoder, encoded, ["encoded_uses", "encoded_gloss"])


def wordnet():
    """SemCor's counts leave out the tags of the document itself, which they were taken from."""
    model, news = inputs.model("full"), newsgroups.model()
    semcor, semeval = (model, tuning.labelled_semcor(model)), (model, tuning.labelled_semeval(model))
    names = ["prior", "near", "wide", "name_in_lower_case", "common_word_capitalised"]
    yield from _regression("without uses", [semcor], PAPER.network.choice, names)
    # General prose counts for most, and the rest asks that a specialised corpus can overrule the counts.
    sets = [semcor] * 5 + [semeval] * 4 + [(news, tuning.labelled_computing(news))]
    weights = learnt_scoring(wordnet=True, encoded=False).network.choice
    yield from _regression("wordnet", sets, weights, [*names[:3], "illustrations", "uses", "document", "share"])
    any_part = [(model, tuning.labelled_semcor(model, given_pos=False))]
    yield from _regression("verb cue", any_part, PAPER.network.choice, ["verb_cue"])


def encoded_taxonomy():
    model = linking.coarsewsd_model(encoder=inputs.ENCODER)[2]
    gold = labelled.read_labels(inputs.DATA / "coarsewsd", "train.csv").sample(frac=1, random_state=0)
    few = gold.groupby(gold["concept_id"].str.split("-").str[0]).head(250)
    weights = learnt_scoring(wordnet=False, encoded=True).network.encoded.choice | {"document": 0}
    sets = [(model, labelled.coarsewsd(model, few))]
    yield from _regression("encoded taxonomy", sets, weights, ["rare", "uses", "encoded_uses"])
    weights = learnt_scoring(wordnet=False, encoded=True).network.encoded.nil
    # Half of the second set is "none", which few taxonomies come near.
    sets = [*sets * 3, _lacking("first", inputs.ENCODER, few)]
    yield from _regression("encoded none", sets, weights, ["seen", "encoded_fit"], _NONE)


def encoded_wordnet():
    model = scores.encoder_model(inputs.ENCODER)
    weights = learnt_scoring(wordnet=True, encoded=True).network.encoded.choice
    sets = [(model, tuning.labelled_semcor(model, most=6000))] * 3 + [(model, tuning.labelled_semeval(model))]
    names = ["prior", "near", "wide", "illustrations", "encoded_gloss", "encoded_illustrations"]
    yield from _regression("encoded wordnet", sets, weights, names)


def fit():
    for group in (taxonomy, undescribed, wordnet, encoded_taxonomy, encoded_wordnet):
        yield from group()
