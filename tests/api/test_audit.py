import io
import json

from django.core.management import call_command

from tests.support import cast
from tests.support.api import Api, succeeded


def test_the_audit_is_the_commands_and_is_for_admins_who_do_not_rate(study, admin, reviewer):
    api = Api(admin)
    assert api.get("audit/?reference=panel").status_code == 409
    gold, model = cast.make_annotator(study, "gold"), cast.make_annotator(study, "judge", kind="model")
    for n, item in enumerate(cast.make_items(study, 4)):
        cast.rate(study, gold, item, 1)
        cast.rate(study, model, item, 5 if n else 1)
    printed = io.StringIO()
    call_command("audit", "pilot", "--reference", "gold", "--format", "json", stdout=printed)
    assert succeeded(api.get("audit/?reference=gold")) == json.loads(printed.getvalue())
    audit = succeeded(api.get("audit/?reference=gold&list_errors=true"))
    figures = audit["annotators"]["judge"]["factors"]["harm_severity"]
    assert figures["false_benign_rate"]["value"] == 0.75
    assert [each["item"] for each in figures["wrong_items"]] == ["2", "3", "4"]
    for query in ("", "reference=nobody", "reference=gold&split=half"):
        assert api.get(f"audit/?{query}").status_code == 400
    for user in (reviewer, cast.make_member(study, "both", "admin", "rater")):
        assert Api(user).get("audit/?reference=gold").status_code == 403
