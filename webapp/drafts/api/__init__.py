from ninja import Router

from webapp.drafts.api import drafts, editor, files, translations

router = Router(tags=["drafts"])
for part in (drafts, files, editor, translations):
    router.add_router("", part.router)
