"""What the report says about each topic."""

from typing import Any

import numpy as np

from senselib.link.model import Model

_POOR_ALIGNMENT = 0.8  # unrelated unit vectors are at squared distance 2
_SLIVER = 0.1  # of the median topic's text
_ANCHORS_SHOWN = 8


def topic_rows(model: Model) -> list[dict[str, Any]]:
    topics = model.tables.read("topics").to_pylist()
    alignments = {
        row["topic"]: row for row in model.tables.read("alignments", ["topic", "anchors", "error"]).to_pylist()
    }
    sizes = [topic["tokens"] for topic in topics]
    for topic in topics:
        anchors, error = (alignments[topic["topic"]][name] for name in ("anchors", "error"))
        faults = ["has very little text"] if topic["tokens"] < _SLIVER * np.median(sizes) else []
        faults += ["aligns badly with the rest of the corpus"] if error > _POOR_ALIGNMENT else []
        topic |= {"anchors": anchors[:_ANCHORS_SHOWN], "anchor_count": len(anchors), "error": round(error, 3)}
        topic |= {"share": topic["tokens"] / sum(sizes), "fault": " and ".join(faults)}
    return topics
