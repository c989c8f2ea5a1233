"""A corpus's size, and whether it is enough for the build."""

from collections import Counter

import numpy as np
import pyarrow as pa

from senselib.check.wording import Result
from senselib.maths.alignment import LEAST_SHARED_WORDS
from senselib.plan import Plan, refusals
from senselib.plan.inputs import CorpusFiles
from senselib.readers.corpus.survey import Survey, label_problems
from senselib.store.tables import Tables
from senselib.vectors.analyzer import Analyzer, Sentences

_VOCABULARY_GROWTH = 0.6  # Heaps' exponent, which fits English Wikipedia


def check_corpus(
    plan: Plan, files: CorpusFiles, survey: Survey, labels: dict[str, pa.Table] | None, result: Result
) -> list[str]:
    """Fills in the section on the corpus, and returns the words that are likely to get a vector."""
    settings, text = plan.settings, plan.settings.text
    result["warnings"] += [*files.warnings, *survey.warnings]
    result["problems"] += survey.problems
    words = Analyzer(Tables(0, held=labels or {}), text).sentences(survey.sample if survey.characters else [""])
    counts = Counter(words.words.tolist())
    characters = survey.characters / survey.share
    scale = characters / max(sum(map(len, survey.sample)), 1) or 1
    least, most = settings.word2vec.min_count, settings.word2vec.max_words
    frequent = sum(count >= least for count in counts.values())
    facts = result["corpus"] = {
        "files": len(files.files),
        "documents": round(survey.documents / survey.share),
        "empty_documents": round(survey.empty / survey.share),
        "skipped_records": round(survey.skipped / survey.share),
        "characters": round(characters),
        "tokens": round(counts.total() * scale),
        "vocabulary": min(round(frequent * scale**_VOCABULARY_GROWTH), most),
        "topics": len(survey.topics) if plan.options.topic_column else None,
        "estimated": scale > 1,
        "share_read": survey.share,
    }
    if survey.problems:
        return []
    if not counts:
        result["problems"].append("The corpus has no words. Check --text-column, and the files.")
        return []
    # A sample may be wrong about the whole corpus, so what it shows is only a warning.
    refused = result["warnings" if facts["estimated"] else "problems"]
    if frequent < refusals.LEAST_WORDS and (len(counts) < refusals.LEAST_WORDS or not plan.rare_words_will_do):
        refused.append(refusals.too_few_words(facts["tokens"], frequent, least))
    elif settings.topics.count:
        result["problems"] += label_problems(survey.topics)
        unusable = refusals.unusable_labels(len(survey.topics)) if plan.options.topic_column else None
        if problem := unusable or _topics_problem(plan, words, counts, scale):
            refused.append(problem)
    if survey.share < 1:
        result["warnings"].append(f"About {survey.share:.0%} of the corpus was read. The build validates the rest.")
    least = least if frequent >= refusals.LEAST_WORDS else 1
    return [word for word, count in counts.most_common(most) if count * scale >= least]


def _topics_problem(plan: Plan, words: Sentences, counts: Counter[str], scale: float) -> str | None:
    """What can be told without fitting the topics."""
    topics = plan.settings.topics
    starts = np.split(words.sentences[:-1], words.texts[1:-1])  # of each text's sentences
    cuts = [len(np.unique((own - own[0]) // refusals.PASSAGE_WORDS)) for own in starts if len(own)]
    documents, passages, tokens = (round(size * scale) for size in (len(cuts), sum(cuts), counts.total()))
    count = 2 if plan.options.topic_column else topics.count  # the others of the user's own topics may be dropped
    if problem := refusals.too_few_for_topics(documents, passages, tokens, count, topics.min_tokens):
        return problem
    if sum(count * scale >= topics.min_count for count in counts.values()) < LEAST_SHARED_WORDS:
        return refusals.NO_TOPIC_ALIGNS
    return None
