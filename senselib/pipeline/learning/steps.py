"""The stages that learn the network's senses from their uses and from examples."""

from dataclasses import replace
from typing import NamedTuple

from senselib.link.linker import LinkerSettings
from senselib.link.scorer import is_of_nil
from senselib.link.weights import PAPER
from senselib.maths.learning import TAXONOMY, WORDNET
from senselib.pipeline.corpus.steps import BuildPlan, ReadCorpus
from senselib.pipeline.learning.company import read_concepts
from senselib.pipeline.learning.encoder import import_encoder
from senselib.pipeline.learning.examples import fetch_texts, teach_examples
from senselib.pipeline.learning.illustrations import place_illustrations
from senselib.pipeline.learning.learn import LEARNT_TABLES, learn_terms
from senselib.pipeline.learning.sample import sample_documents
from senselib.pipeline.learning.signs import find_signs
from senselib.pipeline.learning.staged import StagedLinker
from senselib.pipeline.learning.uses import CUES, gather_term_uses
from senselib.pipeline.network.steps import Profiled
from senselib.settings import Settings
from senselib.store.manifest import Scoring
from senselib.store.work import Input, Stage, Work, log


class Learnt(NamedTuple):
    staged: StagedLinker  # with what has been learnt
    senses: Stage | None


def _documents(plan: BuildPlan) -> Input | None:
    """The corpus with its ids."""
    return Input(plan.corpus, [plan.inputs["corpus"]["fingerprint"], plan.ids_fingerprint]) if plan.corpus else None


def load_examples(work: Work, plan: BuildPlan) -> Stage | None:
    if not (corrections := plan.corrections):
        return None
    if corrections.carried:
        log.info("%d corrections are carried on from --previous", len(corrections.carried["place"].drop_null()))
    return work.run("example_texts", fetch_texts, corrections=corrections, corpus=_documents(plan))


def load_encoder(work: Work, plan: BuildPlan) -> Stage | None:
    if not plan.encoder:
        return None
    return work.run_here("encoder", import_encoder, encoder=Input(plan.encoder, plan.encoder.fingerprint))


def draw_documents(work: Work, plan: BuildPlan, name: str, share: float) -> Stage:
    return work.run(name, sample_documents, corpus=_documents(plan), share=min(1.0, share), seed=plan.settings.seed)


def sample_corpus(work: Work, plan: BuildPlan, corpus: ReadCorpus | None) -> Stage | None:
    if not (corpus and plan.settings.learning.uses):
        return None
    return draw_documents(work, plan, "sample", plan.settings.learning.tokens / corpus.sentences["tokens"])


def learn_senses(
    work: Work, plan: BuildPlan, profiled: Profiled, words: Stage, sample: Stage | None, encoder: Stage | None
) -> Learnt:
    settings, staged, seed = plan.settings, _first_linker(plan, profiled, words, encoder), plan.settings.seed
    illustrated = _illustrate(work, plan, profiled, staged)
    unweighted = replace(staged, scoring=Scoring(), encoder=None)
    if plan.scoring != PAPER:
        staged = staged.plus(work.run_here("signs", find_signs, staged=unweighted), "signs")
    senses = None
    if sample and profiled.profiles:
        most, encoded = settings.learning.uses, settings.encoder.uses if encoder else 0
        uses = work.run("uses", gather_term_uses, sample=sample, staged=staged, most=most, encoded=encoded, seed=seed)
        staged = staged.plus(profiled.profiles, "profiles")
        # With no other weights, so that retuning them reuses it.
        of_nil = {name: weight for name, weight in plan.scoring.network.items() if is_of_nil(name)}
        senses = work.run(
            "learn",
            learn_terms,
            staged=replace(staged, scoring=Scoring(network=of_nil)),
            uses=uses,
            concept_words=work.run_here("concept_words", read_concepts, staged=unweighted),
            regularisation=WORDNET if plan.is_wordnet else TAXONOMY,
        )
        staged = staged.plus(senses, *LEARNT_TABLES)
    staged = replace(staged, scoring=plan.scoring)
    return Learnt(staged.plus(illustrated, "illustrations") if illustrated else staged, senses)


def _illustrate(work: Work, plan: BuildPlan, profiled: Profiled, staged: StagedLinker) -> Stage | None:
    """A wordnet's sentences are part of its glosses, and are read only if those are."""
    network = profiled.network
    if plan.is_wordnet and network["illustrations"] and profiled.profiles and plan.settings.network.gloss_weight:
        return work.run("illustrations", place_illustrations, network=network, staged=staged)
    return None


def _first_linker(plan: BuildPlan, profiled: Profiled, words: Stage, encoder: Stage | None) -> StagedLinker:
    """Enough to find mentions and read their contexts. It has no other weights, so that retuning reuses them."""
    tables = {"words": words, "concepts": profiled.network, "keys": profiled.keys, "terms": profiled.keys}
    cues = {name: weight for name, weight in plan.scoring.network.items() if name.removeprefix("breadth*") in CUES}
    text, network, reading = plan.settings.text, plan.settings.network, plan.settings.encoder
    settings = LinkerSettings(text, network.use_counts, reading.window, reading.doubt)
    staged = StagedLinker(tables, settings, Scoring(network=cues), encoder)
    return staged.plus(profiled.lemmas, "profiles", "labels")


def teach(work: Work, plan: BuildPlan, staged: StagedLinker, texts: Stage | None, same_space: bool) -> StagedLinker:
    if not texts:
        return staged
    settings = Settings(**{name: getattr(plan.settings, name) for name in ("seed", "network", "examples")})
    given = {"corrections": plan.corrections, "texts": texts, "settings": settings, "same_space": same_space}
    taught = work.run_here("examples", teach_examples, **given, staged=staged)
    return replace(staged, scoring=Scoring(**taught["scoring"])).plus(taught, *taught["tables"])
