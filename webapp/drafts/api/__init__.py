from ninja import Router

from webapp.drafts.api import drafts, editor, files

router = Router(tags=["drafts"])
for part in (drafts, files, editor):
    router.add_router("", part.router)
