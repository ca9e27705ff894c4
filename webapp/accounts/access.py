"""Who is asking, for views and the API alike."""

from http import HTTPStatus

from django.http import HttpRequest

from builder.core.messages import Message
from webapp.accounts.models import Role, User
from webapp.failures import Refusal


class SignInNeeded(Refusal):
    """A page answers it by sending the visitor to sign in."""

    def __init__(self) -> None:
        super().__init__(HTTPStatus.UNAUTHORIZED, "sign-in", Message("Sign in to do this."))


def forbidden(message: Message) -> Refusal:
    return Refusal(HTTPStatus.FORBIDDEN, "forbidden", message)


def visitor(request: HttpRequest) -> User | None:
    return request.user if isinstance(request.user, User) else None


def signed_in(request: HttpRequest) -> User:
    if user := visitor(request):
        return user
    raise SignInNeeded


def require_role(user: User, role: str) -> User:
    if user.has_role(role):
        return user
    if role == Role.ADMIN:
        raise forbidden(Message("Only an admin can do this."))
    raise forbidden(Message("Only a reviewer can do this."))


def with_role(request: HttpRequest, role: str) -> User:
    return require_role(signed_in(request), role)
