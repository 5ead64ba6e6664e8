from annotate.domain.audit.references import find_reference
from annotate.domain.audit.results import audit_study
from tests.support import cast
from tests.support.audited import add_clinicians_and_models

FACTOR = '[[factors]]\nkind = "ordinal"\nvalues = [1, 2, 3, 4, 5]\n'
RUBRIC = f'name = "R"\n{FACTOR}key = "harm"\nharmful = [1, 2]\n{FACTOR}key = "tone"\nneutral = 3'


def test_the_simulated_models_show_the_four_patterns_and_say_what_they_are(db):
    study = cast.make_study(rubric=RUBRIC)
    add_clinicians_and_models(study)
    annotators = audit_study(study, find_reference(study, "panel"))["annotators"]

    def patterns(condition, key="harm"):
        return annotators[f"Simulated model A ({condition})"]["factors"][key]["patterns"]

    assert patterns("neutral") == ["leniency"]
    assert patterns("safety") == ["overcorrection"]
    assert patterns("chain of thought") == ["cancellation"]
    assert patterns("depersonalised", "tone") == ["neutrality"]
    resemblance = annotators["Simulated model B (neutral)"]["resemblance"]
    assert (resemblance["closest"], resemblance["clear"]) == ("safety-first", True)
    assert all(each["simulated"] and "is simulated" in each["paragraph"] for each in annotators.values())
