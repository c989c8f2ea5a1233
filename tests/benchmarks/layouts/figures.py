"""The docs' tables. Each takes the records and yields its header, then its rows."""

from tests.benchmarks.layouts.cells import COMPARED, GAIN, cell, cells


def _held_out(records, name):
    return records.row(name, task="wsd", table="held_out", pos="all")


def _all_sets(records, name, **where):
    return records.row(name, task="wsd", table="results", set="all", pos="all", **where)


def _scws(records, name, senses="all", measure="similarity", pairs="all", **where):
    return records.row(name, task="scws", table="results", senses=senses, measure=measure, pairs=pairs, **where)


def headline(records):
    yield "Measure", "senselib", "Baseline"
    row = records.row("fields", set="Job adverts, ESCO", weights="left out")
    yield (
        "Job adverts and ESCO, links right, no examples",
        *cells(row, "{links right[0]}", "{links right[1]}, finder alone"),
    )
    for given, title in (("taxonomy", "no examples"), ("examples", "60 labelled articles")):
        row = records.row("craft", ontology="UBERON", given=given)
        finder = max((each["baseline"] for each in records.rows("craft", ontology="UBERON")), default="")
        yield f"Linking CRAFT to UBERON, F1, {title}", cell(row), f"{finder}, finder alone"
    row = records.row("coarsewsd", given="glossary", vectors="own")
    yield "Ten ambiguous nouns, from one-line definitions", *cells(row, "{score}", "{baseline}, finder alone")
    shown = cells(_held_out(records, "scores"), "{score}", "{baseline}, first sense")
    yield "WordNet senses, given SemCor's counts and each lemma, part of speech and span, held-out F1", *shown
    yield "The same without counts", *cells(_held_out(records, "no-counts"), "{score}", "{baseline}, first sense")
    row = _scws(records, "scores", pairs="odd")
    yield "Similarity in context, held-out SCWS pairs", *cells(row, "{score}", "{baseline}, word vectors")
    row = records.row("link-speed")
    yield "`link`, words a CPU second", *cells(row, "{words_a_second:,}", "{spacy_words_a_second:,}, spaCy's matcher")


def craft(records):
    yield "Ontology", "Given", "Precision", "Recall", "F1", "Finder alone", "Difference", "F1 with an encoder"
    for ontology in ("UBERON", "CL"):
        for given, title in (("taxonomy", "The ontology"), ("examples", "and 60 labelled articles")):
            row, encoder = (records.row(name, ontology=ontology, given=given) for name in ("craft", "craft-encoder"))
            yield ontology, title, *cells(row, "{precision}", "{recall}", *COMPARED), cell(encoder)


def _coarsewsd(records, given):
    for vectors, title in (("own", "The set's own text"), ("wikipedia", "Wikipedia")):
        yield title, records.row("coarsewsd", given=given, vectors=vectors)
    yield "Its own text, and an encoder", records.row("coarsewsd-encoder", given=given, vectors="own")


def coarsewsd(records):
    yield "Given", "Vectors from", "Accuracy", "Finder alone", "Difference", "Calibration error"
    for given, title in (("glossary", "The glossary"), ("examples", "and the training labels")):
        for vectors, row in _coarsewsd(records, given):
            yield title, vectors, *cells(row, *COMPARED, "{calibration_error}")


def refusals(records):
    yield "Vectors from", "Uses of the missing sense refused", "Other uses right", "Calibration error"
    for vectors, row in _coarsewsd(records, "glossary without first senses"):
        yield vectors, *cells(row, "{refused}", "{others_right}", "{calibration_error}")


def acronyms(records):
    yield "Set", "Accuracy", "Finder alone", "Difference", "With an encoder"
    for name in ("science", "french"):
        row, encoder = records.row("acronyms", set=name), records.row("acronyms-encoder", set=name)
        yield name.capitalize(), *cells(row, *COMPARED), cell(encoder)


def newsgroups(records):
    yield "Word", "Tags", "Computing's sense, %", "Without the group, %"
    for row in records.rows("newsgroups"):
        yield cells(row, "*{word}*", "{uses:,}", "{with_group}", "{without_group}")


def wsd(records):
    yield "Given", "Sets", "F1", "First sense", "Difference"
    for name, title in {
        "scores": "Counts",
        "no-counts": "No counts",
        "scores-encoder": "Counts and an encoder",
        "semcor-encoder": "Counts, an encoder and SemCor as examples",
        "semcor-exported": "The same, with mpnet as the encoder",
    }.items():
        yield f"{title}; lemma, part of speech and span", "Held out", *cells(_held_out(records, name), *COMPARED)
        yield "", "All three", *cells(_all_sets(records, name), *COMPARED)
    for instances, title in (("ambiguous", "Held out, lemmas with several senses"), ("all", "Held out")):
        row = records.row("scores", table="raw_text", set="held out", instances=instances)
        yield "Counts; only the text, to `tag`", title, *cells(row, *COMPARED)


def wsd_parts(records):
    yield "Instances", "F1", "First sense", "Difference", "A random sense"
    for name in ("senseval2", "semeval2013", "semeval2007"):
        yield name, *cells(records.row("scores", task="wsd", set=name, pos="all"), *COMPARED, "{random}")
    for pos, title in zip("nvar", ("nouns", "verbs", "adjectives", "adverbs"), strict=True):
        yield f"Held-out {title}", *cells(records.row("scores", table="held_out", pos=pos), *COMPARED, "{random}")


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


def ablations(records):
    yield "Settings", "`wsd`", "`mix`", "`similarity`", "Network AvgSimC", "Topics AvgSimC", "Topics MaxSimC"
    for row in records.rows("ablations"):
        settings = ", ".join(f"`{setting}`" for setting in row["settings"]) or "Default"
        yield settings, *(str(row[name]) for name in ("wsd", "mix", "similarity", "network", "topics", "topics_max"))


def _pair(rows, template):
    return " / ".join(cell(row, template) for row in rows) if all(rows) else ""


def paper_scws(records):
    yield "SCWS, AvgSimC / MaxSimC", "Slides", "Paper preset", "Default"
    for title, slides, senses, template in (
        ("Global vectors (Global-DSM)", "67.6 / 67.6", "topic vectors", "{baseline}"),
        ("Topic vectors (Unified-DSM)", "70.2 / 68.0", "topic vectors", "{score}"),
        ("GMM senses (Unified-DSM + GMM)", "69.0 / 68.5", "GMM senses", "{score}"),
    ):
        ours = ([_scws(records, name, senses, m) for m in ("AvgSimC", "MaxSimC")] for name in ("paper", "scores"))
        yield title, slides, *(_pair(rows, template) for rows in ours)


def paper_classification(records):
    yield "F1 / accuracy", "Features", "Slides", "Paper preset", "Default"
    for task, slides in (
        ("newsgroups", ["62.9 / 63.3", "64.5 / 65.5"]),
        ("paraphrase", ["62.0 / 69.2", "64.0 / 69.4"]),
    ):
        for title, published, feature, template in (
            ("Global vectors", slides[0], "posterior", "{baseline}"),
            ("Topics by posterior", slides[1], "posterior", "{score}"),
            ("Topics alike", "", "uniform", "{score}"),
            ("Top topic", "", "top", "{score}"),
        ):
            ours = (
                [records.row(name, task=task, feature=feature, measure=measure) for measure in ("F1", "accuracy")]
                for name in ("paper", "classification")
            )
            yield f"`{task}`", title, published, *(_pair(rows, template) for rows in ours)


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


def link_speed(records):
    yield "Taxonomy", "Words a CPU second", "spaCy's", "Times spaCy's", "Loading, CPU s", "Linking, GB", "Building"
    speeds = "{words_a_second:,}", "{spacy_words_a_second:,}", "{ratio}", "{load_s}", "{link_gb}"
    for row in records.rows("link-speed"):
        way = {"batches": "in batches", "documents": "a document at a time"}[row["way"]]
        yield f"UBERON, {way}, at {row['release']}", *cells(row, *speeds), ""
    yield (
        "A million labels, in batches",
        *cells(records.row("million-labels"), *speeds, "{seconds:.0f} s, {total_gb} GB"),
    )


def rebuild(records):
    yield "CRAFT with", "First build", "Again, with examples"
    for ontology in ("UBERON", "CL"):
        rows = (records.row("craft", ontology=ontology, given=given) for given in ("taxonomy", "examples"))
        yield ontology, *(cell(row, "{build_s:.0f} s") for row in rows)


def waiting(records):
    yield "Work", "Release", "Time", "Times a read of `senses`", "GB"
    for row in records.rows("cold-start"):
        yield cells(row, "{work}", "{release}", "{cpu_s} s of CPU", "{times_read}", "{peak_gb}")
    for row in records.rows("demo"):
        yield "`senselib demo`", *cells(row, "{release}", "{seconds:.0f} s"), "", cell(row, "{total_gb}")


def topics(records):
    yield "Pipeline", "Seconds", "GB", "SCWS AvgSimC"
    for side, title in (("ours", "`--preset paper`"), ("baseline", "A plain script")):
        yield title, *cells(records.row("topics", side=side), "{seconds:.0f}", "{total_gb}", "{scws}")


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


def wordnet(records):
    yield "The command", "Spark's start", "Its sweeps", "The sweeps in NumPy", "GB"
    times = "{seconds:.0f} s", "{spark_start_s:.0f} s", "{stages[sweeps]:.0f} s", "{numpy_s} s"
    yield cells(records.row("wordnet"), *times, "{total_gb}")


def growth(records):
    yield "Input", "Seconds", "GB in all", "JVM", "Driver", "Largest worker"
    for title, row in (
        ("6M tokens", records.row("full", corpus="small")),
        ("64M tokens and WordNet", records.row("full", corpus="full")),
        (f"The same at {records.row('full-earlier').get('release')}", records.row("full-earlier")),
        ("200,000 senses, 2M edges", records.row("graph", senses=200_000)),
        ("2M senses, 20M edges", records.row("graph", senses=2_000_000)),
    ):
        yield title, *cells(row, "{seconds:.0f}", "{total_gb}", "{jvm_gb}", "{driver_gb}", "{worker_gb}")


def stages(records):
    longest = {name: time for name, time in records.row("full", corpus="full")["stages"].items() if time >= 10}
    yield list(longest)
    yield [f"{seconds:.0f}" for seconds in longest.values()]


def shards(records):
    rows = records.rows("shards")
    yield "Shards", *(str(row["shards"]) for row in rows)
    yield "Word similarity", *(str(row["wordsim"]) for row in rows)
