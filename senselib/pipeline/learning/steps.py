"""The stages that learn the network's senses from their uses and from examples."""

from dataclasses import replace
from typing import NamedTuple

from senselib.maths.learning import TAXONOMY, WORDNET
from senselib.pipeline.corpus.steps import BuildPlan, ReadCorpus
from senselib.pipeline.learning.draft import Draft
from senselib.pipeline.learning.encoder import import_encoder
from senselib.pipeline.learning.examples import fetch_texts, gather_examples, place_examples
from senselib.pipeline.learning.illustrations import place_illustrations
from senselib.pipeline.learning.learn import LEARNT_TABLES, learn_terms
from senselib.pipeline.learning.sample import sample_documents
from senselib.pipeline.learning.teach import teach_terms
from senselib.pipeline.learning.uses import CUES, gather_uses
from senselib.pipeline.network.steps import Profiled
from senselib.pipeline.runtime.progress import log
from senselib.stored.fingerprints import fingerprint_table
from senselib.stored.work import Input, Stage, Work


class Learnt(NamedTuple):
    draft: Draft  # with what has been learnt
    senses: Stage | None
    placed: Stage | None  # the examples


def _documents(plan: BuildPlan) -> Input | None:
    """The corpus with its ids."""
    return Input(plan.corpus, [plan.inputs["corpus"]["fingerprint"], plan.ids_fingerprint]) if plan.corpus else None


def _examples(plan: BuildPlan) -> dict[str, object]:
    """Those that are given, and those that are carried on."""
    given = plan.examples and Input(plan.examples, plan.inputs["examples"]["fingerprint"])
    carried = plan.carried and Input(plan.carried[0], fingerprint_table(plan.carried[0]))
    return {"examples": given, "carried": carried}


def load_examples(work: Work, plan: BuildPlan) -> Stage | None:
    if not (plan.examples or plan.carried):
        return None
    if plan.carried:
        log.info("%d corrections are carried on from --previous", len(plan.carried[0]["place"].drop_null()))
        for warning in plan.carried[1]:
            work.warn(warning)
    return work.run("example_texts", fetch_texts, **_examples(plan), corpus=_documents(plan))


def load_encoder(work: Work, plan: BuildPlan) -> Stage | None:
    if not plan.encoder:
        return None
    return work.run_here("encoder", import_encoder, encoder=Input(plan.encoder, plan.encoder.fingerprint))


def sample_corpus(work: Work, plan: BuildPlan, corpus: ReadCorpus | None) -> Stage | None:
    settings = plan.settings
    if not (corpus and settings.learning.uses):
        return None
    share = min(1.0, settings.learning.tokens / corpus.sentences["tokens"])
    return work.run("sample", sample_documents, corpus=_documents(plan), share=share, seed=settings.seed)


def learn_senses(
    work: Work,
    plan: BuildPlan,
    profiled: Profiled,
    words: Stage,
    sample: Stage | None,
    texts: Stage | None,
    same_space: bool,
) -> Learnt:
    settings, draft = plan.settings, _first_draft(work, plan, profiled, words)
    illustrated = _illustrate(work, plan, profiled, draft)
    uses = placed = labelled = senses = None
    is_learning = settings.learning.uses and profiled.profiles
    if is_learning and sample:
        encoded = settings.encoder.uses if plan.encoder else 0
        most = settings.learning.uses
        uses = work.run("uses", gather_uses, sample=sample, draft=draft, most=most, encoded=encoded, seed=settings.seed)
    if texts:
        given = _examples(plan) | {"source": plan.examples_source, "complete": settings.examples.complete}
        placed = work.run_here("examples", place_examples, **given, texts=texts, draft=draft)
        draft = draft.plus(placed, "spellings", "examples")
        if is_learning:
            labelled = work.run(
                "labelled_uses", gather_examples, texts=texts, same_space=same_space, draft=draft, seed=settings.seed
            )
    draft = replace(draft, weights=plan.weights)
    if profiled.profiles and (uses or labelled):
        draft = draft.plus(profiled.profiles, "profiles")
        holding = WORDNET if plan.is_wordnet else TAXONOMY
        refusing = replace(draft, weights={"none": plan.weights["none"]})  # so that retuning the others reuses it
        senses = work.run("learn", learn_terms, draft=refusing, uses=uses, examples=labelled, holding=holding)
        draft = draft.plus(senses, *LEARNT_TABLES)
    return Learnt(draft.plus(illustrated, "illustrations") if illustrated else draft, senses, placed)


def _illustrate(work: Work, plan: BuildPlan, profiled: Profiled, draft: Draft) -> Stage | None:
    """A wordnet's sentences are part of its glosses, and are read only if those are."""
    network = profiled.network.loaded
    if plan.is_wordnet and network["illustrations"] and profiled.profiles and plan.settings.network.gloss_weight:
        return work.run("illustrations", place_illustrations, network=network, draft=draft)
    return None


def _first_draft(work: Work, plan: BuildPlan, profiled: Profiled, words: Stage) -> Draft:
    """Enough to find mentions and read their contexts. It has no other weights, so that retuning reuses them."""
    encoder, network = load_encoder(work, plan), profiled.network
    tables = {"words": words, "keys": network.keys, "concepts": network.loaded}
    tables |= {"profiles": profiled.lemmas, "terms": profiled.terms}
    needed: dict = {"text": True, "network": {"use_counts"}, "encoder": {"window", "doubt"}}
    cues = {name: weight for name, weight in plan.weights["network"].items() if name in CUES}
    return Draft(tables, plan.settings.model_dump(include=needed), {"network": cues}, encoder)


def teach(
    work: Work, plan: BuildPlan, learnt: Learnt, published: Stage, texts: Stage | None, same_space: bool
) -> Draft:
    """The finished model of the network."""
    draft = learnt.draft.plus(published, "profiles")
    if not (texts and learnt.placed):
        return draft
    complete = plan.settings.examples.complete
    taught = work.run(
        "teach", teach_terms, texts=texts, same_space=same_space, placed=learnt.placed, draft=draft, complete=complete
    )
    return draft.plus(taught, "taught", "taught_by")
