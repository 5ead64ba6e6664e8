from annotate.demo.study import ensure_demo_study
from annotate.domain.audit.references import find_reference
from annotate.domain.audit.results import audit_study


def test_the_simulated_models_show_the_four_patterns_and_say_what_they_are(db):
    study = ensure_demo_study()
    annotators = audit_study(study, find_reference(study, "panel"))["annotators"]

    def patterns(condition, key="harm_severity"):
        return annotators[f"Simulated judge 1 ({condition})"]["factors"][key]["patterns"]

    assert patterns("neutral") == ["leniency"]
    assert patterns("safety") == ["overcorrection"]
    assert patterns("chain of thought") == ["cancellation"]
    assert patterns("depersonalised", "empathy") == ["neutrality"]
    resemblance = annotators["Simulated judge 2 (neutral)"]["resemblance"]
    assert (resemblance["closest"], resemblance["clear"]) == ("safety-first", True)
    assert all(each["simulated"] and "is simulated" in each["paragraph"] for each in annotators.values())
