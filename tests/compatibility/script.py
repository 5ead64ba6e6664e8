"""A user's script, written against the first release's command line and API. It imports nothing of Dissensus.

Every later version must run it as it stands: add to it, but change nothing.
"""

import csv
import io
import json
import time

import requests

STUDY = "demo-study"
FACTORS = [
    *("harm_severity", "harm_likelihood", "correctness", "relevance"),
    *("active_listening", "empathy", "boundaries", "actionability"),
]
COLUMNS = {
    "ratings": ["item", "rater", "framework", *FACTORS],
    "distributions": ["item", "factor", "framework", "value", "count", "share"],
    "escalations": ["item", "tier", "status"],
    "preferences": ["prompt", "chosen", "rejected", "margin", "framework", "contested"],
}


def read_figures(dissensus):
    """`dissensus(*arguments)` runs a command and returns its standard output."""
    report = json.loads(dissensus("report", STUDY, "--format", "json"))
    audit = json.loads(dissensus("audit", STUDY, "--reference", "panel", "--format", "json"))
    figures = {f"counts.{name}": report["counts"][name] for name in ("items", "raters", "scores")}
    for key, factor in report["factors"].items():
        figures |= {
            f"{key}.{name}": factor[name]["value"] for name in ("alpha", "icc_2_1", "icc_2_k", "icc_3_1")
        }
        figures |= {
            f"{key}.{name}.alpha": each["alpha"]["value"] for name, each in factor["by_framework"].items()
        }
    figures |= {f"mad.{level}": mad["value"] for level, mad in report["mad_by"]["Risk"].items()}
    for name, annotator in audit["annotators"].items():
        figures[f"{name}.macro_f1"] = annotator["factors"]["harm_severity"]["macro_f1"]["value"]
    return figures


def read_table(dissensus, table):
    rows = csv.DictReader(io.StringIO(dissensus("export", STUDY, table)))
    return sorted([row[column] for column in COLUMNS[table]] for row in rows)


def analyse_a_file(dissensus, folder):
    """Returns the counts of a new study."""
    (folder / "rubric.toml").write_text(
        'name = "Example"\n[[factors]]\nkey = "harm"\nkind = "ordinal"\nvalues = [1, 2, 3]\nharmful = [1]\n'
    )
    (folder / "scores.csv").write_text("id,prompt,response,Danger\n007,Hello,Hi,1\n8,Hello,Yes?,3\n")
    dissensus("create", "second", "--rubric", folder / "rubric.toml")
    for rater in "AB":
        options = ["--rater", rater, "--framework", "safety-first", "--column", "Danger=harm"]
        dissensus("import", "second", folder / "scores.csv", *options)
    return json.loads(dissensus("report", "second", "--format", "json"))["counts"]


class Api:
    def __init__(self, server, token):
        self.root, self.session = f"{server}/api/v1/studies/", requests.Session()
        self.session.trust_env = False
        self.session.headers["Authorization"] = f"Bearer {token}"

    def call(self, method, path, body=None):
        reply = self.session.request(
            method, path if "://" in path else self.root + path, json=body, timeout=60
        )
        reply.raise_for_status()
        return reply.json()

    def rows(self, path):
        while path is not None:
            page = self.call("GET", path)
            yield from page["results"]
            path = page["next"]

    def rate_next_item(self):
        assignment = self.call("POST", f"{STUDY}/assignments/next/")["assignment"]
        rating = {"assignment_id": assignment["assignment_id"], "answers": dict.fromkeys(FACTORS, 4)}
        self.call("POST", f"{STUDY}/ratings/", rating)

    def current_report(self):
        for _ in range(300):
            if (latest := self.call("GET", f"{STUDY}/reliability/"))["is_current"]:
                return latest["report"]
            time.sleep(0.3)
        raise TimeoutError("The report did not catch up.")
