from django.urls import path

from annotate.web.people import members, progress

urlpatterns = [
    path("people/", members.people, name="people"),
    path("people/invitations/<int:pk>/renew/", members.renew_invitation, name="invitation_renew"),
    path("people/invitations/<int:pk>/revoke/", members.revoke_invitation, name="invitation_revoke"),
    path("people/members/<int:pk>/", members.member, name="member"),
    path("people/members/<int:pk>/remove/", members.remove_member, name="member_remove"),
    path("people/raters/<int:pk>/", members.rater, name="rater"),
    path("progress/", progress.progress_page, name="progress"),
]
