"""The front page, and the door to a study."""

from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotate.domain.access import Access, studies_of
from annotate.web.guards import Request, signed_in, study_view


@signed_in
def home(request: Request) -> HttpResponse:
    return render(request, "home.html", {"studies": studies_of(request.user).order_by("name")})


@study_view()
def study(request: Request, access: Access) -> HttpResponse:
    return redirect("overview" if access.is_admin else "rate" if access.rater else "queue", access.study.slug)
