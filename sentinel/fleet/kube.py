"""The fleet's calls to the API server, through lightkube."""

import asyncio
import contextlib
from base64 import b64decode, b64encode
from collections.abc import AsyncGenerator, AsyncIterator
from datetime import UTC, datetime
from typing import Any

import lightkube
from lightkube.models.meta_v1 import ObjectMeta
from lightkube.resources.coordination_v1 import Lease
from lightkube.resources.core_v1 import ConfigMap
from lightkube.types import PatchType

from sentinel.fleet.api import TERM, ApiError, Fields, Kind, Resource

_KINDS: dict[Kind, Any] = {"ConfigMap": ConfigMap, "Lease": Lease}
_OFFERED = "sentinel/offered"
_TIMEOUT = 10.0


class Kube:
    """It connects at the first call, and again after a failure, so that credentials may come late or be replaced."""

    def __init__(self) -> None:
        self.namespace = ""
        self._client: lightkube.AsyncClient | None = None

    async def read(self, kind: Kind, name: str) -> Resource | None:
        async with self._calling(404) as client:
            return _resource(await client.get(_KINDS[kind], name))
        return None

    async def ensure(self, kind: Kind, name: str) -> Resource:
        # By server-side apply, since a Role can't limit a plain create to one name.
        async with self._calling() as client:
            return _resource(await client.apply(_KINDS[kind](metadata=ObjectMeta(name=name)), field_manager="sentinel"))

    async def write(self, kind: Kind, name: str, old: Resource, fields: Fields) -> Resource | None:
        patch = _lease_patch(fields) if kind == "Lease" else _config_patch(old.fields, fields)
        patch.setdefault("metadata", {})["resourceVersion"] = old.version
        async with self._calling(404, 409) as client:
            return _resource(await client.patch(_KINDS[kind], name, patch, patch_type=PatchType.MERGE))
        return None

    async def watch(self, name: str) -> AsyncGenerator[Resource | None]:
        own: dict[str, Any] = {"metadata.name": name}
        async with self._calling() as client:
            listing = client.list(ConfigMap, fields=own)
            found = [it async for it in listing]
        yield _resource(found[0]) if found else None
        # A watch ends in many ways in normal use. If it is trouble, the next listing will say so.
        with contextlib.suppress(Exception):
            async for event, it in client.watch(ConfigMap, fields=own, resource_version=listing.resourceVersion):
                yield None if event == "DELETED" else _resource(it)

    async def aclose(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    @contextlib.asynccontextmanager
    async def _calling(self, *expected: int) -> AsyncIterator[lightkube.AsyncClient]:
        """These statuses end the block quietly."""
        try:
            client = self._client = self._client or lightkube.AsyncClient(field_manager="sentinel-fleet")
        except Exception as error:
            # The message could quote the file, which holds a token.
            why = error if isinstance(error, lightkube.ConfigError) else f"they can't be read ({type(error).__name__})"
            raise ApiError(f"no credentials for Kubernetes, from a service account or KUBECONFIG: {why}") from None
        self.namespace = client.namespace
        try:
            async with asyncio.timeout(_TIMEOUT):
                yield client
        except lightkube.ApiError as error:
            if error.status.code not in expected:
                said = " ".join(str(error.status.message).split())[:400]
                raise ApiError(f"Kubernetes answered {error.status.code}: {said}") from None
        except Exception as error:
            await self.aclose()
            why = f"no answer in {_TIMEOUT:g} s" if "Timeout" in type(error).__name__ else str(error)[:200]
            raise ApiError(f"Kubernetes's API server can't be reached: {why or type(error).__name__}") from None


def _resource(found: Any) -> Resource:
    fields: dict[str, Any]
    if isinstance(found, Lease):
        notes = found.metadata and found.metadata.annotations
        fields = {"holder": found.spec and found.spec.holderIdentity, "offered": notes and notes.get(_OFFERED)}
        fields = {key: it for key, it in fields.items() if it}
    else:
        fields = (found.data or {}) | {key: b64decode(it) for key, it in (found.binaryData or {}).items()}
    return Resource(found.metadata.resourceVersion, fields)


def _lease_patch(fields: Fields) -> dict[str, Any]:
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    spec = {"holderIdentity": fields.get("holder"), "leaseDurationSeconds": TERM, "renewTime": now}
    return {"metadata": {"annotations": {_OFFERED: fields.get("offered")}}, "spec": spec}


def _config_patch(old: Fields, new: Fields) -> dict[str, Any]:
    patch: dict[str, Any] = {"data": {}, "binaryData": {}}
    for key, either in {**old, **new}.items():
        if (value := new.get(key)) != old.get(key):
            written = b64encode(value).decode() if isinstance(value, bytes) else value
            patch["binaryData" if isinstance(either, bytes) else "data"][key] = written
    return patch
