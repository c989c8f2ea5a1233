"""The benchmarks, read in the formats that they were published in."""

import json
import math
import re
import tarfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile
from typing import TypeVar

from lxml import etree

from senselib.errors import InputError
from senselib.readers.files.sheets import Sheet
from senselib.readers.files.streams import read_lines
from senselib.readers.options import ReadOptions
from senselib.readers.problems import quote
from senselib.storage import Location

_POS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
_KEY_POS = dict(zip("12345", "nvara", strict=True))  # by the first digit of a sense key
_WORD_PAIRS = {  # file, and the column of its score
    "WordSim-353": (r"(combined|wordsim-?353)\.(tab|csv|tsv)", 2),
    "SimLex-999": (r"simlex-?999\.txt", 3),
    "MEN": (r"MEN_dataset_natural_form_full", 2),
}

_MOST_GRADED = 2000  # of one lemma; every pair of them is compared
_UTF8 = ReadOptions()
_XML = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)

Item = TypeVar("Item")
Row = TypeVar("Row")
Occurrence = tuple[list[str], int]


@dataclass(frozen=True)
class Pair:
    a: Occurrence
    b: Occurrence
    gold: float
    number: int = 0


@dataclass(frozen=True)
class Instance:
    id: str
    tokens: list[str]  # the whole document
    index: int
    lemma: str
    pos: str | None
    gold: set[str]


def _matching(data: Location, pattern: str) -> list[Location]:
    if not data.exists():
        raise InputError(f"--data {data} does not exist. Give the benchmark's file or folder.")
    files = [data / name for name in data.files()] if data.is_folder() else [data]
    return [file for file in files if re.fullmatch(pattern, file.name, re.IGNORECASE)]


def _find(data: Location, pattern: str, example: str) -> list[Location]:
    if found := _matching(data, pattern):
        return found
    raise InputError(f"--data {data} has no file like {example}. Give the benchmark's folder, as published.")


def _one(data: Location, pattern: str, example: str) -> Location:
    """Files in one folder are taken for one set, as WordSim-353's combined.csv and combined.tab are."""
    first, *others = _find(data, pattern, example)
    if rival := next((file for file in others if file.parent != first.parent), None):
        raise InputError(f"--data {data} has both {first} and {rival}. Give the folder of the one to score.")
    return first


def _parse(file: Location, parse: Callable[[str], Item], layout: str, header: str | None = None) -> list[Item]:
    """Above the first item there may be comments, which start with #, and a line that starts as `header` does."""

    def is_heading(number: int, line: str) -> bool:
        if not line.startswith("#"):
            return bool(header and re.match(header, line, re.IGNORECASE))
        try:
            parse(line.lstrip("# "))
        except (ValueError, LookupError):
            return True
        raise InputError(f"{file}, line {number}: {quote(line)} may be an item or a comment. Remove the # or the line.")

    lines = ((number, line) for number, line in read_lines(file, _UTF8) if re.search(r"[^\s,;]", line))
    return _parse_rows(file, dropwhile(lambda numbered: is_heading(*numbered), lines), parse, layout)


def _parse_rows(
    file: Location, rows: Iterable[tuple[int, Row]], parse: Callable[[Row], Item], layout: str
) -> list[Item]:
    items: list[Item] = []
    for number, row in rows:
        try:
            items.append(parse(row))
        except (ValueError, LookupError) as error:
            raise InputError(f"{file}, line {number}: {quote(row)} is not {layout}.") from error
    if not items:
        raise InputError(f"{file} has no lines of {layout}.")
    return items


def _rating(field: str) -> float:
    if not math.isfinite(rating := float(field.replace(",", "."))):
        raise ValueError(field)
    return rating


def scws(data: Location) -> list[Pair]:
    def occurrence(context: str) -> Occurrence:
        before, word, after = re.split("</?b>", context)
        return [*before.split(), word.strip(), *after.split()], len(before.split())

    def pair(line: str) -> Pair:
        fields = line.split("\t")
        return Pair(occurrence(fields[5]), occurrence(fields[6]), _rating(fields[7]), int(fields[0]))

    file = data if data.exists() and not data.is_folder() else _one(data, r"ratings\.txt", "ratings.txt")
    return _parse(file, pair, "SCWS's id, two words, two contexts with <b> marks and rating, parted by tabs")


def wic(data: Location, split: str) -> list[Pair]:
    def uses(line: str) -> tuple[Occurrence, Occurrence]:
        _, _, places, *sentences = line.split("\t")
        a, b = ((text.split(" "), int(at)) for text, at in zip(sentences, places.split("-"), strict=True))
        if any(at >= len(tokens) for tokens, at in (a, b)):
            raise IndexError(places)
        return a, b

    texts, labels = (_one(data, rf"{split}\.{kind}\.txt", f"{split}.{kind}.txt") for kind in ("data", "gold"))
    pairs = _parse(texts, uses, "WiC's word, part of speech, positions and two sentences, parted by tabs")
    gold = _parse(labels, lambda line: {"T": 1, "F": 0}[line.strip().upper()], "T or F")
    if len(pairs) != len(gold):
        raise InputError(f"{texts} has {len(pairs)} pairs but {labels} has {len(gold)} labels.")
    return [Pair(*pair, label) for pair, label in zip(pairs, gold, strict=True)]


def word_pairs(data: Location) -> Iterator[tuple[str, list[tuple[str, str, float]]]]:
    _find(data, "|".join(pattern for pattern, _ in _WORD_PAIRS.values()), "combined.tab, SimLex-999.txt or MEN's")
    for name, (pattern, column) in _WORD_PAIRS.items():
        if _matching(data, pattern):
            yield name, _word_pairs(_one(data, pattern, name), column)


def _word_pairs(file: Location, column: int) -> list[tuple[str, str, float]]:
    def pair(cells: list[str] | str) -> tuple[str, str, float]:
        if isinstance(cells, str) or not (cells[0].strip() and cells[1].strip()):
            raise ValueError(cells)
        return cells[0].strip(), cells[1].strip(), _rating(cells[column])

    layout, sheet = "two words and a score", Sheet(file, _UTF8, required=[["word 1", "# word 1"], ["word 2"]])
    if sheet.found:
        return _parse_rows(file, sheet.rows(), pair, layout)
    # A comma between digits is a decimal mark.
    return _parse(file, lambda line: pair(re.split(r"[\s;]+|(?<!\d),\s*", line.strip())), layout, r"\W*word[ _]?1")


def paraphrases(data: Location, split: str) -> list[tuple[int, str, str]]:
    def pair(line: str) -> tuple[int, str, str]:
        label, _, _, a, b = line.split("\t")
        return int(label), a, b

    file = _one(data, rf"msr_paraphrase_{split}\.txt", f"msr_paraphrase_{split}.txt")
    return _parse(file, pair, "a label, two ids and two sentences, parted by tabs", header="quality")


def wsd_sets(data: Location) -> Iterator[tuple[str, list[Instance]]]:
    names = dict.fromkeys(
        file.name[: -len(".data.xml")] for file in _find(data, r".+\.data\.xml", "senseval2.data.xml")
    )
    # The framework's ALL repeats the sets that lie beside it.
    for name in [name for name in names if name != "ALL"] or names:
        file = _one(data, re.escape(f"{name}.data.xml"), name)
        (key_file,) = _find(file.parent / f"{name}.gold.key.txt", ".*", f"{name}.gold.key.txt")
        gold: dict[str, set[str]] = {}
        for instance, *senses in (line.split() for _, line in read_lines(key_file, _UTF8)):
            gold.setdefault(instance, set()).update(senses)
        try:
            instances = []
            for text in etree.fromstring(file.read_bytes(), _XML).iter("text"):
                words = [word for sentence in text for word in sentence]
                tokens = [word.text or "" for word in words]
                instances += [
                    Instance(
                        word.attrib["id"],
                        tokens,
                        at,
                        word.attrib["lemma"],
                        _POS.get(word.get("pos")),
                        gold[word.get("id")],
                    )
                    for at, word in enumerate(words)
                    if word.tag == "instance"
                ]
        except (etree.XMLSyntaxError, ValueError, KeyError) as error:
            raise InputError(
                f"{file} is not the framework's XML, or {key_file.name} lacks an instance: {error!r}."
            ) from error
        if not instances:
            raise InputError(f"{file} has no <instance> elements.")
        yield name, instances


def _members(data: Location, pattern: str, what: str) -> Iterator[tuple[re.Match[str], str]]:
    """The Latin-1 files whose path matches, in a folder or in the archive that it was published as."""
    found = False
    for archive in _matching(data, r".*\.(tar|tar\.gz|tgz)")[:1]:
        try:
            with archive.open() as source, tarfile.open(fileobj=source) as tar:
                for member in tar:
                    if (match := re.search(pattern, member.name)) and (content := tar.extractfile(member)):
                        found = True
                        yield match, content.read().decode("latin-1")
        except (tarfile.TarError, EOFError) as error:
            raise InputError(f"{archive} is not a whole tar archive ({error}). Download it again.") from error
    for name in data.files() if data.is_folder() and not found else ():
        if match := re.search(pattern, f"{data.name}/{name}"):
            found = True
            yield match, (data / name).read_bytes().decode("latin-1")
    if not found:
        raise InputError(f"--data {data} has no {what}. Give the published archive, or the folder that it unpacks to.")


def newsgroups(data: Location) -> list[tuple[str, str, str]]:
    """(split, group, whole message)"""
    files = _members(data, r"(train|test)/([^/]+)/(\d+)$", "messages under 20news-bydate-train and -test")
    return [(match[1], match[2], text) for match, text in sorted(files, key=lambda file: file[0].groups())]


def semcor(data: Location) -> Iterator[tuple[str, list[Instance]]]:
    """Each document's name and tagged tokens. A token whose sense WordNet 3.0 lacks is only context."""
    for name, text in _members(data, r"tagfiles/(br-\w+)$", "SemCor tagfiles"):
        tokens: list[str] = []
        instances = []
        for attributes, word in re.findall(r"<(?:wf|punc)\b([^>]*)>([^<]*)", text):
            if tag := re.search(r"lemma=(\S+) wnsn=[1-9]\S* lexsn=(\S+)", attributes):
                lemma, senses = tag[1], tag[2].split(";")
                gold, at = {f"{lemma}%{sense}" for sense in senses}, len(tokens)
                instances.append(Instance(f"{name[1]}.{at}", tokens, at, lemma, _KEY_POS[senses[0][0]], gold))
            tokens.append(word.replace("_", " "))
        yield name[1], instances


def semcor_counts(data: Location) -> Counter[str]:
    """How often each sense key is tagged."""
    return Counter(key for _, instances in semcor(data) for instance in instances for key in instance.gold)


@dataclass(frozen=True)
class Graded:
    text: str
    start: int
    end: int
    senses: dict[str, float]  # how well each applies


def graded_senses(data: Location) -> dict[tuple[str, str], list[Graded]]:
    """By lemma and part of speech. SemEval-2013's contexts joined with its key, as JSON lines."""

    def parse(line: str) -> tuple[tuple[str, str], Graded]:
        try:
            row = json.loads(line)
            senses = {sense: _rating(str(weight)) for sense, weight in row["senses"].items()}
            instance = Graded(row["text"] + "", int(row["start"]), int(row["end"]), senses)
        except (TypeError, AttributeError, OverflowError) as error:
            raise ValueError(line) from error
        if min(senses.values()) <= 0 or not 0 <= instance.start < instance.end <= len(instance.text):
            raise ValueError(line)
        return (str(row["lemma"]), str(row.get("pos"))), instance

    lemmas: dict[tuple[str, str], list[Graded]] = {}
    layout = "JSON with a lemma, a text, a start and an end within it, and senses with weights above 0"
    for file in _find(data, r".*\.jsonl(\.\w+)?", "instances.jsonl"):
        for lemma, instance in _parse(file, parse, layout):
            lemmas.setdefault(lemma, []).append(instance)
    if len(largest := max(lemmas.values(), key=len)) > _MOST_GRADED:
        raise InputError(f"--data {data} has {len(largest)} instances of one lemma. Give {_MOST_GRADED} at most.")
    return lemmas
