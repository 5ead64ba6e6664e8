from django.urls import path

from annotate.web.calibration import authoring, practice

urlpatterns = [
    path("calibrate/", practice.calibrate, name="calibrate"),
    path("calibrate/<int:attempt_id>/", practice.feedback, name="calibration_feedback"),
    path("calibration-items/", authoring.calibration_items, name="calibration_items"),
    path("calibration-items/new/", authoring.edit, name="calibration_item_new"),
    path("calibration-items/<int:item_id>/", authoring.edit, name="calibration_item"),
    path("calibration-items/<int:item_id>/retire/", authoring.retire, name="calibration_item_retire"),
    path("calibration-results/", authoring.results, name="calibration_results"),
]
