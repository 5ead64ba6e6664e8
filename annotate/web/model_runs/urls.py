from django.urls import path

from annotate.web.model_runs import setup, views

urlpatterns = [
    path("model-runs/", views.runs, name="model_runs"),
    path("model-runs/annotate/", setup.annotate, name="model_run_annotate"),
    path("model-runs/collect/", setup.collect, name="model_run_collect"),
    path("model-runs/<int:pk>/", views.run, name="model_run"),
    path("model-runs/<int:pk>/progress/", views.progress, name="model_run_progress"),
    path("model-runs/<int:pk>/cancel/", views.cancel, name="model_run_cancel"),
    path("model-runs/<int:pk>/replies/", views.replies, name="model_run_replies"),
]
