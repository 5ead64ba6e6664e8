from django.urls import path

from annotate.web.rating import onboarding, own_work, workspace

urlpatterns = [
    path("notice/", onboarding.notice, name="notice"),
    path("declare/", onboarding.declare, name="declare"),
    path("rate/", workspace.rate, name="rate"),
    path("rate/<int:assignment_id>/", workspace.rate_item, name="rate_item"),
    path("rate/<int:assignment_id>/draft/", workspace.draft, name="rate_draft"),
    path("rate/<int:assignment_id>/skip/", workspace.skip, name="rate_skip"),
    path("my-ratings/", own_work.my_ratings, name="my_ratings"),
    path("my-ratings/last/", own_work.last_rating, name="last_rating"),
    path("preferences/", own_work.preferences, name="preferences"),
    path("guide/", own_work.guide, name="guide"),
]
