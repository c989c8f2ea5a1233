"""Links as Label Studio's tasks with pre-annotations. Its export comes back as examples."""

from typing import Any

from senselib.curate.reviewing import Documents, described, linked
from senselib.link.model import Model
from senselib.readers.annotations import PROPOSED

INTERFACE = '<View><Labels name="label" toName="text" value="$options"/><Text name="text" value="$text"/></View>'


def label_studio_tasks(model: Model, documents: Documents) -> list[dict[str, Any]]:
    """A task offers the candidates of its own matches, since a taxonomy has too many concepts to list."""
    found = linked(model, documents.texts, documents.topics)
    tasks: list[dict[str, Any]] = [
        {
            "data": {"id": name, "text": text, "options": {}, PROPOSED: []},
            "predictions": [{"model_version": model.manifest.model_id, "result": []}],
        }
        for name, text in zip(documents.ids, documents.texts, strict=True)
    ]
    for number, match in enumerate(described(model, documents.texts, found, range(len(found)))):
        data, (prediction,) = tasks[match.row]["data"], tasks[match.row]["predictions"]
        data["options"] |= {candidate.concept_id: candidate for candidate in match.candidates}
        if match.concept_id:
            span = {"start": match.start, "end": match.end, "text": data["text"][match.start : match.end]}
            result = {"id": f"link{number}", "from_name": "label", "to_name": "text", "type": "labels"}
            prediction["result"].append(
                result | {"value": span | {"labels": [match.concept_id]}, "score": match.probability}
            )
            data[PROPOSED].append([match.start, match.end])
    for task in tasks:
        # Label Studio shows a value, and stores its alias.
        task["data"]["options"] = [
            {"value": f"{concept.label} ({name})", "alias": name, "hint": concept.gloss or ""}
            for name, concept in task["data"]["options"].items()
        ]
    return tasks
