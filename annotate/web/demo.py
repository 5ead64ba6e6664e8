"""The demo's front page. Its routes exist in demo mode only."""

from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotate.demo import study as demo
from annotate.models import Study, User
from annotate.web.guards import public

ACCOUNTS = {"at-work": demo.AT_WORK, "reviewer": demo.REVIEWER, "admin": demo.ADMIN}


@public
def front(request: HttpRequest) -> HttpResponse:
    return render(request, "demo.html")


@public
@require_POST
def enter(request: HttpRequest, role: str) -> HttpResponse:
    if role == "new":
        user = demo.add_new_clinician(get_object_or_404(Study, slug=demo.SLUG))
    elif role in ACCOUNTS:
        user = get_object_or_404(User, email=ACCOUNTS[role])
    else:
        raise Http404
    login(request, user)
    return redirect("study", demo.SLUG)


urlpatterns = [path("", front), path("demo/<slug:role>/", enter, name="demo_enter")]
