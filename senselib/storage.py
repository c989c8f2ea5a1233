"""Files and folders on a local disk or in a data lake, reached without a JVM."""

import os
import re
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any
from urllib.parse import unquote, urlsplit

import pyarrow as pa
from pyarrow import fs as arrow_fs

from senselib.errors import InputError

CATALOG_PREFIX = "table:"
S3_SCHEMES = ("s3", "s3a", "s3n")
_OBJECT_STORES = (*S3_SCHEMES, "gs", "gcs", "abfs", "abfss")  # an object appears whole, and cannot be renamed
_COPY_BYTES = 4 << 30  # S3 copies at most 5 GB in one request
_CHUNK_BYTES = 8 << 20

Options = tuple[tuple[str, Any], ...]


@dataclass(frozen=True, repr=False)
class Location:
    """An absolute local path or a URI. It pickles, so executors can open it too."""

    uri: str
    s3_options: Options = ()

    @classmethod
    def of(cls, place: "str | os.PathLike[str] | Location", s3_options: Options = ()) -> "Location":
        if isinstance(place, Location):
            return replace(place, s3_options=s3_options or place.s3_options)
        text = os.fspath(place)
        if is_in_catalog(place):
            raise InputError(
                f"{text}: only `build` and the commands that write a table reach a catalog, for --corpus, --network, "
                f"--examples and a table's --out. Give files here, such as a Delta table's folder or ./{text}."
            )
        if text.startswith("file:/"):
            text = unquote(re.sub("^file:(//[^/]*)?", "", text))
        elif one_slash := re.match("([A-Za-z][A-Za-z0-9]+):/(?!/)(.*)", text):
            text = _without_authority(*one_slash.groups())
        if "://" in text:
            return cls(text.rstrip("/"), s3_options)
        return cls(os.path.abspath(os.path.expanduser(text)), s3_options)

    def __str__(self) -> str:
        return self.uri

    def __repr__(self) -> str:
        return f"Location({self.uri!r})"

    def __truediv__(self, name: str) -> "Location":
        return replace(self, uri=f"{self.uri.rstrip('/')}/{name}")

    @property
    def scheme(self) -> str:
        """The URI's scheme, or "" for a local path."""
        return "" if self.uri.startswith("/") else self.uri.partition("://")[0]

    @property
    def name(self) -> str:
        return self.uri.rpartition("/")[2]

    @property
    def parent(self) -> "Location":
        return replace(self, uri=self.uri.rpartition("/")[0] or "/")

    @property
    def replaces_in_one_step(self) -> bool:
        """Whether `move_to` leaves the old file or the new at every moment. HDFS deletes, and then renames."""
        return not self.scheme or self.scheme in _OBJECT_STORES

    @property
    def fs(self) -> arrow_fs.FileSystem:
        root = f"{self.scheme}://{urlsplit(self.uri).netloc}/" if self.scheme else ""
        return _file_system(root, self.s3_options)

    @property
    def path(self) -> str:
        """The path as `fs` names it."""
        if not self.scheme:
            return self.uri
        authority, _, rest = self.uri.partition("://")[2].partition("/")
        if self.scheme in ("hdfs", "viewfs"):
            return f"/{rest}"
        return f"{authority.partition('@')[0]}/{rest}".rstrip("/")

    def info(self) -> arrow_fs.FileInfo:
        return self.fs.get_file_info(self.path)

    def exists(self) -> bool:
        return self.info().type != arrow_fs.FileType.NotFound

    def is_folder(self) -> bool:
        return self.info().type == arrow_fs.FileType.Directory

    def contains(self, other: "Location") -> bool:
        """Whether `other` is this place or lies below it."""
        outer, inner = (place.path if place.scheme else os.path.realpath(place.uri) for place in (self, other))
        return f"{inner}/".startswith(f"{outer.rstrip('/')}/")

    def children(self) -> list["Location"]:
        return [self / name for name in self._list(recursive=False)]

    def files(self) -> dict[str, arrow_fs.FileInfo]:
        """Every file below this folder, by relative path, in order."""
        return {name: info for name, info in self._list(recursive=True).items() if info.is_file}

    def _list(self, recursive: bool) -> dict[str, arrow_fs.FileInfo]:
        infos = self.fs.get_file_info(arrow_fs.FileSelector(self.path, allow_not_found=True, recursive=recursive))
        prefix = len(self.path.rstrip("/")) + 1
        return {info.path[prefix:]: info for info in sorted(infos, key=lambda info: info.path)}

    def open(self) -> pa.NativeFile:
        """The file's bytes as stored, seekable."""
        return self.fs.open_input_file(self.path)

    def read_bytes(self) -> bytes:
        with self.open() as file:
            return file.read()

    @contextmanager
    def create(self) -> Iterator[pa.NativeFile]:
        """Write a file that appears whole or not at all."""
        if self.scheme in _OBJECT_STORES:
            # Arrow cannot abandon an upload, so none starts until the content is whole.
            with tempfile.NamedTemporaryFile() as spool:
                with pa.OSFile(spool.name, "wb") as file:
                    yield file
                arrow_fs.copy_files(
                    spool.name,
                    self.path,
                    source_filesystem=arrow_fs.LocalFileSystem(),
                    destination_filesystem=self.fs,
                    chunk_size=_CHUNK_BYTES,
                )
            return
        self.parent.make_folder()
        draft = self.parent / f".{self.name}.{uuid.uuid4().hex}.tmp"
        try:
            with self.fs.open_output_stream(draft.path, compression=None) as file:
                yield file
            draft.move_to(self)
        finally:
            draft.delete()

    def write_bytes(self, content: bytes) -> None:
        with self.create() as file:
            file.write(content)

    def make_folder(self) -> None:
        # S3 has no folders: a key can be written under any prefix.
        if self.scheme not in S3_SCHEMES:
            self.fs.create_dir(self.path)

    def move_to(self, target: "Location") -> None:
        """Move one file, replacing the target."""
        if self.scheme not in _OBJECT_STORES:
            target.parent.make_folder()
            self.fs.move(self.path, target.path)
            return
        if self.info().size <= _COPY_BYTES:
            self.fs.copy_file(self.path, target.path)
        else:
            with self.open() as source, target.create() as sink:
                while chunk := source.read(_CHUNK_BYTES):
                    sink.write(chunk)
        self.delete()

    def delete(self) -> None:
        """Remove the file or the whole folder, if there is one."""
        kind = self.info().type
        if kind == arrow_fs.FileType.Directory:
            self.fs.delete_dir(self.path)
        elif kind == arrow_fs.FileType.File:
            self.fs.delete_file(self.path)


def is_in_catalog(place: object) -> bool:
    return isinstance(place, str) and place.startswith(CATALOG_PREFIX)


def _without_authority(scheme: str, path: str) -> str:
    """Hadoop's `scheme:/path`, which must not be taken for a folder under the working one."""
    if scheme in ("hdfs", "viewfs"):
        return f"{scheme}:///{path}"
    form = f"/dbfs/{path} or a path under /Volumes" if scheme == "dbfs" else f"{scheme}://{path}"
    raise InputError(f"{scheme}:/{path} cannot be opened. Write {form}, or ./{scheme}:/{path} for a local folder.")


@cache
def _file_system(root: str, s3_options: Options) -> arrow_fs.FileSystem:
    scheme = root.partition("://")[0]
    if not scheme:
        return arrow_fs.LocalFileSystem()
    if scheme in S3_SCHEMES:
        from_environment = {
            "endpoint_override": os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL"),
            "region": os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION"),
        }
        options = from_environment | dict(s3_options)
        if not options["endpoint_override"] and "region" not in dict(s3_options):
            with suppress(OSError):  # the bucket need not be in the environment's region
                options["region"] = arrow_fs.resolve_s3_region(urlsplit(root).netloc)
        return arrow_fs.S3FileSystem(**options)
    try:
        return arrow_fs.FileSystem.from_uri(root.replace(":///", "://default/"))[0]
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{root}: cannot open this storage ({error}). Use a local path or an s3a:// URI.") from error
