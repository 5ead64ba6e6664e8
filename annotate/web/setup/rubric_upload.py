"""A form field that takes a rubric file."""

from typing import Any

from django import forms

from annotate.rubrics import Rubric, RubricError
from annotate.rubrics.files import read_rubric


class RubricFileField(forms.FileField):
    def __init__(self, **options: Any) -> None:
        super().__init__(widget=forms.FileInput({"accept": ".toml,.txt"}), **options)

    def clean(self, data: Any, initial: Any = None) -> Rubric | None:
        if not (upload := super().clean(data, initial)):
            return None
        try:
            return read_rubric(upload)
        except RubricError as error:
            raise forms.ValidationError(str(error)) from None
