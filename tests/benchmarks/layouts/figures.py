"""The docs' tables. Each takes the records and yields its header, then its rows."""

from tests.benchmarks.layouts.cells import COMPARED, GAIN, cell, cells


def _held_out(records, name):
    return records.row(name, task="wsd", table="held_out", pos="all")


def _all_sets(records, name, **where):
    return records.row(name, task="wsd", table="results", set="all", pos="all", **where)


def _scws(records, name, senses="all", measure="similarity", pairs="all", **where):
    return records.row(name, task="scws", table="results", senses=senses, measure=measure, pairs=pairs, **where)


def wsd(records):
    yield "Given", "Sets", "F1", "First sense", "Difference"
    for name, title in {"scores": "Counts", "no-counts": "No counts"}.items():
        yield f"{title}; lemma, part of speech and span", "Held out", *cells(_held_out(records, name), *COMPARED)
        yield "", "All three", *cells(_all_sets(records, name), *COMPARED)
    for instances, title in (("ambiguous", "Held out, lemmas with several senses"), ("all", "Held out")):
        row = records.row("scores", table="raw_text", set="held out", instances=instances)
        yield "Counts; only the text, to `tag`", title, *cells(row, *COMPARED)


def similarity(records):
    yield "Set", "`similarity`", "Baseline", "Difference", "With its sense term off", "Owed to senses"
    for title, where in (
        ("SCWS, odd pairs", {"task": "scws", "pairs": "odd"}),
        ("SCWS, all pairs", {"task": "scws", "pairs": "all"}),
        ("WiC dev", {"task": "wic"}),
    ):
        row, off = (records.row("scores", table=t, measure="similarity", **where) for t in ("results", "sense_term"))
        yield title, *cells(row, *COMPARED), *cells(off, "{baseline}", GAIN)


def sense_vectors(records):
    yield "Senses", "AvgSimC", "Difference", "MaxSimC", "Difference"
    for senses in ("network senses", "topic vectors", "GMM senses"):
        rows = (_scws(records, "scores", senses, measure, "odd") for measure in ("AvgSimC", "MaxSimC"))
        yield senses[0].upper() + senses[1:], *(cell for row in rows for cell in cells(row, "{score}", GAIN))


def wordsim(records):
    yield "Set", "Global vectors", "Network AvgSim", "Network MaxSim", "Topics AvgSim", "Topics MaxSim"
    for name in ("WordSim-353", "SimLex-999", "MEN"):
        rows = [
            records.row("scores", set=name, senses=senses, measure=measure)
            for senses in ("network", "topics")
            for measure in ("AvgSim", "MaxSim")
        ]
        yield name, cell(rows[0], "{baseline}"), *map(cell, rows)


def classification(records):
    yield "Task", "Accuracy of `embed`", "Global vectors, weighted alike", "Difference"
    for task in ("newsgroups", "paraphrase"):
        row = records.row("classification", task=task, feature="embed", measure="accuracy")
        yield f"`{task}`", *cells(row, *COMPARED)


def paper_baselines(records):
    yield "Task", "Measure", "Score", "Baseline", "Difference"
    for senses in ("topic vectors", "GMM senses", "network senses"):
        yield "`scws`", f"AvgSimC, {senses}", *cells(_scws(records, "paper", senses, "AvgSimC"), *COMPARED)
    yield "`scws`", "`similarity`", *cells(_scws(records, "paper"), *COMPARED)
    for task, title, where in (
        ("newsgroups", "Accuracy, topics by posterior", {"feature": "posterior", "measure": "accuracy"}),
        ("paraphrase", "Likewise", {"feature": "posterior", "measure": "accuracy"}),
        ("wsd", "F1 on three sets, beside the first sense", {"set": "all", "pos": "all"}),
        ("wic", "Accuracy on dev", {}),
        ("mix", "The heaviest sense is the most frequent, beside chance", {"pos": "all"}),
    ):
        yield f"`{task}`", title, *cells(records.row("paper", task=task, table="results", **where), *COMPARED)


def topics(records):
    yield "Tokens", "`--preset paper`, s", "The script, s", "Faster by", "SCWS AvgSimC", "The script's"
    for ours, plain in zip(*(records.rows("topics", side=side) for side in ("ours", "baseline")), strict=True):
        seconds, scores = ((cell(ours, template), cell(plain, template)) for template in ("{seconds:.0f}", "{scws}"))
        yield f"{ours.get('tokens', 0) / 1e6:.1f}M", *seconds, cell(plain, "{ratio}×"), *scores


def link_command(records):
    yield "Job", "Network", "Rows", "Seconds", "Tokens a CPU second"
    for row in records.rows("link-command"):
        yield cells(row, "`{job}`", "{network}", "{rows:,}", "{seconds}", "{tokens_a_second:,}")


def kernels(records):
    yield "Work", "Baseline", "Ours, s", "Baseline's", "Faster by", "GB", "Quality"
    wordsim = "word similarity {wordsim} against {baseline_wordsim}"
    for name, where, work, baseline, quality in (
        ("word2vec", {"algorithm": "cbow"}, "CBOW, 6M tokens, 3 epochs", "gensim with `corpus_file`", wordsim),
        ("word2vec", {"algorithm": "skipgram"}, "Skip-gram, likewise", "Likewise", wordsim),
        ("mllib", {}, "Skip-gram, 1.5M tokens, 1 epoch, no subsampling", "MLlib on one partition", "not compared"),
        ("lda", {}, "20 topics, 6M tokens", "MLlib's LDA", "perplexity {perplexity:,} against {baseline_perplexity:,}"),
        ("sentence-topics", {}, "Topics of {sentences:,} sentences", "gensim", "same top topic {same_top_topic:.1%}"),
        ("gmm", {}, "GMMs of {words:,} words", "scikit-learn for each", "not compared"),
        (
            "mix",
            {},
            "{lemmas:,} exact mixes",
            "SLSQP for each",
            "loss lower for {lower_loss}, higher for {higher_loss}",
        ),
    ):
        row = records.row(name, **where)
        yield cells(row, work, baseline, "{ours_s}", "{baseline_s}", "{ratio:g}×", "{peak_gb}", quality)


def growth(records):
    yield "Input", "Seconds", "GB in all", "JVM", "Driver", "Largest worker"
    for title, row in (
        *((row["work"], row) for row in _current(records, "small-builds")),
        ("64M tokens and WordNet", records.row("full", corpus="full")),
        ("200,000 senses, 2M edges", records.row("graph", senses=200_000)),
        ("2M senses, 20M edges", records.row("graph", senses=2_000_000)),
    ):
        yield title, *cells(row, "{seconds:.0f}", "{total_gb}", "{jvm_gb}", "{driver_gb}", "{worker_gb}")


def shards(records):
    rows = records.rows("shards")
    yield "Shards", *(str(row["shards"]) for row in rows)
    yield "Word similarity", *(str(row["wordsim"]) for row in rows)


def headline(records):
    """The peers' figures are from single runs of Gilda 1.6 and Annif 1.5, outside this repository."""
    yield "Task, with no labels", "senselib", "Baseline", "Another tool"
    for name, title, peer in (
        ("BC5CDR", "Diseases in abstracts, F1", "65.6, Gilda"),
        ("CRAFT, UBERON", "Anatomy in articles, F1", ""),
    ):
        yield (
            title,
            *cells(records.row("fields", set=name, weights="left out"), "{score}", "{baseline}, finder alone"),
            peer,
        )
    for name, title, measure in (
        ("Job adverts, ESCO", "Occupations in job adverts, links right", "links right"),
        ("CoarseWSD", "Ten ambiguous nouns, mean accuracy", "accuracy, mean over terms"),
    ):
        ours, finder = records.row("fields", set=name, weights="left out").get(measure, ("", ""))
        yield title, str(ours), f"{finder}, finder alone", ""
    row = records.row("subjects", given="No labels; FAO left out of the fit")
    yield (
        "Subjects of FAO's documents, F1",
        *cells(row, "{score}", "{baseline}, commonest links"),
        "34.1, Annif with 50 labelled",
    )
    row = records.row("naming", set="MELO, English")
    yield "Job titles, right first", *cells(row, "{score}", "{baseline}, character TF-IDF"), ""


def _current(records, name):
    """The rows of this release, which come before those of an earlier one."""
    return records.rows(name, release=records.row(name).get("release"))


def link_speed(records):
    yield "Linking", "Words a CPU second", "spaCy's", "Times spaCy's", "Loading, CPU s", "GB"
    for row in _current(records, "link-speed"):
        way = {"batches": "In batches", "documents": "A document at a time"}[row["way"]]
        yield cells(row, way, "{words_a_second:,}", "{spacy_words_a_second:,}", "{ratio}", "{load_s}", "{link_gb}")


def waiting(records):
    yield "With Wikipedia and WordNet", "CPU seconds", "GB"
    for row in _current(records, "cold-start"):
        yield cells(row, "{work}", "{cpu_s}", "{peak_gb}")
    for row in _current(records, "report"):
        yield cells(row, f"`senselib report{' --corpus' * row['corpus']}`, {{megabytes}} MB", "{cpu_s}", "{peak_gb}")


def more_wiki(records):
    yield "Build", "SCWS", "Global", "Difference", "Odd pairs' difference", "Newsgroups", "Global", "Difference"
    for name, title in {
        "more-paper": "Paper preset",
        "more-paper-50": "Paper preset",
        "more-default": "Default",
    }.items():
        scws, odd = (
            records.row(name, senses="topic vectors", measure="AvgSimC", pairs=pairs) for pairs in ("all", "odd")
        )
        if scws:
            texts = records.row(name, task="newsgroups", feature="posterior", measure="accuracy")
            yield *cells(scws, f"{title}, K = {{topics}}", *COMPARED), cell(odd, GAIN), *cells(texts, *COMPARED)
