from django.contrib.auth import password_validation

from webapp.wording import say


class MinimumLengthValidator(password_validation.MinimumLengthValidator):
    def get_error_message(self) -> str:
        """Django has no Chinese for its own."""
        return say("This password is too short.")
