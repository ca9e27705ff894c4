"""Every route starts with a preview's `key`: its id or, for a shared draft, only its token."""

from ninja import Router

from webapp.reviews.api import review, threads

router = Router(tags=["reviews"])
router.add_router("/previews", threads.router)
router.add_router("/previews", review.router)
