"""A form field that takes a rubric file."""

from typing import Any

from django import forms

from annotate.rubrics import Rubric, RubricError, parse_rubric
from annotate.rubrics.files import MAX_CHARACTERS


class RubricFileField(forms.FileField):
    def __init__(self, **options: Any) -> None:
        super().__init__(widget=forms.FileInput({"accept": ".toml,.txt"}), **options)

    def clean(self, data: Any, initial: Any = None) -> Rubric | None:
        if not (upload := super().clean(data, initial)):
            return None
        if upload.size > 4 * MAX_CHARACTERS:
            raise forms.ValidationError(f"A rubric can be at most {MAX_CHARACTERS:,} characters long.")
        try:
            return parse_rubric(upload.read().decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise forms.ValidationError(
                "This is not UTF-8 text. Save the rubric as a UTF-8 TOML file."
            ) from None
        except RubricError as error:
            raise forms.ValidationError(str(error)) from None
