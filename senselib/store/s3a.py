"""Making pyarrow reach S3 as Spark's `fs.s3a.*` settings say, or refusing to write where it cannot."""

from collections.abc import Callable
from typing import Any

from senselib.errors import InputError
from senselib.storage import Options

Getter = Callable[[str], str | None]  # from a whole key, such as fs.s3a.endpoint

_PLACE = {"endpoint": "endpoint_override", "endpoint.region": "region"}
_KEYS = {"access.key": "access_key", "secret.key": "secret_key", "session.token": "session_token"}
_ROLE = {
    "assumed.role.arn": "role_arn",
    "assumed.role.session.name": "session_name",
    "assumed.role.external.id": "external_id",
}
_PROVIDERS = "aws.credentials.provider"
_ASSUMED_ROLE, _ANONYMOUS = "AssumedRoleCredentialProvider", "AnonymousAWSCredentialsProvider"
_FROM_KEYS = {"SimpleAWSCredentialsProvider", "TemporaryAWSCredentialsProvider"}
# These look where pyarrow's default chain does.
_FROM_ENVIRONMENT = {
    "ContainerCredentialsProvider",
    "DefaultAWSCredentialsProviderChain",
    "DefaultCredentialsProvider",
    "EC2ContainerCredentialsProviderWrapper",
    "EnvironmentVariableCredentialsProvider",
    "IAMInstanceCredentialsProvider",
    "InstanceProfileCredentialsProvider",
    "ProfileAWSCredentialsProvider",
    "ProfileCredentialsProvider",
    "WebIdentityTokenCredentialsProvider",
    "WebIdentityTokenFileCredentialsProvider",
}


class _Bucket:
    def __init__(self, get: Getter, name: str, connector: str = "fs.s3a") -> None:
        self._get, self._prefixes = get, (f"{connector}.bucket.{name}.", f"{connector}.")

    def setting(self, *names: str) -> str:
        """The value under any of a setting's names, or "". The bucket's own wins."""
        keys = (prefix + name for prefix in self._prefixes for name in names)
        return next((value for key in keys if (value := (self._get(key) or "").strip())), "")

    def options(self, names: dict[str, str]) -> dict[str, Any]:
        return {option: value for name, option in names.items() if (value := self.setting(name))}

    def classes(self, name: str) -> list[str]:
        return [item.strip().rpartition(".")[2] for item in self.setting(name).split(",") if item.strip()]


def arrow_options(get: Getter, bucket: str) -> Options:
    """Arguments for pyarrow's S3FileSystem."""
    settings = _Bucket(get, bucket)
    options, providers = settings.options(_PLACE), settings.classes(_PROVIDERS)
    if options.get("endpoint_override") == "s3.amazonaws.com":  # Spark 3.5 sets it unasked, and it serves one region
        del options["endpoint_override"]
    if settings.setting("connection.ssl.enabled").lower() == "false":
        options["scheme"] = "http"
    if "endpoint_override" in options and settings.setting("path.style.access").lower() != "true":
        options["force_virtual_addressing"] = True
    if providers == [_ANONYMOUS]:
        options["anonymous"] = True
    elif _ASSUMED_ROLE in providers and not settings.options(_KEYS):
        options |= settings.options(_ROLE)
    else:
        options |= settings.options(_KEYS)
    return tuple(options.items())


def check_writable(get: Getter, bucket: str) -> None:
    """Refuse if the files that pyarrow writes would be encrypted or signed otherwise than Spark's."""
    settings, emrfs = _Bucket(get, bucket), _Bucket(get, bucket, "fs.s3")
    if reason := _encryption_problem(settings) or _emrfs_problem(emrfs) or _identity_problem(settings):
        raise InputError(f"Nothing was written to the bucket {bucket}. senselib writes with pyarrow, which {reason}")


def _encryption_problem(settings: _Bucket) -> str | None:
    algorithm = settings.setting("encryption.algorithm", "server-side-encryption-algorithm")
    endpoint = settings.setting("endpoint")
    # Amazon encrypts every new object at least as AES256 asks.
    if not algorithm or (algorithm == "AES256" and (not endpoint or ".amazonaws.com" in endpoint)):
        return None
    return (
        f"cannot ask for {algorithm} encryption. Make your key the bucket's default encryption, and remove "
        "fs.s3a.encryption.algorithm (or server-side-encryption-algorithm, or the bucket's own) from this job."
    )


def _emrfs_problem(settings: _Bucket) -> str | None:
    """EMR and Glue have a connector of their own. Its server-side encryption without a key is Amazon's default."""
    if settings.setting("cse.enabled").lower() == "true":
        return (
            "cannot encrypt on the client, as fs.s3.cse.enabled asks. Make your key the bucket's default encryption, "
            "and run this job without that setting, or without the security configuration that makes it."
        )
    is_off = settings.setting("enableServerSideEncryption").lower() == "false"
    if settings.setting("serverSideEncryption.kms.keyId") and not is_off:
        return (
            "cannot ask for the key in fs.s3.serverSideEncryption.kms.keyId. Make it the bucket's default encryption, "
            "and set fs.s3.enableServerSideEncryption=false for this job."
        )
    return None


def _identity_problem(settings: _Bucket) -> str | None:
    providers, has_keys = settings.classes(_PROVIDERS), bool(settings.options(_KEYS))
    if _ASSUMED_ROLE in providers:
        if has_keys:
            return (
                "cannot assume a role with fs.s3a.access.key. Give the keys as AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY on the driver and the executors instead."
            )
        if settings.setting("assumed.role.policy"):
            return "cannot apply fs.s3a.assumed.role.policy. Use a role that is itself so restricted."
        providers += settings.classes("assumed.role.credentials.provider")
    for provider in providers:
        if provider in _FROM_KEYS and has_keys:
            return None  # the providers after it are never asked
        if provider not in {_ASSUMED_ROLE, _ANONYMOUS, *_FROM_KEYS, *_FROM_ENVIRONMENT}:
            return (
                f"cannot run the credential provider {provider}. Use keys, an assumed role, or AWS's usual "
                f"variables, files and instance roles in fs.s3a.{_PROVIDERS}."
            )
    return None
