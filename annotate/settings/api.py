"""The REST API and its OpenAPI document."""

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["annotate.api.authentication.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["annotate.api.parsing.StorableJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    # The middleware limits every request; this limits those that give a worker a job.
    "DEFAULT_THROTTLE_RATES": {"jobs": "60/min"},
    "EXCEPTION_HANDLER": "annotate.api.errors.as_reply",
    "NON_FIELD_ERRORS_KEY": "",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Dissensus API",
    "VERSION": "1",
    "DESCRIPTION": (
        "Send a personal token as `Authorization: Bearer TOKEN`. It has your roles, and the same blinding "
        "as the pages. Lists come in pages: follow `next` until it is null. Every write is safe to send again."
    ),
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SORT_OPERATIONS": False,
    "POSTPROCESSING_HOOKS": [],  # choices stay beside their fields
}
