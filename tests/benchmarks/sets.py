"""The labelled sets of linking. Sets of one family share their text or their makers, and are left out together."""

from dataclasses import dataclass

from tests.benchmarks import inputs, linking


@dataclass(frozen=True)
class Set:
    name: str  # of its kept model
    title: str
    folder: str
    network: str
    tuning: tuple[str, ...] = ("train.csv",)
    test: str = "test.csv"
    complete: bool = True  # every mention in its documents is labelled
    unused: str | None = None  # concepts that its annotators never used
    language: str | None = None
    without: str | None = None  # each word's "first" or "last" sense is taken out of the network

    @property
    def family(self):
        return self.folder.partition("-")[0]

    def path(self, name):
        return inputs.DATA / self.folder / name

    def model(self, encoder=None):
        network, name = self.path(self.network), linking.kept_name(self.name, encoder)
        if self.without:
            network, name = linking.without_senses(self.without) / "glossary.csv", f"{name}-without-{self.without}"
        flags = linking.arguments(self.path(""), network, encoder)
        return inputs.kept(name, *flags, *(["--set", f"text.language={self.language}"] if self.language else []))[0]

    def test_labels(self):
        return (linking.without_senses(self.without) if self.without else self.path("")) / self.test


def _craft(name):
    files = f"{name}.obo.gz", (f"{name}.train.csv", f"{name}.dev.csv"), f"{name}.test.csv"
    return Set(f"craft-{name}", f"CRAFT, {name}", "craft", *files, unused=f"{name}.unused-classes.txt")


def _sample(name, title, folder, network):
    """It has no training split, so a score is fair only with the set left out of the fit."""
    return Set(name, title, folder, f"../taxonomies/{network}", ("test.csv",), complete=False)


FIELDS = [
    _craft("UBERON"),
    _craft("CL"),
    Set("bc5cdr", "BC5CDR", "bc5cdr-disease", "glossary.csv.gz"),
    Set("bb-norm", "BB-norm", "bb-norm", "OntoBiotope.obo.gz"),
    Set("annoctr", "AnnoCTR", "annoctr", "glossary.csv", ("train.csv", "dev.csv")),
    _sample("adverts", "Job adverts, ESCO", "esco-job-adverts", "esco"),
    _sample("uat", "Astronomy, UAT", "uat-arxiv-abstracts", "UAT.rdf.gz"),
]
COARSEWSD = [
    Set("coarsewsd-own", title, "coarsewsd", "glossary.csv", complete=False, without=without)
    for title, without in (("CoarseWSD", None), ("No first senses", "first"), ("No last senses", "last"))
]
ACRONYMS = [
    Set(f"acronyms-{name}", f"Acronyms, {name}", f"acronyms-{name}", "glossary.csv", complete=False, language=language)
    for name, language in (("science", "en"), ("french", "fr"))
]
