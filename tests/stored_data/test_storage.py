from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from moto.server import ThreadedMotoServer
from pyarrow.fs import S3FileSystem

from senselib import InputError, storage
from senselib.readers.files.delta import _storage_options
from senselib.storage import Location
from senselib.store.folder import ModelFolder
from senselib.store.s3a import arrow_options, check_writable
from tests.stored_data.test_output_table import write

ROLE = {"aws.credentials.provider": "org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider"}
KEYS = {"access.key": "test", "secret.key": "test"}


def getter(settings):
    return {f"fs.s3a.{key}": value for key, value in settings.items()}.get


@pytest.fixture
def bucket(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    place = {"endpoint": f"http://127.0.0.1:{server.get_host_and_port()[1]}", "endpoint.region": "us-east-1"}
    options = arrow_options(getter(place | KEYS | {"path.style.access": "true"}), "lake")
    S3FileSystem(**dict(options), allow_bucket_creation=True).create_dir("lake")
    yield Location.of("s3a://lake", options)
    server.stop()


def test_on_s3_a_failed_write_leaves_the_old_object_and_a_large_one_is_streamed(bucket, monkeypatch):
    (bucket / "a").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), (bucket / "a").create() as sink:
        sink.write(b"half")
        raise KeyboardInterrupt
    assert (bucket / "a").read_bytes() == b"old"

    class NoCopying(S3FileSystem):
        def copy_file(self, *_):
            raise OSError("too large to copy")

    monkeypatch.setattr(storage, "_file_system", lambda _, options: NoCopying(**dict(options)))
    monkeypatch.setattr(storage, "_COPY_BYTES", 2)
    (bucket / "a").move_to(bucket / "b")
    assert ((bucket / "a").exists(), (bucket / "b").read_bytes()) == (False, b"old")


def test_on_s3_a_model_and_a_partition_are_replaced(bucket, republish):
    for letter in "ab":
        model = ModelFolder(republish(bucket / "model", letter * 16, ["keys"]))
        write(bucket / "links", model, "week=1", [1, 2])
    assert len(model.read("keys")) > 0
    assert list((bucket / "model/keys").files()) == [f"part-00000-{'b' * 16}.parquet"]
    assert sum(name.endswith(".parquet") for name in (bucket / "links").files()) == 2


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        ({"endpoint": "x", "bucket.lake.endpoint": "y"}, {"endpoint_override": "y", "force_virtual_addressing": True}),
        ({"endpoint": "x", "path.style.access": "TRUE"}, {"endpoint_override": "x"}),
        (ROLE | {"assumed.role.arn": "r", "assumed.role.external.id": "e"}, {"role_arn": "r", "external_id": "e"}),
        ({"endpoint": "s3.amazonaws.com"}, {}),
        ({"assumed.role.arn": "unused without its provider"}, {}),
        ({"encryption.algorithm": "AES256", "bucket.other.encryption.algorithm": "SSE-KMS"}, {}),
        (
            KEYS | {"aws.credentials.provider": "a.SimpleAWSCredentialsProvider, b.Vault"},
            {"access_key": "test", "secret_key": "test"},
        ),
    ],
)
def test_sparks_settings_are_followed(settings, options):
    check_writable(getter(settings), "lake")
    assert dict(arrow_options(getter(settings), "lake")) == options


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"encryption.algorithm": "SSE-KMS"}, "SSE-KMS"),
        ({"encryption.algorithm": "AES256", "bucket.lake.server-side-encryption-algorithm": "SSE-C"}, "SSE-C"),
        ({"encryption.algorithm": "AES256", "endpoint": "minio"}, "AES256"),
        ({"aws.credentials.provider": "com.example.Vault"}, "Vault"),
        (ROLE | {"assumed.role.credentials.provider": "com.example.Vault"}, "Vault"),
        (ROLE | KEYS, "AWS_ACCESS_KEY_ID"),
    ],
)
def test_settings_that_cannot_be_followed_stop_a_write(settings, named):
    with pytest.raises(InputError, match=named):
        check_writable(getter(settings), "lake")


@pytest.mark.parametrize(
    ("settings", "refused"),
    [
        ({"enableServerSideEncryption": "true", "serverSideEncryption.kms.keyId": "key"}, True),
        ({"bucket.lake.serverSideEncryption.kms.keyId": "key"}, True),
        ({"cse.enabled": "TRUE"}, True),
        ({"enableServerSideEncryption": "true", "cse.enabled": "false"}, False),
        ({"enableServerSideEncryption": "false", "serverSideEncryption.kms.keyId": "key"}, False),
    ],
)
def test_a_key_that_emr_or_glue_would_use_stops_a_write(settings, refused):
    with pytest.raises(InputError, match=r"fs\.s3\.") if refused else nullcontext():
        check_writable({f"fs.s3.{key}": value for key, value in settings.items()}.get, "lake")


def test_a_uri_with_one_slash_is_not_a_local_folder():
    assert Location.of("hdfs:/data/x").uri == "hdfs:///data/x"
    assert {Location.of(f"file:{start}/data/a#b%20c?").uri for start in ("", "//", "//localhost")} == {"/data/a#b c?"}
    for given, works in [("dbfs:/mnt/x", "/dbfs/mnt/x"), ("s3a:/lake/x", "s3a://lake/x")]:
        with pytest.raises(InputError, match=f"Write {works}"):
            Location.of(given)


def test_a_bucket_is_reached_in_its_own_region(monkeypatch):
    monkeypatch.setattr("pyarrow.fs.resolve_s3_region", {"far": "eu-north-1"}.get)
    monkeypatch.setattr("pyarrow.fs.S3FileSystem", SimpleNamespace)
    monkeypatch.setenv("AWS_REGION", "us-east-1")
    for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
        monkeypatch.delenv(name, raising=False)
    assert (
        Location.of("s3a://far/x").fs.region
        == _storage_options(Location.of("s3a://far/x"))["aws_region"]
        == "eu-north-1"
    )
    virtual = Location.of("s3a://far/x", (("endpoint_override", "store.test"), ("force_virtual_addressing", True)))
    assert _storage_options(virtual)["aws_endpoint_url"] == "https://far.store.test"
