from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotate.domain import importing
from annotate.domain.access import Access
from annotate.domain.errors import Forbidden
from annotate.domain.setup import progress
from annotate.domain.setup.rubric_versions import rubric_of
from annotate.formats.layouts import LAYOUTS
from annotate.models import Job, Role
from annotate.web.forms import refusals_shown_on
from annotate.web.guards import Request, study_view
from annotate.web.imports.forms import OptionsForm, UploadForm, field_choices, mapping_rows
from annotate.web.imports.wording import in_page_words


@study_view(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def imports(request: Request, access: Access) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        file = form.cleaned_data["file"]
        with refusals_shown_on(form):
            job = importing.upload(study=access.study, name=file.name, file=file.file, actor=request.user)
            return redirect("import_preview", access.study.slug, job.pk)
    earlier = access.study.jobs.filter(kind=importing.KIND).select_related("created_by").order_by("-pk")
    context = {
        "form": form,
        "page": Paginator(earlier, 20).get_page(request.GET.get("page")),
        "rubric": rubric_of(access.study),
    }
    return render(request, "imports/list.html", context, status=422 if form.errors else 200)


@study_view(Role.ADMIN)
@require_GET
def template(request: Request, access: Access) -> HttpResponse:
    """The header of a file that fits the rubric. Factor keys are plain words, so they need no quoting."""
    header = ["item", "prompt", "response", "rater", "framework", *rubric_of(access.study).by_key, "note"]
    disposition = {"Content-Disposition": 'attachment; filename="template.csv"'}
    return HttpResponse(
        ",".join(header) + "\r\n", content_type="text/csv; charset=utf-8", headers=disposition
    )


@study_view(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def preview(request: Request, access: Access, pk: int) -> HttpResponse:
    job = _visible_job(access, pk)
    if job.state not in (Job.State.DRAFT, Job.State.FAILED) or not job.in_background:
        return redirect("import", access.study.slug, pk)
    rubric = rubric_of(access.study)
    form = OptionsForm(rubric, importing.options_of(job), request.POST if request.method == "POST" else None)
    if form.is_valid():
        importing.revise(job=job, options=form.options())
        if "confirm" not in request.POST:
            return redirect("import_preview", access.study.slug, pk)
    shown = importing.preview(job)
    if form.is_valid() and not shown.problems:
        importing.confirm(job=job)
        return redirect("import", access.study.slug, pk)
    context = {
        "job": job,
        "form": form,
        "preview": shown,
        "problems": [in_page_words(str(problem)) for problem in shown.problems],
        "notices": _notices(shown.summary),
        "layout": LAYOUTS.get(shown.layout) if shown.has_scores else "",
        "settings": form.sections(has_scores=shown.has_scores, problems=shown.problems),
        "rows": list(mapping_rows(shown.columns, rubric)),
        "choices": field_choices(rubric),
        "frameworks": access.study.frameworks.all(),
    }
    return render(request, "imports/preview.html", context, status=422 if form.is_bound else 200)


@study_view(Role.ADMIN)
@require_GET
def status(request: Request, access: Access, pk: int) -> HttpResponse:
    job = _visible_job(access, pk)
    if job.state == Job.State.DRAFT:
        return redirect("import_preview", access.study.slug, pk)
    summary = importing.Summary(**job.result["summary"]) if job.state == Job.State.DONE else None
    context = {
        "job": job,
        "summary": summary,
        "notices": _notices(summary),
        "needs_raters": bool(summary and not progress.human_raters(access.study).exists()),
        "errors": map(in_page_words, job.error.removeprefix("Nothing was imported.\n").splitlines()),
    }
    return render(request, "imports/status.html#status" if request.htmx else "imports/status.html", context)


@study_view(Role.ADMIN)
@require_POST
def cancel(request: Request, access: Access, pk: int) -> HttpResponse:
    job = importing.find(access.study, pk)
    importing.cancel(job=job)
    return redirect("import", access.study.slug, pk)


def _notices(summary: importing.Summary | None) -> list[str]:
    return [in_page_words(notice) for notice in summary.notices] if summary else []


def _visible_job(access: Access, pk: int) -> Job:
    """A preview or a refusal quotes the file's scores, which an admin who also rates must not come across."""
    job = importing.find(access.study, pk)
    quotes_file = job.state in (Job.State.DRAFT, Job.State.FAILED)
    if quotes_file and access.rater is not None and job.created_by_id != access.user.pk:
        raise Forbidden("You are a rater here, so a file that someone else brought is hidden from you.")
    return job
