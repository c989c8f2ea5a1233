"""What labelling tools export, as rows of examples that hold their own text."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from senselib.errors import InputError
from senselib.readers.files.json_files import JSON_SUFFIXES, json_records
from senselib.readers.files.streams import first_bytes, read_lines, suffix_of, whole_bytes
from senselib.readers.options import ReadOptions
from senselib.readers.problems import quote
from senselib.storage import Location

PROPOSED = "senselib_spans"  # in a task for Label Studio: the spans that it was sent with
_TOOLS = "Label Studio, doccano, Prodigy or MedCATtrainer"
_PASSAGE = re.compile(r"([^|\t]+)\|[ta]\|(.*)")
_TITLE = re.compile(rb"\W*[^|\t\n,;]+\|t\|")
_BOUND = re.compile(r"(T\d+)\t\S+ (\d+) (\d+)((?:;\d+ \d+)*)\t(.*)")
_REFERENCE = re.compile(r"N\d+\t\S+ (\w+) (\S+)(?:\t.*)?")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_OF_BRAT = ("txt", "conf", "stats_cache")

Record = dict[str, Any]


class Label(NamedTuple):
    start: int
    end: int
    concept_id: str | None
    token: str | None = None


class Annotated(NamedTuple):
    """One person's labels of one text. A None stands for one that says nothing of a span's concept."""

    place: str
    text: str
    labels: list[Label | None]


def belongs_to_brat(file: Location, files: set[Location]) -> bool:
    """Its texts and settings, which are no examples themselves."""
    has_labels = file.parent / f"{file.name.rpartition('.')[0]}.ann" in files
    return suffix_of(file) in _OF_BRAT and (has_labels or suffix_of(file) != "txt")


def read_annotated(file: Location, options: ReadOptions) -> list[Annotated] | None:
    """None if it is no tool's file."""
    if suffix_of(file) == "ann":
        return [_brat(file, options)]
    if suffix_of(file) not in JSON_SUFFIXES:
        return list(_pubtator(file, options)) if _TITLE.match(first_bytes(file, 200)) else None
    found: list[Annotated] = []
    for place, record in json_records(file, options):
        try:
            found += _medcat(place, record) if "projects" in record else _of_task(place, record)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise InputError(
                f"{place}: is not an export of {_TOOLS} that has the texts ({type(error).__name__}: {error}). "
                "Export it again with them, or give a table with the columns text, start, end and concept_id."
            ) from None
    return found


def _brat(file: Location, options: ReadOptions) -> Annotated:
    if not (source := file.parent / f"{file.name.rpartition('.')[0]}.txt").exists():
        raise InputError(f"{file}: its text, {source.name}, is not beside it.")
    lines = [line for _, line in read_lines(file, options)]
    concepts: dict[str, list[str]] = {}
    for reference in filter(None, map(_REFERENCE.fullmatch, lines)):
        concepts.setdefault(reference[1], []).append(reference[2])
    labels: list[Label | None] = []
    for line in (line for line in lines if line.startswith("T")):
        if not (bound := _BOUND.fullmatch(line)):
            raise InputError(f"{file}: {quote(line)} is not a span as brat writes one. Correct it.")
        name, start, end, further_parts, token = bound.groups()
        is_whole = name in concepts and not further_parts
        labels.append(Label(int(start), int(end), "|".join(concepts[name]), token) if is_whole else None)
    # brat counts a line's end as it is stored.
    return Annotated(str(file), whole_bytes(source).decode(options.encoding, "replace"), labels)


def _pubtator(file: Location, options: ReadOptions) -> Iterator[Annotated]:
    passages: dict[str, list[str]] = {}
    labels: dict[str, list[Label | None]] = {}
    for number, line in read_lines(file, options):
        name, *cells = line.split("\t")
        if passage := _PASSAGE.fullmatch(line):
            passages.setdefault(passage[1], []).append(passage[2])
        elif name not in passages or len(cells) < 3:
            raise InputError(f"{file}, line {number}: {quote(line)} is no PubTator line of a document above it.")
        elif len(cells) > 2 and cells[0].isdigit() and cells[1].isdigit():  # the others are relations
            # -1 says that the vocabulary has no such concept.
            ids = [concept for concept in re.split("[|+,;]", "".join(cells[4:5])) if concept.strip("- ")]
            concept = "|".join(concept for concept in ids if concept != "-1") or None
            labels.setdefault(name, []).append(Label(int(cells[0]), int(cells[1]), concept, cells[2]) if ids else None)
    return (Annotated(f"{file}, document {name}", " ".join(passages[name]), labels[name]) for name in labels)


def _medcat(place: str, export: Record) -> Iterator[Annotated]:
    """A span that was marked wrong means none of the concepts, unless another was put in its place."""
    for project in export["projects"]:
        for document in project["documents"]:
            spans = [span for span in document["annotations"] if span.get("validated", True)]
            meant = [span for span in spans if not any(map(span.get, ("deleted", "killed", "irrelevant")))]
            labels = [Label(span["start"], span["end"], span["cui"], span.get("value")) for span in meant]
            taken = {label[:2] for label in labels}
            wrong = {(span["start"], span["end"]) for span in spans if not span.get("irrelevant")} - taken
            labels += [Label(start, end, None) for start, end in sorted(wrong)]
            unjudged = [None] * (len(document["annotations"]) - len(spans))
            within = f"{place}, project {project.get('id')}, document {document.get('id')}"
            yield _in_code_points(within, document["text"], [*labels, *unjudged], False)


def _of_task(place: str, record: Record) -> Iterator[Annotated]:
    if isinstance(data := record.get("data"), dict):  # Label Studio's; its predictions are nobody's word
        for number, annotation in enumerate(record.get("annotations", ()), 1):
            if not annotation.get("was_cancelled"):
                spans = [result["value"] for result in annotation["result"] if "start" in result.get("value", ())]
                yield _with_removed(f"{place}, annotation {number}", data, spans)
    elif "spans" in record or "answer" in record:  # Prodigy's
        spans = record.get("spans") or []
        if "accept" in record and len(spans) == 1:  # its candidates were offered as options
            spans = [spans[0] | {"kb_id": record["accept"]}]
        labels = [_label(span) if record.get("answer", "accept") == "accept" else None for span in spans]
        yield _in_code_points(place, record["text"], labels, False)
    elif "annotation_id" in record:  # Label Studio's short form
        yield _with_removed(place, record, record.get("label", []))
    else:  # doccano's
        spans = record["entities"] if "entities" in record else record["labels" if "labels" in record else "label"]
        yield _in_code_points(place, record["text"], list(map(_label, spans)), True)


def _with_removed(place: str, data: Record, spans: list[Record]) -> Annotated:
    """A link that was sent, and that the person deleted, means none of the concepts."""
    annotated = _in_code_points(place, data["text"], list(map(_label, spans)), False)
    kept = [label for label in annotated.labels if label]
    for start, end in data.get(PROPOSED, ()):
        if not any(label.start < end and start < label.end for label in kept):
            annotated.labels.append(Label(start, end, None))
    return annotated


def _label(span: Record | list) -> Label | None:
    if not isinstance(span, dict):
        span = dict(zip(("start", "end", "label"), span, strict=True))
    named = next((span[key] for key in ("kb_id", "labels", "label") if key in span), None)
    if not (ids := [str(name) for name in (named if isinstance(named, list) else [named]) if name]):
        return None
    start, end = (int(span[side if side in span else f"{side}_offset"]) for side in ("start", "end"))
    return Label(start, end, "|".join(name for name in ids if not name.startswith("NIL")) or None, span.get("text"))


def _in_code_points(place: str, text: str, labels: list[Label | None], usually_utf16: bool) -> Annotated:
    """Browsers count two for an emoji, and a tool's versions differ in passing that on. The spans show which."""
    if _ASTRAL.search(text):
        units = text.encode("utf-16-le", "replace")

        def counted(offset: int) -> int:
            return len(units[: 2 * offset].decode("utf-16-le", "ignore"))

        others = [label and label._replace(start=counted(label.start), end=counted(label.end)) for label in labels]
        readings = (others, labels) if usually_utf16 else (labels, others)
        labels = max(readings, key=lambda reading: sum(_fits(text, label) for label in reading if label))
    return Annotated(place, text, labels)


def _fits(text: str, label: Label) -> bool:
    token, cuts = (
        text[label.start : label.end],
        (text[max(at - 1, 0) : at + 1] for at in label[:2] if 0 < at < len(text)),
    )
    if label.token:
        return token == label.token
    return len(token.strip()) == label.end - label.start and not any(map(str.isalnum, cuts))
