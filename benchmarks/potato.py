"""Potato as a peer: the same items and scales, driven with the requests that its own page makes."""

import json
import re
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.texts import prompt_and_response


def write_project(folder: Path, size: int, factors: list[str]) -> Path:
    rows = ({"id": str(n), "text": "\n\n".join(prompt_and_response(n).values())} for n in range(size))
    (folder / "items.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    scale = {"annotation_type": "likert", "size": 5, "min_label": "worst", "max_label": "best"}
    config = {
        "annotation_task_name": "Peer",
        "task_dir": ".",
        "output_annotation_dir": "output",
        "data_files": ["items.jsonl"],
        "item_properties": {"id_key": "id", "text_key": "text"},
        "user_config": {"allow_all_users": True},
        "annotation_schemes": [scale | {"name": key, "description": key} for key in factors],
    }
    (folder / "config.yaml").write_text(json.dumps(config))  # JSON is YAML
    return folder / "config.yaml"


class PotatoClient:
    def __init__(self, port: int) -> None:
        self.connection = HTTPConnection("127.0.0.1", port, timeout=60)
        self.cookie = self.item = ""

    def open(self) -> None:
        account = urlencode({"email": "rater@example.org", "pass": "a long password", "action": "signup"})
        self._send("POST", "/register", account, "application/x-www-form-urlencoded")
        self._load_item()

    def save_and_next(self, answers: dict[str, int]) -> bool:
        left = self.item
        labels = {f"{key}:{score}": str(score) for key, score in answers.items()}
        saved = self._send(
            "POST", "/updateinstance", json.dumps({"instance_id": left, "annotations": labels})
        )
        self._send("POST", "/annotate", json.dumps({"action": "next_instance", "instance_id": left}))
        self._load_item()
        return json.loads(saved).get("status") == "success" and self.item != left

    def _load_item(self) -> None:
        field = re.search(r'<input[^>]*id="instance_id"[^>]*>', self._send("GET", "/annotate", ""))
        found = field and re.search(r'value="([^"]*)"', field[0])
        assert found, "Potato showed no item."
        self.item = found[1]

    def _send(self, method: str, path: str, body: str, kind: str = "application/json") -> str:
        headers = {"Cookie": self.cookie} | ({"Content-Type": kind} if body else {})
        self.connection.request(method, path, body.encode() or None, headers)
        reply = self.connection.getresponse()
        self.cookie = (reply.getheader("Set-Cookie") or self.cookie).split(";")[0]
        return reply.read().decode()
