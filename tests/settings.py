"""Settings for the test suite."""

SECRET_KEY = "test"
