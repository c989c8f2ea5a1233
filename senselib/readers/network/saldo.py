"""SALDO, the Swedish semantic network, in Språkbanken's LMF."""

from senselib.readers.files.xml_stream import Element, children, fault, need, read_elements
from senselib.readers.network.builder import NetworkBuilder
from senselib.readers.network.languages import language_code
from senselib.readers.network.neutral import Network
from senselib.readers.problems import quote, some
from senselib.storage import Location


def read_saldo(file: Location) -> Network:
    lexicon, language = NetworkBuilder(file), None
    wordless = []
    for element in read_elements(file, ("LexicalEntry",)):
        if not lexicon.glosses:  # the first entry still has the lexicon's own features before it
            features = _features(element.getparent())
            language = language or language_code(features.get("language"))
        forms = [_features(form) for lemma in children(element, "Lemma") for form in (*lemma, lemma)]
        forms = [form for form in forms if form.get("writtenForm")]
        for sense in children(element, "Sense"):
            name = need(sense, "id", file)
            if name in lexicon.glosses:
                raise fault(file, sense, f"sense id {quote(name)} is repeated. Make it unique.")
            if forms:
                # Of several spellings, the one that the sense is named after.
                stem = name.rpartition("..")[0]
                form = next((form for form in forms if form["writtenForm"].replace(" ", "_") == stem), forms[0])
                lexicon.add_sense(name, form["writtenForm"], name, form.get("partOfSpeech"))
            else:
                lexicon.glosses[name] = None
                wordless.append(name)
            for relation in children(sense, "SenseRelation"):
                label = _features(relation).get("label") or "other"
                lexicon.links += [(name, target, label) for target in need(relation, "targets", file).split()]
    if wordless:
        lexicon.warnings.append(f"{file}: left out senses that have no lemma, with their relations: {some(wordless)}.")
    return lexicon.network([file], language)


def _features(element: Element) -> dict[str, str]:
    return {feat.get("att", ""): feat.get("val", "") for feat in children(element, "feat")}
