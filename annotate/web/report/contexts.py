"""Naming deployment contexts and weighting the frameworks for them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotate.domain.access import Access
from annotate.domain.statistics import contexts
from annotate.models import Context, Framework, Role
from annotate.reporting.wording import percent
from annotate.web.forms import posted, refusals_shown_on
from annotate.web.guards import Request, study_view


class ContextForm(forms.Form):
    name = forms.CharField(max_length=contexts.MAX_NAME, help_text="Such as “Crisis line”.")

    def __init__(self, data: Any, frameworks: list[Framework], editing: Context | None) -> None:
        super().__init__(data, initial={"name": editing.name if editing else ""})
        self.frameworks = {f"weight_{framework.pk}": framework for framework in frameworks}
        for key, framework in self.frameworks.items():
            self.fields[key] = forms.FloatField(
                label=f"Weight of {framework.label}",
                required=False,
                min_value=0,
                max_value=contexts.MAX_WEIGHT,
                initial=f"{editing.weights.get(framework.name, 0):g}" if editing else 1,
            )

    def weights(self) -> dict[str, float]:
        return {framework.name: self.cleaned_data[key] or 0 for key, framework in self.frameworks.items()}


@study_view(Role.ADMIN)
def edit(request: Request, access: Access, pk: int | None = None) -> HttpResponse:
    study, frameworks = access.study, list(access.study.frameworks.all())
    editing = None if pk is None else contexts.find_context(study, pk)
    form = ContextForm(posted(request), frameworks, editing)
    if form.is_valid():
        with refusals_shown_on(form):
            name = form.cleaned_data["name"]
            contexts.save_context(study=study, name=name, weights=form.weights(), actor=request.user, pk=pk)
            messages.success(request, f"“{name}” is saved. The report will show it in a few seconds.")
            return redirect("contexts", study.slug)
    listing = [(context, _shares(context, frameworks)) for context in study.contexts.all()]
    page = {"form": form, "editing": editing, "contexts": listing}
    return render(request, "report/contexts.html", page, status=422 if form.errors else 200)


@study_view(Role.ADMIN)
@require_POST
def remove(request: Request, access: Access, pk: int) -> HttpResponse:
    contexts.remove_context(study=access.study, pk=pk, actor=request.user)
    messages.success(request, "The context is removed.")
    return redirect("contexts", access.study.slug)


def _shares(context: Context, frameworks: list[Framework]) -> list[tuple[str, str]]:
    weights = [(framework.label, context.weights.get(framework.name, 0)) for framework in frameworks]
    total = sum(weight for _, weight in weights) or 1
    return [(label, percent(weight / total)) for label, weight in weights]
