from django.urls import path

from annotate.web.accounts import resets
from annotate.web.oversight import erasure, trail

urlpatterns = [
    path("trail/", trail.trail, name="trail"),
    path("trail/export/", trail.export, name="trail_export"),
    path("people/<int:pk>/reset/", resets.member_reset, name="member_reset"),
    path("people/raters/<int:pk>/erase/", erasure.erase, name="rater_erase"),
]
