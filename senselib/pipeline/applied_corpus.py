"""What a job must know of the corpus that it applies a model to, with Spark or without it."""

import logging
from dataclasses import dataclass

from senselib.errors import InputError
from senselib.link.rows import Job
from senselib.readers import ReadOptions
from senselib.readers.problems import quote
from senselib.store.fingerprints import fingerprint

_log = logging.getLogger("senselib")


@dataclass(frozen=True)
class Counts:
    documents: int
    skipped: int
    null_ids: int
    repeated_ids: int  # how many different ids occur more than once
    a_repeated_id: object

    def check(self, id_column: str) -> None:
        """A row names its document only by the id, so each document needs one of its own."""
        remedy = (
            "Name a unique column with --id-column, adding one such as a row number if there is none. A join on it "
            f"gives the rows any other column of the corpus, {id_column!r} too."
        )
        if self.null_ids:
            raise InputError(
                f"{self.null_ids:,} of the documents have no {id_column!r}, so their rows could not be joined back to "
                f"them. {remedy}"
            )
        if self.repeated_ids:
            raise InputError(
                f"Several documents have the {id_column!r} {quote(self.a_repeated_id)} (repeated values in all: "
                f"{self.repeated_ids:,}), so their rows could not be told apart. If they are copies, keep one. {remedy}"
            )
        if self.skipped:
            _log.warning("%d malformed records were skipped.", self.skipped)


def fingerprint_corpus(content: object, job: Job, options: ReadOptions) -> str:
    """Equal for two runs of one model if they give the same rows."""
    columns = [options.text_column, options.id_column, options.topic_column]
    return fingerprint([content, columns, *job.fingerprint])
