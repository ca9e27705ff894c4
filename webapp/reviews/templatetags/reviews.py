from django import template

from webapp.accounts.models import User
from webapp.reviews import reviewing

register = template.Library()


@register.simple_tag
def waiting_for(user: object) -> list[reviewing.Waiting]:
    return reviewing.waiting_for(user) if isinstance(user, User) else []
