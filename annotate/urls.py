from django.urls import include, path

from annotate.web import home

# Each of these lives under /studies/<slug>/.
study_patterns = [
    path("", home.study, name="study"),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("accounts/", include("allauth.urls")),
    path("studies/<slug:slug>/", include(study_patterns)),
]
