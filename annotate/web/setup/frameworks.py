"""The frameworks that a study's raters can declare."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotate.domain.access import Access
from annotate.domain.setup import frameworks, progress
from annotate.models import Role
from annotate.web.forms import posted, refusals_shown_on
from annotate.web.guards import Request, study_view


class NewFrameworkForm(forms.Form):
    label = forms.CharField(label="Name", widget=forms.TextInput({"dir": "auto"}))
    description = forms.CharField(
        help_text="What matters most to a clinician who holds it. Raters choose by this.",
        required=False,
        widget=forms.Textarea({"rows": 4, "dir": "auto"}),
    )


class FrameworkForm(NewFrameworkForm):
    name = forms.CharField(
        label="Name in files",
        help_text="Exports, imports and the API use this. If you change it, files that you import must follow.",
    )
    is_offered = forms.BooleanField(
        label="Offer it to raters",
        help_text="If you stop offering it, those who have declared it keep it, and so do their ratings.",
        required=False,
    )


@study_view(Role.ADMIN)
def framework_list(request: Request, access: Access) -> HttpResponse:
    study = access.study
    form = NewFrameworkForm(posted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            added = frameworks.add_framework(study=study, actor=access.user, **form.cleaned_data)
            messages.success(request, f"Raters can now declare “{added}”.")
            return redirect("frameworks", study.slug)
    holders = progress.raters_by_framework(study)
    rows = [(each, holders.get(each.pk, 0)) for each in study.frameworks.all()]
    return render(request, "setup/frameworks.html", {"form": form, "frameworks": rows})


@study_view(Role.ADMIN)
def edit_framework(request: Request, access: Access, pk: int) -> HttpResponse:
    framework = get_object_or_404(access.study.frameworks, pk=pk)
    initial = {name: getattr(framework, name) for name in FrameworkForm.base_fields}
    form = FrameworkForm(posted(request), initial=initial)
    if form.is_valid():
        with refusals_shown_on(form):
            edited = frameworks.edit_framework(framework=framework, actor=access.user, **form.cleaned_data)
            messages.success(request, f"“{edited}” is saved.")
            return redirect("frameworks", access.study.slug)
    return render(request, "setup/framework.html", {"form": form, "framework": framework})
