"""Where an exported alert links to."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from sentinel.alerting.export.alert import ExportedAlert, as_text, quoting

DEFAULT_STATUS_URL = "http://{instance}"
OWN_RUNBOOK = "docs/runbook.md"
"""The one that each Sentinel serves."""
_FORWARDED = "http://127.0.0.1:9464"
"""For an alert with no pod to link to: any Sentinel's port, once forwarded."""
_PLACE = re.compile(r"\{(pod|namespace|instance)\}")


@dataclass(frozen=True, slots=True)
class Links:
    status_url: str = DEFAULT_STATUS_URL
    runbook_url: str = OWN_RUNBOOK

    def __post_init__(self) -> None:
        """Raises ValueError if the status page's URL can't work."""
        filled = _PLACE.sub("x", self.status_url)
        if re.search(r"[{}]", filled):
            raise ValueError("only {pod}, {namespace} and {instance} can be filled in")
        parts = urlsplit(filled)
        if parts.scheme not in ("http", "https") or not parts.netloc or re.search(r"[?#\s]", filled):
            raise ValueError("give a URL with no query, such as https://{pod}.sentinel.example.com")

    def annotations(self, alert: ExportedAlert) -> dict[str, str]:
        admin = self._admin("$labels")
        if "host" in alert.lookups:
            admin = quoting("host", self._admin(".Labels"), _FORWARDED) if _PLACE.search(self.status_url) else admin
        runbook = f"{admin}/runbook" if self.runbook_url == OWN_RUNBOOK else as_text(self.runbook_url.partition("#")[0])
        links = {"runbook_url": f"{runbook}#{alert.name.lower()}"}
        if alert.has_model:
            model = "{{ if $labels.model }}?model={{ $labels.model | urlquery }}{{ end }}"
            links["evidence_url"] = f"{admin}/{model}#alert-{{{{ $labels.rule }}}}"
        elif "host" not in alert.lookups:
            links["evidence_url"] = f"{admin}/"
        return links

    def _admin(self, labels: str) -> str:
        return _PLACE.sub(lambda place: f"{{{{ {labels}.{place[1]} }}}}", self.status_url.rstrip("/"))
