"""Who is asking, for views and the API alike."""

from http import HTTPStatus

from django.http import HttpRequest

from webapp.accounts.models import Role, User
from webapp.failures import Refusal


class SignInNeeded(Refusal):
    """A page answers it by sending the visitor to sign in."""

    def __init__(self) -> None:
        super().__init__(HTTPStatus.UNAUTHORIZED, "sign-in", "Sign in to do this.", "请先登录。")


def forbidden(en: str, zh: str) -> Refusal:
    return Refusal(HTTPStatus.FORBIDDEN, "forbidden", en, zh)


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
        raise forbidden("Only an admin can do this.", "只有管理员可以执行此操作。")
    raise forbidden("Only a reviewer can do this.", "只有评审者可以执行此操作。")


def with_role(request: HttpRequest, role: str) -> User:
    return require_role(signed_in(request), role)
