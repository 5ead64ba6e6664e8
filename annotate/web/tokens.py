"""A person's API tokens."""

from datetime import timedelta

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotate.domain.people.tokens import issue_token, revoke_token
from annotate.web.forms import refusals_shown_on
from annotate.web.guards import Request, signed_in


class TokenForm(forms.Form):
    name = forms.CharField(
        label="Name", help_text="What it is for, such as “Training script”.", max_length=100
    )
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[(30, "In 30 days"), (90, "In 90 days"), (365, "In a year"), (0, "Never")],
        initial=90,
        coerce=int,
    )


@signed_in
@never_cache
def tokens(request: Request) -> HttpResponse:
    form, secret = TokenForm(request.POST if request.method == "POST" else None), ""
    if form.is_valid():
        with refusals_shown_on(form):
            lifetime = timedelta(days=form.cleaned_data["days"]) or None
            _, secret = issue_token(user=request.user, name=form.cleaned_data["name"], lifetime=lifetime)
            form = TokenForm()
    # Shown in this reply rather than after a redirect, so that the secret is never stored.
    context = {"form": form, "secret": secret, "tokens": request.user.api_tokens.order_by("-pk")}
    return render(request, "api/tokens.html", context, status=422 if form.errors else 200)


@signed_in
@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    revoke_token(user=request.user, pk=pk)
    messages.success(request, "The token is revoked, and no longer works.")
    return redirect("tokens")
